// Blocks that clear the output ahead of those that add to it, and the flags between them. backends/gpu/fused/launch/clearers.h has the scheme.
//
// Bit i of the flags is clearer i's. A clearer raises it only when the word 31 before its own is full, so the last 32 words that a
// worker needs vouch for all the rest.
#pragma once

SF_INLINE void sf_clear_pages(SF_GLOBAL CeedScalar *vector, CeedSize length, const SF_GLOBAL int *pages, const SF_GLOBAL int *bounds,
                              int clearer, SF_GLOBAL unsigned *flags, int threads) {
  const int first = bounds[clearer], count = bounds[clearer + 1] - first;

  // The pages' numbers are read several at a time, since each read waits behind the stores before it.
  SF_LOOP (round, (count + 7) / 8) {
    int numbers[8];

    SF_FOR (i, 8) numbers[i] = pages[first + (8 * round + i < count ? 8 * round + i : count - 1)];
    SF_LOOP (pass, (SF_PAGE_ENTRIES + threads - 1) / threads) {
      const int place = pass * threads + sf_thread();

      SF_FOR (i, 8) {
        const CeedSize entry = (CeedSize)numbers[i] * SF_PAGE_ENTRIES + place;

        if (8 * round + i < count && place < SF_PAGE_ENTRIES && entry < length) vector[entry] = 0;
      }
    }
  }
  while (sf_thread() == 0 && clearer / 32 >= 31 && ~sf_flags_read(flags + clearer / 32 - 31)) continue;
  sf_barrier();
  if (sf_thread() == 0) sf_flags_raise(flags + clearer / 32, 1u << clearer % 32);
}

// The thread's word of the first `needed` flags, which is full if it has none. A worker looks early, and mostly need not look again.
SF_INLINE unsigned sf_clears_peek(const SF_GLOBAL unsigned *flags, int needed) {
  const int word = (needed + 31) / 32 - 1 - sf_thread();

  return sf_thread() < 32 && word >= 0 ? sf_flags_read(flags + word) : ~0u;
}

// A barrier must follow.
SF_INLINE void sf_clears_await(const SF_GLOBAL unsigned *flags, int needed, unsigned seen) {
  const unsigned spare = sf_thread() == 0 && needed % 32 ? ~0u << needed % 32 : 0;

  while (~(seen | spare)) seen = sf_clears_peek(flags, needed);
}
