// The life of an operator, its name and its simple properties.
#include "interface/operator/operator.h"

#include <stdlib.h>

#include "interface/operator/lowering.h"

static int operator_view(CeedObject object, FILE *stream) { return CeedOperatorView((CeedOperator)object, stream); }

void linearization_forget(CeedOperator op) {
  if (!op->linearization) return;
  object_destroy(&op->linearization->values);
  object_destroy(&op->linearization->restriction);
}

void assembly_release(CeedOperator op) {
  if (op->linearization && !--op->linearization->ref_count) {
    linearization_forget(op);
    free(op->linearization);
  }
  op->linearization = NULL;
  object_destroy(&op->assembly_data);
}

static void operator_release(CeedObject object) {
  CeedOperator op = (CeedOperator)object;

  lowering_release(op);
  owners_release(op->object.ceed, &op->owners);
  assembly_release(op);
  labels_release(&op->labels);
  fields_release(op);
  for (CeedInt i = 0; i < op->num_subs; i++) object_destroy(&op->subs[i]);
  object_destroy(&op->qf);
  object_destroy(&op->dqf);
  object_destroy(&op->dqfT);
  free(op->name);
}

static const ObjectKind operator_kind = {.name = "CeedOperator", .view = operator_view, .release = operator_release};

static int operator_create(Ceed ceed, CeedOperator *op) {
  CeedCall(object_create(ceed, &operator_kind, sizeof **op, op));
  (*op)->fields[SIDE_IN].active_length = (*op)->fields[SIDE_OUT].active_length = -1;
  return CEED_ERROR_SUCCESS;
}

int operator_check_ceed(CeedOperator op, const void *object) {
  Ceed ceed  = op->object.ceed;
  Ceed other = object_ceed(object);

  CeedCheck(!other || ceeds_work_together(ceed, other), ceed, CEED_ERROR_INCOMPATIBLE,
            "An operator on %s cannot use a %s of another Ceed, on %s, which has another device or queue", ceed->resource,
            ((CeedObject)object)->kind->name, other->resource);
  return CEED_ERROR_SUCCESS;
}

int operator_check_vector_ceed(CeedOperator op, CeedVector vector) {
  return !vector || vector_serves(vector, op->object.ceed) ? CEED_ERROR_SUCCESS : operator_check_ceed(op, vector);
}

int operator_require_plain(CeedOperator op, int code, const char *action) {
  CeedCheck(!op->is_composite, op->object.ceed, code, "Cannot %s a composite operator: use its sub-operators", action);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCreate(Ceed ceed, CeedQFunction qf, CeedQFunction dqf, CeedQFunction dqfT, CeedOperator *op) {
  REQUIRE(ceed, qf, op);
  CeedCheck(qf != CEED_QFUNCTION_NONE, ceed, CEED_ERROR_MINOR, "An operator needs a QFunction, not CEED_QFUNCTION_NONE");
  CeedCall(operator_create(ceed, op));
  (*op)->qf   = object_reference(qf);
  (*op)->dqf  = object_reference(dqf);
  (*op)->dqfT = object_reference(dqfT);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCreateAtPoints(Ceed ceed, CeedQFunction qf, CeedQFunction dqf, CeedQFunction dqfT, CeedOperator *op) {
  CeedCall(CeedOperatorCreate(ceed, qf, dqf, dqfT, op));
  (*op)->is_at_points = true;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorCreateComposite(Ceed ceed, CeedOperator *op) {
  REQUIRE(ceed, op);
  CeedCall(operator_create(ceed, op));
  (*op)->is_composite = true;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorReference(CeedOperator op) {
  REQUIRE(op);
  object_reference(op);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorReferenceCopy(CeedOperator op, CeedOperator *op_copy) {
  REQUIRE(op, op_copy);
  return object_reference_copy(op, op_copy);
}

int CeedOperatorDestroy(CeedOperator *op) {
  REQUIRE_ON(NULL, op);
  return object_destroy(op);
}

int CeedOperatorGetCeed(CeedOperator op, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)op, ceed); }

Ceed CeedOperatorReturnCeed(CeedOperator op) { return object_ceed(op); }

int CeedOperatorSetName(CeedOperator op, const char *name) {
  char *copy = NULL;

  REQUIRE(op);
  if (name && *name) CeedCall(string_copy(op->object.ceed, name, &copy));
  free(op->name);
  op->name = copy;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetName(CeedOperator op, const char **name) {
  REQUIRE(op, name);
  if (op->name)
    *name = op->name;
  else if (!op->is_composite)
    CeedCall(CeedQFunctionGetName(op->qf, name));
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorSetEnableCudaGraph(CeedOperator op, bool enable_graph) {
  REQUIRE(op);
  op->graph_choice = enable_graph ? GRAPH_ALLOWED : GRAPH_FORBIDDEN;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorIsAtPoints(CeedOperator op, bool *is_at_points) {
  REQUIRE(op, is_at_points);
  *is_at_points = op->is_at_points;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorIsComposite(CeedOperator op, bool *is_composite) {
  REQUIRE(op, is_composite);
  *is_composite = op->is_composite;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorIsImmutable(CeedOperator op, bool *is_immutable) {
  REQUIRE(op, is_immutable);
  *is_immutable = false;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorIsSetupDone(CeedOperator op, bool *is_setup_done) {
  REQUIRE(op, is_setup_done);
  *is_setup_done = op->is_setup_done;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetNumElements(CeedOperator op, CeedInt *num_elem) {
  REQUIRE(op, num_elem);
  CeedCall(operator_require_plain(op, CEED_ERROR_MINOR, "count the elements of"));
  *num_elem = op->num_elem;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetNumQuadraturePoints(CeedOperator op, CeedInt *num_qpts) {
  REQUIRE(op, num_qpts);
  CeedCall(operator_require_plain(op, CEED_ERROR_MINOR, "count the quadrature points of"));
  *num_qpts = op->num_points;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetNumArgs(CeedOperator op, CeedInt *num_args) {
  REQUIRE(op, num_args);
  CeedCall(operator_require_plain(op, CEED_ERROR_MINOR, "count the fields of"));
  *num_args = op->num_set;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetQFunction(CeedOperator op, CeedQFunction *qf) {
  REQUIRE(op, qf);
  CeedCall(operator_require_plain(op, CEED_ERROR_MINOR, "get the QFunction of"));
  *qf = object_reference(op->qf);
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetContext(CeedOperator op, CeedQFunctionContext *ctx) {
  REQUIRE(op, ctx);
  CeedCall(operator_require_plain(op, CEED_ERROR_INCOMPATIBLE, "get the context of"));
  *ctx = object_reference(op->qf->context);
  return CEED_ERROR_SUCCESS;
}
