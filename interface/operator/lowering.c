// The life of an operator's plan.
#include "interface/operator/lowering.h"

#include <stdlib.h>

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
    const Plan *plan = &op->lowering->plan;
    const bool  has_same_context =
        plan->shape.context_size == context_size && plan->shape.is_context_writable == op->qf->is_context_writable;
    const bool has_same_scale = !plan->shape.transfer.has_owners || owners_hold(plan, op->owners);

    if (has_same_context && has_same_scale) return CEED_ERROR_SUCCESS;
    lowering_release(op);
  }
  CeedCall(passive_vectors_check(op));
  CeedCall(ALLOCATE(op->object.ceed, 1, &op->lowering));

  Plan *plan = &op->lowering->plan;

  plan->ceed             = op->object.ceed;
  plan->num_elem         = op->num_elem;
  plan->qf               = op->qf;
  plan->points           = op->points;
  plan->coordinates      = op->coordinates;
  plan->shape.num_points = op->is_at_points ? op->points->max_points : op->num_points;
  plan_lower(plan, op->fields[SIDE_IN].storage, op->fields[SIDE_OUT].storage);
  for (Task task = 0; task < TASK_COUNT; task++) op->lowering->offers[task] = (Offer){.plan = plan, .task = task};
  if (op->owners) CeedCall(plan_add_owners(plan, op->owners));
  return steady_create(plan, &op->lowering->steady);
}

void lowering_release(CeedOperator op) {
  Lowering *lowering = op->lowering;

  for (Task task = 0; lowering && task < TASK_COUNT; task++) {
    offer_release(&lowering->offers[task]);
    split_destroy(lowering->splits[task]);
  }
  if (lowering) steady_destroy(lowering->steady);
  free(lowering);
  op->lowering = NULL;
}
