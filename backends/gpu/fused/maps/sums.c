// Lays out the buffer of an ordered sum, for one window of elements at a time.
#include "backends/gpu/fused/maps/builder.h"

// The host sums up the workers' counters for each window, so there should not be many more than this.
enum { MAX_COUNTERS = 1 << 18 };

static int windows_start(Builder *builder) {
  NodeMap       *map    = builder->map;
  Passes        *passes = &builder->passes;
  const CeedSize window = map->key.window, most = builder->sharing->most_entries;

  builder->num_workers  = passes_workers(passes, MAX_COUNTERS / most < passes->pass.num_bins ? MAX_COUNTERS / most : passes->pass.num_bins);
  builder->num_counters = builder->num_workers * most;
  builder->num_starts   = most + 2 * SUM_RANKS;
  CeedCall(ALLOCATE(passes->ceed, (builder->restriction->num_elem + window - 1) / window, &map->sums));
  CeedCall(ALLOCATE(passes->ceed, builder->num_counters, &builder->host_counters));
  CeedCall(ALLOCATE(passes->ceed, builder->num_starts, &builder->host_starts));
  CeedCall(passes_take(passes, builder->num_counters, &builder->counters));
  CeedCall(passes_take(passes, passes->pass.num_bins, &passes->pass.bins));
  return passes_take(passes, 2 * window * passes->pass.elem_size, &passes->pass.links);
}

// Turns the counts of nodes into their positions, and finds where each rank of values starts. Returns the number of nodes.
static unsigned counters_sum_up(const Builder *builder) {
  unsigned *counter = builder->host_counters, *starts = builder->host_starts;
  unsigned  total = 0;

  // At first starts[m] counts the nodes with at least m values, which are the values of rank m - 1.
  for (CeedSize length = builder->sharing->most_entries; length > 0; length--) {
    for (CeedSize worker = 0; worker < builder->num_workers; worker++) {
      const unsigned count = *counter;

      *counter++ = total;
      total += count;
    }
    starts[length] = total;
  }
  for (CeedSize rank = 1; rank < builder->num_starts; rank++) {
    starts[rank] = starts[rank - 1] + (rank <= builder->sharing->most_entries ? starts[rank] : 0);
  }
  return total;
}

int builder_place_window(Builder *builder, CeedSize begin, CeedSize end) {
  NodeMap  *map    = builder->map;
  Passes   *passes = &builder->passes;
  SfPass   *pass   = &passes->pass;
  unsigned *starts;

  if (!begin) CeedCall(windows_start(builder));
  MapSum *sum = &map->sums[map->num_sums++];

  pass->size = 0;
  CeedCall(passes_run(passes, SF_PASS_CHAIN, begin, end));
  pass->size = builder->sharing->most_entries;
  pass->work = builder->counters;
  CeedCall(passes_clear(passes, builder->counters, builder->num_counters));
  CeedCall(passes_run_with(passes, SF_PASS_TALLY, 0, 0, builder->num_workers));
  CeedCall(passes_read(passes, builder->host_counters, builder->counters, builder->num_counters));
  sum->num_nodes  = (CeedInt)counters_sum_up(builder);
  map->num_places = CeedIntMax(map->num_places, (CeedInt)builder->host_starts[builder->num_starts - 1]);

  CeedCall(passes_write(passes, builder->counters, builder->host_counters, builder->num_counters));
  CeedCall(passes_take(passes, builder->num_starts, &starts));
  CeedCall(passes_write(passes, starts, builder->host_starts, builder->num_starts));
  CeedCall(passes_take(passes, sum->num_nodes, &pass->out));
  pass->table = starts;
  CeedCall(passes_run_with(passes, SF_PASS_PLACE, 0, 0, builder->num_workers));
  CeedCall(passes_keep_on_device(passes, starts, builder->num_starts, &sum->starts));
  return passes_keep_on_device(passes, pass->out, sum->num_nodes, &sum->offsets);
}
