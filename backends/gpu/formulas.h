// The solvers' formulas on a device. The kernels of one precision are built on first use.
#pragma once

#include "backends/gpu/gpu.h"
#include "interface/solver/formula.h"

// They are dealt out to several modules, which compile side by side.
enum { FORMULA_MODULES = 4 };

// What a Ceed holds for them, by `is_single`. Zeroed, it is ready.
typedef struct {
  GpuModule     *modules[2][FORMULA_MODULES];
  RuntimeKernel *kernels[2][FORMULA_COUNT];
  CeedScalar    *block_sums;
} FormulaKernels;

void formulas_release(Ceed ceed);

// The member of Backend.
int gpu_formula(Ceed ceed, const Formula *formula);
