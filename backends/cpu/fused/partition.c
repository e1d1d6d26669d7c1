// Cuts a mesh into the threads' parts, and finds where they meet.
#include "backends/cpu/fused/partition.h"

#include <stdlib.h>

#include "backends/cpu/fused/moves.h"

// A spare part is at least one in this many of its worker's batches.
enum { SPARE_SHARE = 16 };

typedef struct {
  Pipeline   *pipeline;
  Partition  *partition;
  int         num_moves, num_runs;
  const Move *moves[CEED_FIELD_MAX];
  uint32_t   *firsts[CEED_FIELD_MAX];  // for each entry of each vector, the first batch to reach it, plus one
  uint32_t   *earliest;                // for each batch, the first that shares an entry with it
  uint16_t   *parts;                   // for each batch
} Search;

static int batch_count(const Pipeline *pipeline, CeedSize batch) {
  const CeedSize left = pipeline->plan->num_elem - batch * pipeline->kernels->lanes;
  return left < pipeline->kernels->lanes ? (int)left : pipeline->kernels->lanes;
}

static void search_start(Search *search) {
  Pipeline *pipeline                = search->pipeline;
  CeedSize  lengths[CEED_FIELD_MAX] = {0};
  for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps; step++) {
    if (step->kernel != pipeline->kernels->move[TO_NODES] || !step->move.table) continue;
    const CeedSize reach = move_reach(pipeline, &step->move);
    if (reach > lengths[step->move.vector]) lengths[step->move.vector] = reach;
    search->moves[search->num_moves++] = &step->move;
    search->num_runs += step->move.num_runs;
  }
  for (int v = 0; v < CEED_FIELD_MAX && pipeline_is_sound(pipeline); v++) {
    if (lengths[v]) pipeline->status = ALLOCATE(pipeline->plan->ceed, lengths[v], &search->firsts[v]);
  }
  if (pipeline_is_sound(pipeline)) pipeline->status = ALLOCATE(pipeline->plan->ceed, pipeline->num_batches, &search->earliest);
  if (pipeline_is_sound(pipeline)) pipeline->status = ALLOCATE(pipeline->plan->ceed, pipeline->num_batches, &search->parts);
}

// Claims a batch's free entries, and returns the first batch that reaches any of its entries. With `masks`, marks the runs that reach
// an entry of a batch before `start`.
static uint32_t batch_claim(const Search *search, CeedSize batch, CeedSize start, LaneMask *masks) {
  uint32_t earliest = (uint32_t)batch + 1;
  for (int t = 0; t < search->num_moves; t++) {
    const Move *move = search->moves[t];
    for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {
      LaneMask mask = 0;
      for (int lane = 0; lane < batch_count(search->pipeline, batch); lane++) {
        uint32_t *firsts = search->firsts[move->vector] + run_start(search->pipeline, move, run, batch, lane);
        for (int i = 0; i < run->length; i++) {
          if (!firsts[i]) firsts[i] = (uint32_t)batch + 1;
          if (firsts[i] < earliest) earliest = firsts[i];
          if (firsts[i] <= start) mask |= (LaneMask)(1 << lane);
        }
      }
      if (masks) *masks++ = mask;
    }
  }
  return earliest - 1;
}

// Cuts spare parts from the end of a worker's batches, each so thick that the one after it meets no other. The rest, at least half, is
// one part, and the parts before that are empty.
static void worker_cut(const Search *search, CeedSize begin, CeedSize end, CeedSize starts[PARTS_PER_WORKER]) {
  const CeedSize least = (end - begin) / SPARE_SHARE + 1, halfway = end - (end - begin) / 2;
  CeedSize       cut  = end - least;
  int            part = PARTS_PER_WORKER - 1;
  for (; part > 0 && cut >= halfway; part--) {
    starts[part] = cut;
    for (cut -= least; end > starts[part]; end--) cut = search->earliest[end - 1] < cut ? search->earliest[end - 1] : cut;
  }
  while (part >= 0) starts[part--] = begin;
}

// Whether two lanes reach one entry from different places in the run. The order of their terms then depends on the kernel.
static bool run_is_staggered(const Search *search, const Move *move, const Run *run, CeedSize batch) {
  for (int lane = 1; run->length > 1 && lane < batch_count(search->pipeline, batch); lane++) {
    for (int other = 0; other < lane; other++) {
      const CeedSize gap = run_start(search->pipeline, move, run, batch, lane) - run_start(search->pipeline, move, run, batch, other);
      if (gap && gap > -run->length && gap < run->length) return true;
    }
  }
  return false;
}

