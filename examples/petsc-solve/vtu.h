/// @file
/// Output for ParaView. PETSc's own keeps only the values at vertices.
#ifndef PETSC_SOLVE_VTU_H
#define PETSC_SOLVE_VTU_H

#include "examples/petsc-solve/space.h"

/// Values at the nodes of a local vector.
typedef struct {
  const char  *name;
  PetscInt     width;
  PetscScalar *values;  ///< [node][width]
} NodeArray;

/// Opens `path` on rank 0, so that a wrong one is refused before the solve. Other ranks get NULL.
PetscErrorCode vtu_open(const char *path, FILE **file);
/// Writes the arrays, of which ParaView shows the first, with each cell cut into straight ones between its nodes, and closes the file.
PetscErrorCode vtu_write(const Space *space, const NodeArray *arrays, PetscInt num_arrays, const char *path, FILE *file);

#endif
