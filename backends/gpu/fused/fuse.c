// Builds the fused route of a plan: tries the schedules in turn, compiles, and gathers what the launch needs.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/fused/design/schedule.h"
#include "backends/gpu/fused/route.h"

// A kernel that spills more than this is slower than one with more registers and fewer blocks.
enum { MAX_SPILLED_BYTES = 96 };
// One that has every register and still spills no more than this is faster than the next schedule.
enum { TOLERATED_SPILLED_BYTES = 640 };
// The buffers of an ordered sum take at most this, and a 16th of the device's memory. The elements then go in several windows.
enum { MAX_BUFFER_BYTES = 192 << 20 };

// A design, and the kernel built from it.
typedef struct {
  Design         design;
  Generated      generated;
  GpuModule     *module;
  RuntimeKernel *kernel;
  KernelUsage    usage;
} Candidate;

static Request request_create(const Plan *plan, Task task) {
  Request request = {.shape = &plan->shape, .task = task, .capabilities = gpu_capabilities(plan->ceed)};

  // A matrix's entries are stored, never summed.
  request.is_ordered = plan->ceed->policy.is_deterministic && task != TASK_MATRIX;
  request.is_ordered |= !request.capabilities->has_atomic_add;
  for (int i = 0; i < plan->shape.num_restrictions; i++) {
    const CeedElemRestriction restriction = plan->restrictions[i];

    if (restriction->type != CEED_RESTRICTION_STRIDED) continue;
    // A stride of 1 is printed as such. That of the elements means nothing if they have one node.
    request.strided[i] = (StridedTraits){.has_unit_node_stride = restriction->strides.node == 1,
                                         .has_unit_elem_stride = restriction->strides.elem == 1 && restriction->elem_size > 1,
                                         .is_injective         = restriction_strided_span(restriction) > 0};
  }
  for (int i = 0; i < plan->shape.out.num_groups; i++) {
    request.may_clear_ahead |= restriction_outgrows_cache(plan->restrictions[plan->shape.out.groups[i].restriction], request.capabilities);
  }
  return request;
}

static void candidate_release(Ceed ceed, Candidate *candidate) {
  if (candidate->module) gpu_module_release(ceed, candidate->module);
  design_release(&candidate->design);
  generated_release(&candidate->generated);
  memset(candidate, 0, sizeof *candidate);
}

// Leaves `kernel` NULL, and says why, if the schedule does not work. `*is_final` tells that no other would.
static int candidate_build(const Plan *plan, const Request *request, const Schedule *schedule, Candidate *candidate, FusedRoute *answer,
                           bool *is_final) {
  const Ceed ceed   = plan->ceed;
  char      *reason = answer->reason;

  if (!design_create(request, schedule, &candidate->design, reason)) {
    CeedCheck(!candidate->design.has_failed, ceed, CEED_ERROR_MAJOR, "No memory for the tables of a fused kernel");
    return CEED_ERROR_SUCCESS;
  }
  CeedCheck(generate(&candidate->design, &candidate->generated), ceed, CEED_ERROR_MAJOR, "No memory for the source of a fused kernel");
  const GpuProgram program = {candidate->generated.library.data, plan->qf, candidate->generated.kernels.data};

  CeedCall(gpu_module_get(ceed, &program, &candidate->module, reason, &answer->may_pass));
  if (!candidate->module) {
    *is_final = true;
    CeedCheck(!ceed->jit_must_succeed || plan->qf->user_kernel, ceed, CEED_ERROR_BACKEND, "%s", reason);
    return CEED_ERROR_SUCCESS;
  }
  return gpu_kernel_find(ceed, candidate->module, "sf_fused", &candidate->kernel, &candidate->usage);
}

