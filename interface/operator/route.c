// The choice between the fused and the staged route, and its description.
#include "interface/operator/lowering.h"

// Lists the offers that must all have a route for the task to be fused. There are none if it cannot be.
static int route_offers(CeedOperator op, Task task, Offer *offers[MAX_SUB_PLANS], int *count) {
  Lowering               *lowering = op->lowering;
  const Plan             *plan     = &lowering->plan;
  const BoundField *const fields[] = {op->fields[SIDE_IN].storage, op->fields[SIDE_OUT].storage};

  offers[0] = &lowering->offers[task];
  *count    = task == TASK_APPLY || plan_may_fuse_assembly(plan, task);
  if (task == TASK_APPLY || !*count || !plan_needs_split(plan) || plan_is_empty(plan)) return CEED_ERROR_SUCCESS;
  if (!lowering->splits[task]) CeedCall(split_create(plan, fields, task, &lowering->splits[task]));
  *count = split_offers(lowering->splits[task], offers);
  return CEED_ERROR_SUCCESS;
}

static int leaves_list_offers(const Leaves *leaves, Task task, Offers *list) {
  for (int i = 0; i < leaves->count; i++) {
    CeedOperator leaf = leaves->items[i];
    Offer       *offers[MAX_SUB_PLANS];
    int          count;

    CeedCall(lowering_update(leaf));
    if (task != TASK_APPLY && linearization_is_kept(leaf)) continue;
    CeedCall(route_offers(leaf, task, offers, &count));
    for (int j = 0; j < count; j++) offers_add(list, offers[j]);
  }
  return CEED_ERROR_SUCCESS;
}

int operator_list_offers(CeedOperator op, Task task, Offers *offers) {
  Leaves leaves;

  CeedCall(operator_ready_leaves(op, &leaves));
  return leaves_list_offers(&leaves, task, offers);
}

int leaves_make_offers(const Leaves *leaves, Task task) {
  Offers offers;

  offers.count = 0;
  CeedCall(leaves_list_offers(leaves, task, &offers));
  offers_make(&offers);
  return CEED_ERROR_SUCCESS;
}

// Describes the answer to an offer, and readies the QFunction if that is the staged route.
static int route_describe(CeedOperator op, const Offer *offer, SumfactOperatorInfo *info) {
  const FusedRoute *fused       = &offer->answer;
  const char       *host_reason = NULL;

  if (fused->route) {
    *info       = fused->info;
    info->route = SUMFACT_ROUTE_FUSED;
  } else {
    if (!plan_is_empty(&op->lowering->plan)) CeedCall(qfunction_prepare(op->qf, &host_reason));
    *info = (SumfactOperatorInfo){.route = host_reason ? SUMFACT_ROUTE_HOST : SUMFACT_ROUTE_STAGED, .registers = -1, .spilled_bytes = -1};
  }
  info->reason          = host_reason ? host_reason : fused->reason;
  info->compact_bytes   = compact_saved_bytes(offer->plan);
  info->bytes_per_apply = op->lowering->plan.bytes_per_apply - info->compact_bytes;
  if (!info->kernel) info->kernel = "";
  return CEED_ERROR_SUCCESS;
}

// Prints each answer once, for CEED_DEBUG.
static int route_report(CeedOperator op, Offer *offer) {
  static const char *const tasks[] = {"apply", "diagonal", "point blocks", "matrix"}, *const routes[] = {"fused", "staged", "host"};
  SumfactOperatorInfo info;
  const char         *name;

  if (!op->object.ceed->is_debug || offer->is_reported) return CEED_ERROR_SUCCESS;
  CeedCall(route_describe(op, offer, &info));
  CeedCall(CeedOperatorGetName(op, &name));
  printf("Plan of operator \"%s\" (%s)\n", name, tasks[offer->task]);
  plan_print(offer->plan, stdout);
  printf("  route: %s%s%s\n", routes[info.route], *info.reason ? ", because " : "", info.reason);
  if (info.route == SUMFACT_ROUTE_FUSED) {
    printf("  kernel: %s; block: %d threads, %d elements, %d shared bytes; registers: %d; spilled bytes: %d\n", info.kernel,
           info.block_threads, info.block_elements, info.shared_bytes, info.registers, info.spilled_bytes);
  }
  printf("  bytes per apply: %td\n", info.bytes_per_apply);
  fflush(stdout);
  offer->is_reported = true;
  return CEED_ERROR_SUCCESS;
}

// The one that an apply would run now.
static Offer *apply_offer(Lowering *lowering) {
  Offer *compact = steady_offer(lowering->steady);

  return compact ? compact : &lowering->offers[TASK_APPLY];
}

int route_choose(CeedOperator op, Task task) {
  Offer      *offers[MAX_SUB_PLANS];
  int         count;
  const char *host_reason;

  CeedCall(route_offers(op, task, offers, &count));
  bool is_fused = count > 0;

  for (int i = 0; i < count && is_fused; i++) {
    CeedCall(offer_update(offers[i]));
    CeedCall(route_report(op, offers[i]));
    is_fused = offers[i]->answer.route;
  }
  if (!is_fused && !plan_is_empty(&op->lowering->plan)) CeedCall(qfunction_prepare(op->qf, &host_reason));
  op->lowering->is_fused[task] = is_fused;
  op->is_setup_done            = true;
  return CEED_ERROR_SUCCESS;
}

int route_run_fused(CeedOperator op, Task task, Bindings *bindings) {
  Lowering *lowering = op->lowering;

  if (lowering->splits[task]) return split_run(lowering->splits[task], bindings);
  if (task != TASK_APPLY || !lowering->steady) return offer_run(&lowering->offers[task], bindings);
  CeedCall(steady_update(lowering->steady, bindings));
  Offer *offer = apply_offer(lowering);

  CeedCall(route_report(op, offer));
  return offer_run(offer, bindings);
}

int SumfactOperatorGetInfo(CeedOperator op, const SumfactOperatorInfo **info) {
  Leaves              leaves;
  CeedSize            bytes = 0, compact_bytes = 0;
  SumfactOperatorInfo slowest = {
      .route = SUMFACT_ROUTE_STAGED, .reason = "the composite is empty", .kernel = "", .registers = -1, .spilled_bytes = -1};
  int top_rank = -2;

  REQUIRE(op, info);
  CeedCall(operator_ready_leaves(op, &leaves));
  CeedCall(leaves_make_offers(&leaves, TASK_APPLY));
  for (int i = 0; i < leaves.count; i++) {
    CeedOperator        leaf = leaves.items[i];
    SumfactOperatorInfo own;

    CeedCall(route_choose(leaf, TASK_APPLY));
    CeedCall(route_describe(leaf, apply_offer(leaf->lowering), &own));

    // A sub-operator with nothing to do slows nothing down.
    const int rank = plan_is_empty(&leaf->lowering->plan) ? -1 : (int)own.route;

    if (rank > top_rank) {
      top_rank = rank;
      slowest  = own;
    }
    bytes += own.bytes_per_apply;
    compact_bytes += own.compact_bytes;
  }
  op->info                 = slowest;
  op->info.bytes_per_apply = bytes;
  op->info.compact_bytes   = compact_bytes;
  *info                    = &op->info;
  return CEED_ERROR_SUCCESS;
}
