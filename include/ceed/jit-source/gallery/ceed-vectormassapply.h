/// @file
/// The mass operator of three components.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Vector3MassApply)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMultiply(1, 3, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
