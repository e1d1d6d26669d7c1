/// @file
/// The operator, right-hand side and error of the manufactured problem.
#ifndef SOLVE_EQUATION_H
#define SOLVE_EQUATION_H

#include "examples/solve/geometry.h"

// The results of all but the last are ready when the geometry's pending operators have run.

/// The mass or Poisson operator, with this quadrature. It knows nothing of the boundary condition.
CeedOperator equation_create_operator(const Space *space, const Geometry *geometry, bool is_poisson, CeedInt num_points_1d,
                                      CeedQuadMode rule);

/// A cheaper form of it, for a preconditioner: it has p + 1 Gauss points in each direction, and on a device and a smooth mesh
/// one metric in each cell.
CeedOperator equation_create_approximation(const Space *space, const Geometry *geometry, bool is_poisson);

CeedVector equation_create_load(const Space *space, const Geometry *geometry, bool is_poisson);

/// A vector with the exact solution at the unknowns in `fixed`, and zero at the others.
CeedVector equation_create_start(const Space *space, const Geometry *geometry, CeedSize num_fixed, const CeedInt *fixed);

/// The L2 norm of the difference between `u` and the exact solution.
double equation_measure_error(const Space *space, const Geometry *geometry, CeedVector u);

#endif
