// Writes its input, and twice its input.
#pragma once

#include <ceed/types.h>

CEED_QFUNCTION(two_outputs)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[1][i] = 2 * (out[0][i] = in[0][i]);
  return 0;
}
