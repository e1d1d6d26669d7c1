// The symmetric eigenproblem by Jacobi rotations, and the generalised one by symmetric elimination.
#include <float.h>
#include <math.h>

#include "interface/algebra/matrix.h"

// Convergence is quadratic, and takes about ten sweeps.
enum { MAX_SWEEPS = 60 };

static void rotate(CeedInt count, CeedSize step, Wide cosine, Wide sine, Wide *x, Wide *y) {
  for (CeedSize i = 0; i < count * step; i += step) {
    const Wide old = x[i];
    x[i]           = cosine * old - sine * y[i];
    y[i]           = sine * old + cosine * y[i];
  }
}

// Zeroes entry (p, q) of `a`, and says whether it was large enough to matter.
static bool eliminate(Matrix a, Matrix vectors, CeedInt p, CeedInt q) {
  const Wide app = *matrix_at(a, p, p), aqq = *matrix_at(a, q, q), apq = *matrix_at(a, p, q);
  if (fabsl(apq) <= LDBL_EPSILON * sqrtl(fabsl(app * aqq))) return false;

  const Wide ratio   = (aqq - app) / (2 * apq);
  const Wide tangent = copysignl(1, ratio) / (fabsl(ratio) + hypotl(ratio, 1));
  const Wide cosine = 1 / hypotl(tangent, 1), sine = tangent * cosine;
  rotate(a.rows, 1, cosine, sine, matrix_column(a, p), matrix_column(a, q));
  rotate(a.rows, a.rows, cosine, sine, matrix_at(a, p, 0), matrix_at(a, q, 0));
  rotate(a.rows, 1, cosine, sine, matrix_column(vectors, p), matrix_column(vectors, q));
  *matrix_at(a, p, q) = *matrix_at(a, q, p) = 0;
  return true;
}

// Leaves the eigenvalues on the diagonal of `a`, and multiplies `vectors` on the right by the eigenvectors.
static void diagonalize(Matrix a, Matrix vectors) {
  bool has_changed = true;
  for (int sweep = 0; sweep < MAX_SWEEPS && has_changed; sweep++) {
    has_changed = false;
    for (CeedInt q = 1; q < a.cols; q++) {
      for (CeedInt p = 0; p < q; p++) has_changed |= eliminate(a, vectors, p, q);
    }
  }
}

static void store_by_magnitude(Matrix a, Matrix vectors, CeedScalar *x, CeedScalar *lambda) {
  const CeedInt n = a.cols;
  for (CeedInt j = 0; j < n; j++) {
    const Wide size = fabsl(*matrix_at(a, j, j));
    CeedInt    rank = 0;
    for (CeedInt k = 0; k < n; k++) rank += k < j ? fabsl(*matrix_at(a, k, k)) <= size : fabsl(*matrix_at(a, k, k)) < size;
    lambda[rank] = (CeedScalar)*matrix_at(a, j, j);
    for (CeedInt i = 0; i < n; i++) x[(CeedSize)i * n + rank] = (CeedScalar)*matrix_at(vectors, i, j);
  }
}

// Takes `b` to the identity by column operations and the same row operations, which `a` and the columns of `vectors` follow.
static int reduce_to_standard(Ceed ceed, Matrix a, Matrix b, Matrix vectors) {
  const CeedInt n = a.cols;
  for (CeedInt j = 0; j < n; j++) {
    const Wide pivot = *matrix_at(b, j, j);
    CeedCheck(pivot > 0, ceed, CEED_ERROR_MINOR, "mat_B is not positive definite: pivot %d of %d is %Lg", j, n, pivot);
    for (CeedInt k = n - 1; k >= j; k--) {
      const Wide keep = k == j ? 1 / sqrtl(pivot) : 1, take = k == j ? 0 : *matrix_at(b, j, k) / pivot;
      for (CeedInt i = 0; i < n; i++) {
        *matrix_at(a, i, k)       = keep * *matrix_at(a, i, k) - take * *matrix_at(a, i, j);
        *matrix_at(vectors, i, k) = keep * *matrix_at(vectors, i, k) - take * *matrix_at(vectors, i, j);
        if (i > j) *matrix_at(b, i, k) -= take * *matrix_at(b, i, j);
      }
      for (CeedInt i = 0; i < n; i++) *matrix_at(a, k, i) = keep * *matrix_at(a, k, i) - take * *matrix_at(a, j, i);
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int create_symmetric(Ceed ceed, CeedInt n, const CeedScalar *values, Matrix *a) {
  CeedCheck(n > 0, ceed, CEED_ERROR_DIMENSION, "A matrix to diagonalize must have a positive size, not %d", n);
  CeedCall(matrix_create(ceed, n, n, values, a));
  for (CeedInt j = 0; j < n; j++) {
    for (CeedInt i = 0; i <= j; i++) {
      const Wide mean = (*matrix_at(*a, i, j) + *matrix_at(*a, j, i)) / 2;
      CeedCheck(isfinite(mean), ceed, CEED_ERROR_MINOR, "Cannot diagonalize a matrix with %Lg at (%d, %d)", mean, i, j);
      *matrix_at(*a, i, j) = *matrix_at(*a, j, i) = mean;
    }
  }
  return CEED_ERROR_SUCCESS;
}

// Solves A x = lambda B x, where a NULL `mat_B` is the identity. `x` may be `mat_A`.
static int solve(Ceed ceed, CeedInt n, const CeedScalar *mat_A, const CeedScalar *mat_B, CeedScalar *x, CeedScalar *lambda) {
  Matrix a = {0}, b = {0}, vectors = {0};
  int    error = create_symmetric(ceed, n, mat_A, &a);
  if (!error && mat_B) error = create_symmetric(ceed, n, mat_B, &b);
  if (!error) error = matrix_create(ceed, n, n, NULL, &vectors);
  for (CeedInt i = 0; !error && i < n; i++) *matrix_at(vectors, i, i) = 1;
  if (!error && mat_B) error = reduce_to_standard(ceed, a, b, vectors);
  if (!error) {
    diagonalize(a, vectors);
    store_by_magnitude(a, vectors, x, lambda);
  }
  matrix_destroy(&a);
  matrix_destroy(&b);
  matrix_destroy(&vectors);
  return error;
}

int CeedSymmetricSchurDecomposition(Ceed ceed, CeedScalar *mat, CeedScalar *lambda, CeedInt n) {
  REQUIRE(ceed, mat, lambda);
  return solve(ceed, n, mat, NULL, mat, lambda);
}

int CeedSimultaneousDiagonalization(Ceed ceed, CeedScalar *mat_A, CeedScalar *mat_B, CeedScalar *x, CeedScalar *lambda, CeedInt n) {
  REQUIRE(ceed, mat_A, mat_B, x, lambda);
  return solve(ceed, n, mat_A, mat_B, x, lambda);
}
