/// @file
/// The Laplacian of a scalar in 3D.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Poisson3DApply)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMultiply(3, 1, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
