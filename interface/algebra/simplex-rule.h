// Quadrature on the unit simplex of dimension 1 to 3, with interior points and positive weights.
#pragma once

#include "interface/algebra/matrix.h"

enum { SIMPLEX_MAX_QUADRATURE_DEGREE = 128 };

typedef struct {
  Wide x[3], weight;
} SimplexPoint;

// The smallest rule that we have which is exact to this total degree. The caller frees `*points`.
int simplex_rule_create(Ceed ceed, CeedInt dim, CeedInt degree, CeedInt *count, SimplexPoint **points);
