// The matrix with columns (1, 2, 3) and (4, 5, 6).
#pragma once

#include <ceed/types.h>

CEED_QFUNCTION(shear)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) {
    for (CeedInt b = 0; b < 3; b++) out[0][b * Q + i] = (b + 1) * in[0][i] + (b + 4) * in[0][Q + i];
  }
  return 0;
}
