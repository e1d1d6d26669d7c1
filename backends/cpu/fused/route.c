// Makes and destroys fused routes.
#include "backends/cpu/fused/route.h"

#include <stdlib.h>

// Keeps the workspaces on pages of their own, so that each thread's prefetcher leaves the others' alone.
enum { PAGE_BYTES = 4096 };

// Finds the outputs that are written exactly once. Returns whether threads can share them all.
static bool outputs_examine(Route *route, const Plan *plan, Task task) {
  const SideShape *side                    = &plan->shape.out;
  int              writers[CEED_FIELD_MAX] = {0};
  bool             is_shareable            = true;
  route->num_outputs                       = task == TASK_APPLY ? side->num_vectors : 1;
  if (task == TASK_MATRIX) {
    const Rows *last_store = &route->recipe.steps[route->recipe.num_steps - 1].rows;
    route->covered[0]      = plan->num_elem * last_store->elem_stride;
    return true;
  }
  for (int i = 0; i < side->num_groups; i++) writers[side->groups[i].vector]++;
  for (const GroupShape *group = side->groups; group < side->groups + side->num_groups; group++) {
    const CeedElemRestriction restriction = plan->restrictions[group->restriction];
    if (restriction->type != CEED_RESTRICTION_STRIDED || (task != TASK_APPLY && !group->is_active)) continue;
    const CeedSize span = writers[group->vector] == 1 ? restriction_strided_span(restriction) : 0;
    is_shareable &= span > 0;
    if (span == (CeedSize)restriction->num_elem * restriction->elem_size * restriction->num_comp)
      route->covered[task == TASK_APPLY ? group->vector : 0] = span;
  }
  return is_shareable;
}

static void workers_make(Route *route) {
  Recipe      *recipe = &route->recipe;
  const int    lanes  = recipe->kernels->lanes;
  const size_t bytes  = (size_t)recipe->num_slots * lanes * sizeof(CeedScalar);
  route->is_taken     = recipe_allocate(recipe, route->seams.num_parts, sizeof *route->is_taken);
  route->workers      = recipe_allocate(recipe, route->num_workers, sizeof *route->workers);
  for (int worker = 0; route->workers && worker < route->num_workers; worker++) {
    const size_t margin = route->num_workers > 1 ? PAGE_BYTES : CACHE_LINE;
    char        *memory = recipe_allocate(recipe, bytes + margin, 1);
    if (!memory) return;
    CeedScalar *work = route->workers[worker].work = (CeedScalar *)(memory + -(uintptr_t)memory % margin);
    for (const Constant *constant = recipe->constants; constant < recipe->constants + recipe->num_constants; constant++) {
      for (int i = 0; i < constant->count * lanes; i++) work[constant->at * lanes + i] = constant->values ? constant->values[i / lanes] : 1;
    }
  }
}

static void route_build(Route *route, const Plan *plan, Task task) {
  Recipe    *recipe = &route->recipe;
  const Cpu *cpu    = cpu_get(plan->ceed);
  const int  lanes  = cpu->kernels->lanes;
  recipe->plan = plan, recipe->kernels = cpu->kernels, recipe->num_batches = ((CeedSize)plan->num_elem + lanes - 1) / lanes;
  if (plan->shape.is_at_points)
    recipe_refuse(recipe, "the operator is at points");
  else if (task == TASK_APPLY)
    recipe_build_apply(recipe);
  else if (task == TASK_MATRIX)
    recipe_build_matrix(recipe);
  else
    recipe_build_diagonal(recipe, task == TASK_POINT_BLOCKS);
  if (recipe_is_sound(recipe) && recipe->slab_points * lanes % plan->qf->vector_length) {
    recipe_refuse(recipe, "the QFunction's vector length does not divide the points of a batch");
  }
  if (!recipe_is_sound(recipe)) return;

  const bool is_shareable = outputs_examine(route, plan, task);
  route->num_workers      = is_shareable && recipe->num_batches > 1 ? cpu->num_threads : 1;
  if (!is_shareable && cpu->num_threads > 1)
    snprintf(route->answer->reason, REASON_SIZE, "one thread is used, as a strided output overlaps itself or another");
  seams_find(recipe, route->num_workers, &route->seams);
  fetches_find(recipe, &route->fetches);
  workers_make(route);
  if (recipe_is_sound(recipe) && plan->ceed->policy.recompiles) {
    recipe->status = recompiled_open(&route->recompiled, plan->qf, recipe->slab_points * lanes, route->answer->reason);
  }
}

int cpu_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  Route *route;
  CeedCall(ALLOCATE(plan->ceed, 1, &route));
  route->answer = answer;
  route_build(route, plan, task);

  const Recipe *recipe = &route->recipe;
  const int     status = recipe->status;
  if (!recipe_is_sound(recipe)) {
    if (recipe->refusal) snprintf(answer->reason, sizeof answer->reason, "%s", recipe->refusal);
    cpu_unfuse(route, plan);
    return status;
  }
  answer->route               = route;
  answer->info.kernel         = recipe->kernels->name;
  answer->info.block_threads  = route->num_workers;
  answer->info.block_elements = recipe->kernels->lanes;
  return CEED_ERROR_SUCCESS;
}

void cpu_unfuse(void *handle, const Plan *plan) {
  Route *route = handle;
  (void)plan;
  recompiled_close(&route->recompiled);
  recipe_release(&route->recipe);
  free(route);
}
