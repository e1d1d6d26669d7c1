// A QFunction for H(curl) bases whose coupling of values and curls has no symmetry.
#include <ceed/types.h>

CEED_QFUNCTION(Maxwell)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *u = in[0], *data = in[1], *curl = in[2];

  for (CeedInt i = 0; i < Q; i++) {
    for (CeedInt k = 0; k < 3; k++) {
      out[0][k * Q + i] = data[k * Q + i] * u[k * Q + i] + curl[(k + 1) % 3 * Q + i];
      out[1][k * Q + i] = data[(3 + k) * Q + i] * curl[k * Q + i] + 2 * u[(k + 2) % 3 * Q + i];
    }
  }
  return 0;
}
