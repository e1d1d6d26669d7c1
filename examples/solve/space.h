/// @file
/// The curved block, and the continuous finite-element spaces on it.
#ifndef SOLVE_SPACE_H
#define SOLVE_SPACE_H

#include <ceed.h>

/// A lattice of cells. Directions past `dim` have one cell.
typedef struct {
  CeedInt dim, cells[3];
} Mesh;

/// A vector holds the free unknowns, then those that a Dirichlet condition fixes, then padding. Components are interleaved.
typedef struct {
  Ceed                ceed;
  Mesh                mesh;
  CeedInt             degree, num_comp, nodes[3];
  CeedSize            num_nodes, num_free, length;
  CeedInt            *first_unknown;  ///< of each node of the lattice, x fastest
  CeedScalar         *lobatto;        ///< the nodes of a cell along one direction, in [-1, 1]
  CeedElemRestriction restriction;
} Space;

/// The mesh with about `num_nodes` nodes at this degree, among those that halve down to 16 cells a side or fewer.
Mesh mesh_choose(CeedInt dim, CeedInt degree, double num_nodes);
Mesh mesh_refine(Mesh mesh);
/// Halves `mesh`, if every direction allows it.
bool    mesh_coarsen(Mesh *mesh);
CeedInt mesh_count_cells(Mesh mesh);

Space space_create(Ceed ceed, Mesh mesh, CeedInt degree, CeedInt num_comp, bool has_fixed_boundary);
void  space_destroy(Space *space);

/// A restriction to patches of `span` + 1 nodes a side. With the degree as `span`, they are the cells.
CeedElemRestriction space_create_restriction(const Space *space, CeedInt span);
CeedBasis           space_create_basis(const Space *space, CeedInt num_points_1d, CeedQuadMode rule);
/// A vector of zeros.
CeedVector space_create_vector(const Space *space);
/// Zeroes all but the free unknowns.
void space_clear_fixed(const Space *space, CeedVector vector);
/// Gives the position of a node of the lattice. Coordinates past the dimension are 0.
void space_locate(const Space *space, CeedSize node, CeedScalar x[3]);

#endif
