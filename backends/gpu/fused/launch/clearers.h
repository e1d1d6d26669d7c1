// Clearing an output within its kernel, just before it is used, so that the zeros never leave the cache.
//
// Some blocks of the grid are clearers: the first `front`, and then the last of every 2^shift, which ends a round. Each clears some pages
// of the output's node map, and raises its flag. The others, the workers, wait for the flags that they need before they scatter. That
// cannot deadlock on a device that starts blocks in order. jit-source/fused/clear.h is the kernel's side.
#pragma once

#include "backends/gpu/fused/maps/node_map.h"

typedef struct {
  int       front, shift;
  int       first_needed;  // a worker needs this many clearers, and one more for each round before its own
  int       count;         // 0 if the kernel has none
  CeedInt  *bounds;        // on the device: where the pages of each start among the map's, and one more
  uint32_t *flags;         // on the device
} Clearers;

static const Clearers no_clearers = {.shift = 31};

// Fills in a zeroed record, for a grid of `num_workers` blocks of `slots` elements. Release it also after a failure.
int  clearers_create(const Plan *plan, const NodeMap *map, CeedSize num_workers, int slots, Clearers *clearers);
void clearers_release(Ceed ceed, const Clearers *clearers);

static inline size_t clearers_flag_bytes(const Clearers *clearers) { return ceil_div(clearers->count, 32) * sizeof(uint32_t); }
