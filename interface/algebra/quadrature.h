// Jacobi polynomials and the Gauss rules on [-1, 1] that their roots give, in extended precision.
#pragma once

#include "interface/algebra/matrix.h"

enum { QUADRATURE_MAX_POINTS = 4096 };

// s^n P(u / s), a polynomial in u and s, with its two partial derivatives.
typedef struct {
  Wide value, by_u, by_s;
} Jacobi;

// P has degree n and the weight (1 - x)^alpha (1 + x)^beta. With s = 1 this is P(u) itself.
Jacobi jacobi_evaluate(CeedInt n, CeedInt alpha, CeedInt beta, Wide u, Wide s);

typedef struct {
  Wide x, weight;
} RulePoint;

// Point i, ascending, of the Gauss rule of `count` points for the weight (1 - x)^alpha, with alpha at most 2.
// With alpha = 0, and for the Lobatto rule, which needs two points or more, the rule is exactly symmetric.
RulePoint gauss_point(CeedInt count, CeedInt alpha, CeedInt i);
RulePoint lobatto_point(CeedInt count, CeedInt i);

// Raises an error unless there is a rule of this kind and size.
int quadrature_check(Ceed ceed, CeedQuadMode mode, CeedInt count);

static inline RulePoint quadrature_point(CeedQuadMode mode, CeedInt count, CeedInt i) {
  return mode == CEED_GAUSS ? gauss_point(count, 0, i) : lobatto_point(count, i);
}
