// The kernels for AVX-512.
#include "backends/cpu/kernels/kernels.h"

#ifdef __x86_64__
#define KERNELS         avx512_kernels
#define KERNELS_SINGLE  avx512_single_kernels
#define KERNELS_NAME    "avx512"
#define KERNELS_OPTIONS "-mfma", "-mavx512f", "-mavx512vl", "-mavx512dq", "-mprefer-vector-width=512", NULL
#define LANE_BYTES      64
#include "backends/cpu/kernels/table.h"
#endif
