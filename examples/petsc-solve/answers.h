/// @file
/// What is worked out from the solution, which is a local vector `u`: its norm, the reactions, and the flux or the stress.
#ifndef PETSC_SOLVE_ANSWERS_H
#define PETSC_SOLVE_ANSWERS_H

#include "examples/petsc-solve/physics.h"
#include "examples/petsc-solve/vtu.h"

/// Gives the volume, and the L2 norm of `u`, less the exact solution if there is one.
PetscErrorCode answers_measure(const Physics *physics, Vec u, PetscReal *volume, PetscReal *norm);
/// Prints the force that each Dirichlet group puts on the body, or what flows in through it.
PetscErrorCode answers_print_reactions(const Physics *physics, Vec u);
/// Writes `u` with its flux, or with its stress and von Mises stress, and closes the file.
PetscErrorCode answers_write(const Physics *physics, Vec u, FILE *file);

#endif
