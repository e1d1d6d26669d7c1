// A context that no device can read.
#include <ceed/types.h>

typedef struct {
  int         count;
  long double scale;
} Extended;

CEED_QFUNCTION(ReadExtended)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Extended *extended = ctx;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = (CeedScalar)(extended->scale * in[0][i]);
  return 0;
}
