// Places the flows in shared memory.
#include "backends/gpu/fused/design/banks.h"

// Sets the flow's strides, and returns the scalars that it takes.
static int flow_lay_out(const Design *design, Flow *flow) {
  const int slots = design->schedule.slots;

  if (design->schedule.middle == MIDDLE_TILES) {
    // Four threads read neighbouring nodes of each element, so elements lie four banks apart.
    const int slot = ceil_multiple(flow->nodes + 4, 8) - 4;

    flow->layout = (SharedLayout){.comp = slot * slots, .slot = slot, .direction = {1}};
    return flow->layout.comp * flow->num_comp;
  }
  if (flow->kind == FLOW_DENSE && flow->num_levels) {
    const int slot = (flow->nodes + flow->num_rows * flow->points) | 1;

    flow->layout = (SharedLayout){.array = flow->points, .comp = slot * slots, .slot = slot, .direction = {1}, .points_base = flow->nodes};
    return flow->layout.comp * flow->num_comp;
  }
  flow->layout = layout_search(design, flow);
  return flow->layout.array * flow->num_arrays;
}

// In the middle a thread reads its inputs before it writes its outputs, so an output may take over an input that is laid out alike.
static bool flow_fits_in(const Design *design, const Flow *output, const Flow *input) {
  if (design->schedule.middle == MIDDLE_TILES || input->is_output || input->kind != output->kind) return false;
  if (input->dim != output->dim || input->nodes != output->nodes || input->num_comp != output->num_comp) return false;
  if (input->kind == FLOW_DENSE && input->num_levels && input->num_rows != output->num_rows) return false;
  return input->gathers_lines == output->gathers_lines && input->num_arrays >= output->num_arrays;
}

void design_lay_out(Design *design) {
  bool is_taken[PLAN_MAX] = {false};

  for (int i = 0; i < design->num_flows; i++) {
    Flow *flow = &design->flows[i];
    int   host = 0;

    if (!flow_has_basis(flow)) continue;
    while (host < i && (!flow->is_output || is_taken[host] || !flow_fits_in(design, flow, &design->flows[host]))) host++;
    if (host < i) {
      is_taken[host] = true;
      flow->layout   = design->flows[host].layout;
      continue;
    }
    const int size = flow_lay_out(design, flow);

    flow->layout.base = design->shared_size;
    design->shared_size += size;
  }
  for (int i = 0; i < design->num_flows; i++) {
    if (design->flows[i].kind == FLOW_TENSOR) flow_deal(design, &design->flows[i]);
  }
}
