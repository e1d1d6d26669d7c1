// Finding what a tensor basis's tables allow: collocation, the even-odd split, and differentiation at the quadrature points.
#include <math.h>

#include "interface/algebra/matrix.h"
#include "interface/basis/basis.h"

enum {
  MAX_COLLOCATED_POINTS = 128,  // no kernel has more in a direction, and the search takes Q^3 operations
  MAX_ERROR_GROWTH      = 64,   // of rounding errors, against applying `deriv` itself
};

static bool is_identity(CeedInt P, CeedInt Q, const CeedScalar *table) {
  for (CeedSize i = 0; P == Q && i < (CeedSize)Q * P; i++) {
    if (!(fabs(table[i] - (i / P == i % P)) <= 10 * CEED_EPSILON)) return false;
  }
  return P == Q;
}

static double largest_row_sum(CeedInt rows, CeedInt cols, const CeedScalar *table) {
  double largest = 0;
  for (CeedInt i = 0; i < rows; i++) {
    double sum = 0;
    for (CeedInt j = 0; j < cols; j++) sum += fabs(*table++);
    largest = fmax(largest, sum);
  }
  return largest;
}

// A client's tables were evaluated at rounded points, and a polynomial's slope magnifies that error by up to its degree squared.
static bool has_symmetry(CeedInt P, CeedInt Q, const CeedScalar *table, int sign) {
  const CeedSize size      = (CeedSize)Q * P;
  const double   tolerance = fmin(16 + (double)P * P, 256) * CEED_EPSILON * largest_row_sum(Q, P, table);
  for (CeedSize i = 0; i < size; i++) {
    if (!(fabs(table[i] - sign * table[size - 1 - i]) <= tolerance)) return false;
  }
  return true;
}

// Any `interp` of full rank gives D with D interp = deriv, but an ill-conditioned one gives large entries, whose sums lose digits.
static bool is_accurate(const BasisTables *tables, const CeedScalar *grad) {
  const CeedInt P = tables->num_nodes_1d, Q = tables->num_points_1d;
  for (CeedInt i = 0; i < Q * Q; i++) {
    if (!isfinite(grad[i])) return false;
  }
  return largest_row_sum(Q, Q, grad) * largest_row_sum(Q, P, tables->interp) <= MAX_ERROR_GROWTH * largest_row_sum(Q, P, tables->deriv);
}

static int find_collocated_grad(CeedBasis basis) {
  const Ceed    ceed   = basis->object.ceed;
  BasisTables  *tables = &basis->tables;
  const CeedInt P = tables->num_nodes_1d, Q = tables->num_points_1d;

  Matrix inverse;
  CeedCall(ALLOCATE(ceed, (size_t)Q * (size_t)Q, &basis->collocated_grad));
  CeedCall(matrix_create(ceed, Q, P, tables->interp, &inverse));
  CeedCall(matrix_invert(ceed, &inverse));
  if (!inverse.entries) return CEED_ERROR_SUCCESS;

  CeedScalar *grad = basis->collocated_grad;
  matrix_multiply_right(tables->deriv, Q, inverse, grad);
  matrix_destroy(&inverse);
  for (CeedInt i = 0, opposite = Q * Q - 1; tables->is_symmetric && i <= opposite; i++, opposite--) {
    grad[i]        = (grad[i] - grad[opposite]) / 2;
    grad[opposite] = 0 - grad[i];
  }
  if (is_accurate(tables, grad)) tables->collocated_grad = grad;
  return CEED_ERROR_SUCCESS;
}

int basis_measure(CeedBasis basis) {
  BasisTables  *tables = &basis->tables;
  const CeedInt P = tables->num_nodes_1d, Q = tables->num_points_1d;
  tables->is_collocated = is_identity(P, Q, tables->interp);
  tables->is_symmetric  = has_symmetry(P, Q, tables->interp, 1) && has_symmetry(P, Q, tables->deriv, -1);
  return P <= Q && Q <= MAX_COLLOCATED_POINTS ? find_collocated_grad(basis) : CEED_ERROR_SUCCESS;
}

int CeedBasisGetCollocatedGrad(CeedBasis basis, CeedScalar *colo_grad_1d) {
  REQUIRE(basis, colo_grad_1d);
  CeedCall(basis_check_tensor(basis));
  const BasisTables *tables = &basis->tables;
  Matrix             inverse;
  CeedCall(
      matrix_create_inverse(basis->object.ceed, "matrix interp_1d", tables->num_points_1d, tables->num_nodes_1d, tables->interp, &inverse));
  matrix_multiply_right(tables->deriv, tables->num_points_1d, inverse, colo_grad_1d);
  matrix_destroy(&inverse);
  return CEED_ERROR_SUCCESS;
}