// Leaves in `*best` the first candidate that spills little, or else the last that spills much less than those before; or one with no
// kernel. A schedule that spills is given more registers before the next is tried.
static int candidates_try(const Plan *plan, const Request *request, Candidate **best, Candidate **spare, FusedRoute *answer) {
  Schedule  schedules[MAX_SCHEDULES];
  const int count    = schedules_list(request, schedules, answer->reason);
  bool      is_final = false;

  for (int i = 0; i < count && !is_final;) {
    Candidate *trial = *spare;

    CeedCall(candidate_build(plan, request, &schedules[i], trial, answer, &is_final));
    const bool is_better = trial->kernel && (!(*best)->kernel || 3 * trial->usage.spilled_bytes < 2 * (*best)->usage.spilled_bytes);

    // If registers are left over, or more do not help much, it is the QFunction's own arrays that lie in memory, under any schedule.
    is_final |= trial->kernel &&
                (!is_better || trial->usage.registers + 8 < schedules[i].registers || trial->usage.spilled_bytes <= MAX_SPILLED_BYTES);
    if (!is_better || !schedule_relax(&schedules[i])) {
      is_final |= trial->kernel && trial->usage.spilled_bytes <= TOLERATED_SPILLED_BYTES;
      i++;
    }
    if (is_better) *spare = *best, *best = trial;
    candidate_release(plan->ceed, *spare);
  }
  return CEED_ERROR_SUCCESS;
}

static MapKind flow_map_kind(const RouteFlow *flow) {
  if (flow->port == PORT_BUFFERED) return flow->is_sole ? MAP_BUFFERED : MAP_ALL_BUFFERED;
  return flow->is_output ? MAP_MARKED : MAP_READ;
}

// The blocks whose shared nodes fit the buffers, even if all are shared.
static size_t window_blocks(const Design *design, size_t num_blocks) {
  const uint64_t share = design->request->capabilities->global_bytes / 16, room = share < MAX_BUFFER_BYTES ? share : MAX_BUFFER_BYTES;
  size_t         bytes = 0;

  for (const Flow *flow = design->flows; flow < design->flows + design->num_flows; flow++) {
    if (flow->port == PORT_BUFFERED) bytes += sizeof(CeedScalar) * design->schedule.slots * flow->elem_size * flow->num_comp;
  }
  return bytes * num_blocks <= room ? num_blocks : bytes < room ? room / bytes : 1;
}

static int flow_prepare(const Plan *plan, const Design *design, const Flow *flow, CeedInt window, RouteFlow *ready) {
  const CeedElemRestriction restriction = plan->restrictions[flow->restriction];
  const bool                is_block    = flow->is_output && design->request->task == TASK_POINT_BLOCKS;

  *ready = (RouteFlow){.restriction = restriction,
                       .port        = flow->port,
                       .is_output   = flow->is_output,
                       .is_sole     = flow->is_sole,
                       .vector      = flow->vector,
                       .num_comp    = flow->num_comp,
                       .comp_stride = restriction->type == CEED_RESTRICTION_STRIDED ? restriction->strides.comp : restriction->comp_stride,
                       .scale       = 1};
  if (is_block) ready->comp_stride = 1, ready->scale = restriction->comp_stride == 1 ? restriction->num_comp : flow->num_comp;
  if (flow->kind == FLOW_PROBE) return CEED_ERROR_SUCCESS;
  if (flow->orientation != ORIENTATION_NONE) {
    RestrictionArrays arrays;

    CeedCall(restriction_arrays(restriction, CEED_MEM_DEVICE, &arrays));
    ready->orients = arrays.orients;
  }
  if (!flow_has_map(flow)) return CEED_ERROR_SUCCESS;
  CeedCall(node_map_get(restriction, &(MapKey){flow_map_kind(ready), flow->order, flow->port == PORT_BUFFERED ? window : 0}, &ready->map));
  if (!ready->map->num_places) return CEED_ERROR_SUCCESS;
  return memory_allocate(plan->ceed, CEED_MEM_DEVICE, sizeof(CeedScalar) * ready->map->num_places * flow->num_comp, &ready->buffer);
}

