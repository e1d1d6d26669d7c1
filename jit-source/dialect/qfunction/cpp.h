// Makes a QFunction that is written in C or C++ compile as CUDA or HIP C++.
#pragma once

#ifdef __CUDACC_RTC__
#include "nvrtc-math.h"
#endif
#include "constants.h"

// The marks of backends/jit/idioms.h.
#define SF_TABLE
#define SF_LOCAL_STATIC  static
#define SF_LITERAL(type) sf_type<type>
#define SF_ARRAY_STATIC
#define SF_STRUCT_NAME(name)
#define SF_FROM_VOID(pointer) (sf_void_pointer{(void *)(pointer)})

// Those of backends/jit/translate.h.
#define SF_SECOND_LONG                    long
#define SF_LONG_LONG(as_written, as_long) as_written
#define SF_CONTEXT_CHECK(pointer)         static_assert(sf_context_fits<decltype(+pointer)>::value, SF_CONTEXT_MISFIT)

template <class T>
using sf_type = T;

// Anything but a pointer to a complete type fits.
template <class Pointer, class = size_t>
struct sf_context_fits {
  static constexpr bool value = true;
};
template <class T>
struct sf_context_fits<T *, decltype(sizeof(T))> {
  static constexpr bool value = SF_CONTEXT_FITS(sizeof(T), alignof(T));
};

struct sf_void_pointer {
  void *address;
  template <class T>
  operator T *() const {
    return (T *)address;
  }
};

// C's keywords. In C++ `restrict` cannot stand inside an array parameter's brackets.
#define restrict
#define register
#define _Bool bool
#define _Static_assert static_assert
#define _Alignas alignas

// C allows a narrowing conversion in an initialiser.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#else
#pragma nv_diag_suppress 2361, 2362
#endif

// Names that the vendors take and C leaves to the user. A source that does not define its own gets the vendor's function.
template <class A, class B>
auto sf_user_max(A a, B b) {
  return max(a, b);
}
template <class A, class B>
auto sf_user_min(A a, B b) {
  return min(a, b);
}
template <class A>
auto sf_user_rsqrt(A a) {
  return rsqrt(a);
}

#define max      sf_user_max
#define min      sf_user_min
#define rsqrt    sf_user_rsqrt
#define norm     sf_user_norm
#define norm3d   sf_user_norm3d
#define rnorm    sf_user_rnorm
#define saturate sf_user_saturate
#define dim3     sf_user_dim3
#define double2  sf_user_double2
#define double3  sf_user_double3
#define double4  sf_user_double4
#define float2   sf_user_float2
#define float3   sf_user_float3
#define float4   sf_user_float4
#define int2     sf_user_int2
#define int3     sf_user_int3
#define int4     sf_user_int4

#include "std.h"
