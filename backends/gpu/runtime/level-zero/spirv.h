// Compiles OpenCL C to SPIR-V, with no device.
#pragma once

#include "backends/jit/jit.h"

typedef struct {
  bool has_fp64;  // without it, a literal such as 0.5 is a float
} SpirvTarget;

// Runs ocloc, or else clang and llvm-spirv.
extern const Compiler spirv_compiler;
