// The kernels of baseline.c again, on floats.
#include "backends/cpu/kernels/kernels.h"

#ifndef SUMFACT_SINGLE_PRECISION
#define KERNELS_ARE_NARROW
#include "backends/cpu/kernels/baseline.c"
#endif
