/// @file
/// The continuous finite-element spaces on a mesh.
#ifndef SOLVE_SPACE_H
#define SOLVE_SPACE_H

#include "examples/solve/mesh.h"

/// The nodes form a lattice, and are numbered with x running fastest. Components are interleaved.
typedef struct {
  Ceed                ceed;
  Mesh                mesh;
  CeedInt             degree, num_comp, nodes[3];
  CeedSize            num_nodes, length;
  CeedScalar         *lobatto;  ///< the nodes of a cell along one direction, in [-1, 1]
  CeedElemRestriction restriction;
} Space;

Space space_create(Ceed ceed, Mesh mesh, CeedInt degree, CeedInt num_comp);
void  space_destroy(Space *space);

/// A restriction to patches of `span` + 1 nodes a side. With the degree as `span`, they are the cells.
CeedElemRestriction space_create_restriction(const Space *space, CeedInt span);
CeedBasis           space_create_basis(const Space *space, CeedInt num_points_1d, CeedQuadMode rule);
/// A vector of zeros.
CeedVector space_create_vector(const Space *space);
/// The unknowns on the boundary, in rising order, for free().
CeedInt *space_list_boundary(const Space *space, CeedSize *count);

/// Gives the position of a node in the unit cube. Coordinates past the dimension are 0.
void space_locate_in_cube(const Space *space, CeedSize node, CeedScalar t[3]);
/// The same after the mesh's map.
void space_locate(const Space *space, CeedSize node, CeedScalar x[3]);

#endif
