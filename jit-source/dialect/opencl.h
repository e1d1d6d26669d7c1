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
#define SF_ACCESSES(suffix, type, ptx_type, ptx_register)                                                       \
  SF_INLINE void sf_atomic_add##suffix(__global type *address, type value) {                                    \
    __asm__ volatile("red.global.add." ptx_type " [%0], %1;" : : "l"(address), ptx_register(value) : "memory"); \
  }                                                                                                             \
  SF_INLINE type sf_load_once##suffix(__global const type *address) {                                           \
    type value;                                                                                                 \
    __asm__ volatile("ld.global.cs." ptx_type " %0, [%1];" : "=" ptx_register(value) : "l"(address));           \
    return value;                                                                                               \
  }
SF_ACCESSES(_float, float, "f32", "f")
#ifdef CEED_SCALAR_IS_FP64
SF_ACCESSES(, double, "f64", "d")
#endif

#else
#define SF_ATOMIC_ADD(name, type, bits, compare_exchange)                                  \
  SF_INLINE void name(__global type *address, type value) {                                \
    volatile __global bits *word = (volatile __global bits *)address;                      \
    bits                    seen = *word, expected;                                        \
    do {                                                                                   \
      expected = seen;                                                                     \
      seen     = compare_exchange(word, expected, as_##bits(as_##type(expected) + value)); \
    } while (seen != expected);                                                            \
  }
SF_ATOMIC_ADD(sf_atomic_add_float, float, uint, atomic_cmpxchg)
SF_INLINE float  sf_load_once_float(__global const float *address) { return *address; }
#ifdef CEED_SCALAR_IS_FP64
SF_INLINE double sf_load_once(__global const double *address) { return *address; }
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
SF_ATOMIC_ADD(sf_atomic_add, double, ulong, atom_cmpxchg)
#endif
#endif
#endif

#ifdef CEED_SCALAR_IS_FP32
#define sf_atomic_add sf_atomic_add_float
#define sf_load_once  sf_load_once_float
#endif

#include "opencl-context.h"
