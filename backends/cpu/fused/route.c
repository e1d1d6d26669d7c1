// Makes and destroys fused routes.
#include "backends/cpu/fused/route.h"

#include <stdlib.h>

#include "backends/cpu/fused/groups.h"
#include "backends/cpu/gallery/gallery.h"

// An operator with fewer values at its points is done on one core before a team has woken up twice.
enum { MIN_SHARED_VALUES = 1 << 13 };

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

static void constants_write(const Pipeline *pipeline, void *work) {
  const int lanes = pipeline->kernels->lanes;
  for (const Constant *constant = pipeline->constants; constant < pipeline->constants + pipeline->num_constants; constant++) {
    for (int i = 0; i < constant->count * lanes; i++) {
      const CeedScalar value = constant->values ? constant->values[i / lanes] : 1;
      if (pipeline->plan->shape.is_single)
        ((float *)work)[constant->at * lanes + i] = (float)value;
      else
        ((CeedScalar *)work)[constant->at * lanes + i] = value;
    }
  }
}

// The workspaces are on pages of their own, so that each thread's prefetcher leaves the others' alone.
static void workers_make(Route *route) {
  Pipeline    *pipeline = &route->pipeline;
  const size_t bytes    = (size_t)pipeline->num_packs * pack_bytes(pipeline);
  route->is_taken       = pipeline_allocate(pipeline, route->partition.num_parts, sizeof *route->is_taken);
  route->workers        = pipeline_allocate(pipeline, route->num_workers, sizeof *route->workers);
  for (int worker = 0; route->workers && worker < route->num_workers; worker++) {
    const size_t margin = route->num_workers > 1 ? PAGE_BYTES : CACHE_LINE;
    char        *memory = pipeline_allocate(pipeline, bytes + margin, 1);
    if (!memory) return;
    route->workers[worker].work = memory + -(uintptr_t)memory % margin;
    constants_write(pipeline, route->workers[worker].work);
  }
}

static int workers_count(const Route *route) {
  const Plan    *plan             = route->pipeline.plan;
  const CeedSize values           = (plan->shape.in.size + plan->shape.out.size) * plan->shape.num_points * plan->num_elem;
  const bool     is_worth_sharing = route->pipeline.num_batches > 1 && values >= MIN_SHARED_VALUES;
  return route->is_shareable && is_worth_sharing ? cpu_get(plan->ceed)->num_threads : 1;
}

static int first_scatter_find(const Pipeline *pipeline) {
  int index = 0;
  while (index < pipeline->num_steps && !step_scatters(pipeline, &pipeline->steps[index])) index++;
  return index;
}

// Where half the lanes keep a batch in cache, they are about a tenth faster on Intel's cores, but slower on AMD's.
// A recompiled QFunction counts on the alignment of the widest.
static void kernels_choose(Pipeline *pipeline, Task task) {
  const Plan    *plan   = pipeline->plan;
  const Kernels *widest = cpu_get(plan->ceed)->kernels;
  pipeline->kernels     = plan->shape.is_single ? widest->single : widest;
#ifdef __x86_64__
  const bool may_halve = pipeline->kernels == &avx512_kernels && !plan->ceed->policy.recompiles && plan->qf->vector_length == 1;
  const bool is_intel  = __builtin_cpu_is("intel");
  if (may_halve && is_intel && task == TASK_APPLY && groups_outgrow_cache(pipeline)) pipeline->kernels = &avx2_kernels;
#else
  (void)task;
#endif
}

static void route_build(Route *route, const Plan *plan, Task task) {
  Pipeline  *pipeline = &route->pipeline;
  const Cpu *cpu      = cpu_get(plan->ceed);
  pipeline->plan      = plan;
  kernels_choose(pipeline, task);
  const int lanes        = pipeline->kernels->lanes;
  pipeline->num_batches  = ((CeedSize)plan->num_elem + lanes - 1) / lanes;
  pipeline->built_in     = gallery_find(pipeline->kernels, plan->qf);
  const bool is_transfer = task == TASK_APPLY && plan->shape.transfer.has_owners && !plan->shape.transfer.has_weights;
  if (is_transfer)
    pipeline_build_transfer(pipeline);
  else if (task == TASK_APPLY)
    pipeline_build_apply(pipeline);
  else if (task == TASK_MATRIX)
    pipeline_build_matrix(pipeline);
  else
    pipeline_build_diagonal(pipeline, task == TASK_POINT_BLOCKS);
  if (pipeline_is_sound(pipeline) && pipeline->call_points * lanes % plan->qf->vector_length) {
    pipeline_refuse(pipeline, "the QFunction's vector length does not divide the points of a batch");
  }
  if (!pipeline_is_sound(pipeline)) return;

  route->is_shareable = outputs_examine(route, plan, task);
  route->num_workers  = workers_count(route);
  if (!route->is_shareable && cpu->num_threads > 1)
    snprintf(route->answer->reason, REASON_SIZE, "one thread is used, as a strided output overlaps itself or another");
  route->first_scatter = first_scatter_find(pipeline);
  footprints_find(pipeline, &route->footprints);
  partition_find(pipeline, route->num_workers, &route->footprints, &route->partition);
  patterns_make(pipeline, &route->patterns);
  route->prefetches = route->patterns.count > 0;
  workers_make(route);
  const bool calls_on_floats = plan->shape.is_single && pipeline->built_in;
  if (pipeline_is_sound(pipeline) && plan->ceed->policy.recompiles && !is_transfer && !calls_on_floats) {
    pipeline->status = recompiled_open(&route->recompiled, plan->qf, pipeline->call_points * lanes, route->answer->reason);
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
    cpu_unfuse(route);
    return status;
  }
  answer->route               = route;
  answer->may_pass            = route->recompiled.may_pass;
  answer->info.kernel         = pipeline->kernels->name;
  answer->info.block_threads  = route->num_workers;
  answer->info.block_elements = pipeline->kernels->lanes;
  return CEED_ERROR_SUCCESS;
}

void cpu_unfuse(void *handle) {
  Route *route = handle;
  recompiled_close(&route->recompiled);
  pipeline_release(&route->pipeline);
  free(route);
}
