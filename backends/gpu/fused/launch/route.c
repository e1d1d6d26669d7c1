// Gathers what the launch of a compiled kernel needs: its node maps, buffers and constants.
#include "backends/gpu/fused/launch/route.h"

#include <stdlib.h>
#include <string.h>

// The buffers of an ordered sum take at most this, and a 16th of the device's memory. The elements then go in several windows.
enum { MAX_BUFFER_BYTES = 192 << 20 };

static MapKind group_map_kind(const Plan *plan, const GroupLaunch *group) {
  if (group->addressing == ADDRESS_BUFFERED) return group->is_sole ? MAP_BUFFERED : MAP_ALL_BUFFERED;
  return group->is_output && !plan->points ? MAP_MARKED : MAP_READ;
}

// The blocks whose shared nodes fit the buffers, even if all are shared.
static size_t window_blocks(const Design *design, size_t num_blocks) {
  const uint64_t share = design->request->device->global_bytes / 16;
  const uint64_t room  = share < MAX_BUFFER_BYTES ? share : MAX_BUFFER_BYTES;
  size_t         bytes = 0;

  for (const GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    if (group->addressing == ADDRESS_BUFFERED)
      bytes += shape_entry_size(design->request->shape) * design->schedule.slots * group->elem_size * group->num_comp;
  }
  if (bytes * num_blocks <= room) return num_blocks;
  return bytes < room ? room / bytes : 1;
}

static int group_prepare(const Plan *plan, const Design *design, const GroupDesign *group, CeedInt window, GroupLaunch *ready) {
  if (group->block) return CEED_ERROR_SUCCESS;
  const CeedElemRestriction restriction = plan->restrictions[group->restriction];
  const bool                is_block    = group->is_output && design->request->task == TASK_POINT_BLOCKS;

  *ready =
      (GroupLaunch){.restriction = restriction,
                    .addressing  = group->addressing,
                    .is_output   = group->is_output,
                    .is_sole     = group->is_sole,
                    .vector      = group->vector,
                    .num_comp    = group->num_comp,
                    .comp_stride = restriction->type == CEED_RESTRICTION_STRIDED ? restriction->strides.comp : restriction->comp_stride,
                    .scale       = 1};
  if (is_block) {
    ready->comp_stride = 1;
    ready->scale       = restriction->comp_stride == 1 ? restriction->num_comp : group->num_comp;
  }
  if (group->compact) ready->compact = &plan->compact[group->index];
  if (group->kind == GROUP_PROBE) return CEED_ERROR_SUCCESS;
  if (group->orientation != ORIENTATION_NONE) CeedCall(restriction_orients(restriction, CEED_MEM_DEVICE, &ready->orients));
  if (!group_has_map(group)) return CEED_ERROR_SUCCESS;
  CeedCall(node_map_get(
      restriction, &(MapKey){group_map_kind(plan, ready), group->order, group->addressing == ADDRESS_BUFFERED ? window : 0}, &ready->map));
  if (!ready->map->num_places) return CEED_ERROR_SUCCESS;
  return memory_allocate(plan->ceed, CEED_MEM_DEVICE, shape_entry_size(&plan->shape) * ready->map->num_places * group->num_comp,
                         &ready->buffer);
}

// Takes over the kernel's module. Sets `*refusal` if the mesh rules the route out.
static int route_fill(const Plan *plan, Kernel *kernel, GpuRoute *route, const char **refusal) {
  const Design *design = &kernel->design;

  if (plan->points) CeedCall(pieces_launch_create(plan, kernel, &route->points));
  route->num_elem = plan->points ? route->points.num_pieces : plan->num_elem;

  const CeedSize num_slots = (CeedSize)route->num_elem * design->columns, slots = design->schedule.slots;

  route->plan          = plan;
  route->task          = design->request->task;
  route->schedule      = design->schedule;
  route->module        = kernel->module;
  kernel->module       = NULL;
  route->function      = kernel->function;
  route->launch        = (Launch){.num_blocks    = (num_slots + slots - 1) / slots,
                                  .block_threads = design->schedule.threads,
                                  .shared_bytes  = sizeof(CeedScalar) * shared_scalars(design)};
  route->window_blocks = window_blocks(design, route->launch.num_blocks);
  route->num_groups    = design->num_groups;
  route->num_arguments = kernel->text.num_arguments;
  memcpy(route->arguments, kernel->text.arguments, sizeof route->arguments);
  if (route->launch.num_blocks > INT32_MAX) *refusal = "a launch takes at most 2^31 blocks";
  const CeedInt window = route->window_blocks < route->launch.num_blocks ? (CeedInt)(route->window_blocks * slots) : plan->num_elem;

  // Outputs first, since an input can read an output's map.
  for (int i = design->num_groups - 1; i >= 0 && !*refusal; i--) {
    CeedCall(group_prepare(plan, design, &design->groups[i], window, &route->groups[i]));
    if (design->groups[i].addressing == ADDRESS_PIECE) {
      CeedCall(CeedElemRestrictionCreateUnorientedCopy(route->groups[i].restriction, &route->groups[i].unoriented));
      CeedCall(pieces_buffer_create(plan, &design->groups[i], &route->points, &route->groups[i].buffer));
    }
    if (route->groups[i].map) *refusal = route->groups[i].map->refusal;
  }
  if (design->clears_ahead && !*refusal) {
    CeedCall(
        clearers_create(plan, route->groups[design->num_groups - 1].map, (CeedSize)route->launch.num_blocks, (int)slots, &route->clearers));
  }
  if (design->request->is_ordered) CeedCall(gpu_kernel_find(plan->ceed, route->module, "sf_sum", &route->sum_function, NULL));
  merging_prepare(kernel, route->launch.num_blocks, &route->merging);
  if (!design->constants.length) return CEED_ERROR_SUCCESS;
  return array_upload(plan->ceed, design->constants.data, (CeedSize)design->constants.length, 1, &route->constants);
}

int route_create(const Plan *plan, Kernel *kernel, FusedRoute *answer) {
  const char *refusal = NULL;
  GpuRoute   *route;

  CeedCall(ALLOCATE(plan->ceed, 1, &route));
  const int error = route_fill(plan, kernel, route, &refusal);

  if (refusal) decline(answer->reason, refusal);
  if (error || refusal) {
    gpu_unfuse(route, plan);
    return error;
  }
  answer->route               = route;
  answer->info.kernel         = family_name(kernel->design.schedule.family);
  answer->info.block_threads  = route->launch.block_threads;
  answer->info.block_elements = ceil_div(kernel->design.schedule.slots, kernel->design.columns);
  answer->info.shared_bytes   = (CeedInt)route->launch.shared_bytes;
  answer->info.registers      = kernel->usage.registers;
  answer->info.spilled_bytes  = kernel->usage.spilled_bytes;
  return CEED_ERROR_SUCCESS;
}

void gpu_unfuse(void *data, const Plan *plan) {
  GpuRoute *route = data;

  for (int i = 0; i < route->num_groups; i++) memory_release(plan->ceed, CEED_MEM_DEVICE, route->groups[i].buffer);
  for (int i = 0; i < route->num_groups; i++) object_destroy(&route->groups[i].unoriented);
  memory_release(plan->ceed, CEED_MEM_DEVICE, route->constants);
  pieces_launch_release(plan->ceed, &route->points);
  clearers_release(plan->ceed, &route->clearers);
  merging_release(plan->ceed, &route->merging);
  gpu_module_release(plan->ceed, route->module);
  free(route);
}
