// A fused route: a pipeline, and what its threads need to run it.
#pragma once

#include "backends/cpu/fused/fetches.h"
#include "backends/cpu/fused/partition.h"
#include "backends/cpu/gen/recompiled.h"

typedef struct {
  void   *work;
  int64_t batch_cost;  // what the kernels take off Prefetching.wait in a batch; 0 until it is measured
  int     status;      // of the QFunction, in the last run
} Worker;

typedef struct {
  Pipeline     pipeline;
  Footprints   footprints;
  Partition    partition;
  Patterns     patterns;
  int          num_workers, num_outputs;
  int          first_scatter;  // among the steps
  int          num_calls;      // of cpu_run, counted up to the one that lists the footprints' lines
  bool         is_shareable;   // each output is written through offsets alone, or by one element at each entry
  bool         prefetches;
  Worker      *workers;
  atomic_bool *is_taken;                 // for each part
  CeedSize     covered[CEED_FIELD_MAX];  // for each output, the length of its start that the steps write exactly once, or 0
  Recompiled   recompiled;
  FusedRoute  *answer;
} Route;
