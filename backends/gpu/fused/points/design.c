// What the design of a kernel at points has of its own: how groups meet their vectors, and the layout of shared memory.
#include "backends/gpu/fused/points/points.h"

static Addressing addressing_at_points(const Request *request, const GroupDesign *group, const BasisTables *basis) {
  if (!basis) return ADDRESS_POINTS;
  if (!group->is_output || group->addressing == ADDRESS_MATRIX_COLUMN) return group->addressing;
  // Several pieces may have one cell, so nothing can be stored.
  if (request->is_ordered) return ADDRESS_PIECE;
  return group_is_strided(group) ? ADDRESS_STRIDED_SUM : ADDRESS_OFFSETS;
}

void group_suit_points(const Design *design, GroupDesign *group, const BasisTables *basis) {
  group->addressing = addressing_at_points(design->request, group, basis);
  // The restriction's own offsets serve as the map.
  group->order.is_elem_fastest = false;
  // The count of points must not reach the text, or new points would need a new kernel.
  if (!basis) group->elem_size = 1;
  if (!group_has_basis(group)) return;
  group->kind             = GROUP_AT_POINTS;
  group->dim              = basis->dim;
  group->nodes            = basis->num_nodes_1d;
  group->patch_directions = patch_directions(basis, group->num_comp);
  for (int direction = 0; direction < group->dim; direction++) {
    group->directions[direction] = direction;
    for (int row = 0; row < group->num_rows; row++) group->row_tables[row][direction] = group_row_derivatives(group, row, direction);
  }
}

// Threads that are this many scalars apart can read pairs of them, from different banks.
static int pairs_stride(int size) { return ceil_multiple(size + 2, 4) - 2; }

// A slot holds its patches one after another.
static void group_lay_out(Design *design, GroupDesign *group) {
  SharedLayout *layout = &group->layout;
  int           size   = 1;

  for (int direction = 0; direction < group->dim; direction++) {
    layout->direction[direction] = size;
    size *= group->nodes;
    if (direction + 1 == group->patch_directions) size = pairs_stride(size);
  }
  layout->base = design->shared_size;
  layout->comp = size;
  // All threads of a slot read an input's node at once, while each has a patch of an output.
  layout->slot = group->is_output ? size * group->num_comp : pairs_stride(size * group->num_comp);
  design->shared_size += layout->slot * design->schedule.slots;
}

// An output reads all its functions from the records. An input reads there those that no unrolled loop indexes.
static void functions_include(BasisFunctions *functions, const GroupDesign *group) {
  const int first = group->is_output ? 0 : group->patch_directions;

  functions->first_recorded = functions->num_kinds ? CeedIntMin(functions->first_recorded, first) : first;
  functions->num_kinds      = CeedIntMax(functions->num_kinds, 1);
  for (int row = 0; row < group->num_rows; row++) {
    if (group->rows[row][0].is_derivative || group->rows[row][1].is_derivative) functions->num_kinds = 2;
  }
}

void pieces_lay_out(Design *design) {
  const Shape *shape   = design->request->shape;
  Records     *records = &design->records;
  int          size    = 0;

  for (GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    if (!group_has_basis(group)) continue;
    group_lay_out(design, group);
    functions_include(&records->functions[group_basis_number(design, group)], group);
  }
  for (int i = 0; i < shape->num_bases; i++) {
    BasisFunctions *functions = &records->functions[i];

    if (!functions->num_kinds) continue;
    functions->start = size;
    size += (shape->bases[i]->dim - functions->first_recorded) * functions->num_kinds * shape->bases[i]->num_nodes_1d;
  }
  for (GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    if (!group_has_basis(group) || !group->is_output) continue;
    group->record_start = size;
    size += group->num_rows * group->num_comp;
  }
  records->base         = design->shared_size;
  records->point_stride = pairs_stride(size);
  records->slot_stride  = pairs_stride(records->point_stride * round_points(&design->schedule));
  design->shared_size += records->slot_stride * design->schedule.slots;
}
