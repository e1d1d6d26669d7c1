// QFunctions for the tests of the SIMD backend.
#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

typedef struct {
  CeedInt num_fields, sizes[2];
  CeedInt failure;  // what Mix returns
  CeedInt calls;    // counted by Counted
} Mixing;

// Couples each component of the active fields with itself and with the first, through two stored values.
CEED_QFUNCTION(Mix)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Mixing     *mixing = (const Mixing *)ctx;
  const CeedScalar *data   = in[mixing->num_fields];

  for (CeedInt f = 0; f < mixing->num_fields; f++) {
    for (CeedInt j = 0; j < mixing->sizes[f]; j++) {
      for (CeedInt i = 0; i < Q; i++) out[f][j * Q + i] = (j + 1) * data[i] * in[f][j * Q + i] + data[Q + i] * in[0][i];
    }
  }
  return mixing->failure;
}

// The next functions take one value and two stored values.

CEED_QFUNCTION(Logarithm)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[0][i] = log(2 + in[1][i]) * sqrt(2 + in[1][Q + i]) * in[0][i];
  return 0;
}

CEED_QFUNCTION(Counted)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  ((Mixing *)ctx)->calls++;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i];
  return 0;
}

// Agrees with any linear function on zeros, and reaches fields and components that the others lack.
CEED_QFUNCTION(Stranger)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) {
    out[0][i]         = 3 * in[0][i];
    out[3][8 * Q + i] = in[5][20 * Q + i];
  }
  return 0;
}
