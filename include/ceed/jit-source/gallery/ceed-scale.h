/// @file
/// Multiplies two inputs, component by component. The context is the number of components.
#include <ceed/types.h>

CEED_QFUNCTION(Scale)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedSize count = (CeedSize)Q * *(const CeedInt *)ctx;

  CeedPragmaSIMD for (CeedSize i = 0; i < count; i++) out[0][i] = in[0][i] * in[1][i];
  return CEED_ERROR_SUCCESS;
}
