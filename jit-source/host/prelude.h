// What comes before a QFunction's source when it is recompiled for the host, as C or as C++.
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CEED_RUNNING_JIT_PASS
#define CEED_QFUNCTION_ATTR __attribute__((flatten))
#ifdef __clang__
#define CeedPragmaSIMD _Pragma("clang loop vectorize(assume_safety)")
#endif
#include <ceed/types.h>

// glibc has vector forms of these functions, good to 4 ulp, and declares them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define SF_VECTOR_MATH(name, ...)            \
  SUMFACT_C_LINKAGE double name(__VA_ARGS__) \
  __THROW __attribute__((simd("notinbranch")));
SF_VECTOR_MATH(exp, double)
SF_VECTOR_MATH(log, double)
SF_VECTOR_MATH(pow, double, double)
SF_VECTOR_MATH(sin, double)
SF_VECTOR_MATH(cos, double)
#if __GLIBC_PREREQ(2, 35)
SF_VECTOR_MATH(expm1, double)
SF_VECTOR_MATH(log1p, double)
SF_VECTOR_MATH(cbrt, double)
SF_VECTOR_MATH(tanh, double)
SF_VECTOR_MATH(atan2, double, double)
#endif
#endif

// Stands in for a missing context, so that the source of the wrong function fails its trial rather than crashes.
static double sf_no_context[512];

#define SF_ALIGNED(field, bytes) (CeedScalar *)__builtin_assume_aligned(field, bytes)
#define SF_ENTRY(context, in, out)                                                                                               \
  SUMFACT_C_LINKAGE __attribute__((flatten)) int sumfact_qfunction(void *context, CeedInt sf_count, const CeedScalar *const *in, \
                                                                   CeedScalar *const *out)
