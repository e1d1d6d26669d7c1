// Transpositions between packs and the memory of one element in each lane, on x86-64.
//
// Four entries of each lane's row are the unit: `shuffled_load` makes up to four packs of them, and `shuffled_rows` goes back. A load that
// inserts does the first round of a transposition.
#pragma once

#include <immintrin.h>

#include "backends/cpu/kernels/lanes.h"

typedef Real Quad __attribute__((vector_size(4 * sizeof(Real)), aligned(sizeof(Real))));

#if LANE_BYTES == 64 && REAL_BYTES == 8
INLINE __m256d row_load(const Real *row, int count) {
  return count == 4 ? _mm256_loadu_pd(row) : _mm256_maskz_loadu_pd((1 << count) - 1, row);
}

INLINE void shuffled_load(const Real *const rows[LANES], int count, Lanes quad[4]) {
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

INLINE void shuffled_rows(const Lanes quad[4], Quad rows[LANES]) {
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
#elif LANE_BYTES == 32 && REAL_BYTES == 8
INLINE __m128d half_load(const Real *row, int count) { return count == 1 ? _mm_load_sd(row) : _mm_loadu_pd(row); }

INLINE void shuffled_load(const Real *const rows[LANES], int count, Lanes quad[4]) {
  UNROLLED for (int k = 0; k < count; k += 2) {
    const __m256d even = _mm256_set_m128d(half_load(rows[2] + k, count - k), half_load(rows[0] + k, count - k));
    const __m256d odd  = _mm256_set_m128d(half_load(rows[3] + k, count - k), half_load(rows[1] + k, count - k));
    quad[k]            = (Lanes)_mm256_unpacklo_pd(even, odd);
    quad[k + 1]        = (Lanes)_mm256_unpackhi_pd(even, odd);
  }
}

INLINE void shuffled_rows(const Lanes quad[4], Quad rows[LANES]) {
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
#elif LANE_BYTES == 64
INLINE __m128 row_load(const Real *row, int count) { return count == 4 ? _mm_loadu_ps(row) : _mm_maskz_loadu_ps((1 << count) - 1, row); }

// Transposes each 128-bit section of four packs.
INLINE void sections_transpose(const Lanes in[4], Lanes out[4]) {
  const __m512 low[2]  = {_mm512_unpacklo_ps(in[0], in[1]), _mm512_unpacklo_ps(in[2], in[3])};
  const __m512 high[2] = {_mm512_unpackhi_ps(in[0], in[1]), _mm512_unpackhi_ps(in[2], in[3])};
  out[0]               = _mm512_shuffle_ps(low[0], low[1], 0x44);
  out[1]               = _mm512_shuffle_ps(low[0], low[1], 0xee);
  out[2]               = _mm512_shuffle_ps(high[0], high[1], 0x44);
  out[3]               = _mm512_shuffle_ps(high[0], high[1], 0xee);
}

INLINE Lanes sections_load(const Real *const *rows, int count) {
  __m512 sections = _mm512_castps128_ps512(row_load(rows[0], count));
  sections        = _mm512_insertf32x4(sections, row_load(rows[4], count), 1);
  sections        = _mm512_insertf32x4(sections, row_load(rows[8], count), 2);
  return _mm512_insertf32x4(sections, row_load(rows[12], count), 3);
}

INLINE void sections_split(Lanes sections, Quad *rows) {
  rows[0]  = _mm512_castps512_ps128(sections);
  rows[4]  = _mm512_extractf32x4_ps(sections, 1);
  rows[8]  = _mm512_extractf32x4_ps(sections, 2);
  rows[12] = _mm512_extractf32x4_ps(sections, 3);
}

INLINE Lanes shuffled_factors(const int8_t *factors) {
  return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)factors)));
}
#elif LANE_BYTES == 32
INLINE __m128 row_load(const Real *row, int count) {
  if (count == 4) return _mm_loadu_ps(row);
  const __m128 pair = _mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)row));
  return count == 2 ? pair : _mm_insert_ps(pair, _mm_load_ss(row + 2), 0x20);
}

