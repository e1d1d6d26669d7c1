// out[i] = sum over s of a[i, s] b[i, s], with a thread for each i. The first axis runs fastest.
#include "grid.h"

#define SF_AXIS_PARAMETERS(k) , CeedSize magic##k, CeedSize count##k, CeedSize a##k, CeedSize b##k, CeedSize out##k

// Splits one index off the thread's number, dividing by a multiplication.
#define SF_AXIS_STEP(k)                                                                                   \
  if (k < num_axes) {                                                                                     \
    const unsigned quotient = (unsigned)((uint64_t)rest * (unsigned)(magic##k >> 8) >> (magic##k & 255)); \
    const CeedSize index    = rest - quotient * (unsigned)count##k;                                       \
    rest                    = quotient;                                                                   \
    a_at += index * a##k;                                                                                 \
    b += index * b##k;                                                                                    \
    out += index * out##k;                                                                                \
  }

#define SF_EACH_AXIS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)

SF_STAGED_KERNEL sf_contract(CeedSize total, int num_axes, int add, int has_a, CeedSize sum_count, CeedSize sum_a, CeedSize sum_b,
                             SF_GLOBAL const CeedScalar *SF_RESTRICT a, SF_GLOBAL const CeedScalar *SF_RESTRICT b,
                             SF_GLOBAL CeedScalar *SF_RESTRICT out SF_EACH_AXIS(SF_AXIS_PARAMETERS)) {
  if (sf_grid_index() >= total) return;
  unsigned rest = (unsigned)sf_grid_index();
  CeedSize a_at = 0;
  SF_EACH_AXIS(SF_AXIS_STEP)

  CeedScalar sum;
  if (has_a) {
    sum = a[a_at] * b[0];
    for (CeedSize s = 1; s < sum_count; s++) sum += a[a_at + s * sum_a] * b[s * sum_b];
  } else {
    sum = b[0];
    for (CeedSize s = 1; s < sum_count; s++) sum += b[s * sum_b];
  }
  *out = add ? *out + sum : sum;
}
