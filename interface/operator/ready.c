// The checks before a plain operator is used. A mistake that does no harm in an operator which is never used waits until here.
#include "interface/operator/operator.h"

static int field_check_usable(CeedOperator op, CeedOperatorField field) {
  Ceed                ceed  = op->object.ceed;
  const char         *name  = field->declared->name;
  const CeedEvalMode  mode  = field->declared->mode;
  CeedElemRestriction rstr  = field->restriction;
  CeedBasis           basis = field->basis;

  CeedCall(operator_check_ceed(op, rstr));
  CeedCall(operator_check_ceed(op, basis));
  CeedCall(operator_check_vector_ceed(op, field->vector));
  CeedCall(restriction_check_strides(rstr));
  if (mode == CEED_EVAL_WEIGHT || mode == CEED_EVAL_NONE) return CEED_ERROR_SUCCESS;
  CeedCheck(field_basis_has_mode(field), ceed, CEED_ERROR_INCOMPATIBLE, "Field \"%s\" has mode \"%s\", which a basis in a %s lacks", name,
            CeedEvalModes[mode], CeedFESpaces[basis->tables.space]);
  CeedCheck(rstr->elem_size == basis->tables.num_nodes, ceed, CEED_ERROR_DIMENSION,
            "Field \"%s\": the restriction has %d nodes in an element, but the basis has %d", name, rstr->elem_size,
            basis->tables.num_nodes);
  return CEED_ERROR_SUCCESS;
}

static int points_check_usable(CeedOperator op) {
  Ceed                ceed   = op->object.ceed;
  CeedElemRestriction points = op->points;

  CeedCheck(points, ceed, CEED_ERROR_INCOMPLETE, "The operator has no points: call CeedOperatorAtPointsSetPoints");
  CeedCheck(op->coordinates->length >= (CeedSize)points->num_points * points->num_comp, ceed, CEED_ERROR_DIMENSION,
            "A vector of length %td is too short for %d coordinates of %d points", op->coordinates->length, points->num_comp,
            points->num_points);
  CeedCall(operator_check_ceed(op, points));
  return operator_check_vector_ceed(op, op->coordinates);
}

int fields_check_complete(CeedOperator op) {
  Ceed ceed = op->object.ceed;

  CeedCheck(op->num_set, ceed, CEED_ERROR_INCOMPLETE, "No field of the operator is set");
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      CeedCheck(field->restriction, ceed, CEED_ERROR_INCOMPLETE, "The operator's %s field \"%s\" is not set", side_name(side),
                field->declared->name);
      CeedCall(field_check_usable(op, field));
    }
  }
  CeedCheck(op->has_elements, ceed, CEED_ERROR_INCOMPLETE, "The operator needs at least one field with a restriction");
  if (op->is_at_points) CeedCall(points_check_usable(op));
  return operator_check_ceed(op, op->qf);
}
