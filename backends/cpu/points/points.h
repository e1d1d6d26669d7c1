// The fused route of operators at points: the members of Backend with these names, for a plan that has points.
#pragma once

#include "interface/backend.h"

int  cpu_points_fuse(const Plan *plan, Task task, FusedRoute *answer);
int  cpu_points_run(void *route, const Bindings *bindings);
void cpu_points_unfuse(void *route);
