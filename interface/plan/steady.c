// When to look for the compact form of stored data, and when to give it up.
#include "interface/plan/steady.h"

#include <stdlib.h>
#include <string.h>

#include "interface/vector/vector.h"

// A search costs about one apply, so it waits for several with the same data. It waits twice as long after one that was of little use.
enum { FIRST_PATIENCE = 8, MAX_PATIENCE = 1 << 16 };

typedef struct {
  CeedVector vector;  // NULL if the group is not watched
  uint64_t   state;
  int        age, patience;  // in applies with this state
} Watch;

struct Steady {
  Plan        plan;  // with the forms that have been found
  Offer       offer;
  CompactForm offered[CEED_FIELD_MAX];  // the forms that the offer was made with
  Watch       watches[CEED_FIELD_MAX];
  bool        is_hurried;  // until the next apply
};

int steady_create(const Plan *plan, Steady **steady) {
  for (int i = 0; i < plan->shape.in.num_groups; i++) {
    if (!compact_is_possible(plan, i)) continue;
    if (!*steady) CeedCall(ALLOCATE(plan->ceed, 1, steady));
    (*steady)->watches[i] = (Watch){.vector = plan->in_vectors[plan->shape.in.groups[i].vector], .patience = FIRST_PATIENCE};
    (*steady)->plan       = *plan;
    (*steady)->offer      = (Offer){.plan = &(*steady)->plan, .task = TASK_APPLY};
  }
  return CEED_ERROR_SUCCESS;
}

void steady_destroy(Steady *steady) {
  if (!steady) return;
  offer_release(&steady->offer);
  for (int i = 0; i < steady->plan.shape.in.num_groups; i++) compact_release(&steady->plan, i);
  free(steady);
}

// Every write through the API changes a vector's state. The client may write to an array of its own at any time.
static bool watch_holds(const Watch *watch, Ceed ceed) {
  return watch->vector->state == watch->state && !mirror_is_borrowed(&watch->vector->data, ceed->backend->mem_type);
}

static void watch_restart(Steady *steady, int group) {
  Watch     *watch        = &steady->watches[group];
  const bool was_searched = watch->age > watch->patience;
  const bool has_repaid   = steady->plan.shape.compact[group].is_compact && watch->age >= 2 * watch->patience;

  if (was_searched && !has_repaid && watch->patience < MAX_PATIENCE) watch->patience *= 2;
  compact_release(&steady->plan, group);
  watch->state = watch->vector->state;
  watch->age   = 0;
}

static bool forms_are_offered(const Steady *steady) {
  return !memcmp(steady->offered, steady->plan.shape.compact, steady->plan.shape.in.num_groups * sizeof *steady->offered);
}

void steady_hurry(Steady *steady) {
  if (steady) steady->is_hurried = true;
}

int steady_update(Steady *steady, const Bindings *bindings) {
  Plan *plan        = &steady->plan;
  bool  has_compact = false;

  for (int i = 0; i < plan->shape.in.num_groups; i++) {
    Watch *watch = &steady->watches[i];

    if (!watch->vector) continue;
    if (!watch_holds(watch, plan->ceed)) {
      if (plan->shape.compact[i].is_compact && ceed_is_captured(plan->ceed)) return CEED_ERROR_SUCCESS;
      watch_restart(steady, i);
    }
    if (steady->is_hurried && watch->age < watch->patience) watch->age = watch->patience;
    const bool is_due = watch->age == watch->patience;

    if (is_due && ceed_is_captured(plan->ceed)) return CEED_ERROR_SUCCESS;
    watch->age += watch->age < 2 * watch->patience;
    if (is_due) CeedCall(compact_find(plan, i, bindings->in[plan->shape.in.groups[i].vector]));
    has_compact |= plan->shape.compact[i].is_compact;
  }
  steady->is_hurried = false;
  if (!has_compact || (!forms_are_offered(steady) && ceed_is_captured(plan->ceed))) return CEED_ERROR_SUCCESS;
  if (!forms_are_offered(steady)) steady->offer.num_offers = 0;
  memcpy(steady->offered, plan->shape.compact, sizeof steady->offered);
  return offer_update(&steady->offer);
}

Offer *steady_offer(Steady *steady) {
  if (!steady || !steady->offer.answer.route || !forms_are_offered(steady)) return NULL;
  for (int i = 0; i < steady->plan.shape.in.num_groups; i++) {
    if (steady->offered[i].is_compact && !watch_holds(&steady->watches[i], steady->plan.ceed)) return NULL;
  }
  // A captured apply is replayed after its vectors have changed.
  return ceed_is_captured(steady->plan.ceed) ? NULL : &steady->offer;
}
