// Composites: building one, flattening it to its plain operators, and checking the whole.
#include <string.h>

#include "interface/operator/operator.h"

// Appends the plain operators below `op`, and fails if `forbidden` is among the operators on the way.
static int leaves_collect(CeedOperator op, CeedOperator forbidden, Leaves *leaves) {
  CeedCheck(op != forbidden, op->object.ceed, CEED_ERROR_INCOMPATIBLE, "A composite operator cannot contain itself");
  if (!op->is_composite) leaves->items[leaves->count++] = op;
  for (CeedInt i = 0; i < op->num_subs; i++) {
    CeedCheck(++leaves->num_nested <= OPERATOR_MAX_NESTED, op->object.ceed, CEED_ERROR_UNSUPPORTED,
              "Nested composites may hold %d operators in all", OPERATOR_MAX_NESTED);
    CeedCall(leaves_collect(op->subs[i], forbidden, leaves));
  }
  return CEED_ERROR_SUCCESS;
}

int operator_leaves(CeedOperator op, Leaves *leaves) {
  leaves->count = leaves->num_nested = 0;
  return leaves_collect(op, NULL, leaves);
}

static int leaves_active_lengths(Ceed ceed, Leaves *leaves) {
  CeedSize *lengths = leaves->lengths;

  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    lengths[side] = leaves->count ? -1 : 0;
    for (int i = 0; i < leaves->count; i++) {
      const CeedSize length = leaves->items[i]->fields[side].active_length;

      if (length < 0) continue;
      CeedCheck(lengths[side] < 0 || lengths[side] == length, ceed, CEED_ERROR_MAJOR,
                "Sub-operators must have compatible dimensions, but their active %ss have lengths %td and %td", side_name(side),
                lengths[side], length);
      lengths[side] = length;
    }
  }
  return CEED_ERROR_SUCCESS;
}

int operator_ready_leaves(CeedOperator op, Leaves *leaves) {
  CeedCall(operator_leaves(op, leaves));
  for (int i = 0; i < leaves->count; i++) {
    CeedCall(fields_check_complete(leaves->items[i]));
    CeedCall(operator_check_ceed(op, leaves->items[i]));
  }
  return leaves_active_lengths(op->object.ceed, leaves);
}

int CeedOperatorCheckReady(CeedOperator op) {
  Leaves leaves;

  REQUIRE(op);
  return operator_ready_leaves(op, &leaves);
}

int CeedOperatorGetActiveVectorLengths(CeedOperator op, CeedSize *input_size, CeedSize *output_size) {
  Leaves leaves;

  REQUIRE(op);
  CeedCall(operator_leaves(op, &leaves));
  CeedCall(leaves_active_lengths(op->object.ceed, &leaves));
  if (input_size) *input_size = leaves.lengths[SIDE_IN];
  if (output_size) *output_size = leaves.lengths[SIDE_OUT];
  return CEED_ERROR_SUCCESS;
}

static int composite_require(CeedOperator op) {
  CeedCheck(op->is_composite, op->object.ceed, CEED_ERROR_MINOR, "The operator is not a composite");
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeAddSub(CeedOperator composite_op, CeedOperator sub_op) {
  Leaves leaves;

  REQUIRE(composite_op, sub_op);

  Ceed ceed = composite_op->object.ceed;

  CeedCall(composite_require(composite_op));
  CeedCheck(composite_op->num_subs < CEED_COMPOSITE_MAX, ceed, CEED_ERROR_UNSUPPORTED,
            "A composite may have %d sub-operators: nest composites for more", CEED_COMPOSITE_MAX);
  CeedCall(operator_leaves(composite_op, &leaves));
  CeedCheck(++leaves.num_nested <= OPERATOR_MAX_NESTED, ceed, CEED_ERROR_UNSUPPORTED, "Nested composites may hold %d operators in all",
            OPERATOR_MAX_NESTED);
  CeedCall(leaves_collect(sub_op, composite_op, &leaves));
  CeedCall(leaves_active_lengths(ceed, &leaves));
  composite_op->subs[composite_op->num_subs++] = object_reference(sub_op);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeGetNumSub(CeedOperator op, CeedInt *num_suboperators) {
  REQUIRE(op, num_suboperators);
  CeedCall(composite_require(op));
  *num_suboperators = op->num_subs;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeGetSubList(CeedOperator op, CeedOperator **sub_operators) {
  REQUIRE(op, sub_operators);
  CeedCall(composite_require(op));
  *sub_operators = op->subs;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeGetSubByName(CeedOperator op, const char *op_name, CeedOperator *sub_op) {
  REQUIRE(op, op_name, sub_op);
  CeedCall(composite_require(op));
  *sub_op = NULL;
  for (CeedInt i = 0; i < op->num_subs && !*sub_op; i++) {
    if (op->subs[i]->name && !strcmp(op->subs[i]->name, op_name)) *sub_op = op->subs[i];
  }
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeSetSequential(CeedOperator op, bool is_sequential) {
  REQUIRE(op);
  CeedCall(composite_require(op));
  op->is_sequential = is_sequential;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCompositeIsSequential(CeedOperator op, bool *is_sequential) {
  REQUIRE(op, is_sequential);
  CeedCall(composite_require(op));
  *is_sequential = op->is_sequential;
  return CEED_ERROR_SUCCESS;
}
