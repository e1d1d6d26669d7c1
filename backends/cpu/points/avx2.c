// The kernels at points for AVX2 with FMA.
#include "backends/cpu/points/kernels.h"

#ifdef __x86_64__
#define POINT_KERNELS avx2_point_kernels
#define LANE_BYTES    32
#include "backends/cpu/points/table.h"
#endif
