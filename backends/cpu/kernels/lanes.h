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

// The one number of a batch's prefetching that a kernel keeps in a register, between pace_take and pace_return.
typedef struct {
  Prefetching *prefetching;
  int64_t      wait;
} Pace;

INLINE Pace pace_take(Batch *batch) { return (Pace){&batch->prefetching, batch->prefetching.wait}; }
INLINE void pace_return(Pace pace) { pace.prefetching->wait = pace.wait; }

INLINE void burst_make(Prefetching *prefetching) {
  const Fetch    *fetch    = prefetching->fetch;
  const uint32_t *position = prefetching->position;
  UNROLLED for (int k = 0; k < BURST_LINES; k++) {
    const uintptr_t address = fetch->base + (uintptr_t)position[k] * POSITION_BYTES;
    __builtin_prefetch((const void *)address, 0, 2);  // NOLINT(performance-no-int-to-ptr): it may pass the array's end
  }
  prefetching->position = position + BURST_LINES;
  if (__builtin_expect(prefetching->position >= fetch->end, false)) {
    prefetching->fetch    = fetch->next;
    prefetching->position = fetch->next->positions;
  }
}

INLINE void pace_advance(Pace *pace, int work) {
  for (pace->wait -= work * WORK_COST; pace->wait < 0;) {
    Prefetching *prefetching = pace->prefetching;
    __asm__ volatile("" : "+r"(prefetching));  // or the compiler keeps its members in registers, which the kernels need
    burst_make(prefetching);
    pace->wait += prefetching->interval;
  }
}

// All three at once, for a loop that is not tight.
INLINE void pace_step(Batch *batch, int work) {
  Pace pace = pace_take(batch);
  pace_advance(&pace, work);
  pace_return(pace);
}
