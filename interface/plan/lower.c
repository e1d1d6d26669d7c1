// Lowering: from bound fields to groups, their rows, and the distinct vectors, restrictions and bases.
#include <math.h>

#include "interface/plan/plan.h"

static int plan_add_restriction(Plan *plan, CeedElemRestriction restriction) {
  Shape     *shape      = &plan->shape;
  const bool is_strided = restriction->type == CEED_RESTRICTION_STRIDED;

  for (int i = 0; i < shape->num_restrictions; i++) {
    if (plan->restrictions[i] == restriction) return i;
  }
  plan->restrictions[shape->num_restrictions]  = restriction;
  shape->restrictions[shape->num_restrictions] = (RestrictionShape){
      .type                 = restriction->type,
      .orientation          = restriction->orientation,
      .elem_size            = restriction_nodes(restriction),
      .num_comp             = restriction->num_comp,
      .is_interleaved       = !is_strided && (restriction->num_comp == 1 || restriction->comp_stride == 1),
      .has_unit_node_stride = is_strided && restriction->strides.node == 1,
      .has_unit_elem_stride = is_strided && restriction->strides.elem == 1 && restriction->elem_size > 1,
      .has_zero_node_stride = is_strided && restriction->strides.node == 0,
      .is_injective         = is_strided && restriction_strided_span(restriction) > 0,
  };
  return shape->num_restrictions++;
}

static int plan_add_basis(Plan *plan, CeedBasis basis) {
  Shape *shape = &plan->shape;

  if (basis == CEED_BASIS_NONE) return PLAN_ABSENT;
  for (int i = 0; i < shape->num_bases; i++) {
    if (plan->bases[i] == basis) return i;
  }
  plan->bases[shape->num_bases]  = basis;
  shape->bases[shape->num_bases] = &basis->tables;
  return shape->num_bases++;
}

static int side_add_vector(SideShape *side, CeedVector *vectors, CeedVector vector) {
  for (int i = 0; i < side->num_vectors; i++) {
    if (vectors[i] == vector) return i;
  }
  vectors[side->num_vectors] = vector;
  return side->num_vectors++;
}

static int side_add_group(SideShape *side, GroupShape group) {
  for (int i = 0; i < side->num_groups; i++) {
    GroupShape *other = &side->groups[i];

    if (other->vector == group.vector && other->restriction == group.restriction && other->basis == group.basis) {
      other->modes |= group.modes;
      return i;
    }
  }
  side->groups[side->num_groups] = group;
  return side->num_groups++;
}

// Completes group `index`, once the side has all its fields.
static void group_wire(const Shape *shape, SideShape *side, int index) {
  GroupShape        *group           = &side->groups[index];
  const BasisTables *basis           = shape_basis(shape, group->basis);
  const bool         has_values      = group->modes & CEED_EVAL_INTERP;
  const bool         has_derivatives = group->modes & (CEED_EVAL_GRAD | CEED_EVAL_DIV | CEED_EVAL_CURL);

  group->num_value_rows = !basis ? 1 : has_values * basis->interp_rows;
  group->num_rows       = !basis ? 1 : group->num_value_rows + has_derivatives * basis->deriv_rows;
  for (int i = 0; i < side->num_groups; i++) group->shares_vector |= i != index && side->groups[i].vector == group->vector;
  if (group->is_active && !side->num_active_groups++) side->first_active_group = index;
  for (FieldShape *field = side->fields; field < side->fields + side->num_fields; field++) {
    if (field->group != index) continue;
    field->first_row = basis && field->mode != CEED_EVAL_INTERP ? group->num_value_rows : 0;
    field->num_rows  = field->size / group->num_comp;
  }
}

