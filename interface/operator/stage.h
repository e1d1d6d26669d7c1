// The staged route: restriction, basis and QFunction in turn, on chunks of elements whose scratch is bounded.
#pragma once

#include "interface/plan/plan.h"

// Hands out parts of one scratch block. With no block it only measures, so one function can both size and carve a layout.
typedef struct {
  CeedScalar *block;
  CeedSize    used, num_elem;
} Arena;

// An aligned array with this many scalars for each of the arena's elements.
CeedScalar *arena_take(Arena *arena, CeedSize per_element);

// Work that goes through a plan's elements in chunks: what fits the cache on the host, and far more on a device.
typedef struct {
  // Takes the work's arrays from the arena. Returns the scratch for one element that `run` takes for itself on top.
  CeedSize (*lay_out)(void *data, Arena *arena);
  int (*run)(void *data, ElemRange range);  // the first range is the longest
  void *data;
} ChunkWork;

int chunks_run(const Plan *plan, const ChunkWork *work);

// The QFunction's inputs on one chunk. Active fields are left out if `skips_active` is set.
typedef struct {
  const Plan       *plan;
  const Bindings   *bindings;
  bool              skips_active;
  CeedSize          weighted_count;  // the points for which the weights are in place
  CeedScalar       *nodes, *coordinates, *mask, *storage[CEED_FIELD_MAX];
  const CeedScalar *in[CEED_FIELD_MAX];
} Stage;

// Takes the stage's arrays from the arena. Returns the scratch for one element that the bases take for themselves on top.
CeedSize stage_lay_out(Stage *stage, Arena *arena);
// At points: fills `coordinates`, and `mask` with 1 at real points and 0 at padding.
int stage_load_points(Stage *stage, ElemRange range);
// Sets `in`, after stage_load_points.
int stage_load_inputs(Stage *stage, ElemRange range);

// The layout of a QFunction's arrays.
static inline Strides stage_layout(const Plan *plan, ElemRange range) {
  const CeedSize num_points = range.max_points ? range.max_points : plan->shape.num_points;

  return (Strides){1, range.count * num_points, num_points};
}

// Sets `count` entries of an array in the backend's memory.
int array_fill(Ceed ceed, CeedScalar *array, CeedSize count, CeedScalar value);

int stage_apply(const Plan *plan, Bindings *bindings);
