// Two scalar fields, each with a mass term and a share of the other.
#pragma once

#include <ceed/types.h>

CEED_QFUNCTION(coupled_masses)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) {
    out[0][i] = in[2][i] * (2 * in[0][i] + 5 * in[1][i]);
    out[1][i] = in[2][i] * (7 * in[0][i] + 3 * in[1][i]);
  }
  return 0;
}
