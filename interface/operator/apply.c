// Applying an operator.
#include "interface/operator/call.h"
#include "interface/operator/stage.h"

static int apply_leaf(CeedOperator leaf, int index, Bindings *bindings, void *data) {
  (void)index;
  (void)data;
  if (leaf->lowering->is_fused[TASK_APPLY]) return route_run_fused(leaf, TASK_APPLY, bindings);
  return stage_apply(&leaf->lowering->plan, bindings);
}

static int apply(CeedOperator op, CeedVector in, CeedVector out, bool overwrites_active, bool overwrites_passive, CeedRequest *request) {
  Leaves leaves;
  bool   has_work = false;

  CeedCall(operator_ready_leaves(op, &leaves));
  for (int i = 0; i < leaves.count; i++) has_work |= leaves.items[i]->num_elem > 0;
  // A side with no active field takes any vector, or none.
  if (leaves.lengths[SIDE_IN] >= 0) CeedCall(call_check_vector(op, in, has_work ? leaves.lengths[SIDE_IN] : 0, "input"));
  if (leaves.lengths[SIDE_OUT] >= 0 || out) CeedCall(call_check_vector(op, out, has_work ? leaves.lengths[SIDE_OUT] : 0, "output"));
  CeedCall(leaves_make_offers(&leaves, TASK_APPLY));
  for (int i = 0; i < leaves.count; i++) CeedCall(route_choose(leaves.items[i], TASK_APPLY));
  CeedCall(call_run(&(Call){.op                 = op,
                            .leaves             = &leaves,
                            .in                 = in,
                            .out                = overwrites_active || (has_work && leaves.lengths[SIDE_OUT] >= 0) ? out : NULL,
                            .overwrites_active  = overwrites_active,
                            .overwrites_passive = overwrites_passive,
                            .action             = apply_leaf}));
  op->is_setup_done = true;
  return request_finish(op->object.ceed, request);
}

int CeedOperatorApply(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  REQUIRE(op);
  return apply(op, in, out, true, true, request);
}

int CeedOperatorApplyAddActive(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  REQUIRE(op);
  return apply(op, in, out, false, true, request);
}

int CeedOperatorApplyAdd(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  REQUIRE(op);
  return apply(op, in, out, false, false, request);
}
