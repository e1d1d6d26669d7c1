// The tensor Lagrange basis on Gauss-Lobatto nodes.
#include <stdlib.h>

#include "interface/algebra/quadrature.h"
#include "interface/basis/basis.h"

// The tables take P^2 Q operations.
enum { MAX_NODES_1D = 512 };

// Polynomial j and its slope at x. At a node the numerator is 0 or the very same product as the denominator, so the value is exact.
static void evaluate(CeedInt P, const Wide *nodes, CeedInt j, Wide x, CeedScalar *value, CeedScalar *slope) {
  Wide product = 1, derivative = 0, at_node = 1;
  for (CeedInt k = 0; k < P; k++) {
    if (k == j) continue;
    derivative = derivative * 2 * (x - nodes[k]) + 2 * product;
    product *= 2 * (x - nodes[k]);
    at_node *= 2 * (nodes[j] - nodes[k]);
  }
  // An inner Lobatto node is where its own polynomial peaks.
  const bool is_peak = x == nodes[j] && j > 0 && j < P - 1;
  *value             = product == 0 ? 0 : (CeedScalar)(product / at_node);
  *slope             = is_peak ? 0 : (CeedScalar)(derivative / at_node);
}

// The second half of each table is the first reflected, so that the symmetry is exact.
static void fill_tables(CeedInt P, const Wide *nodes, CeedInt Q, CeedQuadMode mode, CeedScalar *interp, CeedScalar *grad, CeedScalar *q_ref,
                        CeedScalar *weights) {
  for (CeedInt i = 0; i < Q; i++) {
    const RulePoint point = quadrature_point(mode, Q, i);
    q_ref[i]              = (CeedScalar)point.x;
    weights[i]            = (CeedScalar)point.weight;
    for (CeedInt j = 0; j < P; j++) {
      const CeedInt at = i * P + j, opposite = Q * P - 1 - at;
      if (at <= opposite) {
        evaluate(P, nodes, j, point.x, &interp[at], &grad[at]);
      } else {
        interp[at] = interp[opposite];
        grad[at]   = 0 - grad[opposite];
      }
    }
  }
}

int CeedBasisCreateTensorH1Lagrange(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P, CeedInt Q, CeedQuadMode quad_mode,
                                    CeedBasis *basis) {
  REQUIRE(ceed, basis);
  CeedCall(basis_check_sizes(ceed, dim, num_comp, P, Q));
  CeedCall(quadrature_check(ceed, quad_mode, Q));
  CeedCheck(P <= MAX_NODES_1D, ceed, CEED_ERROR_DIMENSION, "A Lagrange basis has at most %d nodes in a direction, not %d", MAX_NODES_1D, P);

  Wide nodes[MAX_NODES_1D] = {0};
  for (CeedInt j = 0; j < P && P > 1; j++) nodes[j] = lobatto_point(P, j).x;

  const size_t size = (size_t)Q * (size_t)P;
  CeedScalar  *interp;
  CeedCall(ALLOCATE(ceed, 2 * (size + (size_t)Q), &interp));
  CeedScalar *grad = interp + size, *q_ref = grad + size, *weights = q_ref + Q;
  fill_tables(P, nodes, Q, quad_mode, interp, grad, q_ref, weights);
  const int error = CeedBasisCreateTensorH1(ceed, dim, num_comp, P, Q, interp, grad, q_ref, weights, basis);
  free(interp);
  return error;
}
