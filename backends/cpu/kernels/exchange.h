// The exchange between packs and the memory of one element in each lane.
#pragma once

#include "backends/cpu/kernels/lanes.h"
#if LANE_BYTES > 16
#include "backends/cpu/kernels/shuffles.h"
#endif

typedef Real Pair __attribute__((vector_size(2 * sizeof(Real)), aligned(sizeof(Real))));

// An initialiser compiles to better code than setting lane after lane.
INLINE Lanes single_load(const Real *const rows[LANES], CeedSize i) {
#if LANE_BYTES / REAL_BYTES == 16
  return (Lanes){rows[0][i], rows[1][i], rows[2][i],  rows[3][i],  rows[4][i],  rows[5][i],  rows[6][i],  rows[7][i],
                 rows[8][i], rows[9][i], rows[10][i], rows[11][i], rows[12][i], rows[13][i], rows[14][i], rows[15][i]};
#elif LANE_BYTES / REAL_BYTES == 8
  return (Lanes){rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i], rows[5][i], rows[6][i], rows[7][i]};
#elif LANE_BYTES / REAL_BYTES == 4
  return (Lanes){rows[0][i], rows[1][i], rows[2][i], rows[3][i]};
#else
  return (Lanes){rows[0][i], rows[1][i]};
#endif
}

// Loads the first 2 to 4 entries of each row.
INLINE void quad_load(const Real *const rows[LANES], int count, Lanes quad[4]) {
#if LANE_BYTES > 16
  shuffled_load(rows, count, quad);
#else
  UNROLLED for (int k = 0; k < count; k++) quad[k] = single_load(rows, k);
#endif
}

// The lanes are added one after another in these three, since rows may overlap.
INLINE void single_put(Real *const rows[LANES], CeedSize i, const Lanes *single, bool adds) {
  const Real *values                                              = (const Real *)single;
  UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane][i] = adds ? rows[lane][i] + values[lane] : values[lane];
}

INLINE void pair_put(Real *const rows[LANES], CeedSize i, const Lanes *first, const Lanes *second, bool adds) {
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    const Pair values = {((const Real *)first)[lane], ((const Real *)second)[lane]};
    Pair      *to     = (Pair *)(rows[lane] + i);
    *to               = adds ? *to + values : values;
  }
}

INLINE void quad_put(Real *const rows[LANES], const Lanes quad[4], bool adds) {
#if LANE_BYTES > 16
  Quad values[LANES];
  shuffled_rows(quad, values);
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    Quad *to = (Quad *)rows[lane];
    *to      = adds ? *to + values[lane] : values[lane];
  }
#else
  pair_put(rows, 0, &quad[0], &quad[1], adds);
  pair_put(rows, 2, &quad[2], &quad[3], adds);
#endif
}

INLINE Lanes factors_load(const int8_t *factors) {
#if LANE_BYTES > 16
  return shuffled_factors(factors);
#else
  Lanes lanes                                                   = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) lanes[lane] = factors[lane];
  return lanes;
#endif
}

// One signed byte for each lane, as integers of the size of a scalar.
INLINE Bits bytes_widen(const int8_t *bytes) {
#if LANE_BYTES == 64 && REAL_BYTES == 8
  return (Bits)_mm512_cvtepi8_epi64(_mm_loadl_epi64((const __m128i *)bytes));
#elif LANE_BYTES == 64
  return (Bits)_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)bytes));
#elif LANE_BYTES == 32 && REAL_BYTES == 8
  int32_t four;
  memcpy(&four, bytes, sizeof four);
  return (Bits)_mm256_cvtepi8_epi64(_mm_cvtsi32_si128(four));
#elif LANE_BYTES == 32
  return (Bits)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
  Bits bits                                                    = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) bits[lane] = (RealBits)bytes[lane];
  return bits;
#endif
}

#ifdef KERNELS_ARE_NARROW
// Conversions take half a pack at a time, which compilers do not find by themselves.
INLINE void half_widen(const Real *narrow, CeedScalar *wide) {
#if LANE_BYTES == 64
  _mm512_store_pd(wide, _mm512_cvtps_pd(_mm256_load_ps(narrow)));
#elif LANE_BYTES == 32
  _mm256_store_pd(wide, _mm256_cvtps_pd(_mm_load_ps(narrow)));
#else
  UNROLLED for (int lane = 0; lane < LANES / 2; lane++) wide[lane] = narrow[lane];
#endif
}

INLINE void half_narrow(const CeedScalar *wide, Real *narrow) {
#if LANE_BYTES == 64
  _mm256_store_ps(narrow, _mm512_cvtpd_ps(_mm512_loadu_pd(wide)));
#elif LANE_BYTES == 32
  _mm_store_ps(narrow, _mm256_cvtpd_ps(_mm256_loadu_pd(wide)));
#else
  *(Pair *)narrow                                                  = (Pair){(Real)wide[0], (Real)wide[1]};
#endif
}
#endif
