// Runs a fused route: takes each part's batches through the pipeline, and adds the ghosts.
#include <string.h>

#include "backends/cpu/fused/clearing.h"

enum {
  TRIAL_BATCHES = 4,  // on which a recompiled QFunction is tried, spread over the mesh
  LISTING_CALL  = 2,  // listing the lines takes about as long as an apply, which an operator that is applied once would not win back
};

// A wait for prefetching that no batch gets through.
#define NEVER (INT64_MAX / 2)

typedef struct {
  Route            *route;
  const Bindings   *bindings;
  const void       *in[CEED_FIELD_MAX];
  void             *out[CEED_FIELD_MAX];
  bool              stores[CEED_FIELD_MAX], is_atomic;
  Clearing          clearing;
  CeedQFunctionUser function;
} Job;

static Batch batch_start(const Job *job, int worker, const CeedScalar **in, CeedScalar **out) {
  return (Batch){.work          = job->route->workers[worker].work,
                 .in            = job->in,
                 .out           = job->out,
                 .stores        = job->stores,
                 .is_atomic     = job->is_atomic,
                 .prefetching   = {.wait = NEVER},
                 .function      = job->function,
                 .context       = job->bindings->context,
                 .qfunction_in  = in,
                 .qfunction_out = out};
}

static void batch_move(Batch *batch, const Pipeline *pipeline, CeedSize index) {
  batch->index = index;
  batch->count = batch_count(pipeline, index);
}

static void steps_run(const Step *first, const Step *end, Batch *batch) {
  for (const Step *step = first; step < end && !batch->status; step++) step->kernel(step, batch);
}

static void batch_run(const Job *job, Batch *batch) {
  const Pipeline *pipeline = &job->route->pipeline;
  const Step     *scatter  = pipeline->steps + job->route->first_scatter;
  steps_run(pipeline->steps, scatter, batch);
  clearing_advance(&job->clearing, batch->index);
  steps_run(scatter, pipeline->steps + pipeline->num_steps, batch);
}

// A worker's first batch prefetches nothing, and counts the work over which the later ones spread their prefetching.
static void part_run(const Job *job, int part, Worker *worker, Batch *batch) {
  const Route     *route      = job->route;
  const Pipeline  *pipeline   = &route->pipeline;
  const Partition *partition  = &route->partition;
  const bool       has_ghosts = partition->ghosts && !job->is_atomic;
  Fetch            fetches[MAX_FETCHES];
  if (has_ghosts) {
    const CeedSize unit = pipeline->kernels->scalar_bytes, first = partition->first_values[part];
    batch->ghosts = memset((char *)partition->values + first * unit, 0, (partition->first_values[part + 1] - first) * unit);
  }
  for (CeedSize index = partition->starts[part]; index < partition->starts[part + 1] && !batch->status; index++) {
    batch_move(batch, pipeline, index);
    batch->masks            = has_ghosts && partition->has_ghosts[index] ? partition->masks + index * partition->num_runs : NULL;
    const bool looks_ahead  = route->prefetches && worker->batch_cost && index + 1 < pipeline->num_batches;
    const int  bursts       = looks_ahead ? fetches_chain(pipeline, &route->footprints, &route->patterns, batch, fetches) : 0;
    batch->prefetching.wait = NEVER;
    if (bursts) batch->prefetching = (Prefetching){fetches, fetches->positions, 0, worker->batch_cost / bursts + 1};
    batch_run(job, batch);
    if (!worker->batch_cost && batch->count == pipeline->kernels->lanes) worker->batch_cost = NEVER - batch->prefetching.wait + 1;
  }
}

// A worker does its own parts, whose memory is near it, and then what is left of the others' spare parts, from their ends. The result does
// not depend on who does a part.
static void worker_run(void *handle, int worker, int num_workers) {
  const Job        *job                 = handle;
  Route            *route               = job->route;
  const int         share               = route->partition.num_parts / num_workers;
  const CeedScalar *in[CEED_FIELD_MAX]  = {0};
  CeedScalar       *out[CEED_FIELD_MAX] = {0};
  Batch             batch               = batch_start(job, worker, in, out);
  for (int i = 0; i < num_workers; i++) {
    for (int k = 0; k < (i ? share - 1 : share); k++) {
      const int part = (worker + i) % num_workers * share + (i ? share - 1 - k : k);
      if (share > 1 && atomic_exchange(&route->is_taken[part], true)) break;
      part_run(job, part, &route->workers[worker], &batch);
    }
  }
  route->workers[worker].status = batch.status;
}

