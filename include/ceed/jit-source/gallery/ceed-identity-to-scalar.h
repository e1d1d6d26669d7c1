/// @file
/// Copies the first component of its input.
#include <ceed/types.h>

CEED_QFUNCTION(IdentityScalar)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i];
  return CEED_ERROR_SUCCESS;
}
