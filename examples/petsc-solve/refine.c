/// @file
/// Uniform refinement that keeps the shape of curved cells. PETSc splits the cells, but would straighten them.
#include <petscdmplextransform.h>

#include "examples/petsc-solve/mesh.h"

enum { MAX_CORNERS = 8 };

// One way in which a new cell lies in its parent. There are few, so each is tabulated once.
typedef struct {
  PetscInt corners[MAX_CORNERS];  // as nodes of the parent's quadratic element
  Table    shape;                 // the parent's, at the nodes of the new cell's
} Placement;

typedef struct {
  const Mesh     *coarse;
  Mesh           *fine;
  DMPlexTransform transform;
  Element         linear, quadratic;
  PetscInt       *coarse_index;  // of each point that is one of the coarse cells
  PetscInt        num_placements;
  Placement      *placements;
} Refinement;

// Each corner of a new cell is the middle of the old point that it came from, where the quadratic element has a node.
static PetscErrorCode child_find_corners(const Refinement *refinement, PetscInt child, PetscInt parent, PetscInt corners[MAX_CORNERS]) {
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < refinement->linear.num_nodes; i++) {
    const PetscInt vertex = mesh_node_point(refinement->fine, child, &refinement->linear, i);
    PetscInt       source;

    PetscCall(DMPlexTransformGetSourcePoint(refinement->transform, vertex, NULL, NULL, &source, NULL));
    for (PetscInt node = 0; node < refinement->quadratic.num_nodes; node++)
      if (mesh_node_point(refinement->coarse, parent, &refinement->quadratic, node) == source) corners[i] = node;
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode placement_tabulate(const Refinement *refinement, Placement *placement) {
  const Element *shape                   = &refinement->coarse->shape;
  const PetscInt dim                     = shape->dim;
  CeedScalar     corners[MAX_CORNERS][3] = {{0}};
  PetscReal     *points;
  Table          linear;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < refinement->linear.num_nodes; i++)
    PetscCall(PetscArraycpy(corners[i], refinement->quadratic.points + placement->corners[i] * dim, dim));
  PetscCall(table_create(&refinement->linear, shape->num_nodes, shape->points, &linear));
  PetscCall(PetscMalloc1(shape->num_nodes * dim, &points));
  for (PetscInt node = 0; node < shape->num_nodes; node++) {
    PetscReal point[3];

    table_evaluate(&linear, node, -1, (CeedScalar *)corners, point);
    PetscCall(PetscArraycpy(points + node * dim, point, dim));
  }
  PetscCall(table_create(shape, shape->num_nodes, points, &placement->shape));
  PetscCall(PetscFree(points));
  PetscCall(table_destroy(&linear));
  PetscFunctionReturn(0);
}

// Gives `wanted` the table of the placement with its corners.
static PetscErrorCode placement_find(Refinement *refinement, Placement *wanted) {
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < refinement->num_placements; i++) {
    if (memcmp(refinement->placements[i].corners, wanted->corners, sizeof wanted->corners) != 0) continue;
    *wanted = refinement->placements[i];
    PetscFunctionReturn(0);
  }
  PetscCall(placement_tabulate(refinement, wanted));
  PetscCall(PetscRealloc((refinement->num_placements + 1) * sizeof *wanted, &refinement->placements));
  refinement->placements[refinement->num_placements++] = *wanted;
  PetscFunctionReturn(0);
}

static PetscErrorCode child_set_shape(Refinement *refinement, PetscInt child) {
  CeedScalar *coordinates = mesh_cell_coordinates(refinement->fine, child);
  Placement   placement   = {0};
  PetscInt    source;

  PetscFunctionBeginUser;
  PetscCall(DMPlexTransformGetSourcePoint(refinement->transform, refinement->fine->cells[child], NULL, NULL, &source, NULL));
  const PetscInt parent = refinement->coarse_index[source];

  PetscCall(child_find_corners(refinement, child, parent, placement.corners));
  PetscCall(placement_find(refinement, &placement));
  for (PetscInt node = 0; node < placement.shape.num_points; node++)
    table_evaluate(&placement.shape, node, -1, mesh_cell_coordinates(refinement->coarse, parent), coordinates + 3 * node);
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_refine(Mesh *mesh) {
  Mesh           coarse     = *mesh;
  Refinement     refinement = {.coarse = &coarse, .fine = mesh};
  const PetscInt num_nodes  = mesh->shape.num_nodes;

  PetscFunctionBeginUser;
  PetscCall(DMPlexTransformCreate(PETSC_COMM_WORLD, &refinement.transform));
  PetscCall(DMPlexTransformSetDM(refinement.transform, coarse.dm));
  PetscCall(DMPlexTransformSetType(refinement.transform, DMPLEXREFINEREGULAR));
  PetscCall(DMPlexTransformSetUp(refinement.transform));
  PetscCall(DMPlexTransformApply(refinement.transform, coarse.dm, &mesh->dm));
  PetscCall(mesh_list_cells(mesh));
  PetscCall(mesh_list_closures(mesh));
  PetscCall(element_create(mesh->cell_type, 1, &refinement.linear));
  PetscCall(element_create(mesh->cell_type, 2, &refinement.quadratic));
  PetscCall(PetscMalloc1((size_t)mesh->num_cells * num_nodes * 3, &mesh->coordinates));
  PetscCall(PetscMalloc1(coarse.num_points, &refinement.coarse_index));
  for (PetscInt cell = 0; cell < coarse.num_cells; cell++) refinement.coarse_index[coarse.cells[cell]] = cell;
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) PetscCall(child_set_shape(&refinement, cell));

  for (PetscInt i = 0; i < refinement.num_placements; i++) PetscCall(table_destroy(&refinement.placements[i].shape));
  PetscCall(PetscFree(refinement.placements));
  PetscCall(PetscFree(refinement.coarse_index));
  PetscCall(element_destroy(&refinement.quadratic));
  PetscCall(element_destroy(&refinement.linear));
  PetscCall(DMPlexTransformDestroy(&refinement.transform));
  PetscCall(PetscFree2(coarse.cells, coarse.num_sides));
  PetscCall(PetscFree(coarse.closures));
  PetscCall(PetscFree(coarse.coordinates));
  PetscCall(DMDestroy(&coarse.dm));
  PetscFunctionReturn(0);
}
