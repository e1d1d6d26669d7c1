// Binding an operator's fields and points, with the checks between them.
#include <string.h>

#include "interface/operator/lowering.h"
#include "interface/operator/operator.h"

// Takes over the QFunction's declarations, which can still grow until a field is set.
static void fields_declare(CeedOperator op) {
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    FieldList *list = &op->fields[side];

    list->count = side == SIDE_IN ? op->qf->num_inputs : op->qf->num_outputs;
    for (CeedInt i = 0; i < list->count; i++) {
      list->items[i]           = &list->storage[i];
      list->items[i]->declared = side == SIDE_IN ? op->qf->inputs[i] : op->qf->outputs[i];
    }
  }
}

CeedOperatorField fields_find(CeedOperator op, const char *name, Side *side) {
  for (*side = SIDE_IN; *side <= SIDE_OUT; ++*side) {
    const FieldList *list = &op->fields[*side];

    for (CeedInt i = 0; i < list->count; i++) {
      if (!strcmp(list->items[i]->declared->name, name)) return list->items[i];
    }
  }
  return NULL;
}

static void field_release(CeedOperatorField field) {
  object_destroy(&field->restriction);
  object_destroy(&field->basis);
  object_destroy(&field->vector);
}

void fields_release(CeedOperator op) {
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) field_release(op->fields[side].items[i]);
  }
  object_destroy(&op->points);
  object_destroy(&op->coordinates);
}

// Checks a binding against the field's own declaration.
static int field_check_shape(Ceed ceed, CeedOperatorField field) {
  const char         *name  = field->declared->name;
  const CeedEvalMode  mode  = field->declared->mode;
  CeedElemRestriction rstr  = field->restriction;
  CeedBasis           basis = field->basis;
  CeedInt             rows  = 1;

  CeedCheck((rstr == CEED_ELEMRESTRICTION_NONE) == (mode == CEED_EVAL_WEIGHT), ceed, CEED_ERROR_INCOMPATIBLE,
            "Field \"%s\" has mode \"%s\", but CEED_ELEMRESTRICTION_NONE goes with CEED_EVAL_WEIGHT, always and only", name,
            CeedEvalModes[mode]);
  CeedCheck((basis == CEED_BASIS_NONE) == (mode == CEED_EVAL_NONE), ceed, CEED_ERROR_INCOMPATIBLE,
            "Field \"%s\" has mode \"%s\", but CEED_BASIS_NONE goes with CEED_EVAL_NONE, always and only", name, CeedEvalModes[mode]);
  if (mode == CEED_EVAL_WEIGHT) return CEED_ERROR_SUCCESS;
  if (mode != CEED_EVAL_NONE) {
    CeedCheck(rstr->type != CEED_RESTRICTION_POINTS, ceed, CEED_ERROR_UNSUPPORTED,
              "Field \"%s\" has a restriction at points, which goes with CEED_BASIS_NONE only", name);
    CeedCheck(rstr->num_comp == basis->num_comp, ceed, CEED_ERROR_DIMENSION,
              "Field \"%s\": the restriction has %d components, but the basis has %d", name, rstr->num_comp, basis->num_comp);
    // A mode that the basis lacks has no size to compare with, and is refused when the operator is used.
    if (!field_basis_has_mode(field)) return CEED_ERROR_SUCCESS;
    rows = basis_rows(basis, mode);
  }
  CeedCheck(field->declared->size == (CeedSize)rows * rstr->num_comp, ceed, CEED_ERROR_DIMENSION,
            "Field \"%s\" has size %d, but mode \"%s\" gives %d values for each of %d components", name, field->declared->size,
            CeedEvalModes[mode], rows, rstr->num_comp);
  return CEED_ERROR_SUCCESS;
}

// Checks a binding of an operator at points against points, which may be NULL or come from another field.
static int field_check_points(Ceed ceed, CeedOperatorField field, CeedElemRestriction points, bool is_coordinates) {
  const char *name = field->declared->name;
  bool        are_compatible;

  if (field->basis != CEED_BASIS_NONE) {
    const BasisTables *tables = &field->basis->tables;

    if (field->declared->mode == CEED_EVAL_WEIGHT) return CEED_ERROR_SUCCESS;
    CeedCheck(tables->is_tensor, ceed, CEED_ERROR_UNSUPPORTED, "Field \"%s\": evaluation at points needs a tensor basis", name);
    CeedCheck(!points || !is_coordinates || points->num_comp == tables->dim, ceed, CEED_ERROR_DIMENSION,
              "Field \"%s\" has a basis of dimension %d, but the points have %d coordinates", name, tables->dim, points->num_comp);
    return CEED_ERROR_SUCCESS;
  }
  CeedCheck(field->restriction->type == CEED_RESTRICTION_POINTS, ceed, CEED_ERROR_INCOMPATIBLE,
            "Field \"%s\" has no basis, so in an operator at points it needs a restriction at points", name);
  if (!points) return CEED_ERROR_SUCCESS;
  CeedCall(CeedElemRestrictionAtPointsAreCompatible(field->restriction, points, &are_compatible));
  CeedCheck(are_compatible, ceed, CEED_ERROR_INCOMPATIBLE, "Field \"%s\": its offsets differ from those of the operator's points", name);
  return CEED_ERROR_SUCCESS;
}

