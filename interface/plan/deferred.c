// Collects deferred runs, and hands them to the backend.
#include "interface/plan/deferred.h"

int deferred_finish(Deferred *deferred) {
  const int count = deferred->count;

  deferred->count = 0;
  return count ? deferred->runs[0].plan->ceed->backend->run_together(deferred->runs, count) : CEED_ERROR_SUCCESS;
}

int deferred_add_or_run(void *route, const Plan *plan, const Bindings *bindings) {
  Deferred *deferred = bindings->deferred;

  if (!deferred) return plan->ceed->backend->run(route, plan, bindings);
  deferred->runs[deferred->count++] = (RouteRun){route, plan, *bindings};
  return deferred->count == MAX_DEFERRED ? deferred_finish(deferred) : CEED_ERROR_SUCCESS;
}

// One QFunction's points have no order among themselves, so neither have its plans.
static bool functions_may_talk(CeedQFunction a, CeedQFunction b) {
  return a->context && a->context == b->context && (a->is_context_writable || b->is_context_writable) && a != b;
}

int deferred_make_way(Deferred *deferred, const Plan *plan) {
  for (int i = 0; i < deferred->count && plan->qf->context; i++) {
    if (functions_may_talk(deferred->runs[i].plan->qf, plan->qf)) return deferred_finish(deferred);
  }
  return CEED_ERROR_SUCCESS;
}
