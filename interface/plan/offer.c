// Asks a backend for fused routes.
#include "interface/plan/offer.h"

#include "interface/core/relay.h"
#include "interface/plan/deferred.h"
#include "interface/plan/factors.h"
#include "interface/plan/points.h"

static int answer_get(const Plan *plan, Task task, FusedRoute *answer) {
  const char *reason = NULL;

  if (plan_is_empty(plan))
    reason = "the operator has no points to evaluate";
  else if (plan->ceed->policy.is_staged || !plan->ceed->backend->fuse)
    reason = "the resource is staged";
  else if (plan->points)
    CeedCall(points_prepare(plan, task, &reason));
  if (reason) {
    snprintf(answer->reason, sizeof answer->reason, "%s", reason);
    return CEED_ERROR_SUCCESS;
  }
  for (int i = 0; i < plan->shape.num_bases; i++) CeedCall(factors_find(plan->bases[i]));
  return plan->ceed->backend->fuse(plan, task, answer);
}

void offer_release(Offer *offer) {
  if (offer->answer.route) offer->plan->ceed->backend->unfuse(offer->answer.route, offer->plan);
  offer->answer.route = NULL;
}

static int offer_make(Offer *offer) {
  offer_release(offer);
  offer->answer      = (FusedRoute){.info = {.registers = -1, .spilled_bytes = -1}};
  offer->num_uses    = 0;
  offer->is_reported = false;
  offer->num_offers++;
  const int error = answer_get(offer->plan, offer->task, &offer->answer);

  if (error) offer->num_offers = 0;
  return error;
}

// Each new attempt may take a compiler's time, so the uses between them double.
static bool offer_is_due(const Offer *offer) {
  if (!offer->num_offers) return true;
  if (!offer->answer.may_pass || offer->num_uses < (CeedSize)1 << (offer->num_offers - 1)) return false;
  return !ceed_is_captured(offer->plan->ceed);
}

int offer_update(Offer *offer) {
  if (offer_is_due(offer)) CeedCall(offer_make(offer));
  offer->num_uses++;
  return CEED_ERROR_SUCCESS;
}

int offer_run(Offer *offer, Bindings *bindings) {
  const Plan    *plan    = offer->plan;
  const Backend *backend = plan->ceed->backend;

  if (plan->qf->context) CeedCall(CeedQFunctionGetContextData(plan->qf, backend->mem_type, &bindings->context));

  int error = offer->answer.is_tuning_due ? backend->tune(plan, bindings, &offer->answer) : CEED_ERROR_SUCCESS;

  if (!error) error = deferred_add_or_run(offer->answer.route, plan, bindings);
  const int restored = plan->qf->context ? CeedQFunctionRestoreContextData(plan->qf, &bindings->context) : CEED_ERROR_SUCCESS;

  return error ? error : restored;
}

void offers_add(Offers *offers, Offer *offer) {
  if (offer->num_offers) return;
  offers->items[offers->count++] = offer;
  if (offers->count == MAX_OFFERS) offers_make(offers);
}

// An offer may be listed twice.
static void offer_job(void *data, int index) {
  Offer *offer = ((Offers *)data)->items[index];

  if (!offer->num_offers) offer_make(offer);
}

void offers_make(Offers *offers) {
  if (offers->count > 1) relay_run(offers->count, offer_job, offers);
  offers->count = 0;
}
