// The pack of LANE_BYTES bytes, and what all kernels share.
#pragma once

#include <string.h>

#include "backends/cpu/kernels/kernels.h"

// A build for debugging or for a sanitizer keeps the sizes as arguments, which compiles many times faster.
#if !defined(__OPTIMIZE__) || defined(KERNELS_ARE_PLAIN)
#define INLINE static __attribute__((noinline, unused))
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#endif

#if defined(KERNELS_ARE_NARROW) || defined(SUMFACT_SINGLE_PRECISION)
#define REAL_BYTES 4
typedef float    Real;
typedef uint32_t RealBits;
#else
#define REAL_BYTES 8
typedef double   Real;
typedef uint64_t RealBits;
#endif

typedef Real Lanes __attribute__((vector_size(LANE_BYTES)));

typedef RealBits Bits __attribute__((vector_size(LANE_BYTES)));

enum { LANES = LANE_BYTES / sizeof(Real) };

INLINE Lanes *batch_packs(const Batch *batch, int at) { return (Lanes *)batch->work + at; }

INLINE void pace_advance(Pace *pace, int work) {
  for (pace->credit += pace->rate * work; pace->credit > 0; pace->credit -= BURST_COST) {
    UNROLLED for (int k = 0; k < BURST_LINES; k++) {
      const uintptr_t address = pace->fetch->base + (uintptr_t)pace->position[k] * POSITION_BYTES;
      __builtin_prefetch((const void *)address, 0, 2);  // NOLINT(performance-no-int-to-ptr): it may pass the array's end
    }
    pace->position += BURST_LINES;
    if (__builtin_expect(pace->position >= pace->fetch->end, false)) {
      pace->fetch    = pace->fetch->next;
      pace->position = pace->fetch->positions;
    }
    __asm__("" : "+r"(pace->credit));  // or the compiler counts the rounds first, which costs more than they do
  }
}
