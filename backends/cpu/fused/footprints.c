// Finds which batch is the first to reach each cache line of an output, and lists the lines that each batch is about to need.
#include "backends/cpu/fused/footprints.h"

enum {
  MIN_LISTED_BYTES = 1 << 18,  // a smaller vector, or share of one, stays in the second-level cache
  // A line counts as cached until the batches after it have moved this much, which is a small part of any second-level cache.
  RECENT_BYTES = 1 << 17,
  RECENT_BITS  = 13,  // of the index in a table of such lines
};

// A line, plus one, and the last batch that reached it.
typedef struct {
  uint32_t tag, batch;
} Recent;

typedef struct {
  const Pipeline  *pipeline;
  const Footprint *footprint;
  LineList        *lists;
  uint32_t        *positions;
  CeedSize         batch_room;  // in `positions`
  Recent          *recents;     // for each worker
  atomic_bool      has_gaps;
} Job;

static void footprints_add(const Pipeline *pipeline, Direction direction, const Move *move, Footprints *footprints) {
  Footprint *footprint = footprints->items, *end = footprint + footprints->count;
  while (footprint < end && (footprint->direction != direction || footprint->vector != move->vector)) footprint++;
  if (footprint == end) {
    *footprint = (Footprint){direction, move->vector, .line_shift = __builtin_ctz(CACHE_LINE / pipeline->kernels->scalar_bytes)};
    footprints->count++;
  }
  footprint->moves[footprint->num_moves++] = move;
  if (move->reach > footprint->reach) footprint->reach = move->reach;
  for (int i = 0; i < move->num_runs; i++) footprint->entries_per_batch += move->runs[i].length * pipeline->kernels->lanes;
}

void footprints_find(const Pipeline *pipeline, Footprints *footprints) {
  for (Direction direction = TO_POINTS; direction <= TO_NODES; direction++) {
    for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps; step++) {
      if (step->kernel == pipeline->kernels->move[direction] && step->move.table)
        footprints_add(pipeline, direction, &step->move, footprints);
    }
  }
}

// Runs the statement for the first and the last line of each run of a batch, in each lane.
#define FOR_EACH_LINE(line, pipeline, footprint, batch, ...)                                                              \
  for (int m = 0, lanes = (pipeline)->kernels->lanes, shift = (footprint)->line_shift; m < (footprint)->num_moves; m++) { \
    const Move *move = (footprint)->moves[m];                                                                             \
    for (const Run *run = move->runs; run < move->runs + move->num_runs; run++) {                                         \
      const CeedInt *offsets = run_offsets(pipeline, move, run, batch);                                                   \
      const CeedSize first = run->shift, last = first + run->length - 1;                                                  \
      for (int lane = 0; lane < lanes; lane++) {                                                                          \
        CeedSize line = (offsets[lane] + first) >> shift;                                                                 \
        __VA_ARGS__;                                                                                                      \
        line = (offsets[lane] + last) >> shift;                                                                           \
        if (last > first) __VA_ARGS__;                                                                                    \
      }                                                                                                                   \
    }                                                                                                                     \
  }

static inline void claim_raise(_Atomic uint32_t *claim, uint32_t value) {
  uint32_t old = atomic_load_explicit(claim, memory_order_relaxed);
  while (old < value && !atomic_compare_exchange_weak_explicit(claim, &old, value, memory_order_relaxed, memory_order_relaxed)) continue;
}

static void worker_claim(void *handle, int worker, int num_workers) {
  const Job        *job         = handle;
  const CeedSize    num_batches = job->pipeline->num_batches, end = part_begin(num_batches, worker + 1, num_workers);
  _Atomic uint32_t *claims = job->footprint->claims;
  for (CeedSize batch = part_begin(num_batches, worker, num_workers); batch < end; batch++) {
    FOR_EACH_LINE(line, job->pipeline, job->footprint, batch, claim_raise(&claims[line], (uint32_t)(num_batches - batch)))
  }
}

void footprint_claim(Pipeline *pipeline, int num_workers, Footprint *footprint) {
  if (footprint->claims) return;
  footprint->claims = pipeline_allocate(pipeline, (footprint->reach >> footprint->line_shift) + 1, sizeof *footprint->claims);
  if (footprint->claims) parts_run(num_workers, worker_claim, &(Job){pipeline, .footprint = footprint});
}

// Lists the line unless one of the last `memory` batches has reached it. A line that the table has forgotten is listed twice, to no harm.
static inline uint32_t *line_note(Recent *recents, uint32_t line, uint32_t batch, uint32_t memory, uint32_t *end) {
  Recent    *recent = &recents[(line + (line >> RECENT_BITS)) % (1 << RECENT_BITS)];
  const bool is_new = (recent->tag != line + 1) | (batch - recent->batch > memory);
  *recent           = (Recent){line + 1, batch};
  *end              = line * (CACHE_LINE / POSITION_BYTES);
  return end + is_new;
}

