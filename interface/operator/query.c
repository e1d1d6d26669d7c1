// What an operator says of its fields and points.
#include "interface/operator/operator.h"

int CeedOperatorAtPointsGetPoints(CeedOperator op, CeedElemRestriction *rstr_points, CeedVector *point_coords) {
  REQUIRE(op);
  CeedCheck(op->is_at_points, op->object.ceed, CEED_ERROR_MINOR, "Only an operator made by CeedOperatorCreateAtPoints has points");
  CeedCall(fields_check_complete(op));
  if (rstr_points) *rstr_points = object_reference(op->points);
  if (point_coords) *point_coords = object_reference(op->coordinates);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetFields(CeedOperator op, CeedInt *num_input_fields, CeedOperatorField **input_fields, CeedInt *num_output_fields,
                          CeedOperatorField **output_fields) {
  REQUIRE(op);
  CeedCall(operator_require_plain(op, CEED_ERROR_MINOR, "get the fields of"));
  CeedCall(fields_check_complete(op));
  if (num_input_fields) *num_input_fields = op->fields[SIDE_IN].count;
  if (input_fields) *input_fields = op->fields[SIDE_IN].items;
  if (num_output_fields) *num_output_fields = op->fields[SIDE_OUT].count;
  if (output_fields) *output_fields = op->fields[SIDE_OUT].items;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetFieldByName(CeedOperator op, const char *name, CeedOperatorField *f) {
  Side side;

  REQUIRE(op, name, f);
  CeedCall(CeedOperatorGetFields(op, NULL, NULL, NULL, NULL));
  *f = fields_find(op, name, &side);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorFieldGetData(CeedOperatorField f, const char **name, CeedElemRestriction *rstr, CeedBasis *basis, CeedVector *vec) {
  REQUIRE_ON(NULL, f);
  if (name) *name = f->declared->name;
  if (rstr) *rstr = object_reference(f->restriction);
  if (basis) *basis = object_reference(f->basis);
  if (vec) *vec = object_reference(f->vector);
  return CEED_ERROR_SUCCESS;
}

static Ceed field_ceed(CeedOperatorField field) {
  if (!field) return NULL;
  return field->basis == CEED_BASIS_NONE ? object_ceed(field->restriction) : object_ceed(field->basis);
}

int CeedOperatorFieldGetName(CeedOperatorField f, const char **name) {
  REQUIRE_ON(field_ceed(f), f, name);
  return CeedOperatorFieldGetData(f, name, NULL, NULL, NULL);
}

int CeedOperatorFieldGetElemRestriction(CeedOperatorField f, CeedElemRestriction *rstr) {
  REQUIRE_ON(field_ceed(f), f, rstr);
  return CeedOperatorFieldGetData(f, NULL, rstr, NULL, NULL);
}

int CeedOperatorFieldGetBasis(CeedOperatorField f, CeedBasis *basis) {
  REQUIRE_ON(field_ceed(f), f, basis);
  return CeedOperatorFieldGetData(f, NULL, NULL, basis, NULL);
}

int CeedOperatorFieldGetVector(CeedOperatorField f, CeedVector *vec) {
  REQUIRE_ON(field_ceed(f), f, vec);
  return CeedOperatorFieldGetData(f, NULL, NULL, NULL, vec);
}

// Finds an active field of a side, and checks that the others have its basis, or else its restriction.
static int fields_find_active(CeedOperator op, Side side, bool by_basis, CeedOperatorField *first) {
  *first = NULL;
  CeedCall(CeedOperatorGetFields(op, NULL, NULL, NULL, NULL));
  for (CeedInt i = 0; i < op->fields[side].count; i++) {
    CeedOperatorField field = op->fields[side].items[i];

    if (!field_is_active(field)) continue;
    if (!*first) *first = field;
    CeedCheck(by_basis ? field->basis == (*first)->basis : field->restriction == (*first)->restriction, op->object.ceed, CEED_ERROR_MINOR,
              "The active %s fields \"%s\" and \"%s\" have different %s", side_name(side), (*first)->declared->name, field->declared->name,
              by_basis ? "bases" : "restrictions");
  }
  CeedCheck(*first, op->object.ceed, CEED_ERROR_INCOMPLETE, "The operator has no active %s field", side_name(side));
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetActiveBases(CeedOperator op, CeedBasis *active_input_basis, CeedBasis *active_output_basis) {
  CeedOperatorField in = NULL, out = NULL;

  REQUIRE(op);
  if (active_input_basis) CeedCall(fields_find_active(op, SIDE_IN, true, &in));
  if (active_output_basis) CeedCall(fields_find_active(op, SIDE_OUT, true, &out));
  if (in) *active_input_basis = object_reference(in->basis);
  if (out) *active_output_basis = object_reference(out->basis);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetActiveBasis(CeedOperator op, CeedBasis *active_basis) {
  REQUIRE(op, active_basis);
  return CeedOperatorGetActiveBases(op, active_basis, NULL);
}

int CeedOperatorGetActiveElemRestrictions(CeedOperator op, CeedElemRestriction *active_input_rstr,
                                          CeedElemRestriction *active_output_rstr) {
  CeedOperatorField in = NULL, out = NULL;

  REQUIRE(op);
  if (active_input_rstr) CeedCall(fields_find_active(op, SIDE_IN, false, &in));
  if (active_output_rstr) CeedCall(fields_find_active(op, SIDE_OUT, false, &out));
  if (in) *active_input_rstr = object_reference(in->restriction);
  if (out) *active_output_rstr = object_reference(out->restriction);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetActiveElemRestriction(CeedOperator op, CeedElemRestriction *active_rstr) {
  REQUIRE(op, active_rstr);
  return CeedOperatorGetActiveElemRestrictions(op, active_rstr, NULL);
}

int CeedOperatorHasTensorBases(CeedOperator op, bool *has_tensor_bases) {
  Leaves leaves;

  REQUIRE(op, has_tensor_bases);
  CeedCall(operator_ready_leaves(op, &leaves));
  *has_tensor_bases = true;
  for (int leaf = 0; leaf < leaves.count; leaf++) {
    for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
      const FieldList *list = &leaves.items[leaf]->fields[side];

      for (CeedInt i = 0; i < list->count; i++) {
        if (list->items[i]->basis != CEED_BASIS_NONE && !list->items[i]->basis->tables.is_tensor) *has_tensor_bases = false;
      }
    }
  }
  return CEED_ERROR_SUCCESS;
}
