// A fused assembly takes one active group on each side. So a plan with more is split into sub-plans, one for each pair of groups that the
// assembly needs. In each, the other active inputs are passive zeros, and the other active outputs are dropped.
#pragma once

#include "interface/plan/offer.h"

typedef struct Split Split;

// Each takes a kernel of its own. This allows the matrix of four fields, and the diagonal of any number.
enum { MAX_SUB_PLANS = CEED_FIELD_MAX };

// Whether an assembly may be offered to a fused route, whole or split.
bool plan_may_fuse_assembly(const Plan *plan, Task task);

static inline bool plan_needs_split(const Plan *plan) {
  return plan->shape.in.num_active_groups > 1 || plan->shape.out.num_active_groups > 1;
}

// `fields` are those that the plan was lowered from, by Side. The plan outlives the split. Sets `*split` only on success.
int  split_create(const Plan *plan, const BoundField *const fields[2], Task task, Split **split);
void split_destroy(Split *split);
// Lists the sub-plans' offers, and returns their number. The split can run if all have a route.
int split_offers(Split *split, Offer *offers[MAX_SUB_PLANS]);
// Takes the bindings of the whole plan.
int split_run(Split *split, const Bindings *bindings);
