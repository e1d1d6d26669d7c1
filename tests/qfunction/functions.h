// The QFunctions of this folder's tests.
#pragma once

#include <ceed/types.h>

typedef struct {
  double  factor;
  int32_t shift, num_calls;
  double  last;
  bool    negates, records;
} Settings;

// One input of two components (a, b), and the outputs (factor a + shift, b) and a b.
CEED_QFUNCTION(Combine)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  Settings *settings = (Settings *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    out[0][i]     = (settings->negates ? -1 : 1) * settings->factor * in[0][i] + settings->shift;
    out[0][Q + i] = in[0][Q + i];
    out[1][i]     = in[0][i] * in[0][Q + i];
  }
  if (settings->records) {
    settings->num_calls++;
    settings->last = in[0][0];
  }
  return 0;
}

// Swaps two components. On the host it fails on a count that is no multiple of 4, or on a zero.
CEED_QFUNCTION(Swap)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  int error = Q % 4;

  for (CeedInt i = 0; i < Q; i++) {
    out[0][i]     = in[0][Q + i];
    out[0][Q + i] = in[0][i];
    if (in[0][i] == 0) error = 42;
  }
  return error;
}
