/// @file
/// Dirichlet values, and the integrals of fluxes and tractions.
#include "examples/petsc-solve/physics.h"

// Fixes a face with its edges and vertices.
static PetscErrorCode face_mark_fixed(Field *field, PetscInt face, const Assignment *item, PetscInt index) {
  PetscInt count, *closure = NULL;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetTransitiveClosure(field->mesh->dm, face, PETSC_TRUE, &count, &closure));
  for (PetscInt c = 0; c < field->num_comp; c++)
    for (PetscInt i = 0; i < count && !isnan(item->values[c]); i++) field->fixed_by[c][closure[2 * i]] = index;
  PetscCall(DMPlexRestoreTransitiveClosure(field->mesh->dm, face, PETSC_TRUE, &count, &closure));
  PetscFunctionReturn(0);
}

// A rank may have a fixed vertex without its face, so the ranks compare notes. Where groups meet, the later one wins.
static PetscErrorCode boundary_share_fixed(Physics *physics) {
  Field *field = &physics->field;

  PetscFunctionBeginUser;
  for (PetscInt c = 0; c < field->num_comp; c++) {
    int is_held = physics->model.is_mass;

    PetscCall(mesh_combine(field->mesh, MPI_MAX, field->fixed_by[c]));
    for (PetscInt point = 0; point < field->mesh->num_points; point++) is_held |= field->fixed_by[c][point] >= 0;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_held, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
    Require(is_held || physics->model.is_solid, "-dirichlet fixes nothing on this mesh, so the solution is not unique");
    Require(is_held, "-dirichlet leaves the body free to slide along %c, so the solution is not unique", "xyz"[c]);
  }
  PetscFunctionReturn(0);
}

PetscErrorCode boundary_mark_fixed(Physics *physics) {
  static const Assignment whole_boundary;
  const Assignments      *list  = &physics->settings->dirichlet;
  Field                  *field = &physics->field;
  const Mesh             *mesh  = field->mesh;
  const PetscInt          count = physics->model.is_manufactured ? !physics->model.is_mass : list->count;

  PetscFunctionBeginUser;
  for (PetscInt c = 0; c < field->num_comp; c++) {
    PetscCall(PetscMalloc1(mesh->num_points, &field->fixed_by[c]));
    for (PetscInt point = 0; point < mesh->num_points; point++) field->fixed_by[c][point] = -1;
  }
  for (PetscInt i = 0; i < count; i++) {
    const Assignment *item = physics->model.is_manufactured ? &whole_boundary : &list->items[i];
    PetscBool        *is_selected;

    PetscCall(mesh_select(mesh, PETSC_TRUE, list->option, item->group, &is_selected));
    for (PetscInt face = 0; face < mesh->num_points; face++)
      if (is_selected[face]) PetscCall(face_mark_fixed(field, face, item, i));
    PetscCall(PetscFree(is_selected));
  }
  PetscCall(boundary_share_fixed(physics));
  PetscFunctionReturn(0);
}

PetscErrorCode boundary_create_fixed_values(Physics *physics) {
  const Space   *space = &physics->space;
  const PetscInt nc    = physics->field.num_comp;
  PetscSection   section;
  PetscScalar   *values;

  PetscFunctionBeginUser;
  PetscCall(DMCreateLocalVector(space->dm, &physics->fixed_values));
  PetscCall(DMGetLocalSection(space->dm, &section));
  PetscCall(VecGetArrayWrite(physics->fixed_values, &values));
  for (PetscInt point = 0; point < physics->field.mesh->num_points; point++) {
    PetscInt first, count;

    PetscCall(PetscSectionGetOffset(section, point, &first));
    PetscCall(PetscSectionGetDof(section, point, &count));
    for (PetscInt i = first; i < first + count; i++) {
      const PetscInt c = i % nc, index = physics->field.fixed_by[c][point];

      if (index < 0)
        values[i] = 0;
      else if (physics->model.is_manufactured)
        values[i] = exact_solution(&physics->model, space->positions + (size_t)(i / nc) * 3, c, -1, -1);
      else
        values[i] = physics->settings->dirichlet.items[index].values[c];
    }
  }
  PetscCall(VecRestoreArrayWrite(physics->fixed_values, &values));
  PetscFunctionReturn(0);
}

// A quadrature rule on one side of the reference cell.
typedef struct {
  PetscQuadrature  rule;
  const PetscReal *weights;
  PetscReal        tangents[2][3];  // of the side, in the cell's reference coordinates
  Table            shape, functions;
} Side;

