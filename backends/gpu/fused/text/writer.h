// What the parts of the generator share: printing lines, loops over work items, and addresses.
//
// Inside a loop over items the kernel has sf_pass, sf_slot, sf_c and sf_i0 to sf_i2, as far as the items have them, and after
// print_element also sf_e, sf_column and sf_is_live. A name that belongs to a group ends in the group's number.
#pragma once

#include "backends/gpu/fused/design/items.h"
#include "backends/gpu/fused/text/text.h"

typedef struct {
  const Design *design;
  Text         *text;
  int           depth;
  Text         *pool;  // of products.c
} Writer;

// A piece of source. Its length is bounded by the formats, which hold nothing of the user's.
typedef struct {
  char text[400];
} Expression;

Expression expression(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Prints a line, indented by the braces that are open.
void print(Writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef enum {
  LOOP_ROLLED,
  LOOP_UNROLLED,
  LOOP_CLAMPED,  // unrolled, and a thread with no item repeats the last: for loads, which then need no branch
} LoopKind;

// A loop of one turn is a plain block, which compiles faster.
void print_loop_open(Writer *writer, const char *index, int count, LoopKind kind);
int  items_passes(const Design *design, const Items *items);
void print_items_open(Writer *writer, const Items *items, LoopKind kind);
// The same for `chunk` passes only, those of chunk number sf_chunk.
void print_chunk_open(Writer *writer, const Items *items, LoopKind kind, int chunk);
void print_items_close(Writer *writer);
// Declares the element of sf_slot, and at points its piece sf_piece. A spare slot repeats the block's first, and is not live.
void print_element(Writer *writer);

// The address in shared memory of an item's place in an array, with 0 for the indices that the items lack.
Expression shared_address(const GroupDesign *group, const Items *items, int array);
// The sum of index times stride over the directions of the items, where direction d has stride side^d.
Expression flat_index(const Items *items, int side);

static inline int group_number(const Writer *writer, const GroupDesign *group) { return (int)(group - writer->design->groups); }

// arguments.c
void       arguments_list(const Design *design, KernelText *text);
Expression argument_declaration(Argument argument);
// What the functions of jit-source/fused/clear.h start with.
Expression clearing_arguments(const Design *design);

// addressing.c: a group's vector. `node`, `entry` and `value` are expressions, and the component is sf_c.
// The node map's entry at a place in the element's MapOrder, or 0 if the group has no map.
Expression map_entry(const Writer *writer, const GroupDesign *group, const char *place);
void       print_vector_read(Writer *writer, const GroupDesign *group, const char *node, const char *place, const char *value);
void       print_vector_write(Writer *writer, const GroupDesign *group, const char *node, const char *entry, const char *value);
// Whether the orientation flips the sign of a node.
Expression node_flip(const Writer *writer, const GroupDesign *group, const char *node);
// Column `node` of the element's tridiagonal orientation, as sf_turn_back takes it.
Expression orientation_column(const Writer *writer, const GroupDesign *group, const char *node);
// The group whose argument holds this group's map.
int map_owner(const Design *design, const GroupDesign *group);

// products.c: for each table, sf_line_product<group>_<table>(slab, from, to) and, unless the group is held,
// sf_point_product<group>_<table>(point, nodal, value). All but an input's line product add to their result. An output's split line
// products leave out the last butterfly, so that several share one.
void print_products(Writer *writer);
// Exact, and the same in every locale.
Expression scalar_literal(CeedScalar value);
Expression real_literal(const Design *design, CeedScalar value);

// stages.c: between the vectors and the point stage.
void print_input_stages(Writer *writer);
void print_output_stages(Writer *writer);
// Contraction `level` of the line `nodal`, for one row: from the nodes to the line `at_points`.
void print_evaluation(Writer *writer, const GroupDesign *group, int level, int row, const char *nodal, const char *at_points);
// Declares sf_nodal as the sum of the transposes for all rows that come from the array of `parent`, whose lines are `lines[row]`.
void print_integration(Writer *writer, const GroupDesign *group, int level, int parent, const Expression *lines);

// point.c: one point, sf_q of element sf_e. An input group's values are in sf_u and an output group's in sf_v, as [row][component].
void print_point_function(Writer *writer);
void print_point_declarations(Writer *writer);
// Takes the sf_u of groups with a basis to their sf_v, reading and writing the pointwise groups.
void print_point(Writer *writer);

// stored.c
// Reads the stored data of the point into sf_stored[sf_pass][sf_k], for a design that preloads.
void print_point_preload(Writer *writer);
void print_preload_declarations(Writer *writer, int passes, int length);
// Sets the sf_u of a pointwise input.
void print_stored_read(Writer *writer, const GroupDesign *group);
void print_stored_prefetches(Writer *writer);

// point-stage.c
typedef void GroupPrinter(Writer *writer, const GroupDesign *group);
// Calls the printer for each group of one side that contracts its own nodes.
void print_groups(Writer *writer, bool is_output, GroupPrinter *printer);
void print_point_stage_prologue(Writer *writer);
void print_point_stage(Writer *writer);
