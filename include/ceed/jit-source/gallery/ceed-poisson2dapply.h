/// @file
/// The Laplacian of a scalar in 2D.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Poisson2DApply)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMultiply(2, 1, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
