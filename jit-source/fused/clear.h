// Blocks that clear the output ahead of those that add to it. backends/gpu/fused/launch/clearers.h has the scheme.
//
// Word 0 of the flags counts the tickets that have been taken, and the words after it have a bit for each share of the pages. The holder of
// a ticket raises its bit only when the word 31 before its own is full, so the last 32 words that a worker needs vouch for all the rest.
#pragma once

// Clears one share of the pages, with all the threads of a block. Their numbers are first read together into `numbers`, since a read that
// follows the stores would wait behind them.
SF_INLINE void sf_clear_share(SF_GLOBAL sf_entry *vector, CeedSize length, const SF_GLOBAL int *pages, const SF_GLOBAL int *bounds,
                              int share, int threads, SF_SHARED int *numbers) {
  const int first = bounds[share], count = bounds[share + 1] - first;

  SF_LOOP (pass, (count + threads - 1) / threads) {
    const int page = pass * threads + sf_thread();

    if (page < count) numbers[page] = pages[first + page];
  }
  sf_barrier();
  SF_PAIRS (page, count) {
    SF_FOR (pass, (SF_PAGE_ENTRIES + threads - 1) / threads) {
      const int      place = pass * threads + sf_thread();
      const CeedSize entry = (CeedSize)numbers[page] * SF_PAGE_ENTRIES + place;

      if (place < SF_PAGE_ENTRIES && entry < length) vector[entry] = 0;
    }
  }
}

// Earlier tickets are held by threads that are running, so this wait ends.
SF_INLINE void sf_share_finish(SF_GLOBAL unsigned *flags, int share) {
  SF_GLOBAL unsigned *word = flags + 1 + share / 32;

  if (share / 32 >= 31) {
    while (~sf_flags_read(word - 31)) continue;
    sf_flags_acquire(word - 31);
  }
  sf_flags_raise(word, 1u << share % 32);
}

// The work of a clearer. A worker may have taken its ticket, and then the last clearers find no share left. `room` holds the ticket, and
// after it the numbers of the share's pages.
SF_INLINE void sf_clear_next_share(SF_GLOBAL sf_entry *vector, CeedSize length, const SF_GLOBAL int *pages, const SF_GLOBAL int *bounds,
                                   SF_GLOBAL unsigned *flags, int num_shares, int threads, SF_SHARED int *room) {
  if (sf_thread() == 0) room[0] = sf_flags_ticket(flags);
  sf_barrier();
  const int share = room[0];

  if (share >= num_shares) return;
  sf_clear_share(vector, length, pages, bounds, share, threads, room + 1);
  sf_barrier();
  if (sf_thread() == 0) sf_share_finish(flags, share);
}

// The word of flags that a thread watches for the first `needed` shares, or one below 1 if it watches none.
SF_INLINE int sf_watched_word(int needed) { return sf_thread() < 32 ? (needed + 31) / 32 - sf_thread() : 0; }

// A worker looks early, and mostly need not look again.
SF_INLINE unsigned sf_clears_peek(const SF_GLOBAL unsigned *flags, int needed) {
  return sf_watched_word(needed) > 0 ? sf_flags_read(flags + sf_watched_word(needed)) : ~0u;
}

// Waits until the first `needed` shares are clear. The thread clears those that nobody has taken, since their clearers may be waiting for
// this block's place. A barrier must follow.
SF_INLINE void sf_clears_await(SF_GLOBAL sf_entry *vector, CeedSize length, const SF_GLOBAL int *pages, const SF_GLOBAL int *bounds,
                               SF_GLOBAL unsigned *flags, int num_shares, int needed, unsigned seen) {
  const unsigned spare = sf_thread() == 0 && needed % 32 ? ~0u << needed % 32 : 0;

  if (sf_watched_word(needed) <= 0) return;
  if (~(seen | spare)) seen = sf_clears_peek(flags, needed);
  while (~(seen | spare)) {
    const int share = (int)sf_flags_read(flags) < needed ? sf_flags_ticket(flags) : num_shares;

    if (share < num_shares) {
      SF_LOOP (page, bounds[share + 1] - bounds[share]) {
        const CeedSize first = (CeedSize)pages[bounds[share] + page] * SF_PAGE_ENTRIES;

        SF_LOOP (place, length - first < SF_PAGE_ENTRIES ? length - first : SF_PAGE_ENTRIES) vector[first + place] = 0;
      }
      sf_share_finish(flags, share);
    }
    seen = sf_clears_peek(flags, needed);
  }
  sf_flags_acquire(flags + sf_watched_word(needed));
}
