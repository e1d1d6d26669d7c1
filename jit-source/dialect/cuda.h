// The kernel dialect as CUDA C++, for NVRTC.
typedef signed char    int8_t;
typedef unsigned char  uint8_t;
typedef short          int16_t;
typedef unsigned short uint16_t;
typedef int            int32_t;
typedef unsigned       uint32_t;
typedef long           int64_t, intptr_t;
typedef unsigned long  uint64_t, uintptr_t;

#include "cpp.h"

#define SF_KERNEL(threads, min_blocks) extern "C" __global__ void __launch_bounds__(threads, min_blocks)

#if __CUDA_ARCH__ >= 600
SF_INLINE void sf_atomic_add(CeedScalar *address, CeedScalar value) { atomicAdd(address, value); }
#endif

SF_INLINE CeedScalar sf_load_once(const CeedScalar *address) { return __ldcs(address); }
