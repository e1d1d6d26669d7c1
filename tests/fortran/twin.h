// What a device compiles in place of the Fortran QFunction of operators.F90.
#include <ceed/types.h>

CEED_QFUNCTION(ScaledMass)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *factors = (const CeedScalar *)ctx;

  for (CeedInt i = 0; i < Q; i++) out[0][i] = factors[0] * factors[1] * in[0][i] * in[1][i];
  return 0;
}
