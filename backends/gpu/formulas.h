// The solvers' formulas on a device. The kernels of one precision are one module, which is built on first use.
#pragma once

#include "backends/gpu/gpu.h"
#include "interface/solver/formula.h"

// What a Ceed holds for them, by `is_single`. Zeroed, it is ready.
typedef struct {
  GpuModule     *modules[2];
  RuntimeKernel *kernels[2][FORMULA_COUNT];
  CeedScalar    *block_sums;
} FormulaKernels;

void formulas_release(Ceed ceed);

// The member of Backend.
int gpu_formula(Ceed ceed, const Formula *formula);
