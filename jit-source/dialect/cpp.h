// The part of the dialect that CUDA and HIP C++ share.
#pragma once

typedef signed char    int8_t;
typedef unsigned char  uint8_t;
typedef short          int16_t;
typedef unsigned short uint16_t;
typedef int            int32_t;
typedef unsigned       uint32_t;
typedef long           int64_t, intptr_t;
typedef unsigned long  uint64_t, uintptr_t;

#define SF_INLINE  static __device__ __forceinline__
#define SF_OUTLINE static __device__ __attribute__((noinline))
#define SF_GLOBAL
#define SF_SHARED
#define SF_CONSTANT __constant__
#define SF_RESTRICT __restrict__

#include "common.h"

#define SF_CONTEXT_OPEN(name, global, bytes)  void *name = (void *)(global)
#define SF_CONTEXT_CLOSE(name, global, bytes) (void)0

SF_INLINE int  sf_thread(void) { return threadIdx.x; }
SF_INLINE int  sf_block(void) { return blockIdx.x; }
SF_INLINE int  sf_num_blocks(void) { return gridDim.x; }
SF_INLINE void sf_barrier(void) { __syncthreads(); }

SF_INLINE void     sf_count_add(unsigned *count, unsigned value) { atomicAdd(count, value); }
SF_INLINE unsigned sf_count_exchange(unsigned *count, unsigned value) { return atomicExch(count, value); }
SF_INLINE unsigned sf_count_claim(unsigned *count, unsigned value) { return atomicCAS(count, 0u, value); }
SF_INLINE void     sf_count_raise(unsigned *count, unsigned value) {
      if (*(volatile unsigned *)count < value) atomicMax(count, value);
}
