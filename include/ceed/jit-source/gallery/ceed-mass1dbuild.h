/// @file
/// The mass operator's stored values in 1D: w det(J).
#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>

CEED_QFUNCTION(Mass1DBuild)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedGalleryMassBuild(1, Q, in[0], in[1], out[0]);
  return CEED_ERROR_SUCCESS;
}
