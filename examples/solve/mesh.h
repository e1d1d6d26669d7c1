/// @file
/// The mesh: a lattice of cells in the unit cube, which a map bends into a curved block or into Kershaw's mesh.
#ifndef SOLVE_MESH_H
#define SOLVE_MESH_H

#include <ceed.h>

/// Directions past `dim` have one cell.
typedef struct {
  CeedInt    dim, cells[3];
  CeedScalar kershaw;  ///< the anisotropy of Kershaw's mesh, or 0 for the curved block
} Mesh;

/// The mesh with about `num_nodes` nodes at this degree, among those that halve down to 16 cells a side or fewer.
Mesh mesh_choose(CeedInt dim, double kershaw, CeedInt degree, double num_nodes);
Mesh mesh_refine(Mesh mesh);
/// Halves `mesh`, if every direction allows it.
bool    mesh_coarsen(Mesh *mesh);
CeedInt mesh_count_cells(Mesh mesh);
/// Whether the metric varies by only a few percent within a cell.
bool mesh_is_nearly_affine(Mesh mesh);

#endif
