/// @file
/// The Laplacian's stored values in 3D: w det(J) inv(J) inv(J)^T.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Poisson3DBuild)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryPoissonBuild(3, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
