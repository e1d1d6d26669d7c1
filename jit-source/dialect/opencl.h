// The kernel dialect as OpenCL C 1.2. The runtime may define two macros:
//   SF_HAS_PTX             the compiler is NVIDIA's, and takes inline PTX
//   SF_HAS_FLAT_ADDRESSES  a private pointer can hold a global address
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef signed char int8_t;
typedef uchar       uint8_t;
typedef short       int16_t;
typedef ushort      uint16_t;
typedef int         int32_t;
typedef uint        uint32_t;
typedef long        int64_t;
typedef ulong       uint64_t;

#define SF_INLINE   static __inline__ __attribute__((always_inline))
#define SF_OUTLINE  static __attribute__((noinline))
#define SF_GLOBAL   __global
#define SF_SHARED   __local
#define SF_CONSTANT __constant
#define SF_RESTRICT restrict

// A kernel's parameter may not be a ptrdiff_t by any name, and CeedSize is one.
#define ptrdiff_t long

#include "common.h"

#define SF_KERNEL(threads, min_blocks) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define SF_SHARED_ARRAY(name, count)   __local CeedScalar name[(count) > 0 ? (count) : 1] __attribute__((aligned(16)))

SF_INLINE int  sf_thread(void) { return (int)get_local_id(0); }
SF_INLINE int  sf_block(void) { return (int)get_group_id(0); }
SF_INLINE int  sf_num_blocks(void) { return (int)get_num_groups(0); }
SF_INLINE void sf_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

SF_INLINE void     sf_count_add(__global unsigned *count, unsigned value) { atomic_add(count, value); }
SF_INLINE unsigned sf_count_exchange(__global unsigned *count, unsigned value) { return atomic_xchg(count, value); }
SF_INLINE unsigned sf_count_claim(__global unsigned *count, unsigned value) { return atomic_cmpxchg(count, 0u, value); }
SF_INLINE void     sf_count_raise(volatile __global unsigned *count, unsigned value) {
      if (*count < value) atomic_max(count, value);
}

#ifdef SF_HAS_PTX

#ifdef CEED_SCALAR_IS_FP64
#define SF_PTX_TYPE     "f64"
#define SF_PTX_REGISTER "d"
#else
#define SF_PTX_TYPE     "f32"
#define SF_PTX_REGISTER "f"
#endif

SF_INLINE void sf_atomic_add(__global CeedScalar *address, CeedScalar value) {
  __asm__ volatile("red.global.add." SF_PTX_TYPE " [%0], %1;" : : "l"(address), SF_PTX_REGISTER(value) : "memory");
}

SF_INLINE CeedScalar sf_load_once(__global const CeedScalar *address) {
  CeedScalar value;
  __asm__ volatile("ld.global.cs." SF_PTX_TYPE " %0, [%1];" : "=" SF_PTX_REGISTER(value) : "l"(address));
  return value;
}

#else

#ifdef CEED_SCALAR_IS_FP32
#define SF_BITS             uint
#define SF_AS_BITS          as_uint
#define SF_AS_SCALAR        as_float
#define SF_COMPARE_EXCHANGE atomic_cmpxchg
#elif defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define SF_BITS             ulong
#define SF_AS_BITS          as_ulong
#define SF_AS_SCALAR        as_double
#define SF_COMPARE_EXCHANGE atom_cmpxchg
#endif

#ifdef SF_BITS
SF_INLINE void sf_atomic_add(__global CeedScalar *address, CeedScalar value) {
  volatile __global SF_BITS *word = (volatile __global SF_BITS *)address;
  SF_BITS                    seen = *word, expected;
  do {
    expected = seen;
    seen     = SF_COMPARE_EXCHANGE(word, expected, SF_AS_BITS(SF_AS_SCALAR(expected) + value));
  } while (seen != expected);
}
#endif

SF_INLINE CeedScalar sf_load_once(__global const CeedScalar *address) { return *address; }

#endif

#include "opencl-context.h"
