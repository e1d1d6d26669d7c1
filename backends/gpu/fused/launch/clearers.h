// Clearing an output within its kernel, just before it is used, so that the zeros never leave the cache.
//
// The pages of the output's node map are cut into shares, in the order of their first use. Some blocks of the grid are clearers: the first
// `front`, and then the last of every 2^shift, which ends a round. Each takes a ticket from an atomic counter, clears the share of that
// number, and raises its flag with release order. The other blocks, the workers, acquire the flags that they need before they scatter.
//
// The places of the clearers are a matter of speed alone. A worker that needs a share which nobody has taken clears it itself, so it only
// ever waits for threads that are running, in whatever order the blocks start. jit-source/fused/clear.h is the kernel's side.
#pragma once

#include "backends/gpu/fused/maps/node_map.h"

typedef struct {
  int       front, shift;
  int       first_needed;  // a worker needs this many shares, and one more for each round before its own
  int       count;         // of the shares, and of the clearers; 0 if there are none
  CeedInt  *bounds;        // on the device: where the pages of each share start among the map's, and one more
  uint32_t *flags;         // on the device: the counter, and then a bit for each share
} Clearers;

static const Clearers no_clearers = {.shift = 31};

// Fills in a zeroed record, for a grid of `num_workers` blocks of `slots` elements. Release it also after a failure.
int  clearers_create(const Plan *plan, const NodeMap *map, CeedSize num_workers, int slots, Clearers *clearers);
void clearers_release(Ceed ceed, const Clearers *clearers);

static inline size_t clearers_flag_bytes(const Clearers *clearers) {
  return clearers->count ? (1 + ceil_div(clearers->count, 32)) * sizeof(uint32_t) : 0;
}
