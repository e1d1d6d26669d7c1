// The choice between the fused and the staged route, and its description.
#include "interface/operator/lowering.h"
#include "interface/plan/points.h"

static int route_offer(const Plan *plan, Task task, FusedRoute *answer) {
  const char *reason = NULL;

  *answer = (FusedRoute){.info = {.registers = -1, .spilled_bytes = -1}};
  if (plan_is_empty(plan))
    reason = "the operator has no points to evaluate";
  else if (plan->ceed->policy.is_staged || !plan->ceed->backend->fuse)
    reason = "the resource is staged";
  else if (plan->points)
    CeedCall(points_prepare(plan, task, &reason));
  if (!reason) return plan->ceed->backend->fuse(plan, task, answer);
  snprintf(answer->reason, sizeof answer->reason, "%s", reason);
  return CEED_ERROR_SUCCESS;
}

// Describes the route of a task that has been offered, and readies the QFunction if that route is staged.
static int route_describe(CeedOperator op, Task task, SumfactOperatorInfo *info) {
  const FusedRoute *fused       = &op->lowering->fused[task];
  const char       *host_reason = NULL;

  if (fused->route) {
    *info       = fused->info;
    info->route = SUMFACT_ROUTE_FUSED;
  } else {
    if (!plan_is_empty(&op->lowering->plan)) CeedCall(qfunction_prepare(op->qf, &host_reason));
    *info = (SumfactOperatorInfo){.route = host_reason ? SUMFACT_ROUTE_HOST : SUMFACT_ROUTE_STAGED, .registers = -1, .spilled_bytes = -1};
  }
  info->reason          = host_reason ? host_reason : fused->reason;
  info->bytes_per_apply = op->lowering->plan.bytes_per_apply;
  if (!info->kernel) info->kernel = "";
  return CEED_ERROR_SUCCESS;
}

static int route_print(CeedOperator op, Task task) {
  static const char *const tasks[] = {"apply", "diagonal", "point blocks", "matrix"}, *const routes[] = {"fused", "staged", "host"};
  SumfactOperatorInfo info;
  const char         *name;

  CeedCall(route_describe(op, task, &info));
  CeedCall(CeedOperatorGetName(op, &name));
  printf("Plan of operator \"%s\" (%s)\n", name, tasks[task]);
  plan_print(&op->lowering->plan, stdout);
  printf("  route: %s%s%s\n", routes[info.route], *info.reason ? ", because " : "", info.reason);
  if (info.route == SUMFACT_ROUTE_FUSED) {
    printf("  kernel: %s; block: %d threads, %d elements, %d shared bytes; registers: %d; spilled bytes: %d\n", info.kernel,
           info.block_threads, info.block_elements, info.shared_bytes, info.registers, info.spilled_bytes);
  }
  printf("  bytes per apply: %td\n", info.bytes_per_apply);
  fflush(stdout);
  return CEED_ERROR_SUCCESS;
}

int route_choose(CeedOperator op, Task task, bool may_fuse, bool *is_fused) {
  Lowering   *lowering = op->lowering;
  const char *host_reason;

  if (may_fuse && !lowering->is_offered[task]) {
    CeedCall(route_offer(&lowering->plan, task, &lowering->fused[task]));
    lowering->is_offered[task] = true;
    if (op->object.ceed->is_debug) CeedCall(route_print(op, task));
  }
  *is_fused = may_fuse && lowering->fused[task].route;
  if (!*is_fused && !plan_is_empty(&lowering->plan)) CeedCall(qfunction_prepare(op->qf, &host_reason));
  op->is_setup_done = true;
  return CEED_ERROR_SUCCESS;
}

int route_run_fused(CeedOperator op, Task task, Bindings *bindings) {
  const Backend *backend = op->object.ceed->backend;
  const Plan    *plan    = &op->lowering->plan;
  FusedRoute    *fused   = &op->lowering->fused[task];

  if (op->qf->context) CeedCall(CeedQFunctionGetContextData(op->qf, backend->mem_type, &bindings->context));

  int error = fused->is_tuning_due ? backend->tune(plan, bindings, fused) : CEED_ERROR_SUCCESS;

  if (!error) error = backend->run(fused->route, plan, bindings);
  const int restored = op->qf->context ? CeedQFunctionRestoreContextData(op->qf, &bindings->context) : CEED_ERROR_SUCCESS;

  return error ? error : restored;
}

int SumfactOperatorGetInfo(CeedOperator op, const SumfactOperatorInfo **info) {
  Leaves              leaves;
  CeedSize            lengths[2], bytes = 0;
  SumfactOperatorInfo slowest = {
      .route = SUMFACT_ROUTE_STAGED, .reason = "the composite is empty", .kernel = "", .registers = -1, .spilled_bytes = -1};
  int top_rank = -2;

  REQUIRE(op, info);
  CeedCall(operator_ready_leaves(op, &leaves, lengths));
  for (int i = 0; i < leaves.count; i++) {
    CeedOperator        leaf = leaves.items[i];
    SumfactOperatorInfo own;
    bool                is_fused;

    CeedCall(lowering_update(leaf));
    CeedCall(route_choose(leaf, TASK_APPLY, true, &is_fused));
    CeedCall(route_describe(leaf, TASK_APPLY, &own));

    // A sub-operator with nothing to do slows nothing down.
    const int rank = plan_is_empty(&leaf->lowering->plan) ? -1 : (int)own.route;

    if (rank > top_rank) {
      top_rank = rank;
      slowest  = own;
    }
    bytes += own.bytes_per_apply;
  }
  op->info                 = slowest;
  op->info.bytes_per_apply = bytes;
  *info                    = &op->info;
  return CEED_ERROR_SUCCESS;
}
