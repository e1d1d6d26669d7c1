// Runs a fused route: clears what the kernel will add to, launches it, and adds up its buffers.
#include "backends/gpu/fused/launch/route.h"

// What differs from one call to the next.
typedef struct {
  const Clearers *clearers;
  int             overwrites[PLAN_MAX];  // by group
  int             first_block;
} Pass;

static int clear_run(const Plan *plan, const Target *target, CeedSize first, CeedSize end) {
  const size_t size = shape_entry_size(&plan->shape);

  return end > first ? gpu_zero(plan->ceed, (char *)target->values + first * size, (end - first) * size) : CEED_ERROR_SUCCESS;
}

// Clears those entries of a group's vector that it will not store, and tells whether it may store the rest.
static int group_clear(const Plan *plan, const GpuRoute *route, const GroupLaunch *group, const Target *target, int *overwrite) {
  const CeedElemRestriction restriction = group->restriction;
  const Ceed                ceed        = plan->ceed;

  if (plan->points) return pieces_clear(plan, &route->points, group->addressing, restriction, target, overwrite);
  if (group->addressing == ADDRESS_MATRIX_COLUMN) return CEED_ERROR_SUCCESS;
  if (group->addressing == ADDRESS_STRIDED) {
    *overwrite = true;
    if ((CeedSize)restriction->num_elem * restriction->elem_size * restriction->num_comp == target->length) return CEED_ERROR_SUCCESS;
  } else if (group->addressing == ADDRESS_OWNERS) {
    *overwrite = true;
    if (plan->shape.transfer.cover_vector) return clear_run(plan, target, restriction->l_size, target->length);
  } else if (group->map && group->is_sole && route->task != TASK_POINT_BLOCKS) {
    *overwrite = true;
    CeedCall(gpu_zero(ceed, route->clearers.flags, clearers_flag_bytes(&route->clearers)));
    for (const Run *run = group->map->clears; run < group->map->clears + group->map->num_clears && !route->clearers.count; run++) {
      CeedCall(clear_run(plan, target, run->first, run->first + run->count));
    }
    return clear_run(plan, target, restriction->l_size, target->length);
  }
  return clear_run(plan, target, 0, target->length);
}

static inline KernelArgument argument_bind(const GpuRoute *route, const Bindings *bindings, const Pass *pass, Argument argument) {
  const GroupLaunch *group = &route->groups[argument.index], *last = &route->groups[route->num_groups - 1];

  switch (argument.kind) {
    case ARGUMENT_NUM_ELEM: return GPU_VALUE(route->num_elem);
    case ARGUMENT_CONTEXT: return GPU_POINTER(bindings->context);
    case ARGUMENT_CONSTANTS: return GPU_POINTER(route->constants);
    case ARGUMENT_FIRST_BLOCK: return GPU_VALUE(pass->first_block);
    case ARGUMENT_PIECES: return GPU_POINTER(route->points.pieces);
    case ARGUMENT_POINTS: return GPU_POINTER(route->points.offsets);
    case ARGUMENT_COORDINATES: return GPU_POINTER(bindings->coordinates);
    case ARGUMENT_PAGES: return GPU_POINTER(last->map->pages);
    case ARGUMENT_LENGTH: return GPU_VALUE(last->restriction->l_size);
    case ARGUMENT_FLAGS: return GPU_POINTER(pass->clearers->flags);
    case ARGUMENT_BOUNDS: return GPU_POINTER(pass->clearers->bounds);
    case ARGUMENT_NUM_SHARES: return GPU_VALUE(pass->clearers->count);
    case ARGUMENT_FRONT: return GPU_VALUE(pass->clearers->front);
    case ARGUMENT_SHIFT: return GPU_VALUE(pass->clearers->shift);
    case ARGUMENT_FIRST_NEEDED: return GPU_VALUE(pass->clearers->first_needed);
    case ARGUMENT_INPUT: return GPU_POINTER(bindings->in[argument.index]);
    case ARGUMENT_OUTPUT: return GPU_POINTER(bindings->out[argument.index].values);
    case ARGUMENT_MAP: return GPU_POINTER(group->map->entries);
    case ARGUMENT_OWNERS: return GPU_POINTER(route->plan->owners);
    case ARGUMENT_WEIGHTS: return GPU_POINTER(route->plan->owner_weights);
    case ARGUMENT_CELLS: return GPU_POINTER(group->compact->cells);
    case ARGUMENT_PATTERNS: return GPU_POINTER(group->compact->patterns);
    case ARGUMENT_ORIENTS: return GPU_POINTER(group->orients);
    case ARGUMENT_BUFFER: return GPU_POINTER(group->buffer);
    case ARGUMENT_NODE_STRIDE: return GPU_VALUE(group->restriction->strides.node);
    case ARGUMENT_COMP_STRIDE: return GPU_VALUE(group->comp_stride);
    case ARGUMENT_ELEM_STRIDE: return GPU_VALUE(group->restriction->strides.elem);
    case ARGUMENT_SCALE: return GPU_VALUE(group->scale);
    case ARGUMENT_OVERWRITE: break;
  }
  return GPU_VALUE(pass->overwrites[argument.index]);
}

