// Operators of the form E_out^T B_out^T diag(s) B_in E_in, which the multigrid transfers and the FDM inverse are.
#pragma once

#include "interface/operator/operator.h"

// One side: interpolated, or as it is with CEED_BASIS_NONE.
typedef struct {
  CeedElemRestriction restriction;
  CeedBasis           basis;
} ScalingSide;

// `scale_restriction` has one component, or as many as the sides. On failure `*op` may hold an operator to destroy.
int scaling_create(Ceed ceed, ScalingSide in, ScalingSide out, CeedElemRestriction scale_restriction, CeedVector scale, CeedOperator *op);
