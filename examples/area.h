/// @file
/// The pointwise function of area.c. It has a file of its own because a GPU compiles it from this text at run time.
#include <ceed/types.h>

// Each of the Q points gets its share of the area: the quadrature weight times the determinant of the Jacobian.
// Component j of point i is at [j * Q + i], and a gradient lists the derivatives along the first reference direction first.
CEED_QFUNCTION(Area)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *dx = in[0], *weight = in[1];
  CeedScalar       *share = out[0];

  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar x_s = dx[0 * Q + i], y_s = dx[1 * Q + i], x_t = dx[2 * Q + i], y_t = dx[3 * Q + i];

    share[i] = weight[i] * (x_s * y_t - x_t * y_s);
  }
  return 0;
}
