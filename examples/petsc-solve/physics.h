/// @file
/// The equation on the finest space: its conditions, loads and operators.
#ifndef PETSC_SOLVE_PHYSICS_H
#define PETSC_SOLVE_PHYSICS_H

#include "examples/petsc-solve/faces.h"

/// A pressure on a hyperelastic body, which follows the faces as they move. Otherwise `force` is NULL.
typedef struct {
  CeedOperator force;    ///< of the whole pressure, from the displacement
  CeedOperator tangent;  ///< minus its change, which is not symmetric
  PointData    state;    ///< what `force` leaves for `tangent`, which is proportional to it
} Follower;

typedef struct {
  const Settings *settings;
  Model           model;
  Field           field;
  Space           space;
  PetscInt        exactness;       ///< of the quadrature of the operators
  PetscInt        fine_exactness;  ///< of that of the source and the error, which gives the volume exactly
  CeedVector      cell_constants;  ///< [cell][CELL_SIZE]
  CeedOperator    on_cells;        ///< the linear operator; for a nonlinear problem, about the last input of `residual`
  CeedOperator    tangent;         ///< the same with the convection
  CeedOperator    residual;        ///< the internal forces of a nonlinear problem, or NULL
  Faces           convection;
  Follower        follower;
  Vec             fixed_values;  ///< local, and zero at the free unknowns
  Vec             local_load;    ///< this rank's part, at the fixed unknowns too
  Vec             load;          ///< global
} Physics;

// physics.c

/// The caller has set `settings`, and in `field` all but `fixed_by`.
PetscErrorCode physics_setup(Physics *physics);
PetscErrorCode physics_destroy(Physics *physics);
/// `integral_create` on the rule of this exactness.
PetscErrorCode physics_create_integral(const Physics *physics, CeedQFunction qfunction, PetscInt exactness, CeedOperator *op);

// boundary.c

/// Sets `field.fixed_by`. The manufactured solution fixes the whole boundary, except in a mass problem.
PetscErrorCode boundary_mark_fixed(Physics *physics);
PetscErrorCode boundary_create_fixed_values(Physics *physics);

// loads.c

/// Adds the loads on faces to `local_load`, and sets `convection` and `follower`.
PetscErrorCode loads_create(Physics *physics);
PetscErrorCode loads_destroy(Physics *physics);
/// Gives a new reference to the sum of an operator on the cells of `space` and the convection, if there is any.
PetscErrorCode loads_add_convection(const Physics *physics, const Space *space, CeedOperator on_cells, CeedOperator *whole);

#endif