// Moves the fresh lines to the front, and counts them. The vector may end within its last line, so that one is never fresh.
static int fresh_gather(const Job *job, CeedSize batch, uint32_t *positions, int count) {
  const Footprint *footprint = job->footprint;
  int              num_fresh = 0;
  for (int i = 0; i < count; i++) {
    const uint32_t position = positions[i], line = position / (CACHE_LINE / POSITION_BYTES);
    if (line_first_batch(job->pipeline, footprint, line) != batch || line == footprint->reach >> footprint->line_shift) continue;
    positions[i]           = positions[num_fresh];
    positions[num_fresh++] = position;
  }
  return num_fresh;
}

static void gaps_seek(Job *job, int worker, int num_workers) {
  const CeedSize num_lines = job->footprint->reach >> job->footprint->line_shift;
  const CeedSize end       = part_begin(num_lines, worker + 1, num_workers);
  for (CeedSize line = part_begin(num_lines, worker, num_workers); line < end && !job->has_gaps; line++) {
    if (line_first_batch(job->pipeline, job->footprint, line) == job->pipeline->num_batches) job->has_gaps = true;
  }
}

static void worker_list(void *handle, int worker, int num_workers) {
  Job             *job         = handle;
  const Pipeline  *pipeline    = job->pipeline;
  const Footprint *footprint   = job->footprint;
  const CeedSize   begin       = part_begin(pipeline->num_batches, worker, num_workers);
  const CeedSize   end         = part_begin(pipeline->num_batches, worker + 1, num_workers);
  const CeedSize   batch_bytes = pipeline->plan->bytes_per_apply / pipeline->num_batches + footprint->entries_per_batch * sizeof(CeedInt);
  const uint32_t   memory      = (uint32_t)(RECENT_BYTES / batch_bytes) + 1;
  Recent          *recents     = job->recents + ((size_t)worker << RECENT_BITS);
  uint32_t        *next        = job->positions + begin * job->batch_room;
  for (CeedSize batch = begin; batch < end; batch++) {
    uint32_t *positions = next;
    FOR_EACH_LINE(line, pipeline, footprint, batch, next = line_note(recents, (uint32_t)line, (uint32_t)batch, memory, next))
    const int count   = (int)(next - positions);
    job->lists[batch] = (LineList){positions, count, footprint->claims ? fresh_gather(job, batch, positions, count) : 0};
  }
  if (footprint->claims) gaps_seek(job, worker, num_workers);
}

// The room for the worst case is reserved, but memory that is never written takes no pages.
static void footprint_list(Pipeline *pipeline, int num_workers, Footprint *footprint) {
  const CeedSize scalar_bytes = pipeline->kernels->scalar_bytes, moved = footprint->entries_per_batch * pipeline->num_batches;
  if (footprint->reach * scalar_bytes < MIN_LISTED_BYTES || moved * scalar_bytes < MIN_LISTED_BYTES) return;
  if (footprint->reach * scalar_bytes / POSITION_BYTES >= UINT32_MAX) return;
  if (footprint->direction == TO_NODES) footprint_claim(pipeline, num_workers, footprint);

  Job job       = {pipeline, footprint, .batch_room = footprint->entries_per_batch + 1};
  job.lists     = pipeline_allocate(pipeline, pipeline->num_batches, sizeof *job.lists);
  job.positions = pipeline_allocate(pipeline, pipeline->num_batches * job.batch_room + BURST_LINES, sizeof *job.positions);
  job.recents   = pipeline_allocate(pipeline, (size_t)num_workers << RECENT_BITS, sizeof *job.recents);
  if (!job.recents) return;
  parts_run(num_workers, worker_list, &job);
  pipeline_free(pipeline, job.recents);
  footprint->lists    = job.lists;
  footprint->has_gaps = job.has_gaps;
}

static bool footprints_coincide(const Footprint *a, const Footprint *b) {
  bool is_same = a->num_moves == b->num_moves;
  for (int m = 0; is_same && m < a->num_moves; m++) is_same = a->moves[m]->table == b->moves[m]->table;
  return is_same;
}

// The outputs come first, since their lists serve an input through the same offsets.
void footprints_list(Pipeline *pipeline, int num_workers, Footprints *footprints) {
  for (int i = footprints->count - 1; i >= 0; i--) {
    Footprint *footprint = &footprints->items[i];
    for (int other = i + 1; other < footprints->count && footprint->direction == TO_POINTS; other++) {
      if (footprints_coincide(footprint, &footprints->items[other])) footprint->lists = footprints->items[other].lists;
    }
    if (!footprint->lists) footprint_list(pipeline, num_workers, footprint);
  }
}
