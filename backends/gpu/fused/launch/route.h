// A fused kernel that is ready to launch: what route.c builds and run.c walks.
#pragma once

#include "backends/gpu/fused/build.h"
#include "backends/gpu/fused/launch/clearers.h"
#include "backends/gpu/fused/launch/merge.h"
#include "backends/gpu/fused/points/launch.h"

// What a launch needs of a group.
typedef struct {
  CeedElemRestriction  restriction, unoriented;  // the second is a copy, for the sum of a buffer of pieces
  Addressing           addressing;
  bool                 is_output, is_sole;  // sole: no other group writes its vector
  int                  vector, num_comp;
  CeedSize             comp_stride;
  int                  scale;
  const NodeMap       *map;
  const void          *orients;
  const CompactArrays *compact;  // the plan's
  CeedScalar          *buffer;
} GroupLaunch;

typedef struct {
  const Plan    *plan;
  Task           task;
  Schedule       schedule;
  GpuModule     *module;
  RuntimeKernel *function, *sum_function;
  Launch         launch;         // without its arguments
  size_t         window_blocks;  // of the grid, that one launch takes
  CeedInt        num_elem;       // at points, the number of pieces
  Clearers       clearers;
  PiecesLaunch   points;
  Merging        merging;
  CeedScalar    *constants;
  int            num_arguments, num_groups;
  Argument       arguments[MAX_ARGUMENTS];
  GroupLaunch    groups[PLAN_MAX];
} GpuRoute;

// Takes over the kernel's module. Declines, in `answer`, if the mesh rules the route out.
int route_create(const Plan *plan, Kernel *kernel, FusedRoute *answer);
int route_run(const GpuRoute *route, const Plan *plan, const Bindings *bindings);
// Binds an argument of a launch that only adds. It points into the route and the bindings.
void route_bind_adding(const GpuRoute *route, const Bindings *bindings, Argument argument, KernelArgument *bound);
