// Compiles OpenCL C to SPIR-V, with no device.
#pragma once

#include "backends/jit/jit.h"

// Runs ocloc, or else clang and llvm-spirv. It takes no target.
extern const Compiler spirv_compiler;