INLINE void sections_transpose(const Lanes in[4], Lanes out[4]) {
  const __m256 low[2]  = {_mm256_unpacklo_ps(in[0], in[1]), _mm256_unpacklo_ps(in[2], in[3])};
  const __m256 high[2] = {_mm256_unpackhi_ps(in[0], in[1]), _mm256_unpackhi_ps(in[2], in[3])};
  out[0]               = _mm256_shuffle_ps(low[0], low[1], 0x44);
  out[1]               = _mm256_shuffle_ps(low[0], low[1], 0xee);
  out[2]               = _mm256_shuffle_ps(high[0], high[1], 0x44);
  out[3]               = _mm256_shuffle_ps(high[0], high[1], 0xee);
}

INLINE Lanes sections_load(const Real *const *rows, int count) {
  return _mm256_set_m128(row_load(rows[4], count), row_load(rows[0], count));
}

INLINE void sections_split(Lanes sections, Quad *rows) {
  rows[0] = _mm256_castps256_ps128(sections);
  rows[4] = _mm256_extractf128_ps(sections, 1);
}

INLINE Lanes shuffled_factors(const int8_t *factors) {
  return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)factors)));
}
#endif

#if REAL_BYTES == 4
INLINE void shuffled_load(const Real *const rows[LANES], int count, Lanes quad[4]) {
  Lanes sections[4];
  UNROLLED for (int k = 0; k < 4; k++) sections[k] = sections_load(rows + k, count);
  sections_transpose(sections, quad);
}

INLINE void shuffled_rows(const Lanes quad[4], Quad rows[LANES]) {
  Lanes sections[4];
  sections_transpose(quad, sections);
  UNROLLED for (int k = 0; k < 4; k++) sections_split(sections[k], rows + k);
}
#endif

// For pairs of neighbouring lanes: both set to the first, or to the second; every pair set to two scalars; and the firsts, or the
// seconds, of two packs side by side.
#if LANE_BYTES == 64 && REAL_BYTES == 8
INLINE Lanes evens_double(Lanes pack) { return _mm512_movedup_pd(pack); }
INLINE Lanes odds_double(Lanes pack) { return _mm512_permute_pd(pack, 0xff); }
INLINE Lanes pair_broadcast(const Real *pair) { return _mm512_broadcast_f64x2(_mm_loadu_pd(pair)); }
INLINE Lanes evens_merge(Lanes a, Lanes b) { return _mm512_unpacklo_pd(a, b); }
INLINE Lanes odds_merge(Lanes a, Lanes b) { return _mm512_unpackhi_pd(a, b); }
#elif LANE_BYTES == 32 && REAL_BYTES == 8
INLINE Lanes evens_double(Lanes pack) { return _mm256_movedup_pd(pack); }
INLINE Lanes odds_double(Lanes pack) { return _mm256_permute_pd(pack, 0xf); }
INLINE Lanes pair_broadcast(const Real *pair) { return _mm256_broadcast_pd((const __m128d *)pair); }
INLINE Lanes evens_merge(Lanes a, Lanes b) { return _mm256_unpacklo_pd(a, b); }
INLINE Lanes odds_merge(Lanes a, Lanes b) { return _mm256_unpackhi_pd(a, b); }
#else
INLINE int64_t pair_bits(const Real *pair) {
  int64_t bits;
  memcpy(&bits, pair, sizeof bits);
  return bits;
}
#if LANE_BYTES == 64
INLINE Lanes evens_double(Lanes pack) { return _mm512_moveldup_ps(pack); }
INLINE Lanes odds_double(Lanes pack) { return _mm512_movehdup_ps(pack); }
INLINE Lanes pair_broadcast(const Real *pair) { return (Lanes)_mm512_set1_epi64(pair_bits(pair)); }
INLINE Lanes evens_merge(Lanes a, Lanes b) { return _mm512_mask_moveldup_ps(a, 0xaaaa, b); }
INLINE Lanes odds_merge(Lanes a, Lanes b) { return _mm512_mask_movehdup_ps(b, 0x5555, a); }
#else
INLINE Lanes evens_double(Lanes pack) { return _mm256_moveldup_ps(pack); }
INLINE Lanes odds_double(Lanes pack) { return _mm256_movehdup_ps(pack); }
INLINE Lanes pair_broadcast(const Real *pair) { return (Lanes)_mm256_set1_epi64x(pair_bits(pair)); }
INLINE Lanes evens_merge(Lanes a, Lanes b) { return _mm256_blend_ps(a, evens_double(b), 0xaa); }
INLINE Lanes odds_merge(Lanes a, Lanes b) { return _mm256_blend_ps(odds_double(a), b, 0xaa); }
#endif
#endif
