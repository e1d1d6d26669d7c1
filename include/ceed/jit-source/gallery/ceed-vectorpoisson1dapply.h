/// @file
/// The Laplacian of three components in 1D.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Vector3Poisson1DApply)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMultiply(1, 3, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
