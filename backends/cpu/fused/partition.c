// Cuts a mesh into the threads' parts, and finds where they meet.
#include "backends/cpu/fused/partition.h"

// A worker's batches end with spare parts, which a thread on a faster core may take over. Every cut adds ghosts, so short ranges get none.
enum { SPARE_PARTS = 3, SPARE_SHARE = 8, MIN_SPARE_BATCHES = 8 };

typedef struct {
  const Pipeline  *pipeline;
  Partition       *partition;
  int              num_scatters;
  const Move      *scatters[CEED_FIELD_MAX];
  const Footprint *outputs[CEED_FIELD_MAX];  // by vector
  int              num_workers;
  // [worker that scatters][worker that adds]: first the counts of their ghosts, and then the places. Rows start on cache lines of their
  // own.
  CeedSize *cursors;
  size_t    cursors_stride;
} Search;

// A worker's way through its ghosts.
typedef struct {
  const Search *search;
  CeedSize     *cursors;
  CeedSize      next_value;
} Walk;

// The entries are dealt to the workers in blocks. Going by their owners would leave most to the first, where the elements are in no order.
enum { BLOCK_SHIFT = 10 };

static void ghost_note(Walk *walk, int vector, CeedSize entry, int length) {
  GhostRun      *ghosts = walk->search->partition->ghosts;
  const CeedSize place  = walk->cursors[(uint32_t)(entry >> BLOCK_SHIFT) % (uint32_t)walk->search->num_workers]++;
  if (ghosts) ghosts[place] = (GhostRun){entry, walk->next_value, vector, length};
  walk->next_value += length;
}

// Notes the ghosts of the lanes of a run that reach a line of a batch before `start`, and returns their mask.
static LaneMask run_walk(Walk *walk, const Move *move, const Run *run, CeedSize batch, CeedSize start) {
  const Search    *search    = walk->search;
  const Footprint *footprint = search->outputs[move->vector];
  const CeedInt   *offsets   = run_offsets(search->pipeline, move, run, batch);
  const int        count     = batch_count(search->pipeline, batch);
  LaneMask         mask      = 0;
  for (int lane = 0; lane < count; lane++) {
    const CeedSize first = run->shift + offsets[lane], last = first + run->length - 1;
    const CeedSize head = line_first_batch(search->pipeline, footprint, first >> footprint->line_shift);
    const CeedSize tail = line_first_batch(search->pipeline, footprint, last >> footprint->line_shift);
    if (head >= start && tail >= start) continue;
    mask |= (LaneMask)(1 << lane);
    const CeedSize block = last >> BLOCK_SHIFT << BLOCK_SHIFT, cut = block > first ? block : first;
    if (cut > first) ghost_note(walk, move->vector, first, (int)(cut - first));
    ghost_note(walk, move->vector, cut, (int)(last + 1 - cut));
  }
  return mask;
}

static void batch_walk(Walk *walk, CeedSize batch, CeedSize start) {
  const Search    *search    = walk->search;
  const Partition *partition = search->partition;
  LaneMask        *mask      = partition->masks + batch * partition->num_runs;
  for (int s = 0; s < search->num_scatters; s++) {
    const Move *move = search->scatters[s];
    for (const Run *run = move->runs; run < move->runs + move->num_runs; run++, mask++) {
      if (partition->ghosts && !*mask) continue;
      *mask = run_walk(walk, move, run, batch, start);
      partition->has_ghosts[batch] |= *mask != 0;
    }
  }
}

// The first time, sets the masks and counts each part's values. Once there is room for the ghosts, lists them.
static void worker_walk(void *handle, int worker, int num_workers) {
  const Search    *search    = handle;
  const Partition *partition = search->partition;
  const int        share     = partition->num_parts / num_workers;
  for (int part = worker * share; part < (worker + 1) * share; part++) {
    Walk walk = {search, search->cursors + worker * search->cursors_stride, partition->ghosts ? partition->first_values[part] : 0};
    for (CeedSize batch = partition->starts[part]; part > 0 && batch < partition->starts[part + 1]; batch++) {
      if (!partition->ghosts || partition->has_ghosts[batch]) batch_walk(&walk, batch, partition->starts[part]);
    }
    if (!partition->ghosts) partition->first_values[part + 1] = walk.next_value;
  }
}

