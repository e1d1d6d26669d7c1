/// @file
/// Multiplies every component of one input by a second, scalar one. The context is the number of components.
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(ScaleScalar)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  CeedGalleryMultiply(1, *(const CeedInt *)ctx, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
