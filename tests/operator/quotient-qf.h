// v = u / density, which is singular where a cell has no particles.
#pragma once

#include <ceed/types.h>

CEED_QFUNCTION(quotient)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  for (CeedInt i = 0; i < Q; i++) {
    if (in[1][i] == 0) return 1;
    out[0][i] = in[0][i] / in[1][i];
  }
  return 0;
}
