// Designs each group of a shape: how it meets its vector, its rows, and the contractions that the rows share.
#include "backends/gpu/fused/design/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/fused/points/points.h"

const GroupDesign *design_find_group(const Design *design, Side side, int index) {
  for (const GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    if (group->is_output == (side == SIDE_OUT) && group->index == index && !group->block) return group;
  }
  return NULL;
}

static bool rows_equal(Row a, Row b) { return a.is_derivative == b.is_derivative && a.index == b.index; }

int group_find_pair(const GroupDesign *group, Row row, Row other) {
  for (int i = 0; i < group->num_rows; i++) {
    const Row *pair = group->rows[i];

    if (rows_equal(pair[0], row) && rows_equal(pair[1], other)) return i;
    if (rows_equal(pair[0], other) && rows_equal(pair[1], row)) return i;
  }
  return group->num_rows;
}

static void group_list_rows(const Shape *shape, const GroupShape *planned, GroupDesign *group) {
  group->num_rows = planned->num_rows;
  for (int i = 0; i < planned->num_rows; i++) group->rows[i][0] = group_row(shape, planned, i);
}

// The product of two rows is the same in either order, so their two couplings are added first.
static void group_list_pairs(const Shape *shape, const GroupShape *output, GroupDesign *group) {
  const GroupShape *input = &shape->in.groups[shape->in.first_active_group];

  for (int i = 0; i < output->num_rows; i++) {
    for (int j = 0; j < input->num_rows; j++) {
      const Row pair[2] = {group_row(shape, output, i), group_row(shape, input, j)};

      if (group_find_pair(group, pair[0], pair[1]) == group->num_rows) memcpy(group->rows[group->num_rows++], pair, sizeof pair);
    }
  }
}

static Addressing group_addressing(const Request *request, const GroupShape *planned, const GroupDesign *group) {
  const RestrictionShape *restriction = &request->shape->restrictions[planned->restriction];
  const TransferShape    *transfer    = &request->shape->transfer;

  if (request->task == TASK_MATRIX && planned->is_active) return group->is_output ? ADDRESS_MATRIX_COLUMN : ADDRESS_UNIT_VECTOR;
  if (transfer->has_owners && group->is_output == (transfer->fine_side == SIDE_OUT)) return ADDRESS_OWNERS;
  if (restriction->type != CEED_RESTRICTION_STRIDED) return group->is_output && request->is_ordered ? ADDRESS_BUFFERED : ADDRESS_OFFSETS;
  return !group->is_output || (restriction->is_injective && group->is_sole) ? ADDRESS_STRIDED : ADDRESS_STRIDED_SUM;
}

// Orders two rows by their tables in the first `levels` directions.
static int rows_compare(const GroupDesign *group, int row, int other, int levels) {
  for (int level = 0; level < levels; level++) {
    const int difference = group_table(group, level, row) - group_table(group, level, other);

    if (difference) return difference;
  }
  return 0;
}

// The leader is the row with the fewest derivatives, since it stays in its parent's array, where an identity costs nothing.
static void group_share_contractions(GroupDesign *group) {
  for (int level = 0; level <= group->dim; level++) {
    for (int row = 0; row < group->num_rows; row++) {
      int leader = row;

      for (int other = 0; other < group->num_rows; other++) {
        if (!rows_compare(group, row, other, level) && rows_compare(group, other, leader, group->dim) < 0) leader = other;
      }
      group->leaders[level][row] = leader;
    }
    for (int row = 0; row < group->num_rows && level <= group->num_levels; row++) {
      const bool has_array = level > 0 && group_leads(group, level - 1, row);

      if (group_leads(group, level, row) && !has_array) group->arrays[row] = group->num_arrays++;
    }
  }
}

static void group_choose_directions(const Schedule *schedule, GroupDesign *group) {
  for (int level = 0; level < group->dim; level++) group->directions[level] = level;
  if (group->dim == 3 && schedule->first_direction) {
    group->directions[0] = schedule->first_direction;
    group->directions[1] = 0;
    group->directions[2] = 3 - schedule->first_direction;
  }
  group->num_levels = schedule->family == FAMILY_POINTS ? group->dim : group->dim - 1;
  if (schedule->sorts_nodes && group_has_map(group) && !orientation_mixes_nodes(group->orientation)) {
    group->order = (MapOrder){.dim = 1, .nodes_1d = group->elem_size, .sorted_slots = schedule->slots};
    return;
  }
  group->gathers_lines = schedule->gathers_lines && group->dim > 1 && !orientation_mixes_nodes(group->orientation) && !group->block;
  // The owners are in the restriction's own order.
  if (group->addressing == ADDRESS_OWNERS) return;
  group->order.is_elem_fastest = schedule->is_gather_slot_fastest;
  if (group->gathers_lines && group->directions[0] != group->dim - 1 && !schedule->is_gather_slot_fastest) {
    group->order = (MapOrder){.dim = group->dim, .nodes_1d = group->nodes, .slowest_direction = group->directions[0]};
  }
}

