// Numbers the work items of each stage.
#include "backends/gpu/fused/design/items.h"

static void items_add(Items *items, int index, int count) {
  items->indices[items->num_indices]  = index;
  items->counts[items->num_indices++] = count;
  items->total *= count;
}

// Adds the slot and the directions, but for `line_direction`, with the extents that they have after `level` contractions.
static void items_add_cube(Items *items, const Design *design, const GroupDesign *group, int level, int line_direction,
                           bool is_slot_fastest) {
  if (is_slot_fastest) items_add(items, INDEX_SLOT, design->schedule.slots);
  for (int direction = 0; direction < group->dim; direction++) {
    bool is_contracted = false;

    for (int earlier = 0; earlier < level; earlier++) is_contracted |= group->directions[earlier] == direction;
    if (direction != line_direction)
      items_add(items, direction, is_contracted ? group_points(group, direction) : group_nodes(group, direction));
  }
  if (!is_slot_fastest) items_add(items, INDEX_SLOT, design->schedule.slots);
}

Items items_of_gather(const Design *design, const GroupDesign *group) {
  Items items = {.total = 1};

  if (group->is_interleaved) items_add(&items, INDEX_COMP, group->num_comp);
  items_add_cube(&items, design, group, 0, group->gathers_lines ? group->directions[0] : -1,
                 design->schedule.is_gather_slot_fastest && !group->order.sorted_slots);
  if (group->order.sorted_slots) items.sorted = group;
  if (!group->is_interleaved) items_add(&items, INDEX_COMP, group->num_comp);
  return items;
}

Items items_of_contraction(const Design *design, const GroupDesign *group, int level) {
  Items items = {.total = 1};

  if (level == 0 && group->gathers_lines) return items_of_gather(design, group);
  if (group->kind == GROUP_DENSE) {
    // Neighbouring threads share their table entries.
    items_add(&items, INDEX_SLOT, design->schedule.slots);
    items_add(&items, INDEX_COMP, group->num_comp);
    items_add(&items, 0, ceil_div(group->is_output ? group->nodes : group->num_rows * group->points, DENSE_ROWS_AT_ONCE));
    return items;
  }
  items_add_cube(&items, design, group, level, group->directions[level], design->schedule.is_slot_fastest);
  items_add(&items, INDEX_COMP, group->num_comp);
  items.deal         = group->deals[level];
  items.is_deal_held = items.deal && design->holds_deals;
  return items;
}

int slab_points(const Design *design) {
  const int planes = design->schedule.slab_planes, points = design->request->shape->num_points;

  return planes ? points / first_basis_group(design)->points * planes : points;
}

Items items_of_point_stage(const Design *design, const GroupDesign *group) {
  const GroupDesign flat  = {.dim = 1, .points = slab_points(design)};
  Items             items = {.total = 1};

  if (!group) group = &flat;
  const int line_direction = design->schedule.family == FAMILY_POINTS ? -1 : group->directions[group->dim - 1];

  items_add_cube(&items, design, group, group->dim, line_direction, design->schedule.is_slot_fastest);
  return items;
}

int items_stride(const SharedLayout *layout, int index) {
  return index == INDEX_COMP ? layout->comp : index == INDEX_SLOT ? layout->slot : layout->direction[index];
}

const GroupDesign *first_basis_group(const Design *design) {
  for (int i = 0; i < design->num_groups; i++) {
    if (group_has_basis(&design->groups[i])) return &design->groups[i];
  }
  return NULL;
}

int point_item_length(const Design *design) {
  const GroupDesign *group = first_basis_group(design);

  if (design->schedule.family == FAMILY_POINTS) return 1;
  return group ? group->points : design->request->shape->num_points;
}
