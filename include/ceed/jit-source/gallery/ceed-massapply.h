/// @file
/// The mass operator of a scalar.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(MassApply)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMultiply(1, 1, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
