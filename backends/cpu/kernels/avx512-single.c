// The kernels of avx512.c again, on floats.
#include "backends/cpu/kernels/kernels.h"

#ifndef SUMFACT_SINGLE_PRECISION
#define KERNELS_ARE_NARROW
#include "backends/cpu/kernels/avx512.c"
#endif