// What an assembly changes of an active group.
static void group_suit_assembly(Design *design, GroupDesign *group) {
  const Task task = design->request->task;

  if (task == TASK_MATRIX) {
    group->is_interleaved = false;
    if (!group->is_output) design->columns = group->elem_size * group->num_comp;
    return;
  }
  group->orientation = orientation_mixes_nodes(group->orientation) ? ORIENTATION_UNSIGNED_TRIDIAGONAL : ORIENTATION_NONE;
  group->has_pairs   = group->is_output;
  if (!group->is_output) group->kind = GROUP_PROBE;
  if (group->is_output && task == TASK_POINT_BLOCKS) {
    group->num_comp *= group->num_comp;
    group->is_interleaved = true;
  }
}

// Puts the blocks of the last group before it.
static bool blocks_create(Design *design, const BasisTables *basis) {
  const TensorFactors *factors = basis->factors;
  GroupDesign         *first   = &design->groups[design->num_groups - 1];
  GroupDesign         *whole   = first + factors->num_blocks;

  *whole            = *first;
  whole->kind       = GROUP_FACTORED;
  whole->num_blocks = factors->num_blocks;
  group_choose_directions(&design->schedule, whole);
  whole->num_levels = 0;
  design->num_groups += factors->num_blocks;
  for (GroupDesign *block = first; block < whole; block++) {
    const int *sizes = factors->blocks[block - first].sizes;

    *block = (GroupDesign){.kind       = GROUP_TENSOR,
                           .addressing = ADDRESS_BLOCK,
                           .is_output  = whole->is_output,
                           .block      = &factors->blocks[block - first],
                           .elem_size  = sizes[0] * sizes[1] * sizes[2],
                           .num_comp   = whole->num_comp,
                           .dim        = basis->dim,
                           .nodes      = CeedIntMax(CeedIntMax(sizes[0], sizes[1]), sizes[2]),
                           .points     = factors->num_points_1d};
    for (int direction = 0; direction < block->dim; direction++) block->shortfalls[direction] = block->nodes - sizes[direction];
    group_choose_directions(&design->schedule, block);
    if (!block_list_rows(whole, block)) {
      design->refusal = "the tensor factors of a basis do not suit a diagonal";
      return true;
    }
    if (!block_build_tables(block, factors)) return false;
    group_share_contractions(block);
  }
  return true;
}

static bool group_create(Design *design, Side side, int index) {
  const Request          *request     = design->request;
  const Schedule         *schedule    = &design->schedule;
  GroupDesign            *group       = &design->groups[design->num_groups++];
  const GroupShape       *planned     = &shape_side(request->shape, side)->groups[index];
  const RestrictionShape *restriction = &request->shape->restrictions[planned->restriction];
  const BasisTables      *basis       = shape_basis(request->shape, planned->basis);
  const bool              is_assembly = request->task != TASK_APPLY;

  *group = (GroupDesign){.kind           = basis ? GROUP_DENSE : GROUP_POINTWISE,
                         .is_sole        = side == SIDE_IN || is_assembly || !planned->shares_vector,
                         .orientation    = restriction->orientation,
                         .is_output      = side == SIDE_OUT,
                         .is_interleaved = restriction->is_interleaved,
                         .index          = index,
                         .vector         = side == SIDE_OUT && is_assembly ? 0 : planned->vector,
                         .restriction    = planned->restriction,
                         .elem_size      = restriction->elem_size,
                         .num_comp       = restriction->num_comp,
                         .dim            = 1,
                         .nodes          = restriction->elem_size,
                         .points         = request->shape->num_points,
                         .order          = {.dim = 1, .nodes_1d = restriction->elem_size, .is_elem_fastest = schedule->is_slot_fastest}};
  if (side == SIDE_IN && request->shape->compact[index].is_compact) group->compact = &request->shape->compact[index];
  group->addressing = group_addressing(request, planned, group);
  if (is_assembly && planned->is_active) group_suit_assembly(design, group);
  (group->has_pairs ? group_list_pairs : group_list_rows)(request->shape, planned, group);
  // Adding back through a tridiagonal orientation needs the neighbours' values, so they pass through shared memory and an identity.
  if (group->is_output && orientation_mixes_nodes(group->orientation)) group->kind = GROUP_DENSE;
  if (request->shape->is_at_points) group_suit_points(design, group, basis);
  if (group->kind == GROUP_AT_POINTS) group_share_contractions(group);
  if (!group_has_basis(group) || group->kind == GROUP_AT_POINTS) return true;
  if (basis && basis->factors && request->uses_factors) return blocks_create(design, basis);
  if (basis && basis->is_tensor) {
    group->kind        = GROUP_TENSOR;
    group->dim         = basis->dim;
    group->nodes       = basis->num_nodes_1d;
    group->points      = basis->num_points_1d;
    group->slab_planes = schedule->slab_planes;
    if (group->slab_planes) design->num_slabs = ceil_div(group->points, group->slab_planes);
  }
  group_choose_directions(schedule, group);
  group->is_shifted = planned->may_shift && group->addressing != ADDRESS_UNIT_VECTOR && !group->order.sorted_slots;
  if (!group_build_tables(design, group, basis)) return false;
  group_share_contractions(group);
  return true;
}

