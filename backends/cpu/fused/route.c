// Makes and destroys fused routes.
#include "backends/cpu/fused/route.h"

#include <stdlib.h>

// Keeps the workspaces on pages of their own, so that each thread's prefetcher leaves the others' alone.
enum { PAGE_BYTES = 4096 };

// Finds the outputs that are written exactly once. Returns whether threads can share them all.
static bool outputs_examine(Route *route, const Plan *plan, Task task) {
  const SideShape *side         = &plan->shape.out;
  bool             is_shareable = true;
  route->num_outputs            = task == TASK_APPLY ? side->num_vectors : 1;
  if (task == TASK_MATRIX) {
    const Stripes *last_store = &route->pipeline.steps[route->pipeline.num_steps - 1].stripes;
    route->covered[0]         = plan->num_elem * last_store->elem_stride;
    return true;
  }
  for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
    const CeedElemRestriction restriction = plan->restrictions[group->restriction];
    if (restriction->type != CEED_RESTRICTION_STRIDED || (task != TASK_APPLY && !group->is_active)) continue;
    const CeedSize span = group->shares_vector ? 0 : restriction_strided_span(restriction);
    is_shareable &= span > 0;
    if (span == (CeedSize)restriction->num_elem * restriction->elem_size * restriction->num_comp)
      route->covered[task == TASK_APPLY ? group->vector : 0] = span;
  }
  return is_shareable;
}

static void workers_make(Route *route) {
  Pipeline    *pipeline = &route->pipeline;
  const int    lanes    = pipeline->kernels->lanes;
  const size_t bytes    = (size_t)pipeline->num_packs * lanes * sizeof(CeedScalar);
  route->is_taken       = pipeline_allocate(pipeline, route->partition.num_parts, sizeof *route->is_taken);
  route->workers        = pipeline_allocate(pipeline, route->num_workers, sizeof *route->workers);
  for (int worker = 0; route->workers && worker < route->num_workers; worker++) {
    const size_t margin = route->num_workers > 1 ? PAGE_BYTES : CACHE_LINE;
    char        *memory = pipeline_allocate(pipeline, bytes + margin, 1);
    if (!memory) return;
    CeedScalar *work = route->workers[worker].work = (CeedScalar *)(memory + -(uintptr_t)memory % margin);
    for (const Constant *constant = pipeline->constants; constant < pipeline->constants + pipeline->num_constants; constant++) {
      for (int i = 0; i < constant->count * lanes; i++) work[constant->at * lanes + i] = constant->values ? constant->values[i / lanes] : 1;
    }
  }
}

static void route_build(Route *route, const Plan *plan, Task task) {
  Pipeline  *pipeline   = &route->pipeline;
  const Cpu *cpu        = cpu_get(plan->ceed);
  const int  lanes      = cpu->kernels->lanes;
  pipeline->plan        = plan;
  pipeline->kernels     = cpu->kernels;
  pipeline->num_batches = ((CeedSize)plan->num_elem + lanes - 1) / lanes;
  if (task == TASK_APPLY)
    pipeline_build_apply(pipeline);
  else if (task == TASK_MATRIX)
    pipeline_build_matrix(pipeline);
  else
    pipeline_build_diagonal(pipeline, task == TASK_POINT_BLOCKS);
  if (pipeline_is_sound(pipeline) && pipeline->slab_points * lanes % plan->qf->vector_length) {
    pipeline_refuse(pipeline, "the QFunction's vector length does not divide the points of a batch");
  }
  if (!pipeline_is_sound(pipeline)) return;

  const bool is_shareable = outputs_examine(route, plan, task);
  route->num_workers      = is_shareable && pipeline->num_batches > 1 ? cpu->num_threads : 1;
  if (!is_shareable && cpu->num_threads > 1)
    snprintf(route->answer->reason, REASON_SIZE, "one thread is used, as a strided output overlaps itself or another");
  partition_find(pipeline, route->num_workers, &route->partition);
  fetches_find(pipeline, &route->fetches);
  workers_make(route);
  if (pipeline_is_sound(pipeline) && plan->ceed->policy.recompiles) {
    pipeline->status = recompiled_open(&route->recompiled, plan->qf, pipeline->slab_points * lanes, route->answer->reason);
  }
}

int cpu_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  Route *route;
  CeedCall(ALLOCATE(plan->ceed, 1, &route));
  route->answer = answer;
  route_build(route, plan, task);

  const Pipeline *pipeline = &route->pipeline;
  const int       status   = pipeline->status;
  if (!pipeline_is_sound(pipeline)) {
    if (pipeline->refusal) snprintf(answer->reason, sizeof answer->reason, "%s", pipeline->refusal);
    cpu_unfuse(route, plan);
    return status;
  }
  answer->route               = route;
  answer->info.kernel         = pipeline->kernels->name;
  answer->info.block_threads  = route->num_workers;
  answer->info.block_elements = pipeline->kernels->lanes;
  return CEED_ERROR_SUCCESS;
}

void cpu_unfuse(void *handle, const Plan *plan) {
  Route *route = handle;
  (void)plan;
  recompiled_close(&route->recompiled);
  pipeline_release(&route->pipeline);
  free(route);
}
