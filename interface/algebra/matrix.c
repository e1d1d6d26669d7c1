// Storage and products of small dense matrices.
#include "interface/algebra/matrix.h"

#include <stdlib.h>

int matrix_create(Ceed ceed, CeedInt rows, CeedInt cols, const CeedScalar *values, Matrix *a) {
  *a = (Matrix){.rows = rows, .cols = cols};
  CeedCall(ALLOCATE(ceed, (size_t)rows * (size_t)cols, &a->entries));
  for (CeedInt i = 0; values && i < rows; i++) {
    for (CeedInt j = 0; j < cols; j++) *matrix_at(*a, i, j) = *values++;
  }
  return CEED_ERROR_SUCCESS;
}

void matrix_destroy(Matrix *a) {
  free(a->entries);
  *a = (Matrix){0};
}

void matrix_store(Matrix a, CeedScalar *values) {
  for (CeedInt i = 0; i < a.rows; i++) {
    for (CeedInt j = 0; j < a.cols; j++) *values++ = (CeedScalar)*matrix_at(a, i, j);
  }
}

Wide wide_dot(CeedInt count, const Wide *x, const Wide *y) {
  Wide sum = 0;
  for (CeedInt i = 0; i < count; i++) sum += x[i] * y[i];
  return sum;
}

void matrix_multiply_left(Matrix a, const CeedScalar *values, CeedInt count, CeedScalar *out) {
  for (CeedInt i = 0; i < a.rows; i++) {
    for (CeedInt j = 0; j < count; j++) {
      Wide sum = 0;
      for (CeedInt k = 0; k < a.cols; k++) sum += *matrix_at(a, i, k) * values[(CeedSize)k * count + j];
      *out++ = (CeedScalar)sum;
    }
  }
}

void matrix_multiply_right(const CeedScalar *values, CeedInt count, Matrix a, CeedScalar *out) {
  for (CeedInt i = 0; i < count; i++, values += a.rows) {
    for (CeedInt j = 0; j < a.cols; j++) {
      Wide sum = 0;
      for (CeedInt k = 0; k < a.rows; k++) sum += values[k] * *matrix_at(a, k, j);
      *out++ = (CeedScalar)sum;
    }
  }
}

int CeedMatrixMatrixMultiply(Ceed ceed, const CeedScalar *mat_A, const CeedScalar *mat_B, CeedScalar *mat_C, CeedInt m, CeedInt n,
                             CeedInt kk) {
  REQUIRE(ceed, mat_A, mat_B, mat_C);
  CeedCheck(m >= 0 && n >= 0 && kk >= 0, ceed, CEED_ERROR_DIMENSION, "Cannot multiply a %d by %d matrix and a %d by %d matrix", m, kk, kk,
            n);
  Matrix b;
  CeedCall(matrix_create(ceed, kk, n, mat_B, &b));
  matrix_multiply_right(mat_A, m, b, mat_C);
  matrix_destroy(&b);
  return CEED_ERROR_SUCCESS;
}
