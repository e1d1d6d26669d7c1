// The dense factorisations, by their residuals.
#include "tests/harness/harness.h"

#define RESIDUAL (40 * CEED_EPSILON)

static CeedScalar *random_matrix(CeedInt m, CeedInt n) {
  CeedScalar *a = test_allocate((size_t)m * n, sizeof *a);
  for (CeedInt i = 0; i < m * n; i++) a[i] = test_random();
  return a;
}

static CeedScalar *copy_of(const CeedScalar *a, CeedInt count) { return memcpy(test_allocate(count, sizeof *a), a, count * sizeof *a); }

static CeedScalar *random_symmetric(CeedInt n, CeedScalar shift) {
  CeedScalar *a = random_matrix(n, n);
  for (CeedInt i = 0; i < n; i++) {
    a[i * n + i] += shift;
    for (CeedInt j = 0; j < i; j++) a[i * n + j] = a[j * n + i];
  }
  return a;
}

// X^T A X is diag(lambda); NULL stands for the identity in either place.
static void check_diagonalizes(CeedInt n, const CeedScalar *a, const CeedScalar *x, const CeedScalar *lambda) {
  for (CeedInt i = 0; i < n * n; i++) {
    long double sum = 0;
    for (CeedInt k = 0; k < n * n; k++) sum += (long double)x[k / n * n + i / n] * (a ? a[k] : k / n == k % n) * x[k % n * n + i % n];
    CHECK_NEAR(sum, i / n != i % n ? 0 : lambda ? lambda[i / n] : 1, RESIDUAL);
  }
}

TEST_ONCE(matrices_multiply) {
  const CeedScalar a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, -1};
  CeedScalar       c[2];
  CHECK_OK(CeedMatrixMatrixMultiply(test_ceed("/cpu/self/ref"), a, b, c, 2, 1, 3));
  CHECK(c[0] == -2 && c[1] == -2);
}

TEST_ONCE(q_times_r_is_the_matrix) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt m = 1; m <= 9; m++) {
    for (CeedInt n = 1; n <= m; n++) {
      test_note("%d by %d", m, n);
      CeedScalar *a = random_matrix(m, n), *qr = copy_of(a, m * n), *by_columns = test_allocate((size_t)m * n, sizeof *a), tau[9];
      CHECK_OK(CeedQRFactorization(ceed, qr, tau, m, n));
      CHECK(m == 1 || qr[0] * a[0] < 0);
      CHECK(n < m || tau[n - 1] == 0);

      for (CeedInt i = 0; i < m * n; i++) by_columns[i % n * m + i / n] = i / n <= i % n ? qr[i] : 0;
      CHECK_OK(CeedHouseholderApplyQ(by_columns, qr, tau, CEED_NOTRANSPOSE, m, n, n, 1, m));
      for (CeedInt i = 0; i < m * n; i++) CHECK_NEAR(by_columns[i % n * m + i / n], a[i], RESIDUAL);
      CHECK_OK(CeedHouseholderApplyQ(a, qr, tau, CEED_TRANSPOSE, m, n, n, n, 1));
      for (CeedInt i = 0; i < m * n; i++) CHECK_NEAR(a[i], i / n <= i % n ? qr[i] : 0, RESIDUAL);
    }
  }
}

TEST_ONCE(a_zero_column_factors_without_a_reflection) {
  CeedScalar a[] = {0, 3, 0, 4, 0, 0}, tau[2];
  CHECK_OK(CeedQRFactorization(test_ceed("/cpu/self/ref"), a, tau, 3, 2));
  CHECK(tau[0] == 0 && a[0] == 0 && a[1] == 3 && a[3] == -4);
}

