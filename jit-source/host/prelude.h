// What comes before a QFunction's source when it is compiled for the host, as C or as C++. Our names here start with sumfact_ or SUMFACT_.
#ifdef __cplusplus
// Unlike math.h and stdlib.h, these leave the global abs as it is in a client that includes neither.
#include <cmath>
#include <cstdlib>
#include <type_traits>
#define SF_UNARY(name)  using std::name;
#define SF_BINARY(name) using std::name;
#include <jit-source/dialect/qfunction/math-list.h>
using std::fma, std::isfinite, std::isinf, std::isnan, std::signbit;
#else
#include <math.h>
#include <stdlib.h>
#endif
#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CEED_RUNNING_JIT_PASS
#define CEED_QFUNCTION_ATTR __attribute__((flatten))
#ifdef __clang__
#define CeedPragmaSIMD _Pragma("clang loop vectorize(assume_safety)")
#endif
#include <ceed/types.h>

// glibc has vector forms of these functions, good to 4 ulp, and declares them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define SUMFACT_VECTOR_MATH(name, ...)       \
  SUMFACT_C_LINKAGE double name(__VA_ARGS__) \
  __THROW __attribute__((simd("notinbranch")));
SUMFACT_VECTOR_MATH(exp, double)
SUMFACT_VECTOR_MATH(log, double)
SUMFACT_VECTOR_MATH(pow, double, double)
SUMFACT_VECTOR_MATH(sin, double)
SUMFACT_VECTOR_MATH(cos, double)
#if __GLIBC_PREREQ(2, 35)
SUMFACT_VECTOR_MATH(expm1, double)
SUMFACT_VECTOR_MATH(log1p, double)
SUMFACT_VECTOR_MATH(cbrt, double)
SUMFACT_VECTOR_MATH(tanh, double)
SUMFACT_VECTOR_MATH(atan2, double, double)
#endif
#endif

// A real number's abs is its magnitude, as on a device. But in C, and in C++ with no overload in sight, a client's own compiler cuts it
// to an integer. So backends/cpu/gen/audit.c looks for this function.
#ifndef SUMFACT_KEPT
#define SUMFACT_KEPT
#endif
SUMFACT_KEPT static inline double sumfact_real_abs(double x) { return fabs(x); }
#ifdef __cplusplus
template <class T, class = std::enable_if_t<std::is_floating_point_v<T>>>
inline T abs(T x) {
  return sumfact_real_abs(x);
}
#else
// clang-format off
#define abs(x) _Generic((x), float: sumfact_real_abs, double: sumfact_real_abs, long double: sumfact_real_abs, default: abs)(x)
// clang-format on
// These are 0 or 1 in C++, and in C any number will do.
#undef signbit
#undef isinf
#define signbit(x) (__builtin_signbit(x) != 0)
#define isinf(x)   (__builtin_isinf(x) != 0)
#endif

// The wrapper calls the user's function through this one, which is defined last.
#define SUMFACT_CALL                                                                                                \
  static inline int sumfact_call(void *sumfact_context, CeedInt sumfact_count, const CeedScalar *const *sumfact_in, \
                                 CeedScalar *const *sumfact_out)
SUMFACT_CALL;

#define SUMFACT_PARAMETERS void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out
#define SUMFACT_EXPORT     __attribute__((visibility("default")))
