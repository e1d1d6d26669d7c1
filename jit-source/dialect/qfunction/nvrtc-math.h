// What NVRTC lacks of math.h: its special values, and functions of integers or of mixed types, which C computes in double precision.
#pragma once

// Of the ways to spell them, only these are constants in every release.
#define INFINITY (1.0f / 0.0f)
#define NAN      (0.0f / 0.0f)
#define HUGE_VAL ((double)INFINITY)

// clang-format off
// `type` exists for arithmetic types alone, so the functions below leave the user's own number types to the user's overloads.
template <class T> struct sf_number {};
#define SF_NUMBER(T) template <> struct sf_number<T> { using type = double; };
SF_NUMBER(int) SF_NUMBER(unsigned) SF_NUMBER(long) SF_NUMBER(unsigned long) SF_NUMBER(long long) SF_NUMBER(float) SF_NUMBER(double)

#define SF_UNARY(name) \
  template <class T, class Real = typename sf_number<T>::type> Real name(T x) { return name((Real)x); }
#define SF_BINARY(name) \
  template <class A, class B, class Real = typename sf_number<A>::type, class = typename sf_number<B>::type> \
  Real name(A x, B y) { return name((Real)x, (Real)y); }

#include "math-list.h"

// Before 12.3, pow with an integer exponent calls a function that nothing defines.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1203
template <class A, class B, class Real = typename sf_number<A>::type, class = typename sf_number<B>::type>
Real sf_pow(A x, B y) { return pow((Real)x, (Real)y); }
inline float sf_pow(float x, float y) { return powf(x, y); }
#define pow sf_pow
#endif
// clang-format on