static bool scalars_are_finite(const CeedScalar *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!isfinite(values[i])) return false;
  }
  return true;
}

static bool group_is_finite(const Design *design, const GroupDesign *group) {
  if (group->kind != GROUP_AT_POINTS) return scalars_are_finite(group->tables, (size_t)group->num_tables * group->points * group->nodes);
  const BasisTables *basis = design->request->shape->bases[group_basis_number(design, group)];

  return scalars_are_finite(basis->chebyshev, (size_t)basis->chebyshev_order * basis->num_nodes_1d);
}

// The wait for the clearers takes a subgroup, and stands before the barrier of the one scatter. With two nodes a side, the
// blocks are so many and the output so small that the flags cost more than they save.
static bool design_can_clear_ahead(const Design *design) {
  const GroupDesign *last = &design->groups[design->num_groups - 1];

  if (!design->request->may_clear_ahead || design->schedule.clears_apart) return false;
  if (design->request->task == TASK_POINT_BLOCKS || design->schedule.threads < 32) return false;
  const GroupDesign *first_output   = last - last->num_blocks;
  const bool         is_only_output = first_output > design->groups && last->is_output && !first_output[-1].is_output;
  const bool         has_long_lines = last->kind == GROUP_FACTORED || (last->kind == GROUP_TENSOR && last->nodes > 2);

  return is_only_output && last->addressing == ADDRESS_OFFSETS && has_long_lines;
}

bool design_create(const Request *request, const Schedule *schedule, Design *design, char reason[REASON_SIZE]) {
  const Shape *shape      = request->shape;
  bool         has_memory = true;

  memset(design, 0, sizeof *design);
  design->request  = request;
  design->schedule = *schedule;
  // The matrix unit takes doubles only.
  design->real_size = (int)(schedule->family == FAMILY_TILES ? sizeof(CeedScalar) : shape_entry_size(shape));
  design->columns   = 1;
  design->num_slabs = 1;
  for (int i = 0; i < shape->in.num_groups && has_memory; i++) has_memory = group_create(design, SIDE_IN, i);
  for (int i = 0; i < shape->out.num_groups && has_memory; i++) {
    if (request->task == TASK_APPLY || shape->out.groups[i].is_active) has_memory = group_create(design, SIDE_OUT, i);
  }
  if (design->refusal) return decline(reason, design->refusal);
  design->has_failed = !has_memory || !design_pack_constants(design);
  if (design->has_failed) return false;
  for (int i = 0; i < design->num_groups; i++) {
    if (!group_is_finite(design, &design->groups[i])) return decline(reason, "a basis matrix has an entry that is not finite");
    if (design->groups[i].addressing == ADDRESS_STRIDED_SUM && request->is_ordered) {
      return decline(reason, "a strided output overlaps itself or shares its vector, and its sum must have a fixed order");
    }
  }
  design->clears_ahead = design_can_clear_ahead(design);
  (shape->is_at_points ? pieces_lay_out : design_lay_out)(design);
  design->has_failed = design->constants.has_failed;
  if (design->has_failed) return false;
  if (design_shared_bytes(design) <= request->device->max_shared_bytes) return true;
  snprintf(reason, REASON_SIZE, "a block of %d elements needs %zu bytes of shared memory, and the device has %zu", schedule->slots,
           design_shared_bytes(design), request->device->max_shared_bytes);
  return false;
}

void design_release(Design *design) {
  for (int i = 0; i < design->num_groups; i++) free(design->groups[i].tables);
  text_release(&design->constants);
  design->num_groups = 0;
}
