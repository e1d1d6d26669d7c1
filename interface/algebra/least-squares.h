// Least squares in double precision, for systems on which the extended precision of matrix.h would take seconds.
#pragma once

#include "interface/core/object.h"

enum { MAX_RIGHT_SIDES = 4 };

// All matrices are stored by rows. Each right side has `rows` rows and `side_cols` columns.
typedef struct {
  CeedInt           rows, cols, num_sides, side_cols;
  const CeedScalar *matrix, *sides[MAX_RIGHT_SIDES];
} TallSystem;

// Fills `solutions`, as [side][cols][side_cols]. If a column of the matrix is nearly dependent on others, or is not finite, double
// precision cannot be trusted with it. Then it writes nothing there, and clears `is_solved`.
int least_squares_solve(Ceed ceed, const TallSystem *system, CeedScalar *solutions, bool *is_solved);
