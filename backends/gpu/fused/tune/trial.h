// Runs routes on an operator's own inputs and on scratch outputs, to check and time them.
#pragma once

#include "backends/gpu/fused/launch/route.h"

typedef struct {
  const Plan *plan;
  const void *context;  // the operator's own
  Bindings    bindings;
  CeedScalar *expected[CEED_FIELD_MAX];  // the default's results
  CeedScalar  largest[CEED_FIELD_MAX];   // entry of each
  bool        can_check;                 // they are finite, and not all zero
} Trial;

// Fills in a zeroed record, and runs the default route. Close the trial also after a failure.
int  trial_open(Trial *trial, const Plan *plan, const Bindings *bindings, const GpuRoute *route);
void trial_close(Trial *trial);
// Whether the route gives the default's results.
int trial_check(Trial *trial, const GpuRoute *route, bool *agrees);
int trial_time(Trial *trial, const GpuRoute *route, double *seconds);
