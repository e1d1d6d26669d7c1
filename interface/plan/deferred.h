// Fused applies that wait until the end of their call, so that the backend can launch several as one.
#pragma once

#include "interface/plan/plan.h"

enum { MAX_DEFERRED = 32 };

struct RouteRun {
  void       *route;
  const Plan *plan;
  Bindings    bindings;
};

// Set `count` to 0. The runs only add to their targets, and none reads an array that another writes.
struct Deferred {
  int      count;
  RouteRun runs[MAX_DEFERRED];
};

// Runs a route now, unless its bindings name a list to join.
int deferred_add_or_run(void *route, const Plan *plan, const Bindings *bindings);
// Comes before a plan runs in any way: finishes the runs if one could pass it values through a context.
int deferred_make_way(Deferred *deferred, const Plan *plan);
int deferred_finish(Deferred *deferred);
