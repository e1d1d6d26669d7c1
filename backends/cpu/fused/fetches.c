// Lists the cache lines that gathers and scatters are about to need.
#include "backends/cpu/fused/fetches.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/fused/moves.h"

// A shorter vector stays in the second-level cache.
enum { MIN_FETCHED_BYTES = 1 << 18 };

// Sets `starts`, and lists the lines unless `lines` is NULL. `stamps` is zeros, and comes to hold the last batch of each line plus two.
static void lines_list(const Pipeline *pipeline, const Move *move, uint32_t *stamps, CeedSize *starts, uint32_t *lines) {
  CeedSize count = 0;
  for (CeedSize batch = 0; batch < pipeline->num_batches; starts[++batch] = count) {
    for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {
      for (int lane = 0; lane < pipeline->kernels->lanes; lane++) {
        const size_t first = run_start(pipeline, move, run, batch, lane);
        for (size_t line = first / LINE_ENTRIES; line <= (first + run->length - 1) / LINE_ENTRIES; line++) {
          const bool is_new = stamps[line] <= batch;
          stamps[line]      = (uint32_t)batch + 2;
          if (is_new && lines) lines[count] = (uint32_t)line;
          count += is_new;
        }
      }
    }
  }
  starts[pipeline->num_batches + 1] = count;
}

static void fetch_make(Pipeline *pipeline, const Move *move, Fetch *fetch) {
  const CeedSize num_lines = move_reach(pipeline, move) / LINE_ENTRIES + 1;
  if (num_lines * CACHE_LINE < MIN_FETCHED_BYTES || num_lines > UINT32_MAX) return;
  CeedSize *starts = pipeline_allocate(pipeline, pipeline->num_batches + 2, sizeof *starts);
  uint32_t *stamps;
  if (!starts || (pipeline->status = ALLOCATE(pipeline->plan->ceed, num_lines, &stamps))) return;
  lines_list(pipeline, move, stamps, starts, NULL);
  uint32_t *lines = pipeline_allocate(pipeline, starts[pipeline->num_batches], sizeof *lines);
  if (lines) lines_list(pipeline, move, memset(stamps, 0, num_lines * sizeof *stamps), starts, lines);
  free(stamps);
  fetch->starts = starts, fetch->lines = lines;
}

void fetches_find(Pipeline *pipeline, Fetches *fetches) {
  for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps && fetches->count < MAX_FETCHES; step++) {
    const Direction direction = step->kernel == pipeline->kernels->move[TO_POINTS] ? TO_POINTS : TO_NODES;
    if (step->kernel != pipeline->kernels->move[direction] || !step->move.table) continue;
    Fetch fetch = {.direction = direction, .vector = step->move.vector, .table = step->move.table};
    for (const Fetch *twin = fetches->items; twin < fetches->items + fetches->count; twin++) {
      if (twin->table == fetch.table) fetch.starts = twin->starts, fetch.lines = twin->lines;
    }
    if (!fetch.lines) fetch_make(pipeline, &step->move, &fetch);
    if (fetch.lines) fetches->items[fetches->count++] = fetch;
  }
}
