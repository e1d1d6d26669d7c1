// The part of the dialect that CUDA and HIP C++ share. It follows the fixed-width integer types.
#pragma once

#define SF_INLINE static __device__ __forceinline__
#define SF_GLOBAL
#define SF_SHARED
#define SF_TABLE    __constant__
#define SF_RESTRICT __restrict__

#include "common.h"

#define SF_SHARED_ARRAY(name, count) extern __shared__ __attribute__((aligned(16))) CeedScalar name[]

#define SF_CONTEXT_OPEN(name, global, bytes)  void *name = (void *)(global)
#define SF_CONTEXT_CLOSE(name, global, bytes) (void)0

SF_INLINE int  sf_thread(void) { return threadIdx.x; }
SF_INLINE int  sf_block(void) { return blockIdx.x; }
SF_INLINE int  sf_num_blocks(void) { return gridDim.x; }
SF_INLINE void sf_barrier(void) { __syncthreads(); }
