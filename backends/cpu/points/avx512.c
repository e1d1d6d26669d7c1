// The kernels at points for AVX-512.
#include "backends/cpu/points/kernels.h"

#ifdef __x86_64__
#define POINT_KERNELS avx512_point_kernels
#define LANE_BYTES    64
#include "backends/cpu/points/table.h"
#endif
