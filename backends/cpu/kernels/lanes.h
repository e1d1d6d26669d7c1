// The SIMD vector of LANE_BYTES bytes, and its exchange with the memory of one element in each lane.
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

typedef CeedScalar Lanes __attribute__((vector_size(LANE_BYTES)));
typedef CeedScalar Pair __attribute__((vector_size(2 * sizeof(CeedScalar)), aligned(sizeof(CeedScalar))));

enum { LANES = LANE_BYTES / sizeof(CeedScalar) };

INLINE Lanes *batch_packs(const Batch *batch, int at) { return (Lanes *)batch->work + at; }

INLINE void pace_advance(Pace *pace, int work) {
  for (pace->credit += pace->rate * work; pace->credit > 0; pace->credit -= LINE_COST, pace->next += CACHE_LINE) {
    __builtin_prefetch((const void *)pace->next, 0, 2);  // NOLINT(performance-no-int-to-ptr): it may pass the array's end
    __asm__("" : "+r"(pace->credit));                    // or the compiler counts the rounds first, which costs more than they do
  }
}

#if LANE_BYTES > 16
#include <immintrin.h>
#define HAS_SHUFFLES (sizeof(CeedScalar) == sizeof(double))
#else
#define HAS_SHUFFLES false
#endif

// Four entries of each lane's row are the unit of a transposition: a load that inserts does the first of its rounds.
#if LANE_BYTES == 64
INLINE __m256d row_load(const CeedScalar *row, int count) {
  return count == 4 ? _mm256_loadu_pd((const double *)row) : _mm256_maskz_loadu_pd((1 << count) - 1, row);
}

INLINE void shuffled_load(const CeedScalar *const rows[LANES], int count, Lanes quad[4]) {
  __m512d both[4];
  UNROLLED for (int k = 0; k < 4; k++) {
    const int lane = k / 2 * 4 + k % 2;
    both[k]        = _mm512_insertf64x4(_mm512_castpd256_pd512(row_load(rows[lane], count)), row_load(rows[lane + 2], count), 1);
  }
  const __m512d even[2] = {_mm512_unpacklo_pd(both[0], both[1]), _mm512_unpacklo_pd(both[2], both[3])};
  const __m512d odd[2]  = {_mm512_unpackhi_pd(both[0], both[1]), _mm512_unpackhi_pd(both[2], both[3])};
  quad[0]               = (Lanes)_mm512_shuffle_f64x2(even[0], even[1], 0x88);
  quad[1]               = (Lanes)_mm512_shuffle_f64x2(odd[0], odd[1], 0x88);
  quad[2]               = (Lanes)_mm512_shuffle_f64x2(even[0], even[1], 0xdd);
  quad[3]               = (Lanes)_mm512_shuffle_f64x2(odd[0], odd[1], 0xdd);
}

INLINE void shuffled_rows(const Lanes quad[4], __m256d rows[8]) {
  UNROLLED for (int half = 0; half < 2; half++) {
    const __m512i picks = half ? _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15) : _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
    const __m512d even  = _mm512_permutex2var_pd((__m512d)quad[0], picks, (__m512d)quad[2]);
    const __m512d odd   = _mm512_permutex2var_pd((__m512d)quad[1], picks, (__m512d)quad[3]);
    const __m512d low = _mm512_unpacklo_pd(even, odd), high = _mm512_unpackhi_pd(even, odd);
    rows[4 * half]     = _mm512_castpd512_pd256(low);
    rows[4 * half + 1] = _mm512_castpd512_pd256(high);
    rows[4 * half + 2] = _mm512_extractf64x4_pd(low, 1);
    rows[4 * half + 3] = _mm512_extractf64x4_pd(high, 1);
  }
}

INLINE Lanes shuffled_factors(const int8_t *factors) {
  return (Lanes)_mm512_cvtepi32_pd(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)factors)));
}
#elif LANE_BYTES == 32
INLINE __m128d half_load(const CeedScalar *row, int count) {
  return count == 1 ? _mm_load_sd((const double *)row) : _mm_loadu_pd((const double *)row);
}

