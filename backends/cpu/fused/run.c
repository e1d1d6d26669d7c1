// Runs a fused route: clears the outputs, takes each part's batches through the pipeline, and adds the ghosts.
#include <string.h>

#include "backends/cpu/fused/route.h"

// A recompiled QFunction is tried on this many batches, spread over the mesh.
enum { TRIAL_BATCHES = 4 };

typedef struct {
  Route            *route;
  const Bindings   *bindings;
  CeedScalar       *out[CEED_FIELD_MAX];
  bool              stores[CEED_FIELD_MAX], is_atomic;
  CeedQFunctionUser function;
} Job;

static void part_clear(void *handle, int part, int num_parts) {
  const Job *job = handle;
  for (int v = 0; v < job->route->num_outputs; v++) {
    const Target  *target = &job->bindings->out[v];
    const CeedSize first = job->route->covered[v], count = target->overwrite ? target->length - first : 0;
    const CeedSize begin = part_begin(count, part, num_parts), end = part_begin(count, part + 1, num_parts);
    if (end > begin) memset(target->values + first + begin, 0, (end - begin) * sizeof(CeedScalar));
  }
}

static Batch batch_start(const Job *job, int worker, const CeedScalar **in, CeedScalar **out) {
  return (Batch){.work          = job->route->workers[worker].work,
                 .in            = job->bindings->in,
                 .out           = job->out,
                 .stores        = job->stores,
                 .is_atomic     = job->is_atomic,
                 .function      = job->function,
                 .context       = job->bindings->context,
                 .qfunction_in  = in,
                 .qfunction_out = out};
}

static void batch_move(Batch *batch, const Pipeline *pipeline, CeedSize index) {
  const CeedSize left = pipeline->plan->num_elem - index * pipeline->kernels->lanes;
  batch->index        = index;
  batch->count        = left < pipeline->kernels->lanes ? (int)left : pipeline->kernels->lanes;
}

static uintptr_t stream_bytes(const Pipeline *pipeline, int stream) {
  return pipeline->streams[stream].elem_stride * pipeline->kernels->lanes * sizeof(CeedScalar);
}

// Points the prefetching at a stream's share of the next batch, and returns the end of that share.
static uintptr_t stream_enter(const Pipeline *pipeline, int index, Batch *batch) {
  if (index == pipeline->num_streams) return UINTPTR_MAX;
  const Stream     *stream = &pipeline->streams[index];
  const CeedScalar *first  = stream->direction == TO_POINTS ? batch->in[stream->vector] : batch->out[stream->vector];
  batch->pace.next         = (uintptr_t)(first + stream->shift) + (batch->index + 1) * stream_bytes(pipeline, index);
  return batch->pace.next + stream_bytes(pipeline, index);
}

// A step's share of a batch is a fixed-point number with this many bits, which saves a division for each queue.
enum { SHARE_BITS = 16 };

// The next batch's lines of one vector, and how many to prefetch after each step.
typedef struct {
  const CeedScalar *vector;
  const uint32_t   *next, *end;
  CeedSize          quota;
} Queue;

static Queue queue_start(const Fetch *fetch, const Batch *batch, uint32_t share) {
  const uint32_t *next = fetch->lines + fetch->starts[batch->index + 1], *end = fetch->lines + fetch->starts[batch->index + 2];
  return (Queue){fetch->direction == TO_POINTS ? batch->in[fetch->vector] : batch->out[fetch->vector], next, end,
                 ((end - next) * share >> SHARE_BITS) + 1};
}

static void queue_advance(Queue *queue) {
  const uint32_t *stop = queue->end - queue->next > queue->quota ? queue->next + queue->quota : queue->end;
  for (; queue->next < stop; queue->next++) __builtin_prefetch(queue->vector + (size_t)*queue->next * LINE_ENTRIES, 0, 2);
}

static void batch_run(const Route *route, Batch *batch) {
  const Pipeline *pipeline   = &route->pipeline;
  const int       num_queues = route->fetches.count;
  const uint32_t  share      = (1 << SHARE_BITS) / pipeline->num_steps;
  Queue           queues[MAX_FETCHES];
  for (int i = 0; i < num_queues; i++) queues[i] = queue_start(&route->fetches.items[i], batch, share);
  int       stream = 0;
  uintptr_t end    = stream_enter(pipeline, stream, batch);
  for (const Step *step = pipeline->steps, *last = step + pipeline->num_steps; step < last && !batch->status; step++) {
    step->kernel(step, batch);
    for (int i = 0; i < num_queues; i++) queue_advance(&queues[i]);
    if (batch->pace.next >= end && stream + 1 < pipeline->num_streams) end = stream_enter(pipeline, ++stream, batch);
  }
}

