// Clears the outputs that a run is to overwrite.
#include "backends/cpu/fused/clearing.h"

#include <string.h>

static void part_clear(void *handle, int part, int num_parts) {
  const Clearing *clearing = handle;
  const Pipeline *pipeline = &clearing->route->pipeline;
  const CeedSize  unit     = pipeline->kernels->scalar_bytes;
  for (int v = 0; v < clearing->route->num_outputs; v++) {
    const CeedSize first = clearing->first_stale[v], count = clearing->targets[v].length - first;
    const CeedSize begin = part_begin(count, part, num_parts), end = part_begin(count, part + 1, num_parts);
    if (end > begin) memset((char *)clearing->targets[v].values + (first + begin) * unit, 0, (end - begin) * unit);
  }
  for (int i = 0; i < clearing->count; i++) {
    const Footprint *footprint = clearing->footprints[i];
    const CeedSize   count     = footprint->has_gaps ? footprint->reach >> footprint->line_shift : 0;
    for (CeedSize line = part_begin(count, part, num_parts), end = part_begin(count, part + 1, num_parts); line < end; line++) {
      const bool is_gap = line_first_batch(pipeline, footprint, line) == pipeline->num_batches;
      if (is_gap) memset((char *)clearing->targets[footprint->vector].values + line * CACHE_LINE, 0, CACHE_LINE);
    }
  }
}

void clearing_start(const Route *route, const Target *targets, bool is_atomic, Clearing *clearing) {
  clearing->route   = route;
  clearing->targets = targets;
  clearing->count   = 0;
  CeedSize work     = 0;
  for (int v = 0; v < route->num_outputs; v++) clearing->first_stale[v] = targets[v].overwrite ? route->covered[v] : targets[v].length;
  for (const Footprint *footprint = route->footprints.items; footprint < route->footprints.items + route->footprints.count; footprint++) {
    const Target *target = &targets[footprint->vector];
    // Atomic sums take the place of ghosts, so a line's first batch may not come first.
    if (footprint->direction != TO_NODES || !footprint->lists || !route->is_shareable || is_atomic) continue;
    if (!target->overwrite || target->length < footprint->reach) continue;
    clearing->footprints[clearing->count++]  = footprint;
    clearing->first_stale[footprint->vector] = footprint->reach >> footprint->line_shift << footprint->line_shift;
    if (footprint->has_gaps) work += footprint->reach;
  }
  for (int v = 0; v < route->num_outputs; v++) work += targets[v].length - clearing->first_stale[v];
  if (work) parts_run(parts_count(route->pipeline.plan->ceed, work), part_clear, clearing);
}

void clearing_advance(const Clearing *clearing, CeedSize batch) {
  for (int i = 0; i < clearing->count; i++) {
    const LineList list   = clearing->footprints[i]->lists[batch];
    char          *vector = (char *)clearing->targets[clearing->footprints[i]->vector].values;
    for (int k = 0; k < list.num_fresh; k++) memset(vector + (size_t)list.positions[k] * POSITION_BYTES, 0, CACHE_LINE);
  }
}
