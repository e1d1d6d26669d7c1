// The kernel dialect as HIP C++, for hipRTC. The runtime defines SF_WAVEFRONT_WIDTH.

// Some releases declare these as `long long`.
#define int64_t  sf_int64_t
#define uint64_t sf_uint64_t

// ROCm 5 lacks this.
typedef long ptrdiff_t;

#include "cpp.h"

// HIP's second bound counts the wavefronts on one of a compute unit's four SIMD units.
#define SF_WAVEFRONTS(threads) (((threads) + SF_WAVEFRONT_WIDTH - 1) / SF_WAVEFRONT_WIDTH)
#define SF_KERNEL(threads, min_blocks) \
  extern "C" __global__ void __launch_bounds__(threads, (SF_WAVEFRONTS(threads) * (min_blocks) + 3) / 4)

// With the size in sight, the compiler knows how many blocks fit, and gives each thread the registers that this leaves.
#define SF_SHARED_ARRAY(name, count) __shared__ __attribute__((aligned(16))) CeedScalar name[(count) > 0 ? (count) : 1]

SF_INLINE void       sf_atomic_add(CeedScalar *address, CeedScalar value) { atomicAdd(address, value); }
SF_INLINE void       sf_atomic_add_float(float *address, float value) { atomicAdd(address, value); }
SF_INLINE float      sf_load_once_float(const float *address) { return __builtin_nontemporal_load(address); }
SF_INLINE CeedScalar sf_load_once(const CeedScalar *address) { return __builtin_nontemporal_load(address); }

// HIP does not promise that a waiting thread lets its neighbours run, so only the tests use these.
#define sf_flags_read(word)        __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define sf_flags_acquire(word)     (void)(word)
#define sf_flags_ticket(counter)   (int)__atomic_fetch_add(counter, 1u, __ATOMIC_RELAXED)
#define sf_flags_raise(word, bits) __atomic_fetch_or(word, bits, __ATOMIC_RELEASE)

// A QFunction's helpers have no device attribute.
#pragma clang force_cuda_host_device begin