// Takes over the candidate's module. Sets `*refusal` if the mesh rules the route out.
static int route_fill(const Plan *plan, Candidate *candidate, GpuRoute *route, const char **refusal) {
  const Design  *design    = &candidate->design;
  const CeedSize num_slots = (CeedSize)plan->num_elem * design->columns, slots = design->schedule.slots;

  route->task          = design->request->task;
  route->module        = candidate->module;
  candidate->module    = NULL;
  route->kernel        = candidate->kernel;
  route->launch        = (Launch){.num_blocks    = (num_slots + slots - 1) / slots,
                                  .block_threads = design->schedule.threads,
                                  .shared_bytes  = sizeof(CeedScalar) * CeedIntMax(1, design->shared_size)};
  route->window_blocks = window_blocks(design, route->launch.num_blocks);
  route->num_flows     = design->num_flows;
  route->num_arguments = candidate->generated.num_arguments;
  memcpy(route->arguments, candidate->generated.arguments, sizeof route->arguments);
  if (route->launch.num_blocks > INT32_MAX) *refusal = "a launch takes at most 2^31 blocks";
  const CeedInt window = route->window_blocks < route->launch.num_blocks ? (CeedInt)(route->window_blocks * slots) : plan->num_elem;

  // Outputs first, since an input can read an output's map.
  for (int i = design->num_flows - 1; i >= 0 && !*refusal; i--) {
    CeedCall(flow_prepare(plan, design, &design->flows[i], window, &route->flows[i]));
    if (route->flows[i].map) *refusal = route->flows[i].map->refusal;
  }
  if (design->clears_ahead && !*refusal) {
    CeedCall(
        clearers_create(plan, route->flows[design->num_flows - 1].map, (CeedSize)route->launch.num_blocks, (int)slots, &route->clearers));
  }
  if (design->request->is_ordered) CeedCall(gpu_kernel_find(plan->ceed, route->module, "sf_sum", &route->sum_kernel, NULL));
  return gpu_upload(plan->ceed, design->constants.data, design->constants.length, &route->constants);
}

static int route_create(const Plan *plan, Candidate *candidate, FusedRoute *answer) {
  static const char *const families[] = {
      [MIDDLE_LINES] = "lines", [MIDDLE_ELEMENTS] = "elements", [MIDDLE_POINTS] = "points", [MIDDLE_TILES] = "tiles"};
  const char *refusal = NULL;
  GpuRoute   *route;

  CeedCall(ALLOCATE(plan->ceed, 1, &route));
  const int error = route_fill(plan, candidate, route, &refusal);

  snprintf(answer->reason, REASON_SIZE, "%s", refusal ? refusal : "");
  if (error || refusal) {
    gpu_unfuse(route, plan);
    return error;
  }
  answer->route               = route;
  answer->info.kernel         = families[candidate->design.schedule.middle];
  answer->info.block_threads  = route->launch.block_threads;
  answer->info.block_elements = ceil_div(candidate->design.schedule.slots, candidate->design.columns);
  answer->info.shared_bytes   = (CeedInt)route->launch.shared_bytes;
  answer->info.registers      = candidate->usage.registers;
  answer->info.spilled_bytes  = candidate->usage.spilled_bytes;
  return CEED_ERROR_SUCCESS;
}

int gpu_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  const Request request = request_create(plan, task);
  Candidate    *pair;

  CeedCall(ALLOCATE(plan->ceed, 2, &pair));
  Candidate *best = &pair[0], *spare = &pair[1];
  int        error = candidates_try(plan, &request, &best, &spare, answer);

  if (!error && best->kernel) error = route_create(plan, best, answer);
  candidate_release(plan->ceed, best);
  candidate_release(plan->ceed, spare);
  free(pair);
  return error;
}

void gpu_unfuse(void *data, const Plan *plan) {
  GpuRoute *route = data;

  for (int i = 0; i < route->num_flows; i++) memory_release(plan->ceed, CEED_MEM_DEVICE, route->flows[i].buffer);
  memory_release(plan->ceed, CEED_MEM_DEVICE, route->constants);
  clearers_release(plan->ceed, &route->clearers);
  gpu_module_release(plan->ceed, route->module);
  free(route);
}
