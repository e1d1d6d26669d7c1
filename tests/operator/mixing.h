// A QFunction for any list of fields, which it reads from its context.
//
// With t a weighted sum of the passive inputs, output b is the sum over active inputs a of D(b, a) x_a, where
// D(b, a) = (c(0, b) + t) c(1, a) + c(2, b) c(3, a). A passive output gains t, so that it depends on something in every operator.
//
// Every output is then multiplied by v / v, for the first value v of each input that is a divisor. That is 1, and singular at zero.
#pragma once

#include <ceed/types.h>

typedef struct {
  CeedInt num_inputs, num_outputs, is_transposed;
  CeedInt input_sizes[16], input_is_active[16], input_is_divisor[16], output_sizes[16], output_is_active[16];
} MixingContext;

// Sequences with different periods, none of whose terms is zero.
CEED_QFUNCTION_HELPER CeedScalar mixing_term(CeedInt sequence, CeedInt index) {
  const CeedInt period = 11 + 6 * sequence;

  return (CeedScalar)(2 * ((7 * index + sequence) % period) - period) / 32;
}

CEED_QFUNCTION(mixing)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const MixingContext *context = (const MixingContext *)ctx;
  const CeedInt        flip    = context->is_transposed;

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar t = 0, plain = 0, first = 0, second = 0, one = 1;
    CeedInt    active = 0, passive = 0;

    for (CeedInt f = 0; f < context->num_inputs; f++) {
      const CeedScalar divisor = context->input_is_divisor[f] ? in[f][i] : 1;

      one = one * divisor / divisor;
      for (CeedInt j = 0; j < context->input_sizes[f]; j++) {
        const CeedScalar value = in[f][j * Q + i];

        if (context->input_is_active[f]) {
          plain += value;
          first += mixing_term(1 - flip, active) * value;
          second += mixing_term(3 - flip, active++) * value;
        } else {
          t += mixing_term(4, passive++) * value;
        }
      }
    }
    if (flip) first += t * plain;
    active = passive = 0;
    for (CeedInt f = 0; f < context->num_outputs; f++) {
      for (CeedInt j = 0; j < context->output_sizes[f]; j++) {
        const CeedInt b = context->output_is_active[f] ? active++ : passive++;

        out[f][j * Q + i] =
            (mixing_term(flip, b) + (flip ? 0 : t)) * first + mixing_term(2 + flip, b) * second + (context->output_is_active[f] ? 0 : t);
        out[f][j * Q + i] *= one;
      }
    }
  }
  return 0;
}
