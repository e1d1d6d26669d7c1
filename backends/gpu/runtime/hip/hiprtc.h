// hipRTC as a Compiler: HIP C++ to a code object. It needs no GPU.
#pragma once

#include "backends/jit/jit.h"

enum { RELEASE_MAJOR_UNIT = 10000000 };

typedef struct {
  char architecture[256];  // with its features, as "gfx90a:sramecc+:xnack-"
  int  wavefront_width;    // as the runtime reports it; from ROCm 7.2 the compiler has no macro for it
  int  release;            // of the HIP runtime that will load the code, as 60342134 for 6.3.42134
} HiprtcTarget;

extern const Compiler hiprtc_compiler;
