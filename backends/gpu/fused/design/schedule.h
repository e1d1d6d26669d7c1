// Chooses how a kernel divides its work, by rules measured on an H100.
#pragma once

#include "backends/gpu/fused/design/design.h"

enum { MAX_SCHEDULES = 8 };

// Lists the schedules to try, the fastest first and the least demanding last. If there is none, `reason` says why.
int schedules_list(const Request *request, Schedule schedules[MAX_SCHEDULES], char reason[REASON_SIZE]);

// Gives the threads more registers, for a kernel that spills. Returns false if there are no more.
bool schedule_relax(Schedule *schedule);
