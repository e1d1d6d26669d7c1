// Clearing an output within its kernel, just before it is used, so that the zeros never leave the cache.
//
// Some blocks of the grid are clearers: the first `front`, and then the last of every 2^shift. Each clears the next `share` pages of the
// output's node map, and raises its flag. The others, the workers, wait for the flags that they need before they scatter. That cannot
// deadlock on a device that starts blocks in order. jit-source/fused/clear.h is the kernel's side.
#pragma once

#include "backends/gpu/fused/maps/node_map.h"

typedef struct {
  int    share, front, shift;
  int    first_needed;  // a worker needs this many clearers, and one more for each that has come after the front
  size_t count;         // 0 if the kernel has none
} Clearers;

static const Clearers no_clearers = {.shift = 31};

// For a grid of `num_workers` blocks of `slots` elements, which move `bytes` in all.
Clearers clearers_place(const NodeMap *map, const Capabilities *device, CeedSize num_workers, int slots, CeedSize bytes);

static inline size_t clearers_flag_bytes(const Clearers *clearers) { return (clearers->count + 31) / 32 * sizeof(uint32_t); }
