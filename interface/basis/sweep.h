// Sum factorisation: a tensor product of matrices applied one direction at a time, by the backend's contraction.
#pragma once

#include "interface/core/ceed.h"

// An array of elements. Its nodes form a grid, with the first direction fastest.
typedef struct {
  CeedScalar *data;
  Strides     layout;
} Grid;

// Takes a grid of `lower` entries in each direction to one of `upper`, or back. At points the upper grid is a list of `upper` points
// instead: each has a matrix row of its own in every direction.
typedef struct {
  Ceed    ceed;
  CeedInt dim, num_elem, num_comp, lower, upper;
  bool    is_at_points, is_transposed;
  // The matrices, with the strides of an entry's row, column, element and direction. Without `slopes` the sweep interpolates. With them
  // it gives the gradient: row k, which has `slopes` in direction k, is components k * num_comp onwards of the upper grid.
  // In a gradient on a grid, NULL `values` stand for the identity.
  const CeedScalar *values, *slopes;
  CeedSize          row, col, elem, direction;
} Sweep;

// Scalars of scratch for each element. Of the matrices it only asks whether they are NULL.
CeedSize sweep_scratch(const Sweep *sweep);
// Writes, or adds to, `upper`; or `lower` if the sweep is transposed. The other is only read.
int sweep_run(const Sweep *sweep, Grid lower, Grid upper, bool add, CeedScalar *scratch);

// A dense layout for temporaries, with elements fastest if they are so in `model`, and otherwise nodes.
Strides layout_like(Strides model, CeedSize num_elem, CeedSize nodes, CeedSize num_comp);