static PetscErrorCode side_create(const Space *space, PetscInt exactness, PetscInt index, Side *side) {
  const Mesh      *mesh = space->field->mesh;
  const PetscInt   dim  = mesh->dim, *faces;
  const PetscReal *on_face;
  PetscReal       *in_cell;
  PetscScalar     *corners = NULL;
  PetscInt         num_points, count;
  DM               reference;
  PetscSection     section;
  Vec              coordinates;

  PetscFunctionBeginUser;
  *side = (Side){0};
  PetscCall(rule_create(dim - 1, mesh->shape.is_simplex, exactness, &side->rule));
  PetscCall(PetscQuadratureGetData(side->rule, NULL, NULL, &num_points, &on_face, &side->weights));
  PetscCall(DMPlexCreateReferenceCell(PETSC_COMM_SELF, mesh->cell_type, &reference));
  PetscCall(DMPlexGetCone(reference, 0, &faces));
  PetscCall(DMGetCoordinateSection(reference, &section));
  PetscCall(DMGetCoordinatesLocal(reference, &coordinates));
  PetscCall(DMPlexVecGetClosure(reference, section, coordinates, faces[index], &count, &corners));
  PetscCall(PetscMalloc1(num_points * dim, &in_cell));
  for (PetscInt d = 0; d < dim; d++) {
    // The corners go round the face, so the first one's neighbours are the second and the last.
    side->tangents[0][d] = (corners[dim + d] - corners[d]) / 2;
    side->tangents[1][d] = (corners[count - dim + d] - corners[d]) / 2;
    for (PetscInt q = 0; q < num_points; q++) {
      in_cell[q * dim + d] = corners[d];
      for (PetscInt k = 0; k < dim - 1; k++) in_cell[q * dim + d] += (on_face[q * (dim - 1) + k] + 1) * side->tangents[k][d];
    }
  }
  PetscCall(table_create(&mesh->shape, num_points, in_cell, &side->shape));
  PetscCall(table_create(&space->element, num_points, in_cell, &side->functions));
  PetscCall(PetscFree(in_cell));
  PetscCall(DMPlexVecRestoreClosure(reference, section, coordinates, faces[index], &count, &corners));
  PetscCall(DMDestroy(&reference));
  PetscFunctionReturn(0);
}

static PetscErrorCode side_destroy(Side *side) {
  PetscFunctionBeginUser;
  PetscCall(table_destroy(&side->shape));
  PetscCall(table_destroy(&side->functions));
  PetscCall(PetscQuadratureDestroy(&side->rule));
  PetscFunctionReturn(0);
}

// A point's share of the side's area, or in 2D of its length.
static PetscReal side_measure(const Side *side, PetscInt point, const CeedScalar *coordinates) {
  PetscReal tangents[2][3] = {{0}}, column[3], normal[3];

  for (PetscInt d = 0; d < side->shape.dim; d++) {
    table_evaluate(&side->shape, point, d, coordinates, column);
    for (PetscInt k = 0; k < 2; k++)
      for (PetscInt c = 0; c < 3; c++) tangents[k][c] += side->tangents[k][d] * column[c];
  }
  vector_cross(tangents[0], tangents[1], normal);
  return side->weights[point] * sqrt(side->shape.dim == 2 ? vector_dot(tangents[0], tangents[0]) : vector_dot(normal, normal));
}

static void side_add_load(const Side *side, const Space *space, PetscInt cell, const PetscReal *flux, PetscReal share, PetscScalar *load) {
  const PetscInt num_nodes = space->element.num_nodes;
  const CeedInt *offsets   = space->offsets + (size_t)cell * num_nodes;

  for (PetscInt q = 0; q < side->shape.num_points; q++) {
    const PetscReal area = share * side_measure(side, q, mesh_cell_coordinates(space->field->mesh, cell));

    for (PetscInt node = 0; node < num_nodes; node++)
      for (PetscInt c = 0; c < space->field->num_comp; c++)
        load[offsets[node] + c] += area * side->functions.values[q * num_nodes + node] * flux[c];
  }
}

// This runs once and only on the boundary, so it stays on the host. The two cells at an inner face take half its load each.
PetscErrorCode boundary_add_loads(const Physics *physics, Vec local) {
  const Assignments *list      = &physics->settings->flux;
  const Mesh        *mesh      = physics->field.mesh;
  const PetscInt     num_sides = DMPolytopeTypeGetConeSize(mesh->cell_type), *faces;
  Side               sides[6];
  PetscScalar       *load;
  PetscBool         *is_selected;

  PetscFunctionBeginUser;
  if (list->count == 0) PetscFunctionReturn(0);
  for (PetscInt s = 0; s < num_sides; s++) PetscCall(side_create(&physics->space, physics->exactness + 2, s, &sides[s]));
  PetscCall(VecGetArray(local, &load));
  for (const Assignment *item = list->items; item < list->items + list->count; item++) {
    PetscCall(mesh_select(mesh, PETSC_TRUE, list->option, item->group, &is_selected));
    for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
      PetscCall(DMPlexGetCone(mesh->dm, mesh->cells[cell], &faces));
      for (PetscInt s = 0; s < num_sides; s++)
        if (is_selected[faces[s]]) side_add_load(&sides[s], &physics->space, cell, item->values, 1. / mesh->num_sides[faces[s]], load);
    }
    PetscCall(PetscFree(is_selected));
  }
  PetscCall(VecRestoreArray(local, &load));
  for (PetscInt s = 0; s < num_sides; s++) PetscCall(side_destroy(&sides[s]));
  PetscFunctionReturn(0);
}
