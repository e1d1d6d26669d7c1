/// @file
/// The linear solver: conjugate gradients, preconditioned by multigrid over the polynomial degrees.
#ifndef PETSC_SOLVE_MULTIGRID_H
#define PETSC_SOLVE_MULTIGRID_H

#include <petscksp.h>

#include "examples/petsc-solve/matrix.h"
#include "examples/petsc-solve/physics.h"

enum { MAX_LEVELS = 5 };  // degree 16 halves four times

typedef struct {
  Space        space;                 ///< unused on the finest level, whose space is the problem's
  Action       action, prolongation;  ///< the latter goes to the next finer level
  CeedOperator on_cells;              ///< the action without the convection
  Mat          free, assembled;       ///< only the last level may be assembled
} Level;

typedef struct {
  PetscInt num_levels;
  Level    levels[MAX_LEVELS];  ///< finest first
  Action   followed;            ///< the finest action with the tangent of a follower pressure, which the levels leave out
} Multigrid;

/// Sets the operators and defaults of `ksp`. Another `-pc_type` gets an assembled matrix if it may need one.
PetscErrorCode multigrid_create(const Physics *physics, KSP ksp, Multigrid *multigrid);
/// Brings the matrices up to date with the tangent. It must come before the first solve.
PetscErrorCode multigrid_update(const Multigrid *multigrid);
PetscErrorCode multigrid_destroy(Multigrid *multigrid);

#endif
