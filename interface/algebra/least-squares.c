// Householder reflections take the equations into a triangle, a few at a time, so that those at hand stay in the cache.
#include "interface/algebra/least-squares.h"

#include <math.h>
#include <stdlib.h>

#include "interface/algebra/inverse.h"

enum { STRIP_ROWS = 128 };

// A column is nearly dependent if less than this share of its length is its own.
static const double min_own_share = 1e-4;

// A row of each array holds a row of the matrix, and then that of every right-hand side.
typedef struct {
  CeedSize cols, width;
  double  *triangle;  // `cols` rows
  double  *strip;     // STRIP_ROWS rows
  double  *sums;      // one row
} Reduction;

// Loads `count` equations, from `first` on.
static void strip_load(const Reduction *reduction, const TallSystem *system, CeedSize first, CeedSize count) {
  double *entry = reduction->strip;

  for (CeedSize i = first; i < first + count; i++) {
    for (CeedSize j = 0; j < system->cols; j++) *entry++ = system->matrix[i * system->cols + j];
    for (CeedInt r = 0; r < system->num_rhs; r++) {
      for (CeedSize j = 0; j < system->rhs_cols; j++) *entry++ = system->rhs[r][i * system->rhs_cols + j];
    }
  }
}

// Reflects column k of the strip's `count` rows into the triangle's diagonal.
static void column_reflect(const Reduction *reduction, CeedSize count, CeedSize k) {
  const CeedSize width = reduction->width, rest = width - k - 1;
  double *const  top = reduction->triangle + k * width + k, *column = reduction->strip + k, *sums = reduction->sums;
  double         squares = 0;

  for (CeedSize i = 0; i < count; i++) squares += column[i * width] * column[i * width];
  if (squares == 0) return;
  const double diagonal = -copysign(sqrt(squares + *top * *top), *top);
  const double head     = *top - diagonal;
  const double tau      = -head / diagonal;

  *top = diagonal;
  for (CeedSize j = 0; j < rest; j++) sums[j] = top[1 + j];
  for (CeedSize i = 0; i < count; i++) row_add(rest, column[i * width] / head, column + i * width + 1, sums);
  row_add(rest, -tau, sums, top + 1);
  for (CeedSize i = 0; i < count; i++) row_add(rest, -tau * column[i * width] / head, sums, column + i * width + 1);
}

static bool columns_are_independent(const Reduction *reduction) {
  for (CeedSize k = 0; k < reduction->cols; k++) {
    const double *column  = reduction->triangle + k;
    double        squares = 0;

    for (CeedSize i = 0; i <= k; i++) squares += column[i * reduction->width] * column[i * reduction->width];
    if (!(fabs(column[k * reduction->width]) > min_own_share * sqrt(squares))) return false;
  }
  return true;
}

// Substitutes backwards, which leaves the solutions in place of the right-hand sides.
static void triangle_solve(const Reduction *reduction) {
  const CeedSize cols = reduction->cols, width = reduction->width;

  for (CeedSize k = cols - 1; k >= 0; k--) {
    double *const row = reduction->triangle + k * width;

    for (CeedSize i = k + 1; i < cols; i++) row_add(width - cols, -row[i], reduction->triangle + i * width + cols, row + cols);
    for (CeedSize j = cols; j < width; j++) row[j] /= row[k];
  }
}

static void solutions_store(const Reduction *reduction, const TallSystem *system, CeedScalar *solutions) {
  for (CeedSize r = 0; r < system->num_rhs; r++) {
    for (CeedSize k = 0; k < system->cols; k++) {
      const double *row = reduction->triangle + k * reduction->width + system->cols + r * system->rhs_cols;

      for (CeedSize j = 0; j < system->rhs_cols; j++) *solutions++ = (CeedScalar)row[j];
    }
  }
}

int least_squares_solve(Ceed ceed, const TallSystem *system, CeedScalar *solutions, bool *is_solved) {
  Reduction reduction = {.cols = system->cols, .width = system->cols + (CeedSize)system->num_rhs * system->rhs_cols};

  CeedCall(ALLOCATE(ceed, (reduction.cols + STRIP_ROWS + 1) * reduction.width, &reduction.triangle));
  reduction.strip = reduction.triangle + reduction.cols * reduction.width;
  reduction.sums  = reduction.strip + STRIP_ROWS * reduction.width;
  for (CeedInt first = 0; first < system->rows; first += STRIP_ROWS) {
    const CeedInt count = CeedIntMin(STRIP_ROWS, system->rows - first);

    strip_load(&reduction, system, first, count);
    for (CeedSize k = 0; k < reduction.cols; k++) column_reflect(&reduction, count, k);
  }
  *is_solved = columns_are_independent(&reduction);
  if (*is_solved) {
    triangle_solve(&reduction);
    solutions_store(&reduction, system, solutions);
  }
  free(reduction.triangle);
  return CEED_ERROR_SUCCESS;
}
