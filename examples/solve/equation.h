/// @file
/// The operator, right-hand side and error of the manufactured problem.
#ifndef SOLVE_EQUATION_H
#define SOLVE_EQUATION_H

#include "examples/solve/space.h"

/// The mass or Poisson operator, with this quadrature. It ignores the boundary condition: see `space_clear_fixed`.
CeedOperator equation_create_operator(const Space *space, bool is_poisson, CeedInt num_points_1d, CeedQuadMode rule);

/// Sets `u` to the boundary values, with zero at the free unknowns, and `residual` to the load less `op` times `u`.
void equation_start(const Space *space, bool is_poisson, CeedOperator op, CeedVector u, CeedVector residual);

/// The L2 norm of the difference between `u` and the exact solution.
double equation_measure_error(const Space *space, CeedVector u);

#endif
