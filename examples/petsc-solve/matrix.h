/// @file
/// The library's operators as PETSc's matrices, which act on global vectors.
#ifndef PETSC_SOLVE_MATRIX_H
#define PETSC_SOLVE_MATRIX_H

#include <petscmat.h>

#include "examples/petsc-solve/space.h"

/// An operator between two spaces. It borrows all four members, and must outlive the matrices made from it. `transpose` may be NULL.
typedef struct {
  const Space *from, *to;
  CeedOperator forward, transpose;
} Action;

/// A matrix that stores nothing. It multiplies, and a square one gives its diagonal.
PetscErrorCode matrix_create_free(Action *action, Mat *matrix);
/// A sparse matrix with the pattern of a square action, and with a solid's rigid-body modes for algebraic multigrid.
PetscErrorCode matrix_create_assembled(const Action *action, Mat *matrix);
/// Sets its entries.
PetscErrorCode matrix_assemble(const Action *action, Mat matrix);

#endif
