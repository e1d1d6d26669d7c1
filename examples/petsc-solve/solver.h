/// @file
/// Solves the equation: one linear solve, or Newton's method in load steps.
#ifndef PETSC_SOLVE_SOLVER_H
#define PETSC_SOLVE_SOLVER_H

#include "examples/petsc-solve/physics.h"

typedef struct {
  PetscInt num_levels;
  PetscInt iterations, newton_iterations;  ///< over all load steps
} Effort;

/// Sets the local vector `u` to the solution. Failing to converge is an error.
PetscErrorCode solver_run(const Physics *physics, Vec u, Effort *effort);

#endif
