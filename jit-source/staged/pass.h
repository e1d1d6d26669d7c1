// The kernel of the passes over a restriction, with a thread for each worker. Its parameters are the members of SfPass.
// SF_WORK names the function of passes/all.h that it runs.

// Unrolled, the loops would take longer to compile than they ever run.
#define SF_ROLLED _Pragma("unroll 1")

#include <jit-source/passes/all.h>

#include "grid.h"

SF_STAGED_KERNEL sf_pass(int kind, CeedSize begin, CeedSize end, CeedSize num_workers, CeedSize size, int marks, CeedSize num_entries,
                         CeedSize comp_stride, int elem_size, int num_comp, CeedSize num_bins, int lowest, int hash_bits,
                         const SF_GLOBAL int *offsets, SF_GLOBAL unsigned *keys, SF_GLOBAL unsigned *classes, SF_GLOBAL unsigned *bins,
                         SF_GLOBAL unsigned *links, const SF_GLOBAL unsigned *table, SF_GLOBAL unsigned *work, SF_GLOBAL unsigned *out,
                         SF_GLOBAL unsigned *results) {
  const SfPass pass = {kind,   begin,     end,     num_workers, size,    marks, num_entries, comp_stride, elem_size, num_comp, num_bins,
                       lowest, hash_bits, offsets, keys,        classes, bins,  links,       table,       work,      out,      results};

  if (sf_grid_index() < num_workers) SF_WORK(&pass, sf_grid_index());
}
