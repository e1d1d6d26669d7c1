// The mass QFunction with a labelled context.
#pragma once

#include <ceed/types.h>

typedef struct {
  double  factor;
  int32_t fails;
  bool    negates;
} ScaledContext;

CEED_QFUNCTION(scaled_mass)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const ScaledContext *context = (const ScaledContext *)ctx;

  for (CeedInt i = 0; i < Q; i++) out[0][i] = (CeedScalar)(context->negates ? -context->factor : context->factor) * in[0][i] * in[1][i];
  return context->fails;
}
