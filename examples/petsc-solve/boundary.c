/// @file
/// Finds the unknowns that the Dirichlet conditions fix, and their values.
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
    int is_held = physics->model.is_mass || physics->settings->has_convection;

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
  PetscReal     *positions = NULL;

  PetscFunctionBeginUser;
  if (physics->model.is_manufactured) PetscCall(space_find_positions(space, &positions));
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
        values[i] = exact_solution(&physics->model, positions + (size_t)(i / nc) * 3, c, -1, -1);
      else
        values[i] = physics->settings->dirichlet.items[index].values[c];
    }
  }
  PetscCall(VecRestoreArrayWrite(physics->fixed_values, &values));
  PetscCall(PetscFree(positions));
  PetscFunctionReturn(0);
}
