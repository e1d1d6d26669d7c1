// What the assembly recipes share. For each component of the active input they linearise the QFunction, and then contract the result
// with products of the two sides' basis tables.
#pragma once

#include "backends/cpu/fused/groups.h"

enum { MAX_ROWS = 6, NUM_KINDS = 4 };

// One side's active group. Its rows are the values that a component has at a point: those of INTERP, then those of the derivative.
typedef struct {
  Group group;
  int   value_rows, rows;
} Space;

typedef struct {
  Recipe *recipe;
  Space   in, out;
  int     fields[PLAN_MAX];  // the slots of the passive fields, and of repeated active outputs; else negative
  int     unit;              // one component of ones, with zeros on both sides
  int     zeros;
  int     linear;  // [in.rows][out.rows][out.num_comp][points], for one input component
  int     points;
} Assembly;

// Appends the passive inputs' steps. False if the recipe has failed or refuses.
bool assembly_start(Recipe *recipe, Assembly *assembly);
// Appends the calls that fill `linear` for one input component.
void assembly_linearise(const Assembly *assembly, int comp);

static inline int linear_at(const Assembly *assembly, int in_row, int out_row, int out_comp) {
  return assembly->linear + ((in_row * assembly->out.rows + out_row) * assembly->out.group.num_comp + out_comp) * assembly->points;
}

static inline bool space_is_tensor(const Space *space) { return space->group.basis->is_tensor && space->group.basis->dim > 1; }

// The [Q][P] table of a row of a dense basis.
static inline const CeedScalar *dense_table(const Space *space, int row) {
  const BasisTables *basis = space->group.basis;
  const size_t       size  = (size_t)basis->num_points * basis->num_nodes;
  return row < space->value_rows ? basis->interp + row * size : basis->deriv + (row - space->value_rows) * size;
}

// Which tables a pair of rows has in direction d: bit 0 is set if the input's is the derivative, and bit 1 if the output's is.
static inline int pair_kind(const Assembly *assembly, int in_row, int out_row, int d) {
  return (in_row - assembly->in.value_rows == d) | (out_row - assembly->out.value_rows == d) << 1;
}

static inline const CeedScalar *line_table(const Space *space, bool is_derivative) {
  return is_derivative ? space->group.basis->deriv : space->group.basis->interp;
}
