// What the assembly pipelines share. For each component of the active input they linearise the QFunction, and then contract the result
// with products of the two sides' basis tables.
#pragma once

#include "backends/cpu/fused/groups.h"

enum { NUM_KINDS = 4 };

typedef struct {
  Pipeline *pipeline;
  Group     in, out;           // the active groups
  int       fields[PLAN_MAX];  // the packs of the passive fields, and of repeated active outputs; else negative
  int       unit;              // one component of ones, with zeros on both sides
  int       zeros;
  int       linear;  // [in.rows][out.rows][out.num_comp][points], for one input component
  int       points;
} Assembly;

// Appends the passive inputs' steps. False if the pipeline has failed or refuses.
bool assembly_start(Pipeline *pipeline, Assembly *assembly);
// Appends the calls that fill `linear` for one input component.
void assembly_linearise(const Assembly *assembly, int comp);

static inline int linear_at(const Assembly *assembly, int in_row, int out_row, int out_comp) {
  return assembly->linear + ((in_row * assembly->out.shape->num_rows + out_row) * assembly->out.num_comp + out_comp) * assembly->points;
}

static inline bool group_is_tensor(const Group *group) { return group->basis->is_tensor && group->basis->dim > 1; }

// Which tables a pair of rows has in direction d: bit 0 is set if the input's is the derivative, and bit 1 if the output's is.
static inline int pair_kind(const Assembly *assembly, int in_row, int out_row, int d) {
  const Shape *shape = &assembly->pipeline->plan->shape;
  const Row    in = group_row(shape, assembly->in.shape, in_row), out = group_row(shape, assembly->out.shape, out_row);
  return row_differentiates(in, d) | row_differentiates(out, d) << 1;
}

static inline const CeedScalar *line_table(const Group *group, bool is_derivative) {
  return is_derivative ? group->basis->deriv : group->basis->interp;
}
