// NVRTC as a Compiler. It needs no GPU, and its log gives each kernel's registers and spills.
#pragma once

#include "backends/jit/jit.h"

typedef struct {
  int architecture;  // as 90 for sm_90
  int driver_major;  // the newest CUDA release whose code the driver loads, as 13; 0 for any
} NvrtcTarget;

extern const Compiler nvrtc_compiler;

// Whether NVRTC is installed. Loads it only if its file is in none of the usual folders.
bool nvrtc_is_present(const NvrtcTarget *target, Fault *fault);
