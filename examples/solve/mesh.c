/// @file
/// Chooses the numbers of cells.
#include "examples/solve/mesh.h"

#include <math.h>

enum { COARSEST_SIDE = 16 };
// From this many cells a side, one metric in each cell of the curved block costs less than a third of an iteration.
enum { SMOOTH_SIDE = 20 };
// Kershaw's map has kinks at the sixths of the cube. With a multiple of this many cells they lie on faces.
enum { KERSHAW_UNIT = 6 };

Mesh mesh_choose(CeedInt dim, double kershaw, CeedInt degree, double num_nodes) {
  const CeedInt least = kershaw > 0 ? KERSHAW_UNIT : 1;
  const double  side  = fmax(least, (pow(num_nodes, 1. / dim) - 1) / degree);
  double        left  = pow(side, dim);
  CeedInt       unit  = least;
  Mesh          mesh  = {dim, {1, 1, 1}, (CeedScalar)kershaw};

  // Halving takes the unit down to its odd factor.
  while (side * (least % 2 ? least : least / 2) > COARSEST_SIDE * (double)unit) unit *= 2;
  for (CeedInt d = 0; d < dim; d++) {
    // On a large mesh each direction makes up for the rounding of those before it.
    mesh.cells[d] = unit * (CeedInt)lround((unit == least ? side : pow(left, 1. / (dim - d))) / unit);
    left /= mesh.cells[d];
  }
  return mesh;
}

Mesh mesh_refine(Mesh mesh) {
  for (CeedInt d = 0; d < mesh.dim; d++) mesh.cells[d] *= 2;
  return mesh;
}

bool mesh_coarsen(Mesh *mesh) {
  for (CeedInt d = 0; d < mesh->dim; d++)
    if (mesh->cells[d] % 2 || mesh->cells[d] < 4) return false;
  for (CeedInt d = 0; d < mesh->dim; d++) mesh->cells[d] /= 2;
  return true;
}

CeedInt mesh_count_cells(Mesh mesh) { return mesh.cells[0] * mesh.cells[1] * mesh.cells[2]; }

bool mesh_is_nearly_affine(Mesh mesh) { return mesh.kershaw == 0 ? mesh.cells[0] >= SMOOTH_SIDE : mesh.kershaw == 1; }
