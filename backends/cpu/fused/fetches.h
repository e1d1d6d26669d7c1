// Prefetching through offsets, where the processor cannot foresee the addresses.
#pragma once

#include "backends/cpu/fused/pipeline.h"

enum { LINE_ENTRIES = CACHE_LINE / sizeof(CeedScalar), MAX_FETCHES = 8 };

// The cache lines of a vector that each batch reaches and the one before it does not.
typedef struct {
  Direction       direction;
  int             vector;
  const CeedInt  *table;   // of the moves that it serves
  const CeedSize *starts;  // in `lines`, for each batch and two more
  const uint32_t *lines;
} Fetch;

typedef struct {
  int   count;
  Fetch items[MAX_FETCHES];
} Fetches;

// The memory belongs to the pipeline.
void fetches_find(Pipeline *pipeline, Fetches *fetches);