// Checks the fields set so far against points.
static int fields_check_points(CeedOperator op, CeedElemRestriction points, bool is_coordinates) {
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      if (field->restriction) CeedCall(field_check_points(op->object.ceed, field, points, is_coordinates));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static CeedInt field_num_points(CeedOperatorField field) {
  return field->basis == CEED_BASIS_NONE ? field->restriction->elem_size : field->basis->tables.num_points;
}

// Checks a binding against those that the operator has already.
static int field_check_fit(CeedOperator op, Side side, CeedOperatorField field) {
  Ceed                ceed   = op->object.ceed;
  const char         *name   = field->declared->name;
  CeedElemRestriction rstr   = field->restriction;
  const CeedSize      length = op->fields[side].active_length;

  CeedCheck(rstr == CEED_ELEMRESTRICTION_NONE || !op->has_elements || rstr->num_elem == op->num_elem, ceed, CEED_ERROR_DIMENSION,
            "Field \"%s\" has %d elements, but the operator has %d", name, rstr->num_elem, op->num_elem);
  if (op->is_at_points) {
    CeedCall(field_check_points(ceed, field, op->points, true));
    if (rstr->type == CEED_RESTRICTION_POINTS && !op->points) CeedCall(fields_check_points(op, rstr, false));
  } else {
    CeedCheck(rstr->type != CEED_RESTRICTION_POINTS, ceed, CEED_ERROR_UNSUPPORTED,
              "Field \"%s\" has a restriction at points, which needs an operator made by CeedOperatorCreateAtPoints", name);
    CeedCheck(!op->num_points || field_num_points(field) == op->num_points, ceed, CEED_ERROR_DIMENSION,
              "Field \"%s\" has %d quadrature points in an element, but the operator has %d", name, field_num_points(field),
              op->num_points);
  }
  CeedCheck(!field_is_active(field) || length < 0 || length == rstr->l_size, ceed, CEED_ERROR_INCOMPATIBLE,
            "Field \"%s\" has an L-vector of length %td, but the other active %ss have %td", name, rstr->l_size, side_name(side), length);
  return CEED_ERROR_SUCCESS;
}

// Takes the operator's counts and lengths from its points and the fields that are set.
static void fields_measure(CeedOperator op) {
  op->num_set      = 0;
  op->num_points   = 0;
  op->has_elements = op->points != NULL;
  op->num_elem     = op->points ? op->points->num_elem : 0;
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    op->fields[side].active_length = -1;
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      if (!field->restriction) continue;
      op->num_set++;
      if (!op->is_at_points) op->num_points = field_num_points(field);
      if (field_is_active(field)) op->fields[side].active_length = field->restriction->l_size;
      if (field->restriction == CEED_ELEMRESTRICTION_NONE) continue;
      op->has_elements = true;
      op->num_elem     = field->restriction->num_elem;
    }
  }
}

// Puts `binding` in place of whatever the field has, if it fits the other fields.
static int field_bind(CeedOperator op, Side side, CeedOperatorField field, BoundField binding) {
  BoundField former = *field;

  CeedCall(field_check_shape(op->object.ceed, &binding));
  field->restriction = NULL;
  fields_measure(op);
  const int error = field_check_fit(op, side, &binding);

  *field = error ? former : binding;
  fields_measure(op);
  CeedCall(error);
  object_reference(field->restriction);
  object_reference(field->basis);
  object_reference(field->vector);
  field_release(&former);
  op->qf->is_frozen = true;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorSetField(CeedOperator op, const char *name, CeedElemRestriction rstr, CeedBasis basis, CeedVector vec) {
  REQUIRE(op, name, rstr, basis, vec);
  CeedCall(operator_require_plain(op, CEED_ERROR_INCOMPATIBLE, "set a field of"));
  if (!op->num_set) fields_declare(op);

  Ceed              ceed = op->object.ceed;
  Side              side;
  CeedOperatorField field = fields_find(op, name, &side);

  CeedCheck(field, ceed, CEED_ERROR_INCOMPLETE, "The operator's QFunction has no field \"%s\"", name);
  if (field->restriction == rstr && field->basis == basis && field->vector == vec) return CEED_ERROR_SUCCESS;

  const bool is_in_use = op->lowering || op->assembly_data || op->linearization;

  CeedCheck(!field->restriction || !is_in_use, ceed, CEED_ERROR_INCOMPATIBLE,
            "Field \"%s\" is set already, and cannot change now that the operator is in use", name);
  return field_bind(op, side, field, (BoundField){field->declared, rstr, basis, vec});
}

int CeedOperatorAtPointsSetPoints(CeedOperator op, CeedElemRestriction rstr_points, CeedVector point_coords) {
  REQUIRE(op, rstr_points, point_coords);

  Ceed ceed = op->object.ceed;

  CeedCheck(op->is_at_points, ceed, CEED_ERROR_MINOR, "Only an operator made by CeedOperatorCreateAtPoints has points");
  CeedCheck(rstr_points->type == CEED_RESTRICTION_POINTS, ceed, CEED_ERROR_INCOMPATIBLE, "The points need a restriction at points");
  CeedCheck(object_ceed(point_coords), ceed, CEED_ERROR_INCOMPATIBLE, "The points need a vector of coordinates, not a sentinel");
  CeedCheck(!op->has_elements || rstr_points->num_elem == op->num_elem, ceed, CEED_ERROR_DIMENSION,
            "The points lie in %d elements, but the operator has %d", rstr_points->num_elem, op->num_elem);
  CeedCall(fields_check_points(op, rstr_points, true));

  lowering_release(op);
  owners_release(op->object.ceed, &op->owners);
  if (op->points) linearization_forget(op);
  CeedCall(object_reference_copy(rstr_points, &op->points));
  CeedCall(object_reference_copy(point_coords, &op->coordinates));
  fields_measure(op);
  return CEED_ERROR_SUCCESS;
}
