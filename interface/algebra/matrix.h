// Small dense matrices on the host, in extended precision, so that the tables made from them are right to the last bit or two.
#pragma once

#include "interface/core/object.h"

typedef long double Wide;

// Stored by columns. A zeroed Matrix is empty, and may be destroyed.
typedef struct {
  CeedInt rows, cols;
  Wide   *entries;
} Matrix;

static inline Wide *matrix_column(Matrix a, CeedInt j) { return a.entries + (CeedSize)j * a.rows; }
static inline Wide *matrix_at(Matrix a, CeedInt i, CeedInt j) { return matrix_column(a, j) + i; }

// A copy of the row-major `values`, or zeros if that is NULL.
int  matrix_create(Ceed ceed, CeedInt rows, CeedInt cols, const CeedScalar *values, Matrix *a);
void matrix_destroy(Matrix *a);
// Rounds `a` into row-major `values`.
void matrix_store(Matrix a, CeedScalar *values);

// The sum of x[i] y[i].
Wide wide_dot(CeedInt count, const Wide *x, const Wide *y);

// The row-major products `out` = a `values` and `out` = `values` a, where `values` has `count` columns or rows.
void matrix_multiply_left(Matrix a, const CeedScalar *values, CeedInt count, CeedScalar *out);
void matrix_multiply_right(const CeedScalar *values, CeedInt count, Matrix a, CeedScalar *out);

// Replaces `a` by its left inverse. If its columns are dependent to rounding, as they are when there are more columns than rows, it is
// replaced by an empty matrix, and no error is raised. On failure it is destroyed too.
int matrix_invert(Ceed ceed, Matrix *a);
// Creates the left inverse of the row-major `values`. If there is none, the error calls the matrix `name`.
int matrix_create_inverse(Ceed ceed, const char *name, CeedInt rows, CeedInt cols, const CeedScalar *values, Matrix *inverse);
