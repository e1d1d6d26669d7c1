// Each block's share of a norm: the sum of magnitudes or of squares, or the largest magnitude. The order of the sum is fixed.
#include "grid.h"

// A NaN is kept.
SF_INLINE CeedScalar sf_combined(int kind, CeedScalar a, CeedScalar b) { return kind != CEED_NORM_MAX ? a + b : b > a || b != b ? b : a; }

SF_STAGED_KERNEL sf_norm(int kind, CeedSize count, SF_GLOBAL const CeedScalar *SF_RESTRICT x, SF_GLOBAL CeedScalar *SF_RESTRICT partial) {
  SF_SHARED_ARRAY(totals, SF_STAGED_THREADS);
  const int  thread = sf_thread(), block_entries = SF_STAGED_THREADS * SF_THREAD_ENTRIES;
  CeedScalar total = 0;
  for (CeedSize first = (CeedSize)sf_block() * block_entries + thread; first < count; first += sf_num_blocks() * block_entries) {
    CeedScalar values[SF_THREAD_ENTRIES];
    SF_FOR (k, SF_THREAD_ENTRIES) values[k] = first + k * SF_STAGED_THREADS < count ? x[first + k * SF_STAGED_THREADS] : 0;
    SF_FOR (k, SF_THREAD_ENTRIES) total = sf_combined(kind, total, kind == CEED_NORM_2 ? values[k] * values[k] : fabs(values[k]));
  }
  totals[thread] = total;
  sf_barrier();
  if (thread < 16) {
    SF_LOOP (k, SF_STAGED_THREADS / 16 - 1) total = sf_combined(kind, total, totals[thread + 16 * (k + 1)]);
    totals[thread] = total;
  }
  sf_barrier();
  if (thread == 0) {
    SF_LOOP (k, 15) total = sf_combined(kind, total, totals[k + 1]);
    partial[sf_block()] = total;
  }
}
