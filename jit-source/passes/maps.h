// The passes that write a fused kernel's node map, and find what it needs cleared.
#pragma once

#include "pass.h"

// Over some entries, which go to `out` in groups of `size`. `table` has the entry of its group that each place takes. A place that the last
// group has no entry for repeats the group's first element. With `has_places`, the entries have been chained and placed.
SF_INLINE void sf_pass_pack(const SfPass *pass, CeedSize worker, bool has_places) {
  const CeedSize begin = pass->begin / pass->size * pass->size;
  const CeedSize end   = (pass->end + pass->size - 1) / pass->size * pass->size;

  SF_ROLLED for (CeedSize place = begin + worker; place < end; place += pass->num_workers) {
    const CeedSize group = sf_quotient(place, pass->size) * pass->size;
    const unsigned item  = pass->table[place - group];
    const CeedSize entry = group + (group + item < pass->num_entries ? item : item % (unsigned)pass->elem_size);

    if (entry < pass->begin || entry >= pass->end) continue;
    const int offset = pass->offsets[entry];

    if (pass->marks && sf_is_marked(pass, sf_bin(pass, offset)))
      pass->out[place] = ~(unsigned)offset;
    else
      pass->out[place] = has_places ? pass->links[2 * (entry - pass->begin)] : (unsigned)offset;
  }
}

// Over the places of a map that was packed with no places in a buffer, and stands in for `offsets`: writes the plain offsets to `out`.
SF_INLINE void sf_pass_unpack(const SfPass *pass, CeedSize worker) {
  SF_EACH_ITEM (place) {
    const CeedSize group  = sf_quotient(place, pass->size) * pass->size;
    const CeedSize entry  = group + pass->table[place - group];
    const int      packed = pass->offsets[place];

    if (entry < pass->num_entries) pass->out[entry] = (unsigned)(packed < 0 ? ~packed : packed);
  }
}

// Over the vector: sets `out` for the pages, of 2^size entries, in which a kernel does not store every entry. It stores the marked nodes,
// or with `stores_shared` all nodes.
SF_INLINE void sf_pass_unwritten(const SfPass *pass, CeedSize worker, bool stores_shared) {
  SF_EACH_ITEM (index) {
    bool is_written = false;

    SF_ROLLED for (int comp = 0; comp < pass->num_comp && !is_written; comp++) {
      const int kind = sf_bin_class(pass, sf_bin(pass, index - comp * pass->comp_stride));

      is_written = stores_shared ? kind != SF_UNUSED : kind == SF_UNSHARED;
    }
    if (!is_written) pass->out[index >> pass->size] = 1;
  }
}

// Over the entries: sets `work`, for each such page, to the count of elements from the first that reaches it.
SF_INLINE void sf_pass_first_users(const SfPass *pass, CeedSize worker) {
  const CeedSize num_elem = pass->num_entries / pass->elem_size;

  SF_EACH_ITEM (entry) {
    const unsigned left = (unsigned)(num_elem - sf_quotient(entry, pass->elem_size));

    SF_ROLLED for (int comp = 0; comp < pass->num_comp; comp++) {
      sf_count_raise(pass->work + ((pass->offsets[entry] + comp * pass->comp_stride) >> pass->size), left);
    }
  }
}
