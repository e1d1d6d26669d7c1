// The passes that give each fine node of a multigrid transfer one entry as its owner, and check that its other entries would agree.
#pragma once

#include "pass.h"

// Over the entries: leaves in `bins` the count of entries from the first that has each node. That one is its owner.
SF_INLINE void sf_pass_first_entries(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (entry) sf_count_raise(pass->bins + sf_bin(pass, pass->offsets[entry]), (unsigned)(pass->num_entries - entry));
}

// A hash of the sum that makes an entry's value: its coarse nodes, whose offsets are in `work`, `size` for each element, and their factors.
// `table` starts with where each node's terms are in it, and a term is a coarse node of the element and the hash of its factor.
SF_INLINE unsigned sf_sum_hash(const SfPass *pass, CeedSize entry) {
  const CeedSize elem = sf_quotient(entry, pass->elem_size);
  const CeedSize node = entry - elem * pass->elem_size;
  unsigned       hash = 0;

  for (unsigned term = pass->table[node]; term < pass->table[node + 1]; term += 2) {
    const unsigned spread = sf_hash(pass->work[elem * pass->size + pass->table[term]] + 1, 32);

    hash += (spread ^ spread >> 15) * pass->table[term + 1];
  }
  return hash;
}

// Over the entries: writes to `out` the offset of an owner, and -1 for any other.
SF_INLINE void sf_pass_owners(const SfPass *pass, CeedSize worker) {
  unsigned num_owners = 0, disagrees = 0;

  SF_EACH_ITEM (entry) {
    const int      offset = pass->offsets[entry];
    const CeedSize owner  = pass->num_entries - pass->bins[sf_bin(pass, offset)];

    pass->out[entry] = (unsigned)(owner == entry ? offset : -1);
    num_owners += owner == entry;
    if (owner != entry) disagrees |= sf_sum_hash(pass, owner) != sf_sum_hash(pass, entry);
  }
  if (num_owners) sf_count_add(pass->results + SF_NUM_OWNERS, num_owners);
  sf_count_raise(pass->results + SF_DISAGREES, disagrees);
}