// Runs a batch with no prefetching, which counts its work, and sets the rate that spreads the streams over that work.
static void batch_run_measuring(const Route *route, Batch *batch) {
  const Pipeline *pipeline = &route->pipeline;
  const int64_t   debt     = INT64_MIN / 2;
  int64_t         lines    = 0;
  batch->pace              = (Pace){.credit = debt, .rate = 1};
  batch_run(route, batch);
  for (int stream = 0; stream < pipeline->num_streams; stream++) lines += (int64_t)stream_bytes(pipeline, stream) / CACHE_LINE;
  batch->pace = (Pace){.rate = lines * LINE_COST / (batch->pace.credit - debt + 1)};
}

static void part_run(const Job *job, int part, bool follows, Batch *batch) {
  const Route     *route     = job->route;
  const Partition *partition = &route->partition;
  batch->ghosts              = partition->masks && !job->is_atomic ? partition_open(partition, part, follows) : NULL;
  for (CeedSize index = partition->starts[part]; index < partition->starts[part + 1] && !batch->status; index++) {
    const bool is_first = !batch->count;
    batch_move(batch, &route->pipeline, index);
    batch->masks = batch->ghosts ? partition->masks[index] : NULL;
    (is_first ? batch_run_measuring : batch_run)(route, batch);
  }
}

// A worker does its own parts, whose memory is near it, and then what is left of the others', from their ends. The result does not depend
// on who does a part.
static void worker_run(void *handle, int worker, int num_workers) {
  const Job        *job                 = handle;
  Route            *route               = job->route;
  const int         share               = route->partition.num_parts / num_workers;
  const CeedScalar *in[CEED_FIELD_MAX]  = {0};
  CeedScalar       *out[CEED_FIELD_MAX] = {0};
  Batch             batch               = batch_start(job, worker, in, out);
  for (int i = 0, previous = -1; i < num_workers; i++) {
    for (int k = 0; k < (i ? share - 1 : share); k++) {
      const int part = (worker + i) % num_workers * share + (i ? share - 1 - k : k);
      if (atomic_exchange(&route->is_taken[part], true)) break;
      part_run(job, part, part == previous + 1, &batch);
      previous = part;
    }
  }
  route->workers[worker].status = batch.status;
}

static void worker_close(void *handle, int worker, int num_workers) {
  const Job *job   = handle;
  const int  share = job->route->partition.num_parts / num_workers;
  for (int part = worker * share; part < (worker + 1) * share; part++) partition_close(&job->route->partition, part, job->out);
}

// Runs a few batches without their scatters, and has the recompiled function compared with the pointer at each call.
static int job_try_recompiled(Job *job) {
  Route            *route               = job->route;
  const Pipeline   *pipeline            = &route->pipeline;
  const int         count               = pipeline->num_batches < TRIAL_BATCHES ? (int)pipeline->num_batches : TRIAL_BATCHES;
  const CeedScalar *in[CEED_FIELD_MAX]  = {0};
  CeedScalar       *out[CEED_FIELD_MAX] = {0};
  Batch             batch               = batch_start(job, 0, in, out);
  for (int trial = 0; trial < count; trial++) {
    batch_move(&batch, pipeline, part_begin(pipeline->num_batches, 2 * trial + 1, 2 * count));
    for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps; step++) {
      if (step->kernel == call_apply) {
        call_locate(&step->call, batch.work, in, out);
        CeedCall(recompiled_compare(&route->recompiled, batch.context, in, out, route->answer->reason));
      } else if (step->kernel != pipeline->kernels->move[TO_NODES] && step->kernel != pipeline->kernels->stripes[TO_NODES]) {
        step->kernel(step, &batch);
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}

int cpu_run(void *handle, const Plan *plan, const Bindings *bindings) {
  Route *route  = handle;
  Job    job    = {.route = route, .bindings = bindings, .is_atomic = caller_is_parallel(), .function = plan->qf->function};
  bool   clears = false;
  for (int v = 0; v < route->num_outputs; v++) {
    clears |= bindings->out[v].overwrite && bindings->out[v].length > route->covered[v];
    job.out[v]    = bindings->out[v].values;
    job.stores[v] = bindings->out[v].overwrite && route->covered[v];
  }
  if (route->recompiled.function && !route->recompiled.is_proven) CeedCall(job_try_recompiled(&job));
  if (route->recompiled.function && route->recompiled.is_proven) job.function = route->recompiled.function;

  if (clears) parts_run(route->num_workers, part_clear, &job);
  for (int part = 0; part < route->partition.num_parts; part++) atomic_init(&route->is_taken[part], false);
  parts_run(route->num_workers, worker_run, &job);
  if (route->partition.masks && !job.is_atomic) parts_run(route->num_workers, worker_close, &job);
  for (int i = 0; i < route->num_workers; i++) CeedCall(qfunction_check_status(plan->qf, route->workers[i].status));
  return CEED_ERROR_SUCCESS;
}
