// C's math.h in OpenCL C, whose own functions are overloaded: they refuse sqrt(2) and pow(x, 2), and abs returns an unsigned number.
#pragma once

#define SF_UNARY(name)                                                  \
  SF_INLINE CeedScalar sf_math_##name(CeedScalar x) { return name(x); } \
  SF_INLINE float      name##f(float x) { return name(x); }
#define SF_BINARY(name)                                                                  \
  SF_INLINE CeedScalar sf_math_##name(CeedScalar x, CeedScalar y) { return name(x, y); } \
  SF_INLINE float      name##f(float x, float y) { return name(x, y); }

#include "math-list.h"

SF_INLINE CeedScalar sf_math_fma(CeedScalar x, CeedScalar y, CeedScalar z) { return fma(x, y, z); }
SF_INLINE CeedScalar nearbyint(CeedScalar x) { return rint(x); }
SF_INLINE CeedScalar scalbn(CeedScalar x, int n) { return ldexp(x, n); }
SF_INLINE long       lround(CeedScalar x) { return (long)round(x); }
SF_INLINE long       lrint(CeedScalar x) { return (long)rint(x); }
SF_INLINE long       labs(long x) { return x < 0 ? -x : x; }

// As in C++, which a source that calls it on a real number must be.
SF_INLINE __attribute__((overloadable)) int   sf_math_abs(int x) { return x < 0 ? -x : x; }
SF_INLINE __attribute__((overloadable)) long  sf_math_abs(long x) { return labs(x); }
SF_INLINE __attribute__((overloadable)) float sf_math_abs(float x) { return fabs(x); }
#ifdef cl_khr_fp64
SF_INLINE __attribute__((overloadable)) double sf_math_abs(double x) { return fabs(x); }
#endif

// Some compilers define these names as macros.
#undef abs
#define abs sf_math_abs
#undef acos
#define acos sf_math_acos
#undef acosh
#define acosh sf_math_acosh
#undef asin
#define asin sf_math_asin
#undef asinh
#define asinh sf_math_asinh
#undef atan
#define atan sf_math_atan
#undef atan2
#define atan2 sf_math_atan2
#undef atanh
#define atanh sf_math_atanh
#undef cbrt
#define cbrt sf_math_cbrt
#undef ceil
#define ceil sf_math_ceil
#undef copysign
#define copysign sf_math_copysign
#undef cos
#define cos sf_math_cos
#undef cosh
#define cosh sf_math_cosh
#undef erf
#define erf sf_math_erf
#undef erfc
#define erfc sf_math_erfc
#undef exp
#define exp sf_math_exp
#undef exp2
#define exp2 sf_math_exp2
#undef expm1
#define expm1 sf_math_expm1
#undef fabs
#define fabs sf_math_fabs
#undef fdim
#define fdim sf_math_fdim
#undef floor
#define floor sf_math_floor
#undef fma
#define fma sf_math_fma
#undef fmax
#define fmax sf_math_fmax
#undef fmin
#define fmin sf_math_fmin
#undef fmod
#define fmod sf_math_fmod
#undef hypot
#define hypot sf_math_hypot
#undef lgamma
#define lgamma sf_math_lgamma
#undef log
#define log sf_math_log
#undef log10
#define log10 sf_math_log10
#undef log1p
#define log1p sf_math_log1p
#undef log2
#define log2 sf_math_log2
#undef logb
#define logb sf_math_logb
#undef nextafter
#define nextafter sf_math_nextafter
#undef pow
#define pow sf_math_pow
#undef remainder
#define remainder sf_math_remainder
#undef rint
#define rint sf_math_rint
#undef round
#define round sf_math_round
#undef sin
#define sin sf_math_sin
#undef sinh
#define sinh sf_math_sinh
#undef sqrt
#define sqrt sf_math_sqrt
#undef tan
#define tan sf_math_tan
#undef tanh
#define tanh sf_math_tanh
#undef tgamma
#define tgamma sf_math_tgamma
#undef trunc
#define trunc sf_math_trunc
