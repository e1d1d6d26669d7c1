// Estimates of the flops of an apply, which describe no kernel.
#include "interface/operator/operator.h"

CeedInt estimate_num_points(CeedOperator op) {
  if (!op->is_at_points) return op->num_points;
  if (ceed_has_device(op->object.ceed)) return op->points->max_points;
  return (CeedInt)(((CeedSize)op->points->num_points + op->num_elem - 1) / op->num_elem);
}

int leaf_check_estimate(CeedOperator op) {
  CeedCheck(op->qf->flops >= 0, op->object.ceed, CEED_ERROR_INCOMPLETE,
            "The QFunction has no flop estimate: call CeedQFunctionSetUserFlopsEstimate");
  return CEED_ERROR_SUCCESS;
}

static int leaf_add_flops(CeedOperator op, CeedSize *flops) {
  if (!op->num_elem) return CEED_ERROR_SUCCESS;
  CeedCall(leaf_check_estimate(op));

  const CeedInt num_points = estimate_num_points(op);

  *flops += (CeedSize)op->num_elem * num_points * op->qf->flops;
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    const CeedTransposeMode direction = side == SIDE_IN ? CEED_NOTRANSPOSE : CEED_TRANSPOSE;

    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field       = op->fields[side].items[i];
      CeedSize          restriction = 0, basis = 0;

      if (!field_is_active(field)) continue;
      CeedCall(CeedElemRestrictionGetFlopsEstimate(field->restriction, direction, &restriction));
      if (field->basis != CEED_BASIS_NONE) {
        CeedCall(CeedBasisGetFlopsEstimate(field->basis, direction, field->declared->mode, op->is_at_points, num_points, &basis));
      }
      *flops += restriction + op->num_elem * basis;
    }
  }
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetFlopsEstimate(CeedOperator op, CeedSize *flops) {
  Leaves   leaves;
  CeedSize total = 0;

  REQUIRE(op, flops);
  CeedCall(operator_ready_leaves(op, &leaves));
  for (int i = 0; i < leaves.count; i++) CeedCall(leaf_add_flops(leaves.items[i], &total));
  *flops = total;
  return CEED_ERROR_SUCCESS;
}
