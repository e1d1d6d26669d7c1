// The staged route: restriction, basis and QFunction in turn, on chunks of elements whose scratch is bounded.
#pragma once

#include "interface/operator/chunks.h"

// The QFunction's inputs on one chunk. Active fields are left out if `skips_active` is set.
typedef struct {
  const Plan       *plan;
  const Bindings   *bindings;
  bool              skips_active;
  CeedInt           min_points;      // at points: the fewest in a cell of the chunk
  CeedSize          weighted_count;  // the points for which the weights are in place
  CeedScalar       *nodes, *coordinates, *storage[CEED_FIELD_MAX];
  const CeedScalar *in[CEED_FIELD_MAX];
} Stage;

// Takes the stage's arrays from the arena. Returns the scratch for one element that the bases take for themselves on top.
CeedSize stage_lay_out(Stage *stage, Arena *arena);
// At points: sets `coordinates` and `min_points`.
int stage_load_points(Stage *stage, ElemRange range);
// Sets `in`, after stage_load_points. The padding of a cell repeats a real point in every field.
int stage_load_inputs(Stage *stage, ElemRange range);
// Zeroes the padding in rows of the QFunction's results, which a transposed basis would sum with the real points.
int stage_clear_padding(const Stage *stage, ElemRange range, CeedSize num_rows, CeedScalar *rows);

// The layout of a QFunction's arrays.
static inline Strides stage_layout(const Plan *plan, ElemRange range) {
  const CeedSize num_points = range.max_points ? range.max_points : plan->shape.num_points;

  return (Strides){1, range.count * num_points, num_points};
}

int stage_apply(const Plan *plan, Bindings *bindings);