INLINE void shuffled_load(const CeedScalar *const rows[LANES], int count, Lanes quad[4]) {
  UNROLLED for (int k = 0; k < count; k += 2) {
    const __m256d even = _mm256_set_m128d(half_load(rows[2] + k, count - k), half_load(rows[0] + k, count - k));
    const __m256d odd  = _mm256_set_m128d(half_load(rows[3] + k, count - k), half_load(rows[1] + k, count - k));
    quad[k]            = (Lanes)_mm256_unpacklo_pd(even, odd);
    quad[k + 1]        = (Lanes)_mm256_unpackhi_pd(even, odd);
  }
}

INLINE void shuffled_rows(const Lanes quad[4], __m256d rows[4]) {
  const __m256d even[2] = {_mm256_unpacklo_pd((__m256d)quad[0], (__m256d)quad[1]), _mm256_unpacklo_pd((__m256d)quad[2], (__m256d)quad[3])};
  const __m256d odd[2]  = {_mm256_unpackhi_pd((__m256d)quad[0], (__m256d)quad[1]), _mm256_unpackhi_pd((__m256d)quad[2], (__m256d)quad[3])};
  rows[0]               = _mm256_permute2f128_pd(even[0], even[1], 0x20);
  rows[1]               = _mm256_permute2f128_pd(odd[0], odd[1], 0x20);
  rows[2]               = _mm256_permute2f128_pd(even[0], even[1], 0x31);
  rows[3]               = _mm256_permute2f128_pd(odd[0], odd[1], 0x31);
}

INLINE Lanes shuffled_factors(const int8_t *factors) {
  int32_t bytes;
  memcpy(&bytes, factors, sizeof bytes);
  return (Lanes)_mm256_cvtepi32_pd(_mm_cvtepi8_epi32(_mm_cvtsi32_si128(bytes)));
}
#endif

// An initialiser compiles to better code than setting lane after lane.
INLINE Lanes single_load(const CeedScalar *const rows[LANES], CeedSize i) {
#if LANE_BYTES == 64 && !defined(SUMFACT_SINGLE_PRECISION)
  return (Lanes){rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i], rows[5][i], rows[6][i], rows[7][i]};
#elif LANE_BYTES == 32 && !defined(SUMFACT_SINGLE_PRECISION)
  return (Lanes){rows[0][i], rows[1][i], rows[2][i], rows[3][i]};
#else
  Lanes single                                                   = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) single[lane] = rows[lane][i];
  return single;
#endif
}

// Loads the first 2 to 4 entries of each row.
INLINE void quad_load(const CeedScalar *const rows[LANES], int count, Lanes quad[4]) {
#if LANE_BYTES > 16
  if (HAS_SHUFFLES) {
    shuffled_load(rows, count, quad);
    return;
  }
#endif
  UNROLLED for (int k = 0; k < count; k++) quad[k] = single_load(rows, k);
}

// The lanes are added one after another in these three, since rows may overlap.
INLINE void single_put(CeedScalar *const rows[LANES], CeedSize i, const Lanes *single, bool adds) {
  const CeedScalar *values                                        = (const CeedScalar *)single;
  UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane][i] = adds ? rows[lane][i] + values[lane] : values[lane];
}

INLINE void pair_put(CeedScalar *const rows[LANES], CeedSize i, const Lanes *first, const Lanes *second, bool adds) {
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    const Pair values = {((const CeedScalar *)first)[lane], ((const CeedScalar *)second)[lane]};
    Pair      *to     = (Pair *)(rows[lane] + i);
    *to               = adds ? *to + values : values;
  }
}

INLINE void quad_put(CeedScalar *const rows[LANES], const Lanes quad[4], bool adds) {
#if LANE_BYTES > 16
  if (HAS_SHUFFLES) {
    __m256d values[LANES];
    shuffled_rows(quad, values);
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
      double *to = (double *)rows[lane];
      if (adds) values[lane] += _mm256_loadu_pd(to);
      _mm256_storeu_pd(to, values[lane]);
    }
    return;
  }
#endif
  pair_put(rows, 0, &quad[0], &quad[1], adds);
  pair_put(rows, 2, &quad[2], &quad[3], adds);
}

INLINE Lanes factors_load(const int8_t *factors) {
#if LANE_BYTES > 16
  if (HAS_SHUFFLES) return shuffled_factors(factors);
#endif
  Lanes lanes                                                   = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) lanes[lane] = factors[lane];
  return lanes;
}
