// A fused route: a pipeline, and what its threads need to run it.
#pragma once

#include "backends/cpu/fused/fetches.h"
#include "backends/cpu/fused/partition.h"
#include "backends/cpu/gen/recompiled.h"

typedef struct {
  CeedScalar *work;
  int         status;  // of the QFunction, in the last run
} Worker;

typedef struct {
  Pipeline     pipeline;
  Partition    partition;
  Fetches      fetches;
  int          num_workers, num_outputs;
  Worker      *workers;
  atomic_bool *is_taken;                 // for each part
  CeedSize     covered[CEED_FIELD_MAX];  // for each output, the length of its start that the steps write exactly once, or 0
  Recompiled   recompiled;
  FusedRoute  *answer;
} Route;
