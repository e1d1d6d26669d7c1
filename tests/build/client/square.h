// The client's QFunction.
#include <ceed/types.h>

CEED_QFUNCTION(Square)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i] * in[0][i];
  return 0;
}
