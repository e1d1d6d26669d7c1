// The parts of C++'s standard library that pointwise functions use. They have a namespace of their own, since each vendor's compiler
// declares a different part of the real one.
#pragma once

namespace sf_std {

// clang-format off
#define SF_UNARY(name)  using ::name;
#define SF_BINARY(name) using ::name;
#include "math-list.h"
using ::abs, ::fma, ::frexp, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lrint, ::lround, ::modf, ::nearbyint, ::signbit;
using ::size_t, ::ptrdiff_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::memcpy, ::memset;
#ifdef __CUDACC_RTC__
using ::std::initializer_list;
#endif

template <class T, T v> struct integral_constant { static constexpr T value = v; };
using true_type  = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;

template <class A, class B> struct is_same : false_type {};
template <class A>          struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool, class T = void> struct enable_if {};
template <class T>              struct enable_if<true, T> { using type = T; };
template <bool c, class T = void> using enable_if_t = typename enable_if<c, T>::type;

template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B>       struct conditional<false, A, B> { using type = B; };
template <bool c, class A, class B> using conditional_t = typename conditional<c, A, B>::type;

template <class T> struct remove_reference { using type = T; };
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
template <class T> using remove_reference_t = typename remove_reference<T>::type;

template <class T> constexpr remove_reference_t<T> &&move(T &&x) { return static_cast<remove_reference_t<T> &&>(x); }
template <class T> constexpr T &&forward(remove_reference_t<T> &x) { return static_cast<T &&>(x); }
template <class T> constexpr void swap(T &a, T &b) { T held = a; a = b; b = held; }

template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return x < low ? low : high < x ? high : x; }
template <class It, class T>  constexpr void fill(It at, It end, const T &value) { while (at != end) *at++ = value; }
template <class It, class To> constexpr To copy(It at, It end, To to) { while (at != end) *to++ = *at++; return to; }

template <class A, class B> struct pair { A first; B second; };
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <class T, size_t n> struct array {
  T items[n];
  constexpr T       &operator[](size_t i) { return items[i]; }
  constexpr const T &operator[](size_t i) const { return items[i]; }
  constexpr T       *data() { return items; }
  constexpr const T *data() const { return items; }
  constexpr T       *begin() { return items; }
  constexpr const T *begin() const { return items; }
  constexpr T       *end() { return items + n; }
  constexpr const T *end() const { return items + n; }
  constexpr size_t   size() const { return n; }
  constexpr void     fill(const T &value) { sf_std::fill(items, items + n, value); }
};

template <class T> struct numeric_limits;
#define SF_LIMITS(T, least, bottom, top, spacing, infinite, invalid) \
  template <> struct numeric_limits<T> {                             \
    static constexpr T min() { return least; }                       \
    static constexpr T lowest() { return bottom; }                   \
    static constexpr T max() { return top; }                         \
    static constexpr T epsilon() { return spacing; }                 \
    static T           infinity() { return infinite; }               \
    static T           quiet_NaN() { return invalid; }               \
  }
SF_LIMITS(double, DBL_MIN, -DBL_MAX, DBL_MAX, DBL_EPSILON, INFINITY, NAN);
SF_LIMITS(float, FLT_MIN, -FLT_MAX, FLT_MAX, FLT_EPSILON, INFINITY, NAN);
SF_LIMITS(int, INT_MIN, INT_MIN, INT_MAX, 0, 0, 0);
SF_LIMITS(long, LONG_MIN, LONG_MIN, LONG_MAX, 0, 0, 0);
// clang-format on

}  // namespace sf_std

#define std sf_std
