// What an operator keeps between calls: its plan, and the route chosen for each task.
#pragma once

#include "interface/operator/operator.h"

struct Lowering {
  Plan       plan;
  bool       is_offered[TASK_COUNT];
  FusedRoute fused[TASK_COUNT];
  bool       has_worked[2];  // its last apply, and its last assembly, succeeded
};

// Makes `op->lowering` current, for a plain operator that has all its fields.
int  lowering_update(CeedOperator op);
void lowering_release(CeedOperator op);

// Does all that can decline or compile before `task` runs. The fused route is not asked for unless `may_fuse` is set.
// `*is_fused` says which route to take. Needs a current lowering.
int route_choose(CeedOperator op, Task task, bool may_fuse, bool *is_fused);
// Runs a fused route with the context locked.
int route_run_fused(CeedOperator op, Task task, Bindings *bindings);
