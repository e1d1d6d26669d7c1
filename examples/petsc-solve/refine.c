/// @file
/// Uniform refinement that keeps the shape of curved cells. PETSc splits the cells, but would straighten them.
#include <petscdmplextransform.h>

#include "examples/petsc-solve/mesh.h"

typedef struct {
  const Mesh     *coarse;
  Mesh           *fine;
  DMPlexTransform transform;
  Element         linear;
  Table           at_nodes;  // the linear element at the nodes of the shape
} Refinement;

// Lists the vertices of a cell, face, edge or vertex, in PETSc's order.
static PetscErrorCode point_get_vertices(DM dm, PetscInt point, PetscInt *num_vertices, PetscInt vertices[8]) {
  PetscInt       count, *closure = NULL;
  DMPolytopeType type;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetCellType(dm, point, &type));
  *num_vertices = DMPolytopeTypeGetNumVertices(type);
  PetscCall(DMPlexGetTransitiveClosure(dm, point, PETSC_TRUE, &count, &closure));
  for (PetscInt i = 0; i < *num_vertices; i++) vertices[i] = closure[2 * (count - *num_vertices + i)];
  PetscCall(DMPlexRestoreTransitiveClosure(dm, point, PETSC_TRUE, &count, &closure));
  PetscFunctionReturn(0);
}

// Gives the corners of a new cell in its parent's reference cell. Each is the middle of the old point that it came from.
static PetscErrorCode child_locate(const Refinement *refinement, PetscInt child, PetscInt parent, CeedScalar corners[8][3]) {
  const Element *linear = &refinement->linear;
  PetscInt       count, of_child[8], of_parent[8], of_source[8], source;

  PetscFunctionBeginUser;
  PetscCall(point_get_vertices(refinement->fine->dm, child, &count, of_child));
  PetscCall(point_get_vertices(refinement->coarse->dm, parent, &count, of_parent));
  for (PetscInt i = 0; i < linear->num_nodes; i++) {
    PetscCall(DMPlexTransformGetSourcePoint(refinement->transform, of_child[linear->closure_index[i]], NULL, NULL, &source, NULL));
    PetscCall(point_get_vertices(refinement->coarse->dm, source, &count, of_source));
    for (PetscInt j = 0; j < linear->num_nodes; j++)
      for (PetscInt k = 0; k < count; k++)
        for (PetscInt d = 0; d < linear->dim && of_source[k] == of_parent[linear->closure_index[j]]; d++)
          corners[i][d] += linear->points[j * linear->dim + d] / count;
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode child_set_shape(const Refinement *refinement, PetscInt cell, const PetscInt *coarse_index, PetscReal *points) {
  const Element *shape         = &refinement->coarse->shape;
  const PetscInt child         = refinement->fine->cells[cell];
  CeedScalar     corners[8][3] = {{0}};
  PetscInt       parent;
  Table          table;

  PetscFunctionBeginUser;
  PetscCall(DMPlexTransformGetSourcePoint(refinement->transform, child, NULL, NULL, &parent, NULL));
  PetscCall(child_locate(refinement, child, parent, corners));
  for (PetscInt node = 0; node < shape->num_nodes; node++) {
    PetscReal point[3];

    table_evaluate(&refinement->at_nodes, node, -1, (CeedScalar *)corners, point);
    PetscCall(PetscArraycpy(points + node * shape->dim, point, shape->dim));
  }
  PetscCall(table_create(shape, shape->num_nodes, points, &table));
  for (PetscInt node = 0; node < shape->num_nodes; node++)
    table_evaluate(&table, node, -1, mesh_cell_coordinates(refinement->coarse, coarse_index[parent]),
                   mesh_cell_coordinates(refinement->fine, cell) + 3 * node);
  PetscCall(table_destroy(&table));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_refine(Mesh *mesh) {
  Mesh           coarse     = *mesh;
  Refinement     refinement = {.coarse = &coarse, .fine = mesh};
  const PetscInt num_nodes  = mesh->shape.num_nodes;
  PetscInt      *coarse_index;
  PetscReal     *points;

  PetscFunctionBeginUser;
  PetscCall(DMPlexTransformCreate(PETSC_COMM_WORLD, &refinement.transform));
  PetscCall(DMPlexTransformSetDM(refinement.transform, coarse.dm));
  PetscCall(DMPlexTransformSetType(refinement.transform, DMPLEXREFINEREGULAR));
  PetscCall(DMPlexTransformSetUp(refinement.transform));
  PetscCall(DMPlexTransformApply(refinement.transform, coarse.dm, &mesh->dm));
  PetscCall(mesh_list_cells(mesh));
  PetscCall(element_create(mesh->cell_type, 1, &refinement.linear));
  PetscCall(table_create(&refinement.linear, num_nodes, mesh->shape.points, &refinement.at_nodes));
  PetscCall(PetscMalloc1((size_t)mesh->num_cells * num_nodes * 3, &mesh->coordinates));
  PetscCall(PetscMalloc2(coarse.num_points, &coarse_index, num_nodes * mesh->dim, &points));
  for (PetscInt cell = 0; cell < coarse.num_cells; cell++) coarse_index[coarse.cells[cell]] = cell;
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) PetscCall(child_set_shape(&refinement, cell, coarse_index, points));
  PetscCall(PetscFree2(coarse_index, points));
  PetscCall(table_destroy(&refinement.at_nodes));
  PetscCall(element_destroy(&refinement.linear));
  PetscCall(DMPlexTransformDestroy(&refinement.transform));
  PetscCall(PetscFree2(coarse.cells, coarse.num_sides));
  PetscCall(PetscFree(coarse.coordinates));
  PetscCall(DMDestroy(&coarse.dm));
  PetscFunctionReturn(0);
}