// Numbers a batch's ghosts from `next` in the order of its scatters, and returns the next number. Without a list, it counts them for
// each owner instead.
static CeedSize batch_list_ghosts(const Search *search, CeedSize batch, CeedSize next, CeedSize *ends) {
  const int       part         = search->parts[batch];
  const LaneMask *mask         = search->partition->masks[batch];
  bool           *needs_ghosts = &search->partition->needs_ghosts[part];
  for (int t = 0; mask && t < search->num_moves; t++) {
    const Move *move = search->moves[t];
    for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {
      *needs_ghosts = *needs_ghosts || run_is_staggered(search, move, run, batch);
      for (unsigned left = *mask++; left; left &= left - 1) {
        const CeedSize start = run_start(search->pipeline, move, run, batch, __builtin_ctz(left));
        for (CeedSize entry = start; entry < start + run->length; entry++, next++) {
          const int      owner = search->parts[search->firsts[move->vector][entry] - 1];
          const CeedSize place = ends[owner]++;
          needs_ghosts[0] |= owner != part - 1;
          needs_ghosts[1] |= owner == part;  // the next part must not add to the entry before this ghost does
          if (search->partition->ghosts) search->partition->ghosts[place] = (Ghost){entry, next, move->vector};
        }
      }
    }
  }
  return next;
}

static void parts_list_ghosts(const Search *search, CeedSize *ends) {
  const Partition *partition = search->partition;
  CeedSize         next      = 0;
  for (int part = 0; part < partition->num_parts; part++) {
    for (CeedSize batch = partition->starts[part]; batch < partition->starts[part + 1]; batch++)
      next = batch_list_ghosts(search, batch, next, ends);
    partition->first_values[part + 1] = next;
  }
}

static void ghosts_find(const Search *search) {
  Pipeline  *pipeline     = search->pipeline;
  Partition *partition    = search->partition;
  const int  num_parts    = partition->num_parts;
  partition->masks        = pipeline_allocate(pipeline, pipeline->num_batches, sizeof *partition->masks);
  partition->first_values = pipeline_allocate(pipeline, num_parts + 1, sizeof *partition->first_values);
  partition->first_ghosts = pipeline_allocate(pipeline, num_parts + 1, sizeof *partition->first_ghosts);
  partition->needs_ghosts = pipeline_allocate(pipeline, num_parts + 1, sizeof *partition->needs_ghosts);
  partition->is_direct    = pipeline_allocate(pipeline, num_parts + 1, sizeof *partition->is_direct);
  CeedSize *ends          = pipeline_allocate(pipeline, num_parts, sizeof *ends);
  int       part          = 0;
  for (CeedSize batch = 0; batch < pipeline->num_batches && pipeline_is_sound(pipeline); batch++) {
    while (batch >= partition->starts[part + 1]) part++;
    LaneMask *masks =
        search->earliest[batch] < partition->starts[part] ? pipeline_allocate(pipeline, search->num_runs, sizeof *masks) : NULL;
    if (masks) batch_claim(search, batch, partition->starts[part], masks);
    partition->masks[batch] = masks;
    search->parts[batch]    = (uint16_t)part;
  }
  if (!pipeline_is_sound(pipeline)) return;
  parts_list_ghosts(search, ends);
  for (part = 0; part < num_parts; part++) {
    partition->first_ghosts[part + 1] = partition->first_ghosts[part] + ends[part];
    ends[part]                        = partition->first_ghosts[part];
  }
  partition->values = pipeline_allocate(pipeline, partition->first_values[num_parts], sizeof *partition->values);
  partition->ghosts = pipeline_allocate(pipeline, partition->first_values[num_parts], sizeof *partition->ghosts);
  if (partition->ghosts) parts_list_ghosts(search, ends);
}

static void search_run(const Search *search, int num_workers) {
  const CeedSize num_batches = search->pipeline->num_batches;
  for (CeedSize batch = 0; batch < num_batches; batch++) search->earliest[batch] = batch_claim(search, batch, 0, NULL);
  for (int worker = 0; worker < num_workers; worker++) {
    worker_cut(search, part_begin(num_batches, worker, num_workers), part_begin(num_batches, worker + 1, num_workers),
               search->partition->starts + (ptrdiff_t)worker * PARTS_PER_WORKER);
  }
  if (search->num_moves) ghosts_find(search);
}

void partition_find(Pipeline *pipeline, int num_workers, Partition *partition) {
  Search search        = {.pipeline = pipeline, .partition = partition};
  partition->num_parts = num_workers == 1 ? 1 : num_workers * PARTS_PER_WORKER;
  partition->starts    = pipeline_allocate(pipeline, partition->num_parts + 1, sizeof *partition->starts);
  if (!partition->starts) return;
  partition->starts[partition->num_parts] = pipeline->num_batches;
  if (num_workers == 1) return;
  search_start(&search);
  if (pipeline_is_sound(pipeline)) search_run(&search, num_workers);
  for (int v = 0; v < CEED_FIELD_MAX; v++) free(search.firsts[v]);
  free(search.earliest);
  free(search.parts);
}

CeedScalar *partition_open(const Partition *partition, int part, bool follows) {
  partition->is_direct[part] = follows && !partition->needs_ghosts[part];
  return partition->is_direct[part] ? NULL : partition->values + partition->first_values[part];
}

void partition_close(const Partition *partition, int part, CeedScalar *const *out) {
  const CeedSize unused = partition->is_direct[part + 1] ? partition->first_values[part + 2] - partition->first_values[part + 1] : 0;
  for (const Ghost *ghost = partition->ghosts + partition->first_ghosts[part] + unused;
       ghost < partition->ghosts + partition->first_ghosts[part + 1]; ghost++) {
    out[ghost->vector][ghost->entry] += partition->values[ghost->ghost];
    partition->values[ghost->ghost] = 0;
  }
}
