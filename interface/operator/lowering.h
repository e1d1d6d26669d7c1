// What an operator keeps between calls: its plan, and the route chosen for each task.
#pragma once

#include "interface/operator/operator.h"
#include "interface/plan/split.h"
#include "interface/plan/steady.h"

struct Lowering {
  Plan    plan;
  Offer   offers[TASK_COUNT];
  Split  *splits[TASK_COUNT];    // in place of the offer, for an assembly with several active groups on a side
  Steady *steady;                // NULL unless the apply has stored data that could be compact
  bool    is_fused[TASK_COUNT];  // the route that was last chosen
  bool    has_worked[2];         // its last apply, and its last assembly, succeeded
};

// Makes `op->lowering` current, for a plain operator that has all its fields.
int  lowering_update(CeedOperator op);
void lowering_release(CeedOperator op);

// Adds what `task` will need of an operator's plain operators, so that the kernels of several operators and tasks can be compiled at once.
int operator_list_offers(CeedOperator op, Task task, Offers *offers);
// Compiles side by side what these operators need for `task`, unless they have it.
int leaves_make_offers(const Leaves *leaves, Task task);

// Does all that can decline or compile before `task` runs, and sets the lowering's `is_fused`. Needs a current lowering.
int route_choose(CeedOperator op, Task task);
// Runs a fused route with the context locked.
int route_run_fused(CeedOperator op, Task task, Bindings *bindings);
