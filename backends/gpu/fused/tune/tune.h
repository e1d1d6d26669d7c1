// The measured choice of a schedule: timing legal schedules on an operator's own data, and keeping the fastest for later runs.
#pragma once

#include "backends/gpu/fused/launch/route.h"

// neighbours.c
enum { MAX_NEIGHBOURS = 32 };

// Lists the legal schedules that are one step from `centre`. Returns their number.
int schedules_near(const Request *request, const Sizes *sizes, const Schedule *centre, Schedule near[MAX_NEIGHBOURS]);

// records.c: a record is a hint, which is checked for being legal before use. So it goes by an operator's sizes, and not all of its text.
bool record_load(const Plan *plan, const Request *request, const Sizes *sizes, Schedule *schedule);
void record_store(const Plan *plan, const Request *request, const Sizes *sizes, const Schedule *schedule);
