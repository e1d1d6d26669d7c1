// From a schedule to a compiled kernel.
#pragma once

#include "backends/gpu/fused/text/text.h"
#include "backends/gpu/gpu.h"

typedef struct {
  Design         design;
  KernelText     text;
  GpuModule     *module;
  RuntimeKernel *function;  // NULL if the schedule gave no kernel
  KernelUsage    usage;
} Kernel;

// Each fills in a zeroed record, which is to be released in any case. Where there is no kernel, `answer` says why.
int kernel_build(const Plan *plan, const Request *request, const Schedule *schedule, Kernel *kernel, FusedRoute *answer);
// The first default schedule that spills little, or else the last that spills much less than those before it. It tries each in `trial`.
int kernel_build_default(const Plan *plan, const Request *request, const Sizes *sizes, Kernel *best, Kernel *trial, FusedRoute *answer);
// Leaves the record zeroed.
void kernel_release(Ceed ceed, Kernel *kernel);
