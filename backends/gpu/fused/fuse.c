// Builds the fused route of a plan. The folders follow the work: schedule/, design/, text/, maps/ and launch/.
#include <stdlib.h>

#include "backends/gpu/fused/launch/route.h"

static Request request_create(const Plan *plan, Task task) {
  const SideShape *out     = &plan->shape.out;
  Request          request = {.shape = &plan->shape, .task = task, .device = gpu_capabilities(plan->ceed)};

  // A matrix's entries are stored, never summed.
  request.is_ordered = plan->ceed->policy.is_deterministic && task != TASK_MATRIX;
  request.is_ordered |= !request.device->has_atomic_add;
  for (int i = 0; i < out->num_groups; i++) {
    request.may_clear_ahead |= restriction_outgrows_cache(plan->restrictions[out->groups[i].restriction], request.device);
  }
  return request;
}

int gpu_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  const Request request = request_create(plan, task);
  Sizes         sizes;
  Kernel       *kernel;

  if (!sizes_measure(&request, &sizes, answer->reason)) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(plan->ceed, 1, &kernel));
  int error = kernel_build_default(plan, &request, &sizes, kernel, answer);

  if (!error && kernel->function) error = route_create(plan, kernel, answer);
  kernel_release(plan->ceed, kernel);
  free(kernel);
  return error;
}
