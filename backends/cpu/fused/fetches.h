// What each batch prefetches for the ones after it.
#pragma once

#include "backends/cpu/fused/footprints.h"

enum { MAX_FETCHES = MAX_FOOTPRINTS + MAX_STREAMS };

// How a stream is prefetched. A window of `1 << window_bits` batches is cut into BURST_LINES sections, and each batch of the window before
// it takes a slice of every section. The processor's own prefetcher then runs ahead in several places at once.
typedef struct {
  const Stream   *stream;
  const uint32_t *positions;
  int             count, window_bits;
  CeedSize        batch_bytes;
} Pattern;

typedef struct {
  int     count;
  Pattern items[MAX_STREAMS];
} Patterns;

// The memory belongs to the pipeline.
void patterns_make(Pipeline *pipeline, Patterns *patterns);
// Chains in `room` the fetches for the batches after this one, which must have a next, and returns how many bursts they take.
int fetches_chain(const Pipeline *pipeline, const Footprints *footprints, const Patterns *patterns, const Batch *batch,
                  Fetch room[MAX_FETCHES]);
