// The inverse of a multigrid's small coarsest matrix, which may be singular.
#include <math.h>
#include <stdlib.h>

#include "interface/solver/sparse.h"

// The rows and columns of a sparse matrix whose diagonal entry is positive, scaled so that it is 1.
typedef struct {
  CeedInt  size;
  CeedInt *unknowns;  // by place: the row of the sparse matrix
  CeedInt *places;    // by row of the sparse matrix, or -1
  double  *scales;    // by place
  double  *entries;   // by rows
  bool    *is_swept;
} Dense;

static double *dense_row(const Dense *dense, CeedInt i) { return dense->entries + (CeedSize)i * dense->size; }

static int dense_create(Ceed ceed, const Sparse *sparse, Dense *dense) {
  CeedCall(ALLOCATE(ceed, sparse->num_rows, &dense->unknowns));
  CeedCall(ALLOCATE(ceed, sparse->num_rows, &dense->places));
  CeedCall(ALLOCATE(ceed, sparse->num_rows, &dense->scales));
  CeedCall(ALLOCATE(ceed, sparse->num_rows, &dense->is_swept));
  for (CeedInt row = 0; row < sparse->num_rows; row++) {
    const CeedScalar diagonal = sparse_diagonal_entry(sparse, row);

    dense->places[row] = diagonal > 0 ? dense->size : -1;
    if (!(diagonal > 0)) continue;
    dense->scales[dense->size]     = 1 / sqrt(diagonal);
    dense->unknowns[dense->size++] = row;
  }
  CeedCall(ALLOCATE(ceed, (size_t)dense->size * dense->size, &dense->entries));
  for (CeedInt i = 0; i < dense->size; i++) {
    const CeedInt row = dense->unknowns[i];

    for (CeedInt k = sparse->starts[row]; k < sparse->starts[row + 1]; k++) {
      const CeedInt j = dense->places[sparse->columns[k]];

      if (j >= 0) dense_row(dense, i)[j] = dense->scales[i] * sparse->values[k] * dense->scales[j];
    }
  }
  return CEED_ERROR_SUCCESS;
}

// The place of the largest diagonal entry that has not been a pivot, or -1 if all that are left are rounding.
static CeedInt pivot_choose(const Dense *dense) {
  // Between the rounding that a few hundred eliminations leave of a zero, and the pivots of ill-conditioned problems.
  double  largest = pow(CEED_EPSILON, 0.7);
  CeedInt pivot   = -1;

  for (CeedInt i = 0; i < dense->size; i++) {
    const double size = fabs(dense_row(dense, i)[i]);

    if (dense->is_swept[i] || !(size > largest)) continue;
    largest = size;
    pivot   = i;
  }
  return pivot;
}

// A step of Gauss-Jordan inversion in place. The rows and columns that have been swept hold the inverse of their part of the matrix.
static void dense_sweep(Dense *dense, CeedInt pivot) {
  double *const pivot_row = dense_row(dense, pivot);
  const double  inverse   = 1 / pivot_row[pivot];

  pivot_row[pivot] = 1;
  for (CeedInt j = 0; j < dense->size; j++) pivot_row[j] *= inverse;
  for (CeedInt i = 0; i < dense->size; i++) {
    double *const row    = dense_row(dense, i);
    const double  factor = i == pivot ? 0 : row[pivot];

    if (factor == 0) continue;
    row[pivot] = 0;
    for (CeedInt j = 0; j < dense->size; j++) row[j] -= factor * pivot_row[j];
  }
  dense->is_swept[pivot] = true;
}

static int dense_store_negated(Ceed ceed, const Dense *dense, Sparse *inverse) {
  CeedInt next = 0;

  CeedCall(ALLOCATE(ceed, (size_t)inverse->num_rows + 1, &inverse->starts));
  CeedCall(ALLOCATE(ceed, (size_t)dense->size * dense->size, &inverse->columns));
  CeedCall(ALLOCATE(ceed, (size_t)dense->size * dense->size, &inverse->values));
  for (CeedInt row = 0; row < inverse->num_rows; row++) {
    const CeedInt i = dense->places[row];

    for (CeedInt j = 0; i >= 0 && j < dense->size; j++) {
      const bool is_inverted = dense->is_swept[i] && dense->is_swept[j];

      // An unknown that had no pivot gets the inverse of its diagonal, so that no residual can hide from the result.
      if (!is_inverted && i != j) continue;
      inverse->columns[next]  = dense->unknowns[j];
      inverse->values[next++] = (CeedScalar)(-dense->scales[i] * (is_inverted ? dense_row(dense, i)[j] : 1) * dense->scales[j]);
    }
    inverse->starts[row + 1] = next;
  }
  return CEED_ERROR_SUCCESS;
}

int sparse_invert_negated(Ceed ceed, const Sparse *sparse, Sparse *inverse) {
  Dense dense = {0};
  int   error = dense_create(ceed, sparse, &dense);

  inverse->num_rows    = sparse->num_rows;
  inverse->num_columns = sparse->num_rows;
  if (!error) {
    for (CeedInt pivot; (pivot = pivot_choose(&dense)) >= 0;) dense_sweep(&dense, pivot);
    error = dense_store_negated(ceed, &dense, inverse);
  }
  free(dense.unknowns);
  free(dense.places);
  free(dense.scales);
  free(dense.entries);
  free(dense.is_swept);
  return error;
}