void route_bind_adding(const GpuRoute *route, const Bindings *bindings, Argument argument, KernelArgument *bound) {
  static const Pass adding = {.clearers = &no_clearers};

  *bound = argument_bind(route, bindings, &adding, argument);
}

static int group_sum(Ceed ceed, const GpuRoute *route, const GroupLaunch *group, const MapSum *sum, const Target *target, int overwrite) {
  const int            threads     = sum_threads(gpu_capabilities(ceed));
  const KernelArgument arguments[] = {GPU_VALUE(sum->num_nodes), GPU_VALUE(group->num_comp), GPU_VALUE(group->comp_stride),
                                      GPU_VALUE(group->scale),   GPU_VALUE(overwrite),       GPU_POINTER(sum->offsets),
                                      GPU_POINTER(sum->starts),  GPU_POINTER(group->buffer), GPU_POINTER(target->values)};
  const Launch         launch      = {.num_blocks    = ceil_div(sum->num_nodes * group->num_comp, threads * SUM_ITEMS),
                                      .block_threads = threads,
                                      .arguments     = arguments,
                                      .num_arguments = sizeof arguments / sizeof *arguments};

  return gpu_launch(ceed, route->sum_function, &launch);
}

static int window_run(const GpuRoute *route, const Plan *plan, const Bindings *bindings, Pass *pass, size_t window) {
  const size_t   first = window * route->window_blocks, left = route->launch.num_blocks - first;
  KernelArgument arguments[MAX_ARGUMENTS];
  Launch         launch = route->launch;

  pass->first_block = (int)first;
  for (int i = 0; i < route->num_arguments; i++) arguments[i] = argument_bind(route, bindings, pass, route->arguments[i]);
  launch.num_blocks    = (left < route->window_blocks ? left : route->window_blocks) + pass->clearers->count;
  launch.arguments     = arguments;
  launch.num_arguments = route->num_arguments;
  CeedCall(gpu_launch(plan->ceed, route->function, &launch));
  for (int i = 0; i < route->num_groups; i++) {
    const GroupLaunch *group = &route->groups[i];

    if (!group->buffer) continue;
    const Target *target = &bindings->out[group->vector];

    if (plan->points)
      CeedCall(pieces_sum(plan, &route->points, group->unoriented, group->buffer, target));
    else
      CeedCall(group_sum(plan->ceed, route, group, &group->map->sums[window], target, pass->overwrites[i]));
  }
  return CEED_ERROR_SUCCESS;
}

int route_run(const GpuRoute *route, const Plan *plan, const Bindings *bindings) {
  bool is_cleared[CEED_FIELD_MAX] = {false};
  Pass pass                       = {.clearers = &no_clearers};

  for (int i = 0; i < route->num_groups; i++) {
    const GroupLaunch *group = &route->groups[i];

    if (!group->is_output || !bindings->out[group->vector].overwrite || is_cleared[group->vector]) continue;
    CeedCall(group_clear(plan, route, group, &bindings->out[group->vector], &pass.overwrites[i]));
    is_cleared[group->vector] = true;
    if (route->clearers.count) pass.clearers = &route->clearers;
  }
  for (size_t window = 0; window * route->window_blocks < route->launch.num_blocks; window++)
    CeedCall(window_run(route, plan, bindings, &pass, window));
  return CEED_ERROR_SUCCESS;
}
