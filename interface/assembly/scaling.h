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
// The two multigrid transfers between `coarse` and the nodes of `fine`, which are the points of its basis. `scale` has the layout of the
// fine vector. Either result may be left out with NULL, and on failure each may hold an operator to destroy.
int transfers_create(ScalingSide coarse, CeedElemRestriction fine, CeedVector scale, CeedOperator *prolongation, CeedOperator *restriction);
