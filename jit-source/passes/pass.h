// A pass is one sweep over a restriction's entries, or over its nodes. This text runs on a device, with many workers, and on the host as
// plain C, with one. Entry e * elem_size + n is node n of element e.
#pragma once

#include <jit-source/staged/quotient.h>

typedef enum {
  // survey.h
  SF_PASS_BOUNDS,
  SF_PASS_COUNT,
  SF_PASS_CLASSIFY,
  SF_PASS_ALIASES,
  SF_PASS_REPEATS,
  SF_PASS_MULTIPLICITY,
  // chains.h
  SF_PASS_CHAIN,
  SF_PASS_LINK,
  SF_PASS_TALLY,
  SF_PASS_PLACE,
  // maps.h
  SF_PASS_PACK,
  SF_PASS_PACK_PLACES,
  SF_PASS_UNPACK,
  SF_PASS_UNUSED,
  SF_PASS_UNMARKED,
  SF_PASS_FIRST_USERS,
  // owners.h
  SF_PASS_FIRST_ENTRIES,
  SF_PASS_OWNERS,
} SfPassKind;

enum { SF_SURVEY_PASSES, SF_CHAIN_PASSES, SF_MAP_PASSES, SF_OWNER_PASSES };

SF_INLINE int sf_pass_file(int kind) {
  if (kind < SF_PASS_CHAIN) return SF_SURVEY_PASSES;
  if (kind < SF_PASS_PACK) return SF_CHAIN_PASSES;
  return kind < SF_PASS_FIRST_ENTRIES ? SF_MAP_PASSES : SF_OWNER_PASSES;
}

// Where a pass leaves a number among its `results`, which start as zeros and only rise.
enum {
  SF_HIGHEST,
  SF_NOT_LOWEST,
  SF_MOST_ENTRIES,
  SF_NUM_UNSHARED,
  SF_HAS_ALIASES,
  SF_HAS_REPEATS,
  SF_NUM_OWNERS,
  SF_DISAGREES,
  SF_NUM_RESULTS
};

// What the survey knows of a node, in two bits.
enum { SF_UNUSED, SF_UNSHARED, SF_SHARED_NODE, SF_BINS_PER_WORD = 16 };

// Each pass says what its items are, and what it takes `size`, `marks`, `table`, `work` and `out` for.
typedef struct SfPass {
  int      kind;
  CeedSize begin, end;  // of the items
  CeedSize num_workers, size;
  int      marks;

  CeedSize num_entries, comp_stride;
  int      elem_size, num_comp;
  // Every node has a bin, which indexes the arrays that go by node. That is its offset less `lowest`, or if the nodes are few and far
  // apart, its place in a hash table of 2^hash_bits `keys`. So no array is as long as the vector unless the restriction is.
  CeedSize num_bins;
  int      lowest, hash_bits;

  const SF_GLOBAL int      *offsets;
  SF_GLOBAL unsigned       *keys, *classes;  // by bin: one more than the offset, and the two bits
  SF_GLOBAL unsigned       *bins, *links;    // a number for each bin, and two for each entry
  const SF_GLOBAL unsigned *table;
  SF_GLOBAL unsigned       *work, *out, *results;
} SfPass;

// The worker's share of the items. Neighbouring workers take neighbouring items.
#define SF_EACH_ITEM(item) SF_ROLLED for (CeedSize item = pass->begin + worker; item < pass->end; item += pass->num_workers)

// Fibonacci hashing, to `bits` bits.
SF_INLINE unsigned sf_hash(unsigned key, int bits) { return key * 2654435769u >> (32 - bits); }

// The bin of an offset, which takes a free one if it has none yet.
SF_INLINE CeedSize sf_bin_claim(const SfPass *pass, int offset) {
  if (!pass->hash_bits) return offset - pass->lowest;
  const unsigned key = (unsigned)offset + 1;

  SF_ROLLED for (CeedSize bin = sf_hash(key, pass->hash_bits);; bin = (bin + 1) & (pass->num_bins - 1)) {
    const unsigned holder = sf_count_claim(pass->keys + bin, key);

    if (!holder || holder == key) return bin;
  }
}

// The bin of any index, or -1 if it has none.
SF_INLINE CeedSize sf_bin(const SfPass *pass, CeedSize offset) {
  const CeedSize distance = offset - pass->lowest;

  if (!pass->hash_bits) return distance >= 0 && distance < pass->num_bins ? distance : -1;
  SF_ROLLED for (CeedSize bin = sf_hash((unsigned)offset + 1, pass->hash_bits); pass->keys[bin]; bin = (bin + 1) & (pass->num_bins - 1)) {
    if (pass->keys[bin] == offset + 1) return bin;
  }
  return -1;
}

SF_INLINE int sf_bin_offset(const SfPass *pass, CeedSize bin) { return (int)(pass->hash_bits ? pass->keys[bin] - 1 : pass->lowest + bin); }

SF_INLINE int sf_bin_class(const SfPass *pass, CeedSize bin) {
  return bin < 0 ? SF_UNUSED : (int)(pass->classes[(unsigned)bin / SF_BINS_PER_WORD] >> 2 * ((unsigned)bin % SF_BINS_PER_WORD) & 3);
}

// Whether a node map complements the offset of this bin's node.
SF_INLINE bool sf_is_marked(const SfPass *pass, CeedSize bin) { return pass->marks && sf_bin_class(pass, bin) == SF_UNSHARED; }
