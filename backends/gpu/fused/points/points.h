// FAMILY_PIECES: the kernel of an operator at points, as the rest of the generator calls it.
//
// A block takes one batch of interface/plan/points.h, with a piece in each slot and the same few threads for each. The gather, the
// QFunction's call and the scatter are those of any kernel. Between them, the block goes through its pieces' rounds:
//
//   1. Each thread takes a point. It computes the bases' 1D functions there, contracts the nodal values with them, and calls the
//      QFunction. It leaves the functions and the outputs in its record in shared memory.
//   2. Each thread takes a patch, which is a few nodes of one component of its slot, and adds all the slot's records to that.
#pragma once

#include "backends/gpu/fused/text/writer.h"

// schedule.c
// Why FAMILY_PIECES cannot have this schedule, or NULL.
const char *pieces_fault(const Schedule *schedule);
int         pieces_default_schedules(const Request *request, Schedule schedules[MAX_DEFAULT_SCHEDULES]);
// How many of the first directions a group's patches span.
int patch_directions(const BasisTables *basis, int num_comp);

static inline int round_points(const Schedule *schedule) { return schedule->threads / schedule->slots; }

// design.c
// Completes a group whose rows are listed.
void group_suit_points(const Design *design, GroupDesign *group, const BasisTables *basis);
// Places the nodal values and the records in shared memory.
void pieces_lay_out(Design *design);

static inline int group_patch_nodes(const GroupDesign *group) { return CeedIntPow(group->nodes, group->patch_directions); }
// Of one component.
static inline int group_num_patches(const GroupDesign *group) { return group->elem_size / group_patch_nodes(group); }

// The plan's number for a group's basis.
static inline int group_basis_number(const Design *design, const GroupDesign *group) {
  return shape_side(design->request->shape, group->is_output ? SIDE_OUT : SIDE_IN)->groups[group->index].basis;
}

// contractions.c: a thread's 1D functions are in sf_functions<basis>, as [direction][derivatives][node], and the record is sf_record.
void print_basis_functions(Writer *writer);
// Declares and fills in the thread's functions at sf_reference, and copies to its record those that are read from there.
void print_point_functions(Writer *writer);
// Sets an input group's sf_u.
void print_point_evaluation(Writer *writer, const GroupDesign *group);
// Adds the records of the round to an output group's nodal values.
void print_patch_sums(Writer *writer, const GroupDesign *group);

// rounds.c
void print_pieces_library(Writer *writer);
void print_pieces_prologue(Writer *writer);
void print_rounds(Writer *writer);
// Writes to a piece's own place in a buffer, or to a column of its cell's matrix, at `address`.
void print_piece_write(Writer *writer, const GroupDesign *group, const char *node, const char *value);
void print_piece_column_write(Writer *writer, const char *address, const char *value);