TEST_ONCE(the_pseudoinverse_solves_least_squares) {
  enum { M = 12, N = 5 };
  const Ceed  ceed = test_ceed("/cpu/self/ref");
  CeedScalar *a    = random_matrix(M, N), inverse[N * M], identity[N * N], projector[M * M];
  CHECK_OK(CeedMatrixPseudoinverse(ceed, a, M, N, inverse));
  CHECK_OK(CeedMatrixMatrixMultiply(ceed, inverse, a, identity, N, N, M));
  CHECK_OK(CeedMatrixMatrixMultiply(ceed, a, inverse, projector, M, M, N));
  for (CeedInt i = 0; i < N * N; i++) CHECK_NEAR(identity[i], i / N == i % N, RESIDUAL);
  for (CeedInt i = 0; i < M * M; i++) CHECK_NEAR(projector[i], projector[i % M * M + i / M], RESIDUAL);
}

TEST_ONCE(schur_vectors_are_orthonormal_eigenvectors) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt n = 1; n <= 19; n += 3) {
    CeedScalar *a = random_symmetric(n, 0), *v = copy_of(a, n * n), lambda[19];
    CHECK_OK(CeedSymmetricSchurDecomposition(ceed, v, lambda, n));
    check_diagonalizes(n, NULL, v, NULL);
    check_diagonalizes(n, a, v, lambda);
  }
}

TEST_ONCE(a_singular_pencil_with_repeated_eigenvalues_diagonalizes) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt n = 2; n <= 14; n += 3) {
    CeedScalar *a = random_symmetric(n, 0), *b = random_symmetric(n, (CeedScalar)n), *b_before = copy_of(b, n * n), x[196], lambda[14];
    for (CeedInt i = 0; n % 2 && i < n * n; i++) a[i] = 1;
    CHECK_OK(CeedSimultaneousDiagonalization(ceed, a, b, x, lambda, n));
    CHECK(!memcmp(b, b_before, (size_t)n * n * sizeof *b));
    check_diagonalizes(n, b, x, NULL);
    check_diagonalizes(n, a, x, lambda);
    for (CeedInt i = 1; i < n; i++) CHECK(fabs(lambda[i - 1]) <= fabs(lambda[i]));
  }
}

TEST_ONCE(matrices_with_no_answer_are_refused) {
  const Ceed ceed        = test_ceed("/cpu/self/ref");
  CeedScalar dependent[] = {1, 2, 2, 4}, indefinite[] = {1, 2, 2, 1}, broken[] = {1, NAN, NAN, 1}, out[4] = {7}, lambda[2];
  CHECK_ERROR(CeedQRFactorization(ceed, dependent, out, 1, 2), CEED_ERROR_UNSUPPORTED, "1 by 2");
  CHECK_ERROR(CeedQRFactorization(ceed, dependent, out, 2, -1), CEED_ERROR_DIMENSION, "2 by -1");
  CHECK_ERROR(CeedQRFactorization(ceed, dependent, NULL, 2, 2), CEED_ERROR_MINOR, "tau");
  CHECK_ERROR(CeedMatrixPseudoinverse(ceed, dependent, 2, 2, out), CEED_ERROR_MINOR, "columns are dependent");
  CHECK_ERROR(CeedMatrixMatrixMultiply(ceed, dependent, dependent, out, 2, -2, 2), CEED_ERROR_DIMENSION, "-2");
  CHECK_ERROR(CeedSimultaneousDiagonalization(ceed, dependent, indefinite, out, lambda, 2), CEED_ERROR_MINOR, "not positive definite");
  CHECK_ERROR(CeedSymmetricSchurDecomposition(ceed, broken, lambda, 2), CEED_ERROR_MINOR, "nan");
  CHECK_ERROR(CeedSymmetricSchurDecomposition(ceed, dependent, lambda, 0), CEED_ERROR_DIMENSION, "not 0");
  CHECK_ERROR(CeedHouseholderApplyQ(out, dependent, lambda, CEED_TRANSPOSE, 1, 1, 2, 1, 1), CEED_ERROR_DIMENSION, "");
  CHECK(out[0] == 7 && dependent[3] == 4);
}
