// The kernel dialect as CUDA C++, for NVRTC.
#include "cpp.h"

#define SF_KERNEL(threads, min_blocks) extern "C" __global__ void __launch_bounds__(threads, min_blocks)
#define SF_SHARED_ARRAY(name, count)   extern __shared__ __attribute__((aligned(16))) CeedScalar name[]

// In a kernel with a fence, atomicAdd would fetch a result.
SF_INLINE void sf_atomic_add_float(float *address, float value) {
  asm volatile("red.global.add.f32 [%0], %1;" : : "l"(__cvta_generic_to_global(address)), "f"(value));
}

#ifdef CEED_SCALAR_IS_FP32
#define sf_atomic_add sf_atomic_add_float
#elif __CUDA_ARCH__ >= 600
SF_INLINE void sf_atomic_add(double *address, double value) {
  asm volatile("red.global.add.f64 [%0], %1;" : : "l"(__cvta_generic_to_global(address)), "d"(value));
}
#endif

SF_INLINE CeedScalar sf_load_once(const CeedScalar *address) { return __ldcs(address); }
SF_INLINE float      sf_load_once_float(const float *address) { return __ldcs(address); }

#if __CUDA_ARCH__ >= 800
SF_INLINE unsigned sf_flags_read(const unsigned *word) {
  unsigned bits;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(bits) : "l"(word));
  return bits;
}

// In PTX's memory model, a relaxed read that is followed by either of these is an acquire pattern. The fence does not wait for memory.
SF_INLINE void sf_flags_acquire(const unsigned *word) {
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.acquire.gpu;" : : : "memory");
#else
  unsigned bits;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(bits) : "l"(word) : "memory");
#endif
}

SF_INLINE int sf_flags_ticket(unsigned *counter) { return (int)atomicAdd(counter, 1u); }

SF_INLINE void sf_flags_raise(unsigned *word, unsigned bits) {
  asm volatile("red.release.gpu.global.or.b32 [%0], %1;" : : "l"(word), "r"(bits) : "memory");
}
#endif

#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
#define SF_HAS_PREFETCH
// The instruction takes whole aligned pieces of 16 bytes.
SF_INLINE void sf_prefetch(const void *first, int bytes) {
  const uint64_t start = ((uint64_t)first + 15) & -16L, end = ((uint64_t)first + bytes) & -16L;
  if (end > start) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start), "r"((uint32_t)(end - start)));
}
#endif

#if __CUDA_ARCH__ >= 800 && defined(CEED_SCALAR_IS_FP64)
SF_INLINE void sf_load_pair(const double *address, double *pair) {
  const double2 both = *(const double2 *)address;
  pair[0] = both.x, pair[1] = both.y;
}

SF_INLINE void sf_matrix_multiply_add(double upper, double lower, double right, double *sums) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
               : "d"(upper), "d"(lower), "d"(right));
#else
  SF_FOR (i, 2) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
                 : "d"(i ? lower : upper), "d"(right));
  }
#endif
}
#endif
