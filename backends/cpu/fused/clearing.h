// Once the lines that each batch reaches are listed, an output is not cleared in a pass of its own. The first batch to reach a line clears
// it, when it has been prefetched anyway.
#pragma once

#include "backends/cpu/fused/route.h"

typedef struct {
  const Route     *route;
  const Target    *targets;
  int              count;
  const Footprint *footprints[CEED_FIELD_MAX];   // of the outputs whose lines the batches clear
  CeedSize         first_stale[CEED_FIELD_MAX];  // for each output: the entries from here on are cleared at the start
} Clearing;

// Decides who clears what in one run, and clears what the batches will not.
void clearing_start(const Route *route, const Target *targets, bool is_atomic, Clearing *clearing);
// Comes before a batch's first scatter.
void clearing_advance(const Clearing *clearing, CeedSize batch);
