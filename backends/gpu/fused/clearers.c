// Places the clearers among the blocks of a grid. The numbers were fitted on an H100.
#include "backends/gpu/fused/clearers.h"

#include "backends/gpu/fused/generate/generate.h"

// A clearer with far fewer pages wastes its place on a compute unit, and one with more keeps the workers waiting.
enum { MAX_SHARE = 36, MIN_SHIFT = 2 };
// Clearers run ahead by as much traffic as their zeros survive in the cache, but at least by some workers on each compute unit.
enum { CACHE_PARTS = 4, MIN_UNIT_LEAD = 4 };

static CeedSize workers_between(int shift) { return ((CeedSize)1 << shift) - 1; }

Clearers clearers_place(const NodeMap *map, const Capabilities *device, CeedSize num_workers, int slots, CeedSize bytes) {
  Clearers clearers = {.shift = MIN_SHIFT};

  // A few workers, as of a boundary, would leave too much of a long vector to each clearer.
  if (!map->num_pages || map->num_pages * workers_between(MIN_SHIFT) > MAX_SHARE * num_workers || num_workers > INT32_MAX / 4)
    return no_clearers;
  while (workers_between(clearers.shift + 1) <= num_workers &&
         map->num_pages * workers_between(clearers.shift + 1) <= MAX_SHARE * num_workers)
    clearers.shift++;
  const int      period = (int)workers_between(clearers.shift), rounds = (int)num_workers / period;
  const CeedSize lead = (CeedSize)device->cache_bytes / CACHE_PARTS / (bytes / num_workers + 1);

  clearers.share = ceil_div(map->num_pages, rounds + 1);
  for (int page = 0; page < map->num_pages; page += clearers.share) {
    clearers.first_needed = CeedIntMax(clearers.first_needed, page / clearers.share + 1 - map->page_users[page] / slots / period);
  }
  clearers.front = clearers.first_needed + CeedIntMax((int)lead, MIN_UNIT_LEAD * device->compute_units) / period + 1;
  clearers.count = (size_t)clearers.front + rounds;
  return clearers;
}
