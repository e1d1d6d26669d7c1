// Householder QR factorisation, and the left inverse that it gives.
#include <math.h>

#include "interface/algebra/matrix.h"

// Applies reflector i of the factorisation `qr` to a column.
static void reflect(Matrix qr, CeedInt i, Wide tau, Wide *column) {
  const Wide *v      = matrix_column(qr, i);
  const Wide  weight = tau * (column[i] + wide_dot(qr.rows - i - 1, v + i + 1, column + i + 1));
  column[i] -= weight;
  for (CeedInt k = i + 1; k < qr.rows; k++) column[k] -= weight * v[k];
}

static void factor(Matrix a, Wide *tau) {
  for (CeedInt i = 0; i < a.cols; i++) {
    Wide      *v    = matrix_column(a, i);
    const Wide norm = sqrtl(wide_dot(a.rows - i, v + i, v + i));
    tau[i]          = 0;
    if (i == a.rows - 1 || norm == 0) continue;

    const Wide diagonal = -copysignl(norm, v[i]), head = v[i] - diagonal;
    for (CeedInt k = i + 1; k < a.rows; k++) v[k] /= head;
    v[i]   = diagonal;
    tau[i] = -head / diagonal;
    for (CeedInt j = i + 1; j < a.cols; j++) reflect(a, i, tau[i], matrix_column(a, j));
  }
}

// Each column is judged against its own length, so that scaling a basis function changes nothing.
static bool has_full_rank(Matrix qr) {
  for (CeedInt j = 0; j < qr.cols; j++) {
    const Wide *r = matrix_column(qr, j);
    if (!(fabsl(r[j]) > 4 * CEED_EPSILON * sqrtl(wide_dot(j + 1, r, r)))) return false;
  }
  return true;
}

// Row i of inv(R) Q^T is Q times column i of inv(R)^T, which makes every loop run down a column.
static void solve_row(Matrix qr, const Wide *tau, CeedInt i, Wide *row) {
  for (CeedInt k = 0; k < qr.rows; k++) row[k] = k == i;
  for (CeedInt k = i; k < qr.cols; k++) row[k] = (row[k] - wide_dot(k - i, matrix_at(qr, i, k), row + i)) / *matrix_at(qr, k, k);
  for (CeedInt k = qr.cols - 1; k >= 0; k--) reflect(qr, k, tau[k], row);
}

static int invert_tall(Ceed ceed, Matrix a, Matrix *inverse) {
  Matrix work;
  CeedCall(matrix_create(ceed, a.rows, 2, NULL, &work));
  Wide *tau = matrix_column(work, 0), *row = matrix_column(work, 1);

  factor(a, tau);
  const int error = has_full_rank(a) ? matrix_create(ceed, a.cols, a.rows, NULL, inverse) : CEED_ERROR_SUCCESS;
  for (CeedInt i = 0; inverse->entries && i < a.cols; i++) {
    solve_row(a, tau, i, row);
    for (CeedInt j = 0; j < a.rows; j++) *matrix_at(*inverse, i, j) = row[j];
  }
  matrix_destroy(&work);
  return error;
}

int matrix_invert(Ceed ceed, Matrix *a) {
  Matrix    inverse = {0};
  const int error   = a->cols <= a->rows ? invert_tall(ceed, *a, &inverse) : CEED_ERROR_SUCCESS;
  matrix_destroy(a);
  *a = inverse;
  return error;
}

static int check_tall(Ceed ceed, const char *name, CeedInt rows, CeedInt cols) {
  CeedCheck(rows > 0 && cols > 0, ceed, CEED_ERROR_DIMENSION, "The %s is %d by %d, but both sizes must be positive", name, rows, cols);
  CeedCheck(cols <= rows, ceed, CEED_ERROR_UNSUPPORTED, "The %s is %d by %d, but may not have more columns than rows", name, rows, cols);
  return CEED_ERROR_SUCCESS;
}

int matrix_create_inverse(Ceed ceed, const char *name, CeedInt rows, CeedInt cols, const CeedScalar *values, Matrix *inverse) {
  CeedCall(check_tall(ceed, name, rows, cols));
  CeedCall(matrix_create(ceed, rows, cols, values, inverse));
  CeedCall(matrix_invert(ceed, inverse));
  CeedCheck(inverse->entries, ceed, CEED_ERROR_MINOR, "The %s (%d by %d) has no left inverse: its columns are dependent or not finite",
            name, rows, cols);
  return CEED_ERROR_SUCCESS;
}

int CeedMatrixPseudoinverse(Ceed ceed, const CeedScalar *mat, CeedInt m, CeedInt n, CeedScalar *mat_pinv) {
  REQUIRE(ceed, mat, mat_pinv);
  Matrix inverse;
  CeedCall(matrix_create_inverse(ceed, "matrix", m, n, mat, &inverse));
  matrix_store(inverse, mat_pinv);
  matrix_destroy(&inverse);
  return CEED_ERROR_SUCCESS;
}

int CeedQRFactorization(Ceed ceed, CeedScalar *mat, CeedScalar *tau, CeedInt m, CeedInt n) {
  REQUIRE(ceed, mat, tau);
  CeedCall(check_tall(ceed, "matrix", m, n));
  Matrix a, scales = {0};
  int    error = matrix_create(ceed, m, n, mat, &a);
  if (!error) error = matrix_create(ceed, n, 1, NULL, &scales);
  if (!error) {
    factor(a, scales.entries);
    matrix_store(a, mat);
    matrix_store(scales, tau);
  }
  matrix_destroy(&a);
  matrix_destroy(&scales);
  return error;
}

// With no Ceed to report a failed allocation to, this works in place on the caller's rounded, strided arrays.
int CeedHouseholderApplyQ(CeedScalar *mat_A, const CeedScalar *mat_Q, const CeedScalar *tau, CeedTransposeMode t_mode, CeedInt m, CeedInt n,
                          CeedInt k, CeedInt row, CeedInt col) {
  REQUIRE_ON(NULL, mat_A, mat_Q, tau);
  CeedCheck(n >= 0 && k >= 0 && k <= m, NULL, CEED_ERROR_DIMENSION, "Cannot apply %d reflectors to a %d by %d matrix", k, m, n);
  for (CeedSize step = 0; step < k; step++) {
    const CeedSize i = t_mode == CEED_TRANSPOSE ? step : k - 1 - step;
    for (CeedSize j = 0; j < n; j++) {
      CeedScalar *column = mat_A + j * col;
      Wide        weight = column[i * row];
      for (CeedSize r = i + 1; r < m; r++) weight += (Wide)mat_Q[r * k + i] * column[r * row];
      weight *= tau[i];
      for (CeedSize r = i; r < m; r++) column[r * row] = (CeedScalar)(column[r * row] - weight * (r == i ? 1 : mat_Q[r * k + i]));
    }
  }
  return CEED_ERROR_SUCCESS;
}
