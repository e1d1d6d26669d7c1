// What hipRTC predefines, for a host C++ compiler. It comes before every source that the HIP double compiles.
#include "kernel.h"

typedef __SIZE_TYPE__    size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define __HIPCC_RTC__          1
#define __HIP_DEVICE_COMPILE__ 1
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __shared__      static __attribute__((section("hip_shared")))
// The double finds kernels by these marks in the preprocessed text.
#define __global__                      __attribute__((hot, used))
#define __launch_bounds__(threads, ...) __attribute__((deprecated("threads " HIP_QUOTE(threads))))
#define HIP_QUOTE(text)                 #text

#define __builtin_nontemporal_load(address)         (*(address))
#define __builtin_nontemporal_store(value, address) (*(address) = (value))

extern "C" {
extern char __start_hip_shared[] __attribute__((weak, visibility("hidden"))),
    __stop_hip_shared[] __attribute__((weak, visibility("hidden")));
Grid hip_grid = {{}, {}, {}, {}, nullptr, __start_hip_shared, __stop_hip_shared};

void  *memcpy(void *, const void *, size_t);
void  *memset(void *, int, size_t);
int    printf(const char *, ...);
int    abs(int);
long   labs(long), lrint(double), lround(double);
double frexp(double, int *), ldexp(double, int), scalbn(double, int), modf(double, double *), fma(double, double, double);

#define HIP_UNARY(name) \
  double name(double);  \
  float  name##f(float);
#define HIP_BINARY(name)       \
  double name(double, double); \
  float  name##f(float, float);
// clang-format off
HIP_UNARY(acos) HIP_UNARY(acosh) HIP_UNARY(asin) HIP_UNARY(asinh) HIP_UNARY(atan) HIP_UNARY(atanh) HIP_UNARY(cbrt) HIP_UNARY(ceil)
HIP_UNARY(cos) HIP_UNARY(cosh) HIP_UNARY(erf) HIP_UNARY(erfc) HIP_UNARY(exp) HIP_UNARY(exp2) HIP_UNARY(expm1) HIP_UNARY(fabs)
HIP_UNARY(floor) HIP_UNARY(lgamma) HIP_UNARY(log) HIP_UNARY(log10) HIP_UNARY(log1p) HIP_UNARY(log2) HIP_UNARY(logb) HIP_UNARY(nearbyint)
HIP_UNARY(rint) HIP_UNARY(round) HIP_UNARY(sin) HIP_UNARY(sinh) HIP_UNARY(sqrt) HIP_UNARY(tan) HIP_UNARY(tanh) HIP_UNARY(tgamma)
HIP_UNARY(trunc) HIP_BINARY(atan2) HIP_BINARY(copysign) HIP_BINARY(fdim) HIP_BINARY(fmax) HIP_BINARY(fmin) HIP_BINARY(fmod)
HIP_BINARY(hypot) HIP_BINARY(nextafter) HIP_BINARY(pow) HIP_BINARY(remainder)
}

inline long   abs(long x) { return labs(x); }
inline double abs(double x) { return fabs(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline bool   isfinite(double x) { return __builtin_isfinite(x); }
inline bool   isinf(double x) { return __builtin_isinf(x); }
inline bool   isnan(double x) { return __builtin_isnan(x); }
inline bool   signbit(double x) { return __builtin_signbit(x); }
template <class A, class B> auto max(A a, B b) { return a < b ? b : a; }
template <class A, class B> auto min(A a, B b) { return b < a ? b : a; }

#define threadIdx hip_grid.thread
#define blockIdx  hip_grid.block
#define blockDim  hip_grid.num_threads
#define gridDim   hip_grid.num_blocks

inline void __syncthreads() { hip_grid.barrier(); }
// Threads take turns, and only at barriers.
template <class T> T atomicAdd(T *address, T value) { return (*address += value) - value; }
template <class T> T atomicExch(T *address, T value) { const T before = *address; *address = value; return before; }
template <class T> T atomicCAS(T *address, T expected, T value) { return atomicExch(address, *address == expected ? value : *address); }
template <class T> T atomicMax(T *address, T value) { return atomicExch(address, *address < value ? value : *address); }

template <class T> constexpr int hip_size      = sizeof(T);
template <class T> constexpr int hip_size<T *> = -(int)sizeof(T *);

template <auto kernel, class... Parameters> struct HipCaller {
  static constexpr int sizes[] = {hip_size<Parameters>..., 0};
  template <class T> static T take(const char *&at) { T value; memcpy(&value, at, sizeof value); at += (sizeof value + 7) / 8 * 8; return value; }
  // Braces evaluate from left to right.
  struct Call { Call(Parameters... arguments) { kernel(arguments...); } };
  static void call(const void *arguments) { const char *at = (const char *)arguments; Call{take<Parameters>(at)...}; }
};

template <auto kernel, class... Parameters> constexpr KernelEntry hip_entry(void (*)(Parameters...), int max_threads) {
  return {HipCaller<kernel, Parameters...>::call, max_threads, sizeof...(Parameters), HipCaller<kernel, Parameters...>::sizes};
}
// clang-format on