static void worker_add_ghosts(void *handle, int worker, int num_workers) {
  const Job       *job       = handle;
  const Partition *partition = &job->route->partition;
  const CeedSize   first     = partition->first_ghosts[worker];
  (void)num_workers;
  job->route->pipeline.kernels->add_ghosts(partition->ghosts + first, partition->first_ghosts[worker + 1] - first, partition->values,
                                           job->out);
}

// Stands in for the QFunction while the recompiled one is on trial.
static int trial_call(void *handle, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  const Job *job = handle;
  (void)count;
  return recompiled_compare(&job->route->recompiled, job->bindings->context, in, out, job->route->answer->reason);
}

// Runs a few batches without their scatters, and has the recompiled function compared with the pointer at each call.
static int job_try_recompiled(Job *job) {
  const Pipeline   *pipeline            = &job->route->pipeline;
  const int         count               = pipeline->num_batches < TRIAL_BATCHES ? (int)pipeline->num_batches : TRIAL_BATCHES;
  const CeedScalar *in[CEED_FIELD_MAX]  = {0};
  CeedScalar       *out[CEED_FIELD_MAX] = {0};
  Batch             batch               = batch_start(job, 0, in, out);
  batch.function                        = trial_call;
  batch.context                         = job;
  for (int trial = 0; trial < count; trial++) {
    batch_move(&batch, pipeline, part_begin(pipeline->num_batches, 2 * trial + 1, 2 * count));
    for (const Step *step = pipeline->steps; step < pipeline->steps + pipeline->num_steps && !batch.status; step++) {
      if (!step_scatters(pipeline, step)) step->kernel(step, &batch);
    }
  }
  return batch.status;
}

// If memory runs out, the next run tries again.
static int route_list_lines(Route *route) {
  Pipeline *pipeline = &route->pipeline;
  if (route->num_calls == LISTING_CALL || ++route->num_calls < LISTING_CALL) return CEED_ERROR_SUCCESS;
  footprints_list(pipeline, route->num_workers, &route->footprints);
  for (int i = 0; i < route->footprints.count; i++) route->prefetches |= route->footprints.items[i].lists != NULL;
  const int status = pipeline->status;
  if (status) route->num_calls--;
  pipeline->status = CEED_ERROR_SUCCESS;
  return status;
}

int cpu_run(void *handle, const Plan *plan, const Bindings *bindings) {
  Route *route = handle;
  Job    job   = {.route = route, .bindings = bindings, .is_atomic = caller_is_parallel(), .function = plan->qf->function};
  if (route->pipeline.built_in) job.function = route->pipeline.built_in;
  for (int v = 0; v < plan->shape.in.num_vectors; v++) job.in[v] = bindings->in[v];
  for (int v = 0; v < route->num_outputs; v++) {
    job.out[v]    = bindings->out[v].values;
    job.stores[v] = bindings->out[v].overwrite && route->covered[v];
  }
  CeedCall(route_list_lines(route));
  if (route->recompiled.function && !route->recompiled.is_proven) CeedCall(job_try_recompiled(&job));
  if (route->recompiled.function && route->recompiled.is_proven) job.function = route->recompiled.function;

  clearing_start(route, bindings->out, job.is_atomic, &job.clearing);
  for (int part = 0; part < route->partition.num_parts; part++) atomic_init(&route->is_taken[part], false);
  parts_run(route->num_workers, worker_run, &job);
  if (route->partition.ghosts && !job.is_atomic) parts_run(route->num_workers, worker_add_ghosts, &job);
  for (int i = 0; i < route->num_workers; i++) CeedCall(qfunction_check_status(plan->qf, route->workers[i].status));
  return CEED_ERROR_SUCCESS;
}
