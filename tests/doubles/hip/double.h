// A libamdhip64 for tests. Its devices have the limits of an AMD MI250, and run the generated source on the host, a fiber for each thread.
// Threads take turns between barriers, so nothing here behaves like a wavefront.
#pragma once

#include "tests/doubles/hip/kernel.h"
#include "tests/doubles/simulator.h"

#define HIP_GOOD_TARGET "gfx90a:sramecc+:xnack-"

// Runs a launch whose `subject` is a Function.
void grid_run(const Command *command);

typedef struct {
  const KernelEntry *entry;
  Grid              *grid;
} Function;
