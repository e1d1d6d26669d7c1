// The passes of a restriction's survey.
#pragma once

#include "pass.h"

// Over the entries. A negative offset counts as a very high one.
SF_INLINE void sf_pass_bounds(const SfPass *pass, CeedSize worker) {
  unsigned highest = 0, not_lowest = 0;

  SF_EACH_ITEM (entry) {
    const unsigned offset = (unsigned)pass->offsets[entry];

    highest    = offset > highest ? offset : highest;
    not_lowest = ~offset > not_lowest ? ~offset : not_lowest;
  }
  sf_count_raise(pass->results + SF_HIGHEST, highest);
  sf_count_raise(pass->results + SF_NOT_LOWEST, not_lowest);
}

// Over the entries: gives each node a bin, and counts its entries in `bins`.
SF_INLINE void sf_pass_count(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (entry) sf_count_add(pass->bins + sf_bin_claim(pass, pass->offsets[entry]), 1);
}

// Over the bins: writes those counts to all components of the nodes, in a vector at `out`.
SF_INLINE void sf_pass_multiplicity(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (bin) {
    if (!pass->bins[bin]) continue;
    SF_GLOBAL CeedScalar *node = (SF_GLOBAL CeedScalar *)pass->out + sf_bin_offset(pass, bin);

    SF_ROLLED for (int comp = 0; comp < pass->num_comp; comp++) node[comp * pass->comp_stride] = (CeedScalar)pass->bins[bin];
  }
}

// Over the words of `classes`, from those counts.
SF_INLINE void sf_pass_classify(const SfPass *pass, CeedSize worker) {
  unsigned most = 0, num_unshared = 0;

  SF_EACH_ITEM (word) {
    unsigned classes = 0;

    SF_ROLLED for (int i = 0; i < SF_BINS_PER_WORD; i++) {
      const unsigned count = pass->bins[word * SF_BINS_PER_WORD + i];

      classes |= (count < SF_SHARED_NODE ? count : (unsigned)SF_SHARED_NODE) << 2 * i;
      most = count > most ? count : most;
      num_unshared += count == 1;
    }
    pass->classes[word] = classes;
  }
  sf_count_raise(pass->results + SF_MOST_ENTRIES, most);
  if (num_unshared) sf_count_add(pass->results + SF_NUM_UNSHARED, num_unshared);
}

// Over the bins: whether a later component of one node is the first of another.
SF_INLINE void sf_pass_aliases(const SfPass *pass, CeedSize worker) {
  unsigned has_aliases = 0;

  SF_EACH_ITEM (bin) {
    if (sf_bin_class(pass, bin) == SF_UNUSED) continue;
    SF_ROLLED for (int comp = 1; comp < pass->num_comp; comp++) {
      has_aliases |= sf_bin_class(pass, sf_bin(pass, sf_bin_offset(pass, bin) + comp * pass->comp_stride)) != SF_UNUSED;
    }
  }
  sf_count_raise(pass->results + SF_HAS_ALIASES, has_aliases);
}

// Where an index is, or would go, in the worker's own hash table of 2^size keys. The workers' tables are interleaved in `work`.
SF_INLINE SF_GLOBAL unsigned *sf_own_key(const SfPass *pass, CeedSize worker, CeedSize index) {
  SF_ROLLED for (CeedSize place = sf_hash((unsigned)index, (int)pass->size);; place = (place + 1) & (((CeedSize)1 << pass->size) - 1)) {
    SF_GLOBAL unsigned *key = pass->work + place * pass->num_workers + worker;

    if (!*key || *key == index + 1) return key;
  }
}

// Over the elements: sets `out` for those that reach an entry of the vector twice.
SF_INLINE void sf_pass_repeats(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (elem) {
    const SF_GLOBAL int *offsets = pass->offsets + elem * pass->elem_size;
    unsigned             found   = 0;

    SF_ROLLED for (CeedSize place = 0; place < (CeedSize)1 << pass->size; place++) pass->work[place * pass->num_workers + worker] = 0;
    SF_ROLLED for (int node = 0; node < pass->elem_size; node++) {
      SF_GLOBAL unsigned *key = sf_own_key(pass, worker, offsets[node]);

      found |= *key;
      *key = (unsigned)offsets[node] + 1;
    }
    SF_ROLLED for (int comp = 1; comp < pass->num_comp; comp++) {
      SF_ROLLED for (int node = 0; node < pass->elem_size; node++) found |=
          *sf_own_key(pass, worker, offsets[node] + comp * pass->comp_stride);
    }
    if (!found) continue;
    pass->out[elem] = 1;
    sf_count_raise(pass->results + SF_HAS_REPEATS, 1);
  }
}
