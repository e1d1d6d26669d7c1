// The probe's QFunction, which passes for a user's. The library defines PROBE_HOST_BYTES.
#include <ceed/types.h>
#include <math.h>

#include "context.h"

_Static_assert(sizeof(ProbeContext) == PROBE_HOST_BYTES, "the device lays out C's types otherwise than the host");

CEED_QFUNCTION(Probe)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const ProbeContext *context = ctx;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i] < INFINITY ? 0.1 * M_PI * sqrt(2) * context->scale * fabs(in[0][i]) : NAN;
  return 0;
}
