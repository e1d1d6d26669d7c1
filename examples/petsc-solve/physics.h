/// @file
/// The equation on the finest space: its conditions, loads and operators.
#ifndef PETSC_SOLVE_PHYSICS_H
#define PETSC_SOLVE_PHYSICS_H

#include "examples/petsc-solve/qfunctions.h"
#include "examples/petsc-solve/space.h"

typedef struct {
  const Settings *settings;
  Model           model;
  Field           field;
  Space           space;
  PetscInt        exactness;       ///< of the quadrature of the operators
  CeedVector      cell_constants;  ///< [cell][CELL_SIZE]
  CeedOperator    tangent;         ///< the linear operator; for a nonlinear problem, about the last input of `residual`
  CeedOperator    residual;        ///< the internal forces of a nonlinear problem, or NULL
  Vec             fixed_values;    ///< local, and zero at the free unknowns
  Vec             load;            ///< global
} Physics;

// physics.c

/// The caller has set `settings`, and in `field` all but `fixed_by`.
PetscErrorCode physics_setup(Physics *physics);
PetscErrorCode physics_destroy(Physics *physics);
/// Gives the volume, and the L2 norm of the local vector `u`, less the exact solution if there is one.
PetscErrorCode physics_measure(const Physics *physics, Vec u, PetscReal *volume, PetscReal *norm);

// boundary.c

/// Sets `field.fixed_by`. The manufactured solution fixes the whole boundary, except in a mass problem.
PetscErrorCode boundary_mark_fixed(Physics *physics);
PetscErrorCode boundary_create_fixed_values(Physics *physics);
/// Adds the fluxes or tractions to a local vector.
PetscErrorCode boundary_add_loads(const Physics *physics, Vec local);

#endif