static void plan_add_side(Plan *plan, const BoundField *fields, int count, SideShape *side, CeedVector *vectors) {
  side->num_fields         = count;
  side->first_active_group = PLAN_ABSENT;
  for (int i = 0; i < count; i++) {
    const BoundField *bound = &fields[i];
    FieldShape       *field = &side->fields[i];

    *field = (FieldShape){.mode         = bound->declared->mode,
                          .size         = bound->declared->size,
                          .group        = PLAN_ABSENT,
                          .basis        = plan_add_basis(plan, bound->basis),
                          .first_active = (CeedInt)side->active_size};
    side->size += field->size;
    if (field->mode == CEED_EVAL_WEIGHT) continue;
    field->is_active = bound->vector == CEED_VECTOR_ACTIVE;
    field->group     = side_add_group(side, (GroupShape){.vector      = side_add_vector(side, vectors, bound->vector),
                                                         .restriction = plan_add_restriction(plan, bound->restriction),
                                                         .basis       = field->basis,
                                                         .modes       = field->mode,
                                                         .elem_size   = restriction_nodes(bound->restriction),
                                                         .num_comp    = bound->restriction->num_comp,
                                                         .orientation = bound->restriction->orientation,
                                                         .is_active   = field->is_active});
    for (int j = 0; j < i; j++) field->is_repeat |= side->fields[j].group == field->group && side->fields[j].mode == field->mode;
    if (field->is_active) side->active_size += field->size;
  }
  for (int i = 0; i < side->num_groups; i++) group_wire(&plan->shape, side, i);
}

// Whether the gradient of a constant is zero, to rounding.
static bool basis_ignores_constants(const BasisTables *basis) {
  for (CeedInt point = 0; point < basis->num_points_1d; point++) {
    CeedScalar sum = 0, size = 0;

    for (CeedInt node = 0; node < basis->num_nodes_1d; node++) {
      sum += basis->deriv[point * basis->num_nodes_1d + node];
      size += fabs(basis->deriv[point * basis->num_nodes_1d + node]);
    }
    if (!isfinite(size) || fabs(sum) > basis->num_nodes_1d * CEED_EPSILON * size) return false;
  }
  return true;
}

static void shape_find_shifts(Shape *shape) {
  for (const GroupShape *output = shape->out.groups; output < shape->out.groups + shape->out.num_groups; output++) {
    if (output->basis != PLAN_ABSENT) return;
  }
  for (GroupShape *group = shape->in.groups; group < shape->in.groups + shape->in.num_groups; group++) {
    const BasisTables *basis    = shape_basis(shape, group->basis);
    const bool         is_plain = group->orientation == ORIENTATION_NONE;

    group->may_shift = basis && basis->is_tensor && is_plain && !group->num_value_rows && basis_ignores_constants(basis);
  }
}

// The entries that a side reads or writes, counting each vector once.
static CeedSize side_traffic(const Plan *plan, const SideShape *side) {
  CeedSize lengths[CEED_FIELD_MAX] = {0}, total = 0;

  for (int i = 0; i < side->num_groups; i++) {
    const GroupShape *group  = &side->groups[i];
    const CeedSize    length = restriction_needed_length(plan->restrictions[group->restriction]);

    if (length > lengths[group->vector]) lengths[group->vector] = length;
  }
  for (int i = 0; i < side->num_vectors; i++) total += lengths[i];
  return total;
}

void plan_lower(Plan *plan, const BoundField *inputs, const BoundField *outputs) {
  Shape *shape = &plan->shape;

  shape->is_at_points        = plan->points != NULL;
  shape->context_size        = qfunction_context_size(plan->qf);
  shape->is_context_writable = plan->qf->is_context_writable;
  plan_add_side(plan, inputs, plan->qf->num_inputs, &shape->in, plan->in_vectors);
  plan_add_side(plan, outputs, plan->qf->num_outputs, &shape->out, plan->out_vectors);
  shape_find_shifts(shape);

  const CeedSize entries = side_traffic(plan, &shape->in) + side_traffic(plan, &shape->out) + (plan->points ? plan->points->l_size : 0);

  plan->bytes_per_apply = entries * (CeedSize)sizeof(CeedScalar);
}
