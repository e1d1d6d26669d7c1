/// @file
/// Numbers the nodes of the block and places them.
#include "examples/solve/space.h"

#include <math.h>
#include <stdlib.h>

#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

enum { COARSEST_SIDE = 16 };

Mesh mesh_choose(CeedInt dim, CeedInt degree, double num_nodes) {
  const double side = fmax(1, (pow(num_nodes, 1. / dim) - 1) / degree);
  double       left = pow(side, dim);
  CeedInt      unit = 1;
  Mesh         mesh = {dim, {1, 1, 1}};

  while (side > COARSEST_SIDE * (double)unit) unit *= 2;
  for (CeedInt d = 0; d < dim; d++) {
    // On a large mesh each direction makes up for the rounding of those before it.
    mesh.cells[d] = unit * (CeedInt)lround((unit == 1 ? side : pow(left, 1. / (dim - d))) / unit);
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

static bool space_is_inner(const Space *space, CeedInt d, CeedInt i) { return d >= space->mesh.dim || (i > 0 && i < space->nodes[d] - 1); }

static void space_number(Space *space, bool has_fixed_boundary) {
  CeedInt next[2] = {(CeedInt)space->num_free, 0}, *first = space->first_unknown;

  for (CeedInt k = 0; k < space->nodes[2]; k++) {
    for (CeedInt j = 0; j < space->nodes[1]; j++) {
      const bool is_inner_row = space_is_inner(space, 2, k) && space_is_inner(space, 1, j);

      for (CeedInt i = 0; i < space->nodes[0]; i++) {
        const bool is_free = !has_fixed_boundary || (is_inner_row && space_is_inner(space, 0, i));

        *first++ = next[is_free];
        next[is_free] += space->num_comp;
      }
    }
  }
}

Space space_create(Ceed ceed, Mesh mesh, CeedInt degree, CeedInt num_comp, bool has_fixed_boundary) {
  Space  space        = {.ceed = ceed, .mesh = mesh, .degree = degree, .num_comp = num_comp, .nodes = {1, 1, 1}};
  double num_unknowns = num_comp;

  for (CeedInt d = 0; d < mesh.dim; d++) num_unknowns *= (double)mesh.cells[d] * degree + 1;
  if (num_unknowns > INT32_MAX) fail("%.3g unknowns are too many for 32-bit offsets", num_unknowns);
  space.num_nodes = 1;
  space.num_free  = num_comp;
  for (CeedInt d = 0; d < mesh.dim; d++) {
    space.nodes[d] = mesh.cells[d] * degree + 1;
    space.num_nodes *= space.nodes[d];
    space.num_free *= space.nodes[d] - (has_fixed_boundary ? 2 : 0);
  }
  space.length        = (space.num_nodes * num_comp + DOT_BLOCK - 1) / DOT_BLOCK * DOT_BLOCK;
  space.first_unknown = allocate(space.num_nodes, sizeof *space.first_unknown);
  space.lobatto       = allocate(degree + 1, sizeof *space.lobatto);
  CeedLobattoQuadrature(degree + 1, space.lobatto, NULL);
  space_number(&space, has_fixed_boundary);
  space.restriction = space_create_restriction(&space, degree);
  return space;
}

void space_destroy(Space *space) {
  free(space->first_unknown);
  free(space->lobatto);
  CeedElemRestrictionDestroy(&space->restriction);
}

CeedElemRestriction space_create_restriction(const Space *space, CeedInt span) {
  const CeedSize      row = space->nodes[0], plane = row * space->nodes[1];
  CeedInt             count[3] = {1, 1, 1}, size[3] = {1, 1, 1};
  CeedElemRestriction restriction;

  for (CeedInt d = 0; d < space->mesh.dim; d++) {
    count[d] = (space->nodes[d] - 1) / span;
    size[d]  = span + 1;
  }
  const CeedInt num_patches = count[0] * count[1] * count[2], patch_size = size[0] * size[1] * size[2];
  CeedInt      *offsets = allocate((size_t)num_patches * patch_size, sizeof *offsets), *next = offsets;

  for (CeedInt e = 0; e < num_patches; e++) {
    const CeedInt *corner = space->first_unknown + span * (e % count[0] + e / count[0] % count[1] * row + e / count[0] / count[1] * plane);

    for (CeedInt k = 0; k < size[2]; k++)
      for (CeedInt j = 0; j < size[1]; j++)
        for (CeedInt i = 0; i < size[0]; i++) *next++ = corner[k * plane + j * row + i];
  }
  CeedElemRestrictionCreate(space->ceed, num_patches, patch_size, space->num_comp, 1, space->length, CEED_MEM_HOST, CEED_OWN_POINTER,
                            offsets, &restriction);
  return restriction;
}

CeedBasis space_create_basis(const Space *space, CeedInt num_points_1d, CeedQuadMode rule) {
  CeedBasis basis;

  CeedBasisCreateTensorH1Lagrange(space->ceed, space->mesh.dim, space->num_comp, space->degree + 1, num_points_1d, rule, &basis);
  return basis;
}

CeedVector space_create_vector(const Space *space) {
  CeedVector vector;

  CeedVectorCreate(space->ceed, space->length, &vector);
  CeedVectorSetValue(vector, 0);
  return vector;
}

void space_clear_fixed(const Space *space, CeedVector vector) {
  if (space->num_free < space->length) CeedVectorSetValueStrided(vector, space->num_free, space->length, 1, 0);
}

// The map from the unit cube has degree 2 in each direction, so that cells of degree 2 hold it exactly on every mesh.
void space_locate(const Space *space, CeedSize node, CeedScalar x[3]) {
  const CeedInt dim  = space->mesh.dim;
  CeedScalar    t[3] = {0};

  for (CeedInt d = 0; d < dim; node /= space->nodes[d++]) {
    const CeedInt i = (CeedInt)(node % space->nodes[d]), cell = i / space->degree;

    t[d] = (cell + (space->lobatto[i % space->degree] + 1) / 2) / space->mesh.cells[d];
  }
  for (CeedInt d = 0; d < 3; d++) {
    const CeedScalar across = t[(d + 1) % dim];

    x[d] = d < dim ? t[d] + 0.4 * across * (1 - across) * (0.5 + t[d]) : 0;
  }
}
