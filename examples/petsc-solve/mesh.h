/// @file
/// This rank's part of the mesh: its cells, their shapes and their physical groups.
#ifndef PETSC_SOLVE_MESH_H
#define PETSC_SOLVE_MESH_H

#include "examples/petsc-solve/element.h"
#include "examples/petsc-solve/gmsh.h"

/// A cell's closure is the cell, its faces, its edges and its vertices, in the same order for every cell.
typedef struct {
  PetscInt point, orientation;
} ClosurePoint;

/// A point is DMPlex's word for a cell, face, edge or vertex.
typedef struct {
  DM             dm;
  char           vec_type[64], mat_type[64];  ///< from -dm_vec_type and -dm_mat_type
  DMPolytopeType cell_type;
  PetscInt       dim, space_dim;  ///< a flat mesh has `space_dim` 2 whatever its file says
  PetscInt       num_points, num_cells;
  PetscInt      *cells;      ///< the points of the cells that this rank owns
  PetscInt      *num_sides;  ///< for each point that is a face, its cells on all ranks
  PetscInt       closure_size;
  ClosurePoint  *closures;  ///< [cell][closure_size]
  PetscBool      is_periodic;
  Element        shape;
  CeedScalar    *coordinates;      ///< [cell][node of `shape`][3]
  PetscReal      centre[3], size;  ///< of the bounding box: the middle, and the longest side
  GroupNames     names;
} Mesh;

// mesh.c

/// Reads or generates the mesh as the options say, distributes it, and refuses one that the program cannot use.
PetscErrorCode mesh_create(Mesh *mesh);
PetscErrorCode mesh_destroy(Mesh *mesh);
/// Sets `num_points`, `num_cells`, and new arrays `cells` and `num_sides`, from `dm`.
PetscErrorCode mesh_list_cells(Mesh *mesh);
/// Sets `closure_size` and a new array `closures`, once the cells are known to have one shape. PETSc is slow to find a closure.
PetscErrorCode mesh_list_closures(Mesh *mesh);
/// Combines a number for each point over the ranks that have the point, and leaves the result on all of them.
PetscErrorCode mesh_combine(const Mesh *mesh, MPI_Op operation, PetscInt *values);

static inline CeedScalar *mesh_cell_coordinates(const Mesh *mesh, PetscInt cell) {
  return mesh->coordinates + (size_t)cell * mesh->shape.num_nodes * 3;
}

static inline const ClosurePoint *mesh_cell_closure(const Mesh *mesh, PetscInt cell) {
  return mesh->closures + (size_t)cell * mesh->closure_size;
}

/// The point that a node lies on, for an element of degree 1 or 2: those have one node on each of the last points of the closure.
static inline PetscInt mesh_node_point(const Mesh *mesh, PetscInt cell, const Element *element, PetscInt node) {
  return mesh_cell_closure(mesh, cell)[mesh->closure_size - element->num_nodes + element->closure_index[node]].point;
}

static inline PetscReal vector_dot(const PetscReal a[3], const PetscReal b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline void vector_cross(const PetscReal a[3], const PetscReal b[3], PetscReal product[3]) {
  for (int c = 0; c < 3; c++) product[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

// geometry.c

/// Sets `shape`, `coordinates`, `space_dim`, `is_periodic` and the bounding box.
PetscErrorCode mesh_copy_geometry(Mesh *mesh);

// refine.c

/// Splits each cell in 4 or 8. The domain keeps its shape in `coordinates`, though not in `dm`.
PetscErrorCode mesh_refine(Mesh *mesh);

// tangle.c

/// Gives the sign of each cell's Jacobian determinant, or 0 if it has no one sign, in a new array.
PetscErrorCode mesh_orient_cells(const Mesh *mesh, int **signs);
/// Refuses a cell that is flat, partly inside out, or folded over a neighbour. Either orientation is fine.
PetscErrorCode mesh_check_cells(const Mesh *mesh);

// groups.c

/// Marks the faces or the cells of the group with this name or tag, in a new array with an entry for each point. An empty name
/// selects the whole boundary, or every cell. An unknown one is refused, with `option` in the message.
PetscErrorCode mesh_select(const Mesh *mesh, PetscBool selects_faces, const char *option, const char *group, PetscBool **is_selected);
/// Warns that `option` leaves cells at its default, and names their groups. `is_covered` has an entry for each point.
PetscErrorCode mesh_warn_left_out(const Mesh *mesh, const char *option, PetscReal fallback, const PetscBool *is_covered);

#endif
