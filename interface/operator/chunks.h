// Going through a plan's elements in chunks whose scratch is bounded: what fits the cache on the host, and far more on a device.
//
// At points, the cells of a chunk are padded to the fullest of them. A chunk starts with a cell that has points, and on the host all of
// its cells have some. The other empty cells are in no chunk.
#pragma once

#include "interface/plan/plan.h"

// Hands out parts of one scratch block. With no block it only measures, so one function can both size and carve a layout.
typedef struct {
  CeedScalar *block;
  CeedSize    used, num_elem;
  CeedInt     num_points;  // of each element
} Arena;

// An aligned array with this many scalars for each of the arena's elements.
CeedScalar *arena_take(Arena *arena, CeedSize per_element);

typedef struct {
  // Takes the work's arrays from the arena. Returns the scratch for one element that `run` takes for itself on top.
  // The arrays keep their values from chunk to chunk until it is called again, which at points is before each.
  CeedSize (*lay_out)(void *data, Arena *arena);
  int (*run)(void *data, ElemRange range);  // but at points, the first range is the longest
  void *data;
  // The elements to go through, if not all.
  const ElemRange *spans;
  CeedInt          num_spans;
} ChunkWork;

int chunks_run(const Plan *plan, const ChunkWork *work);
