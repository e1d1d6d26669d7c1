// The passes that put the entries of each node in order, for sums that are the same on every run.
//
// A node's chain starts in its bin, and goes on from entry i in links[2 i + 1]. A link is one more than the number of an entry, counted
// from the first that was chained. The end of a chain is 0, or SF_PLACED if an earlier window of elements has had the node.
#pragma once

#include "pass.h"

#define SF_PLACED (~0u)

SF_INLINE bool                sf_is_link(unsigned link) { return link && link != SF_PLACED; }
SF_INLINE SF_GLOBAL unsigned *sf_link_after(const SfPass *pass, unsigned link) { return pass->links + 2 * (CeedSize)link - 1; }

// Over some entries, in any order. Marked nodes are left out. At points `size` is 1, and every element is padded to `elem_size` entries.
SF_INLINE void sf_pass_chain(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (entry) {
    const unsigned link     = (unsigned)(entry - pass->begin + 1);
    CeedSize       position = entry;

    if (pass->size) {
      const CeedSize elem = sf_quotient(entry, pass->elem_size);

      position += pass->offsets[elem] - elem * pass->elem_size;
      if (position >= pass->offsets[elem + 1]) continue;
    }
    const CeedSize bin = sf_bin(pass, pass->offsets[position]);

    if (!sf_is_marked(pass, bin)) *sf_link_after(pass, link) = sf_count_exchange(pass->bins + bin, link);
  }
}

// Sorts a chain by insertion, and returns its length. A single worker leaves it in falling order, which takes one step for each entry.
SF_INLINE unsigned sf_chain_sort(const SfPass *pass, CeedSize bin) {
  unsigned link = pass->bins[bin], end = link, length = 0;

  SF_ROLLED for (; sf_is_link(end); length++) end = *sf_link_after(pass, end);
  pass->bins[bin]                                 = end;
  SF_ROLLED while (sf_is_link(link)) {
    const unsigned      next  = *sf_link_after(pass, link);
    SF_GLOBAL unsigned *place = pass->bins + bin;

    SF_ROLLED while (sf_is_link(*place) && *place < link) place = sf_link_after(pass, *place);
    *sf_link_after(pass, link)                                  = *place;
    *place                                                      = link;
    link                                                        = next;
  }
  return length;
}

// Over the bins: sorts the chains, and sets links[2 i] to the link before entry i.
SF_INLINE void sf_pass_link(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (bin) {
    unsigned previous = 0;

    sf_chain_sort(pass, bin);
    SF_ROLLED for (unsigned link = pass->bins[bin]; link; link = *sf_link_after(pass, link)) {
      sf_link_after(pass, link)[-1] = previous;
      previous                      = link;
    }
  }
}

// The next two passes sort the nodes by the falling length of their chains, of at most `size`, and keep their order among equals. So each
// worker takes consecutive bins, and has its own counter for each length.
SF_INLINE CeedSize sf_first_bin(const SfPass *pass, CeedSize worker) { return pass->num_bins * worker / pass->num_workers; }

SF_INLINE SF_GLOBAL unsigned *sf_own_counter(const SfPass *pass, CeedSize worker, unsigned length) {
  return pass->work + (pass->size - length) * pass->num_workers + worker;
}

// Sorts the chains, and counts them.
SF_INLINE void sf_pass_tally(const SfPass *pass, CeedSize worker) {
  SF_ROLLED for (CeedSize bin = sf_first_bin(pass, worker), end = sf_first_bin(pass, worker + 1); bin < end; bin++) {
    if (sf_is_link(pass->bins[bin])) ++*sf_own_counter(pass, worker, sf_chain_sort(pass, bin));
  }
}

// With the counters turned into positions, lists the nodes in `out`, and sets links[2 i] to the place of entry i in the buffer of an
// ordered sum. `table` has the start of each rank there. jit-source/fused/sum.h reads the result.
SF_INLINE void sf_pass_place(const SfPass *pass, CeedSize worker) {
  SF_ROLLED for (CeedSize bin = sf_first_bin(pass, worker), end = sf_first_bin(pass, worker + 1); bin < end; bin++) {
    unsigned link = pass->bins[bin], length = 0;

    SF_ROLLED for (; sf_is_link(link); length++) link = *sf_link_after(pass, link);
    if (!length) continue;
    const unsigned position = (*sf_own_counter(pass, worker, length))++;
    const unsigned offset   = (unsigned)sf_bin_offset(pass, bin);

    pass->out[position] = link == SF_PLACED ? ~offset : offset;
    link                = pass->bins[bin];
    SF_ROLLED for (unsigned rank = 0; rank < length; rank++) {
      sf_link_after(pass, link)[-1] = pass->table[rank] + position;
      link                          = *sf_link_after(pass, link);
    }
    pass->bins[bin] = SF_PLACED;
  }
}
