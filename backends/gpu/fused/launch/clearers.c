// Places the clearers among the blocks of a grid, and shares out the pages. The numbers were fitted on an H100.
#include "backends/gpu/fused/launch/clearers.h"

#include <stdlib.h>

#include "backends/gpu/fused/text/text.h"
#include "backends/gpu/gpu.h"

// A clearer with far fewer pages than this in the mean wastes its place on a compute unit, and one with far more keeps the workers waiting.
enum { SHARE = MAX_SHARE_PAGES / 2, MIN_SHIFT = 2 };
// Clearers run ahead by as much traffic as their zeros survive in the cache, but at least by some workers on each compute unit.
enum { CACHE_PERCENT = 27, MIN_UNIT_LEAD = 5 };

static CeedSize round_workers(int shift) { return ((CeedSize)1 << shift) - 1; }

// Sets ends[r] to the pages that are clear for round r: those that it has come to, or more if a later clearer would have too many.
static void rounds_pace(const NodeMap *map, CeedSize round_elements, int last_round, CeedInt *ends) {
  CeedInt needed = map->num_pages;

  ends[last_round] = needed;
  for (int round = last_round - 1; round >= 0; round--) {
    while (needed && map->page_users[needed - 1] / round_elements > round) needed--;
    ends[round] = CeedIntMax(needed, ends[round + 1] - MAX_SHARE_PAGES);
  }
}

// The pages of the first round are shared evenly, and the last clearers have none.
static int bounds_upload(Ceed ceed, const CeedInt *ends, int last_round, Clearers *clearers) {
  const int size = clearers->count + 1;
  CeedInt  *bounds;

  CeedCall(ALLOCATE(ceed, size, &bounds));
  for (int i = 0, round = -clearers->first_needed; i <= clearers->count; i++, round++) {
    bounds[i] = round < 0 ? (CeedInt)((CeedSize)ends[0] * i / clearers->first_needed) : ends[CeedIntMin(round, last_round)];
  }
  const int error = array_upload(ceed, bounds, size, sizeof *bounds, &clearers->bounds);

  free(bounds);
  return error;
}

int clearers_create(const Plan *plan, const NodeMap *map, CeedSize num_workers, int slots, Clearers *clearers) {
  const Capabilities *device = gpu_capabilities(plan->ceed);
  const CeedSize      most   = map->num_pages ? SHARE * num_workers / map->num_pages : 0;  // workers in a round
  CeedInt            *ends;

  // A few workers, as of a boundary, would leave too much of a long vector to each clearer.
  if (most < round_workers(MIN_SHIFT) || num_workers > INT32_MAX / 4) return CEED_ERROR_SUCCESS;
  clearers->shift = MIN_SHIFT;
  while (round_workers(clearers->shift + 1) <= most && round_workers(clearers->shift + 1) <= num_workers) clearers->shift++;
  const int      period = (int)round_workers(clearers->shift), last_round = (int)num_workers / period;
  const CeedSize lead = (CeedSize)device->cache_bytes / 100 * CACHE_PERCENT / (plan->bytes_per_apply / num_workers + 1);

  CeedCall(ALLOCATE(plan->ceed, last_round + 1, &ends));
  rounds_pace(map, (CeedSize)period * slots, last_round, ends);
  clearers->first_needed = CeedIntMax(1, ceil_div(ends[0], SHARE));
  clearers->front        = clearers->first_needed + CeedIntMax((int)lead, MIN_UNIT_LEAD * device->compute_units) / period + 1;
  clearers->count        = clearers->front + last_round;
  const int error        = bounds_upload(plan->ceed, ends, last_round, clearers);

  free(ends);
  return error ? error : memory_allocate(plan->ceed, CEED_MEM_DEVICE, clearers_flag_bytes(clearers), &clearers->flags);
}

void clearers_release(Ceed ceed, const Clearers *clearers) {
  memory_release(ceed, CEED_MEM_DEVICE, clearers->bounds);
  memory_release(ceed, CEED_MEM_DEVICE, clearers->flags);
}
