// Lowering an operator to its plan.
#include "interface/operator/lowering.h"

#include <stdlib.h>

CeedSize restriction_needed_length(CeedElemRestriction restriction) {
  const Strides strides = restriction->strides;

  if (!restriction->num_elem) return 0;
  if (restriction->type != CEED_RESTRICTION_STRIDED) return restriction->l_size;
  // Clients state a generous l_size for stored data, and then allocate only what the strides reach.
  if (strides.node < 0 || strides.comp < 0 || strides.elem < 0) return restriction->l_size;
  return 1 + (restriction->elem_size - 1) * strides.node + (restriction->num_comp - 1) * strides.comp +
         (restriction->num_elem - 1) * strides.elem;
}

static int plan_add_restriction(Plan *plan, CeedElemRestriction restriction) {
  Shape *shape = &plan->shape;

  for (int i = 0; i < shape->num_restrictions; i++) {
    if (plan->restrictions[i] == restriction) return i;
  }
  plan->restrictions[shape->num_restrictions]  = restriction;
  shape->restrictions[shape->num_restrictions] = (RestrictionShape){
      .type           = restriction->type,
      .orientation    = restriction->orientation,
      .elem_size      = restriction_nodes(restriction),
      .num_comp       = restriction->num_comp,
      .is_interleaved = restriction->type != CEED_RESTRICTION_STRIDED && (restriction->num_comp == 1 || restriction->comp_stride == 1),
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

static void plan_add_side(Plan *plan, const FieldList *list, SideShape *side, CeedVector *vectors) {
  side->num_fields = list->count;
  for (int i = 0; i < list->count; i++) {
    CeedOperatorField field = list->items[i];
    FieldShape       *shape = &side->fields[i];

    *shape = (FieldShape){field->declared->mode, field->declared->size, PLAN_ABSENT, plan_add_basis(plan, field->basis)};
    if (shape->mode == CEED_EVAL_WEIGHT) continue;
    shape->group = side_add_group(side, (GroupShape){.vector      = side_add_vector(side, vectors, field->vector),
                                                     .restriction = plan_add_restriction(plan, field->restriction),
                                                     .basis       = shape->basis,
                                                     .modes       = shape->mode,
                                                     .is_active   = field_is_active(field)});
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

static int passive_vectors_check(CeedOperator op) {
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      if (field->declared->mode == CEED_EVAL_WEIGHT || field_is_active(field)) continue;

      const CeedSize needed = restriction_needed_length(field->restriction);

      CeedCheck(field->vector->length >= needed, op->object.ceed, CEED_ERROR_DIMENSION,
                "Field \"%s\" has a vector of length %td, but its restriction needs %td", field->declared->name, field->vector->length,
                needed);
    }
  }
  return CEED_ERROR_SUCCESS;
}

int lowering_update(CeedOperator op) {
  const size_t context_size = qfunction_context_size(op->qf);

  if (op->lowering) {
    const Shape *shape = &op->lowering->plan.shape;

    if (shape->context_size == context_size && shape->is_context_writable == op->qf->is_context_writable) return CEED_ERROR_SUCCESS;
    lowering_release(op);
  }
  CeedCall(passive_vectors_check(op));
  CeedCall(ALLOCATE(op->object.ceed, 1, &op->lowering));

  Plan *plan = &op->lowering->plan;

  plan->ceed                      = op->object.ceed;
  plan->num_elem                  = op->num_elem;
  plan->qf                        = op->qf;
  plan->points                    = op->points;
  plan->coordinates               = op->coordinates;
  plan->shape.num_points          = op->is_at_points ? op->points->max_points : op->num_points;
  plan->shape.is_at_points        = op->is_at_points;
  plan->shape.context_size        = context_size;
  plan->shape.is_context_writable = op->qf->is_context_writable;
  plan_add_side(plan, &op->fields[SIDE_IN], &plan->shape.in, plan->in_vectors);
  plan_add_side(plan, &op->fields[SIDE_OUT], &plan->shape.out, plan->out_vectors);
  plan->bytes_per_apply =
      (side_traffic(plan, &plan->shape.in) + side_traffic(plan, &plan->shape.out) + (op->points ? op->points->l_size : 0)) *
      (CeedSize)sizeof(CeedScalar);
  return CEED_ERROR_SUCCESS;
}

void lowering_release(CeedOperator op) {
  Lowering *lowering = op->lowering;

  for (Task task = 0; lowering && task < TASK_COUNT; task++) {
    if (lowering->fused[task].route) op->object.ceed->backend->unfuse(lowering->fused[task].route, &lowering->plan);
  }
  free(lowering);
  op->lowering = NULL;
}

static void side_print(const Plan *plan, Side side, FILE *stream) {
  const SideShape *shape = plan_side(plan, side);

  for (int i = 0; i < shape->num_fields; i++) {
    const FieldShape *field = &shape->fields[i];

    fprintf(stream, "  %s \"%s\": size %d, %s", side_name(side), (side == SIDE_IN ? plan->qf->inputs : plan->qf->outputs)[i]->name,
            field->size, CeedEvalModes[field->mode]);
    if (field->basis != PLAN_ABSENT) fprintf(stream, ", basis %d", field->basis);
    if (field->group != PLAN_ABSENT) {
      const GroupShape *group = &shape->groups[field->group];

      fprintf(stream, ", restriction %d, %s vector %d", group->restriction, group->is_active ? "active" : "passive", group->vector);
    }
    fputc('\n', stream);
  }
}

void plan_print(const Plan *plan, FILE *stream) {
  static const char *const types[] = {[CEED_RESTRICTION_STANDARD]      = "offsets",
                                      [CEED_RESTRICTION_ORIENTED]      = "oriented",
                                      [CEED_RESTRICTION_CURL_ORIENTED] = "curl-oriented",
                                      [CEED_RESTRICTION_STRIDED]       = "strided",
                                      [CEED_RESTRICTION_POINTS]        = "at points"};
  const Shape             *shape   = &plan->shape;

  fprintf(stream, "  %d elements of %s%d points, %zu bytes of context\n", plan->num_elem, shape->is_at_points ? "up to " : "",
          shape->num_points, shape->context_size);
  for (int i = 0; i < shape->num_restrictions; i++) {
    const RestrictionShape *restriction = &shape->restrictions[i];

    fprintf(stream, "  restriction %d: %s, %d nodes, %d %scomponents\n", i, types[restriction->type], restriction->elem_size,
            restriction->num_comp, restriction->is_interleaved ? "interleaved " : "");
  }
  for (int i = 0; i < shape->num_bases; i++) {
    const BasisTables *basis = shape->bases[i];

    fprintf(stream, "  basis %d: %s, %dD, %s, %d nodes%s%s\n", i, CeedFESpaces[basis->space], basis->dim,
            basis->is_tensor ? "tensor" : "dense", basis->num_nodes, basis->is_collocated ? ", collocated" : "",
            basis->is_symmetric ? ", symmetric" : "");
  }
  side_print(plan, SIDE_IN, stream);
  side_print(plan, SIDE_OUT, stream);
}