static void counts_accumulate(const Search *search, int num_workers) {
  const Partition *partition = search->partition;
  CeedSize         total     = 0;
  for (int part = 0; part < partition->num_parts; part++) partition->first_values[part + 1] += partition->first_values[part];
  for (int adder = 0; adder < num_workers; adder++) {
    for (int worker = 0; worker < num_workers; worker++) {
      CeedSize      *cursor = &search->cursors[worker * search->cursors_stride + adder];
      const CeedSize count  = *cursor;
      *cursor               = total;
      total += count;
    }
    partition->first_ghosts[adder + 1] = total;
  }
}

static void ghosts_find(Pipeline *pipeline, int num_workers, Search *search) {
  Partition *partition    = search->partition;
  partition->masks        = pipeline_allocate(pipeline, pipeline->num_batches * partition->num_runs, sizeof *partition->masks);
  partition->has_ghosts   = pipeline_allocate(pipeline, pipeline->num_batches, sizeof *partition->has_ghosts);
  partition->first_values = pipeline_allocate(pipeline, partition->num_parts + 1, sizeof *partition->first_values);
  partition->first_ghosts = pipeline_allocate(pipeline, num_workers + 1, sizeof *partition->first_ghosts);
  search->cursors_stride  = num_workers + CACHE_LINE / sizeof *search->cursors;
  search->cursors         = pipeline_allocate(pipeline, num_workers * search->cursors_stride, sizeof *search->cursors);
  if (!search->cursors) return;
  parts_run(num_workers, worker_walk, search);
  counts_accumulate(search, num_workers);
  partition->values = pipeline_allocate(pipeline, partition->first_values[partition->num_parts], pipeline->kernels->scalar_bytes);
  partition->ghosts = pipeline_allocate(pipeline, partition->first_ghosts[num_workers], sizeof *partition->ghosts);
  if (partition->ghosts) parts_run(num_workers, worker_walk, search);
  pipeline_free(pipeline, search->cursors);
}

static void parts_cut(Pipeline *pipeline, int num_workers, Partition *partition) {
  const CeedSize spare_batches = pipeline->num_batches / num_workers / SPARE_SHARE;
  const int      share         = num_workers > 1 && spare_batches >= MIN_SPARE_BATCHES ? 1 + SPARE_PARTS : 1;
  partition->num_parts         = num_workers * share;
  partition->starts            = pipeline_allocate(pipeline, partition->num_parts + 1, sizeof *partition->starts);
  for (int part = 0; partition->starts && part < partition->num_parts; part++) {
    const int num_later         = share - 1 - part % share;
    partition->starts[part + 1] = part_begin(pipeline->num_batches, part / share + 1, num_workers) - num_later * spare_batches;
  }
}

void partition_find(Pipeline *pipeline, int num_workers, Footprints *footprints, Partition *partition) {
  Search search = {.pipeline = pipeline, .partition = partition, .num_workers = num_workers};
  parts_cut(pipeline, num_workers, partition);
  if (num_workers == 1) return;
  for (Footprint *footprint = footprints->items; footprint < footprints->items + footprints->count; footprint++) {
    if (footprint->direction != TO_NODES) continue;
    footprint_claim(pipeline, num_workers, footprint);
    search.outputs[footprint->vector] = footprint;
  }
  for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps; step++) {
    if (step->kernel != pipeline->kernels->move[TO_NODES] || !step->move.table) continue;
    search.scatters[search.num_scatters++] = &step->move;
    partition->num_runs += step->move.num_runs;
  }
  if (search.num_scatters) ghosts_find(pipeline, num_workers, &search);
}
