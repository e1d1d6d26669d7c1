// The kernels for AVX2 with FMA.
#include "backends/cpu/kernels/kernels.h"

#ifdef __x86_64__
#define KERNELS         avx2_kernels
#define KERNELS_SINGLE  avx2_single_kernels
#define KERNELS_NAME    "avx2"
#define KERNELS_OPTIONS "-mavx2", "-mfma", NULL
#define LANE_BYTES      32
#include "backends/cpu/kernels/table.h"
#endif
