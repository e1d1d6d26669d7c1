// Least squares in double precision, for systems on which the extended precision of matrix.h would take seconds.
#pragma once

#include "interface/core/object.h"

enum { MAX_RHS = 4 };

// All matrices are stored by rows. Each right-hand side has `rows` rows and `rhs_cols` columns.
typedef struct {
  CeedInt           rows, cols, num_rhs, rhs_cols;
  const CeedScalar *matrix, *rhs[MAX_RHS];
} TallSystem;

// Fills `solutions`, as [right-hand side][cols][rhs_cols]. If a column of the matrix is nearly dependent on others, or is not finite,
// double precision cannot be trusted with it. Then it writes nothing there, and clears `is_solved`.
int least_squares_solve(Ceed ceed, const TallSystem *system, CeedScalar *solutions, bool *is_solved);
