// The tables that a tensor basis makes from its own when they are first needed.
#include <math.h>
#include <string.h>

#include "interface/algebra/matrix.h"
#include "interface/basis/basis.h"

// Gives an empty mirror `count` scalars on the host, for the caller to fill.
static int start_table(CeedBasis basis, Mirror *mirror, CeedSize count, CeedScalar **table) {
  Mirror made = {.bytes = (size_t)count * sizeof(CeedScalar)};
  CeedCall(mirror_get(basis->object.ceed, &made, CEED_MEM_HOST, ACCESS_OVERWRITE, table));
  *mirror = made;
  return CEED_ERROR_SUCCESS;
}

// The Kronecker product of [Q_1d][cols] factors: `special` in direction k, and `factor` in the others.
static CeedScalar *fill_product(const BasisTables *tables, CeedInt cols, const CeedScalar *factor, const CeedScalar *special, CeedInt k,
                                CeedScalar *out) {
  const CeedInt rows = tables->num_points_1d, all_cols = CeedIntPow(cols, tables->dim);
  for (CeedInt q = 0; q < tables->num_points; q++) {
    for (CeedInt p = 0; p < all_cols; p++) {
      CeedScalar product = 1;
      for (CeedInt d = 0, i = q, j = p; d < tables->dim; d++, i /= rows, j /= cols) {
        product *= (d == k ? special : factor)[(CeedSize)(i % rows) * cols + j % cols];
      }
      *out++ = product;
    }
  }
  return out;
}

static int make_full_table(CeedBasis basis, CeedEvalMode mode, Mirror *mirror) {
  const BasisTables *tables    = &basis->tables;
  const bool         is_weight = mode == CEED_EVAL_WEIGHT;
  const CeedInt      rows      = basis_rows(basis, mode);
  const CeedScalar  *factor    = is_weight ? tables->weights : tables->interp;

  CeedScalar *out;
  CeedCall(start_table(basis, mirror, (CeedSize)rows * tables->num_points * (is_weight ? 1 : tables->num_nodes), &out));
  for (CeedInt k = 0; k < rows; k++) {
    out = fill_product(tables, is_weight ? 1 : tables->num_nodes_1d, factor, mode == CEED_EVAL_GRAD ? tables->deriv : factor, k, out);
  }
  return CEED_ERROR_SUCCESS;
}

int basis_full_table(CeedBasis basis, CeedEvalMode mode, CeedMemType type, const CeedScalar **table) {
  const BasisTables *tables = &basis->tables;
  if (tables->is_tensor && tables->dim > 1) {
    Mirror *mirror = mode == CEED_EVAL_WEIGHT ? &basis->full_weights : mode == CEED_EVAL_INTERP ? &basis->full_interp : &basis->full_grad;
    if (!mirror->bytes) CeedCall(make_full_table(basis, mode, mirror));
    return mirror_get(basis->object.ceed, mirror, type, ACCESS_READ, table);
  }
  BasisArrays arrays = {.interp = tables->interp, .deriv = tables->deriv, .weights = tables->weights};
  if (type == CEED_MEM_DEVICE) CeedCall(basis_arrays(basis, &arrays));
  *table = mode == CEED_EVAL_WEIGHT ? arrays.weights : mode == CEED_EVAL_INTERP ? arrays.interp : arrays.deriv;
  return CEED_ERROR_SUCCESS;
}

// The count of rows of a [Q][P] table of coefficients, without the last ones if those are only its rounding errors.
static CeedInt chebyshev_find_order(const CeedScalar *table, CeedInt Q, CeedInt P) {
  enum { ROUNDINGS = 32 };
  double   largest = 0;
  CeedSize count   = (CeedSize)Q * P;
  for (CeedSize i = 0; i < count; i++) largest = fmax(largest, fabs(table[i]));
  while (count > 1 && isfinite(largest) && islessequal(fabs(table[count - 1]), ROUNDINGS * CEED_EPSILON * largest)) count--;
  return (CeedInt)((count - 1) / P + 1);
}

static int make_chebyshev_table(CeedBasis basis) {
  const Ceed    ceed = basis->object.ceed;
  const CeedInt P = basis->tables.num_nodes_1d, Q = basis->tables.num_points_1d;

  Matrix v;
  CeedCall(matrix_create(ceed, Q, Q, NULL, &v));
  for (CeedInt i = 0; i < Q; i++) {
    const Wide x = basis->q_ref[i];
    for (CeedInt k = 0; k < Q; k++)
      *matrix_at(v, i, k) = k == 0 ? 1 : k == 1 ? x : 2 * x * *matrix_at(v, i, k - 1) - *matrix_at(v, i, k - 2);
  }
  CeedCall(matrix_invert(ceed, &v));
  CeedCheck(v.entries, ceed, CEED_ERROR_INCOMPATIBLE, "Evaluation at points needs a basis whose %d points q_ref_1d are distinct", Q);

  CeedScalar *table;
  const int   error = start_table(basis, &basis->chebyshev, (CeedSize)Q * P, &table);
  if (!error) {
    matrix_multiply_left(v, basis->tables.interp, P, table);
    basis->tables.chebyshev       = table;
    basis->tables.chebyshev_order = chebyshev_find_order(table, Q, P);
  }
  matrix_destroy(&v);
  return error;
}

int basis_chebyshev_table(CeedBasis basis, CeedMemType type, const CeedScalar **table) {
  if (!basis->chebyshev.bytes) CeedCall(make_chebyshev_table(basis));
  return mirror_get(basis->object.ceed, &basis->chebyshev, type, ACCESS_READ, table);
}

int CeedBasisGetChebyshevInterp1D(CeedBasis basis, CeedScalar *chebyshev_interp_1d) {
  REQUIRE(basis, chebyshev_interp_1d);
  CeedCall(basis_check_tensor(basis));
  const CeedScalar *table;
  CeedCall(basis_chebyshev_table(basis, CEED_MEM_HOST, &table));
  memcpy(chebyshev_interp_1d, table, basis->chebyshev.bytes);
  return CEED_ERROR_SUCCESS;
}
