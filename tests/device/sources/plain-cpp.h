// C++ that is nearly C, as MFEM's QFunctions are.
#include <ceed.h>

struct MassContext {
  CeedScalar density;
};

constexpr int num_terms = 2;

inline CeedScalar Square(CeedScalar x) { return x * x; }

CEED_QFUNCTION(mass)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  MassContext *context = (MassContext *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar terms[num_terms] = {Square(in[0][i]), abs(in[0][Q + i])};
    out[0][i]                   = context == nullptr ? 0 : context->density * terms[0] + terms[1];
  }
  return 0;
}
