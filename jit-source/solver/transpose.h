// The arithmetic of a transposed operator's QFunction. The host calls it with sizes from a context, and a device with literals.
#pragma once

#include <ceed/types.h>

// Applies the part of the transpose of D that joins one input field of the new QFunction to one output field. `matrix` starts at that part,
// in which the entry for output a and input b is component a * `stride` + b.
CEED_QFUNCTION_HELPER void sf_transpose_part(CeedInt Q, const CeedScalar *matrix, CeedInt stride, const CeedScalar *in, CeedInt in_size,
                                             CeedScalar *out, CeedInt out_size, int adds) {
  for (CeedInt a = 0; a < out_size; a++) {
    for (CeedInt i = 0; i < Q && !adds; i++) out[a * Q + i] = 0;
    for (CeedInt b = 0; b < in_size; b++) {
      CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) out[a * Q + i] += matrix[(a * stride + b) * Q + i] * in[b * Q + i];
    }
  }
}
