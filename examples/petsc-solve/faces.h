/// @file
/// The faces that carry one kind of condition, as the elements of the library's operators.
#ifndef PETSC_SOLVE_FACES_H
#define PETSC_SOLVE_FACES_H

#include "examples/petsc-solve/integral.h"
#include "examples/petsc-solve/surface.h"

typedef enum { FACES_FLUX, FACES_PRESSURE, FACES_CONVECTION } FacesKind;

typedef struct {
  PetscInt cell;  ///< its place in `Mesh.cells`
  PetscInt side;  ///< its place in the cell's cone
} Face;

/// A side of the reference cell, in the units of its edges: one corner, and the steps to that corner's neighbours.
typedef struct {
  PetscInt origin[3], steps[2][3];
} Side;

typedef struct {
  const Field *field;  ///< NULL if no rank has this kind of condition
  PetscInt     count, exactness;
  Face        *items;
  Side         sides[6];
  CeedVector   constants;  ///< [face][FACE_SIZE]
} Faces;

/// Lists this rank's faces of the groups in `list`. An inner face is listed by both its cells, with half its constants each.
PetscErrorCode faces_create(const Field *field, const Assignments *list, FacesKind kind, PetscInt exactness, Faces *faces);
PetscErrorCode faces_destroy(Faces *faces);

/// Sets these fields of `op`, as active ones, to the functions of `space` on the faces.
PetscErrorCode faces_set_active(const Faces *faces, const Space *space, CeedOperator op, const char *const names[], PetscInt num_names);
/// Adds the inputs that the functions of surface.h share, and sets them in an operator.
PetscErrorCode faces_add_inputs(const Faces *faces, CeedQFunction qfunction);
PetscErrorCode faces_set_inputs(const Faces *faces, CeedOperator op);
/// Creates room for `size` values at each quadrature point.
PetscErrorCode faces_create_data(const Faces *faces, CeedInt size, PointData *data);

#endif
