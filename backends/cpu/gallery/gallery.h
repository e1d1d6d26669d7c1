// The gallery's QFunctions, compiled for each instruction set and precision of the kernels. The library itself is built for any processor.
#pragma once

#include "backends/cpu/kernels/kernels.h"
#include "interface/qfunction/qfunction.h"

typedef struct {
  const char       *name;
  CeedQFunctionUser baseline, avx2, avx512;  // the last two on x86-64 only
} GalleryVariants;

// They end with a NULL name. The second takes arrays of floats, whatever its type says.
extern const GalleryVariants gallery_variants[], gallery_single_variants[];

// The function on the kernels' own scalars, or NULL if it is not from the gallery.
CeedQFunctionUser gallery_find(const Kernels *kernels, CeedQFunction qf);
