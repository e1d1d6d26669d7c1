/// @file
/// Builds the coarse operators and the transfers.
#include "examples/solve/levels.h"

#include "examples/solve/equation.h"

// Halves the degree or else the mesh, unless that would leave no node inside the block.
static bool coarser_choose(Mesh *mesh, CeedInt *degree) {
  if (*degree == 1) return mesh_coarsen(mesh);
  *degree = (*degree + 1) / 2;
  return mesh->cells[0] * *degree > 1;
}

// The fine nodes in a coarse cell are Lobatto points of that cell, whether the degree was halved or the mesh.
static void transfers_create(const Space *fine, const Space *coarse, CeedOperator *prolongation, CeedOperator *restriction) {
  const CeedInt       span          = (fine->nodes[0] - 1) / coarse->mesh.cells[0];
  CeedBasis           interpolation = space_create_basis(coarse, span + 1, CEED_GAUSS_LOBATTO);
  CeedElemRestriction patches       = NULL;

  if (span == fine->degree)
    CeedElemRestrictionReferenceCopy(fine->restriction, &patches);
  else
    patches = space_create_restriction(fine, span);
  SumfactOperatorCreateTransfers(1, &patches, &coarse->restriction, &interpolation, prolongation, restriction);
  CeedElemRestrictionDestroy(&patches);
  CeedBasisDestroy(&interpolation);
}

int levels_add(SumfactMultigrid multigrid, const Space *space, const Geometry *geometry, bool is_poisson) {
  Mesh         mesh   = space->mesh;
  CeedInt      degree = space->degree;
  CeedOperator prolongation, restriction;

  if (!coarser_choose(&mesh, &degree)) return 0;
  const bool      is_same_mesh    = degree < space->degree;
  Geometry        own_geometry    = is_same_mesh ? (Geometry){0} : geometry_create(space->ceed, mesh, geometry->degree, geometry->pending);
  const Geometry *coarse_geometry = is_same_mesh ? geometry : &own_geometry;
  Space           coarse          = space_create(space->ceed, mesh, degree, space->num_comp);
  CeedOperator    op              = equation_create_approximation(&coarse, coarse_geometry, is_poisson);

  transfers_create(space, &coarse, &prolongation, &restriction);
  SumfactMultigridAddOperator(multigrid, op, prolongation, restriction);
  CeedOperatorDestroy(&op);
  CeedOperatorDestroy(&prolongation);
  CeedOperatorDestroy(&restriction);
  const int num_below = levels_add(multigrid, &coarse, coarse_geometry, is_poisson);

  space_destroy(&coarse);
  geometry_destroy(&own_geometry);
  return 1 + num_below;
}
