// Runs a fused route at points: clears the targets, takes each part's batches through the task, and adds the ghosts.
#include "backends/cpu/points/route.h"

// A recompiled QFunction is tried on this many batches, spread over the parts.
enum { TRIAL_BATCHES = 4 };

// Runs batch `index` of a part.
static void part_run_batch(PointsBatch *batch, const Part *part, CeedInt index) {
  const int lanes = batch->route->lanes;

  batch->work       = part->work;
  batch->pieces     = part->pieces.items + index * lanes;
  batch->num_pieces = CeedIntMin(lanes, part->pieces.count - index * lanes);
  batch->has_ghosts = part->has_ghosts && part->has_ghosts[index];
  points_batch_run(batch);
}

static CeedInt part_num_batches(const PointsRoute *route, const Part *part) {
  return (part->pieces.count + route->lanes - 1) / route->lanes;
}

// `job` is a batch with what all parts have in common.
static void part_run(void *job, int index, int num_parts) {
  PointsBatch batch = *(const PointsBatch *)job;
  Part       *part  = &batch.route->parts[index];

  (void)num_parts;
  batch.part       = index;
  batch.next_ghost = part->ghosts;
  for (CeedInt i = 0; i < part_num_batches(batch.route, part) && !batch.status; i++) part_run_batch(&batch, part, i);
  part->status = batch.status;
}

static int recompiled_try(PointsBatch batch) {
  const PointsRoute *route = batch.route;

  batch.is_trial = true;
  for (int trial = 0; trial < TRIAL_BATCHES && !batch.status; trial++) {
    const Part   *part        = &route->parts[part_begin(route->num_parts, trial, TRIAL_BATCHES)];
    const CeedInt num_batches = part_num_batches(route, part);

    if (num_batches) part_run_batch(&batch, part, (CeedInt)part_begin(num_batches, trial, TRIAL_BATCHES));
  }
  return batch.status;
}

// Clears the targets that are to be overwritten, but for those that an output at points covers.
static int targets_prepare(PointsBatch *job) {
  const PointsRoute *route = job->route;
  const SideShape   *out   = &route->plan->shape.out;

  for (const GroupShape *group = out->groups; group < out->groups + out->num_groups && route->task == TASK_APPLY; group++) {
    const Target *target = &job->bindings->out[group->vector];

    job->stores[group->vector] = target->overwrite && group->basis == PLAN_ABSENT && points_cover(route->points, group->num_comp, target);
  }
  for (int i = 0; i < (route->task == TASK_APPLY ? out->num_vectors : 1); i++) {
    const Target *target = &job->bindings->out[i];

    if (target->overwrite && !job->stores[i]) CeedCall(array_fill(route->plan->ceed, target->values, target->length, 0));
  }
  return CEED_ERROR_SUCCESS;
}

int cpu_points_run(void *handle, const Bindings *bindings) {
  PointsRoute        *route = handle;
  const CeedQFunction qf    = route->plan->qf;
  PointsBatch         job   = {.route = route, .bindings = bindings, .function = qf->function, .is_atomic = caller_is_parallel()};

  if (route->recompiled.function && !route->recompiled.is_proven) CeedCall(recompiled_try(job));
  if (route->recompiled.function && route->recompiled.is_proven) job.function = route->recompiled.function;
  CeedCall(targets_prepare(&job));
  parts_run(route->num_parts, part_run, &job);
  for (const Part *part = route->parts; part < route->parts + route->num_parts; part++) {
    CeedCall(qfunction_check_status(qf, part->status));
    for (CeedSize i = 0; i < part->num_ghosts && !job.is_atomic; i++) *part->ghosts[i].entry += part->ghosts[i].value;
  }
  return CEED_ERROR_SUCCESS;
}
