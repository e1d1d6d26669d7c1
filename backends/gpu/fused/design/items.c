// Numbers the work items of each stage.
#include "backends/gpu/fused/design/items.h"

static void items_add(Items *items, int index, int count) {
  items->indices[items->num_indices]  = index;
  items->counts[items->num_indices++] = count;
  items->total *= count;
}

// Adds the slot and the directions, but for `line_direction`, with the extents that they have after `level` contractions.
static void items_add_cube(Items *items, const Design *design, const Flow *flow, int level, int line_direction, bool is_slot_fastest) {
  if (is_slot_fastest) items_add(items, INDEX_SLOT, design->schedule.slots);
  for (int direction = 0; direction < flow->dim; direction++) {
    bool is_contracted = false;

    for (int earlier = 0; earlier < level; earlier++) is_contracted |= flow->directions[earlier] == direction;
    if (direction != line_direction) items_add(items, direction, is_contracted ? flow_points(flow, direction) : flow->nodes);
  }
  if (!is_slot_fastest) items_add(items, INDEX_SLOT, design->schedule.slots);
}

Items items_of_gather(const Design *design, const Flow *flow) {
  Items items = {.total = 1};

  if (flow->is_interleaved) items_add(&items, INDEX_COMP, flow->num_comp);
  items_add_cube(&items, design, flow, 0, flow->gathers_lines ? flow->directions[0] : -1,
                 design->schedule.is_gather_slot_fastest && !flow->order.sorted_slots);
  if (flow->order.sorted_slots) items.sorted = flow;
  if (!flow->is_interleaved) items_add(&items, INDEX_COMP, flow->num_comp);
  return items;
}

Items items_of_contraction(const Design *design, const Flow *flow, int level) {
  Items items = {.total = 1};

  if (level == 0 && flow->gathers_lines) return items_of_gather(design, flow);
  if (flow->kind == FLOW_DENSE) {
    // Neighbouring threads share their table entries.
    items_add(&items, INDEX_SLOT, design->schedule.slots);
    items_add(&items, INDEX_COMP, flow->num_comp);
    items_add(&items, 0, ceil_div(flow->is_output ? flow->nodes : flow->num_rows * flow->points, DENSE_ROWS_AT_ONCE));
    return items;
  }
  items_add_cube(&items, design, flow, level, flow->directions[level], design->schedule.is_slot_fastest);
  items_add(&items, INDEX_COMP, flow->num_comp);
  items.deal = flow->deals[level];
  return items;
}

int slab_points(const Design *design) {
  const int planes = design->schedule.slab_planes, points = design->request->shape->num_points;

  return planes ? points / middle_flow(design)->points * planes : points;
}

Items items_of_middle(const Design *design, const Flow *flow) {
  const Flow flat  = {.dim = 1, .points = slab_points(design)};
  Items      items = {.total = 1};

  if (!flow) flow = &flat;
  const int line_direction = design->schedule.middle == MIDDLE_POINTS ? -1 : flow->directions[flow->dim - 1];

  items_add_cube(&items, design, flow, flow->dim, line_direction, design->schedule.is_slot_fastest);
  return items;
}

int items_stride(const SharedLayout *layout, int index) {
  return index == INDEX_COMP ? layout->comp : index == INDEX_SLOT ? layout->slot : layout->direction[index];
}

const Flow *middle_flow(const Design *design) {
  for (int i = 0; i < design->num_flows; i++) {
    if (flow_has_basis(&design->flows[i])) return &design->flows[i];
  }
  return NULL;
}

int middle_length(const Design *design) {
  const Flow *flow = middle_flow(design);

  if (design->schedule.middle == MIDDLE_POINTS) return 1;
  return flow ? flow->points : design->request->shape->num_points;
}
