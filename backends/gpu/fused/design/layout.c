// Places the groups in shared memory.
#include <string.h>

#include "backends/gpu/fused/design/banks.h"
#include "backends/gpu/fused/design/items.h"

enum { MAX_HELD_DEALS = 4 };

// Sets the group's strides, and returns the scalars that it takes.
static int group_lay_out(const Design *design, GroupDesign *group) {
  const int slots = design->schedule.slots;

  if (design->schedule.family == FAMILY_TILES) {
    // Four threads read neighbouring nodes of each element, so elements lie four banks apart.
    const int slot = ceil_multiple(group->nodes + 4, 8) - 4;

    group->layout = (SharedLayout){.comp = slot * slots, .slot = slot, .direction = {1}};
    return group->layout.comp * group->num_comp;
  }
  if (group->kind == GROUP_DENSE && group->num_levels) {
    const int slot = (group->nodes + group->num_rows * group->points) | 1;

    group->layout =
        (SharedLayout){.array = group->points, .comp = slot * slots, .slot = slot, .direction = {1}, .points_base = group->nodes};
    return group->layout.comp * group->num_comp;
  }
  group->layout = layout_search(design, group);
  return group->layout.array * group->num_arrays;
}

// In the point stage a thread reads its inputs before it writes its outputs, so an output may take over an input that is laid out alike.
static bool group_fits_in(const Design *design, const GroupDesign *output, const GroupDesign *input) {
  if (design->schedule.family == FAMILY_TILES || input->is_output || input->kind != output->kind) return false;
  if (input->dim != output->dim || input->nodes != output->nodes || input->num_comp != output->num_comp) return false;
  if (memcmp(input->shortfalls, output->shortfalls, sizeof input->shortfalls) != 0) return false;
  if (input->kind == GROUP_DENSE && input->num_levels && input->num_rows != output->num_rows) return false;
  return input->gathers_lines == output->gathers_lines && input->num_arrays >= output->num_arrays;
}

// Acquiring the clearers' flags empties the cache that would hold the deals, so a block would wait for them between its barriers.
static bool deals_are_held(const Design *design) {
  int registers = 0;

  for (const GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    for (int level = 0; level < group->num_levels && group->kind == GROUP_TENSOR; level++) {
      if (group_has_own_deal(design, group, level))
        registers += ceil_div(items_of_contraction(design, group, level).total, design->schedule.threads);
    }
  }
  return design->clears_ahead && !design->schedule.is_compact && registers <= MAX_HELD_DEALS;
}

void design_lay_out(Design *design) {
  bool is_taken[PLAN_MAX] = {false};

  for (int i = 0; i < design->num_groups; i++) {
    GroupDesign *group = &design->groups[i];
    int          host  = 0;

    if (!group_has_basis(group) || group->kind == GROUP_FACTORED) continue;
    while (host < i && (!group->is_output || is_taken[host] || !group_fits_in(design, group, &design->groups[host]))) host++;
    if (host < i) {
      is_taken[host] = true;
      group->layout  = design->groups[host].layout;
      continue;
    }
    const int size = group_lay_out(design, group);

    group->layout.base = design->shared_size;
    design->shared_size += size;
  }
  for (int i = 0; i < design->num_groups; i++) {
    if (design->groups[i].kind == GROUP_TENSOR) group_deal(design, &design->groups[i]);
    if (design->groups[i].kind == GROUP_FACTORED) whole_place_nodes(design, &design->groups[i]);
  }
  design->holds_deals = deals_are_held(design);
}
