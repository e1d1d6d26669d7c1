// A fused kernel that is ready to launch: what fuse.c builds and run.c walks.
#pragma once

#include "backends/gpu/fused/clearers.h"
#include "backends/gpu/fused/generate/generate.h"
#include "backends/gpu/gpu.h"

// What a launch needs of a flow.
typedef struct {
  CeedElemRestriction restriction;
  Port                port;
  bool                is_output, is_sole;  // sole: no other flow writes its vector
  int                 vector, num_comp;
  CeedSize            comp_stride;
  int                 scale;
  const NodeMap      *map;
  const void         *orients;
  CeedScalar         *buffer;
} RouteFlow;

typedef struct {
  Task           task;
  GpuModule     *module;
  RuntimeKernel *kernel, *sum_kernel;
  Launch         launch;         // without its arguments
  size_t         window_blocks;  // of the grid, that one launch takes
  Clearers       clearers;
  CeedScalar    *constants;
  int            num_arguments, num_flows;
  Argument       arguments[MAX_ARGUMENTS];
  RouteFlow      flows[PLAN_MAX];
} GpuRoute;
