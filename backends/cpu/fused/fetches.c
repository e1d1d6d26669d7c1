// Lists the cache lines that gathers and scatters are about to need.
#include "backends/cpu/fused/fetches.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/fused/transfers.h"

// A shorter vector stays in the second-level cache.
enum { MIN_FETCHED_BYTES = 1 << 18 };

// Sets `starts`, and lists the lines unless `lines` is NULL. `stamps` is zeros, and comes to hold the last batch of each line plus two.
static void lines_list(const Recipe *recipe, const Transfer *transfer, uint32_t *stamps, CeedSize *starts, uint32_t *lines) {
  CeedSize count = 0;
  for (CeedSize batch = 0; batch < recipe->num_batches; starts[++batch] = count) {
    for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
      for (int lane = 0; lane < recipe->kernels->lanes; lane++) {
        const size_t first = run_start(recipe, transfer, run, batch, lane);
        for (size_t line = first / LINE_ENTRIES; line <= (first + run->length - 1) / LINE_ENTRIES; line++) {
          const bool is_new = stamps[line] <= batch;
          stamps[line]      = (uint32_t)batch + 2;
          if (is_new && lines) lines[count] = (uint32_t)line;
          count += is_new;
        }
      }
    }
  }
  starts[recipe->num_batches + 1] = count;
}

static void fetch_make(Recipe *recipe, const Transfer *transfer, Fetch *fetch) {
  const CeedSize num_lines = transfer_reach(recipe, transfer) / LINE_ENTRIES + 1;
  if (num_lines * CACHE_LINE < MIN_FETCHED_BYTES || num_lines > UINT32_MAX) return;
  CeedSize *starts = recipe_allocate(recipe, recipe->num_batches + 2, sizeof *starts);
  uint32_t *stamps;
  if (!starts || (recipe->status = ALLOCATE(recipe->plan->ceed, num_lines, &stamps))) return;
  lines_list(recipe, transfer, stamps, starts, NULL);
  uint32_t *lines = recipe_allocate(recipe, starts[recipe->num_batches], sizeof *lines);
  if (lines) lines_list(recipe, transfer, memset(stamps, 0, num_lines * sizeof *stamps), starts, lines);
  free(stamps);
  fetch->starts = starts, fetch->lines = lines;
}

void fetches_find(Recipe *recipe, Fetches *fetches) {
  for (const Step *step = recipe->steps; step < recipe->steps + recipe->num_steps && fetches->count < MAX_FETCHES; step++) {
    const Direction direction = step->kernel == recipe->kernels->transfer[TO_POINTS] ? TO_POINTS : TO_NODES;
    if (step->kernel != recipe->kernels->transfer[direction] || !step->transfer.table) continue;
    Fetch fetch = {.direction = direction, .vector = step->transfer.vector, .table = step->transfer.table};
    for (const Fetch *twin = fetches->items; twin < fetches->items + fetches->count; twin++) {
      if (twin->table == fetch.table) fetch.starts = twin->starts, fetch.lines = twin->lines;
    }
    if (!fetch.lines) fetch_make(recipe, &step->transfer, &fetch);
    if (fetch.lines) fetches->items[fetches->count++] = fetch;
  }
}
