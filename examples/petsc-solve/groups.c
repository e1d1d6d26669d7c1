/// @file
/// Finds physical groups by name or tag. PETSc keeps the tags, as labels; it can keep the names only in place of them.
#include "examples/petsc-solve/mesh.h"

enum { LIST_SIZE = 1600 };

// Finds the least tag above `*tag` on any rank, or PETSC_MAX_INT. `label` may be NULL.
static PetscErrorCode label_next_tag(DMLabel label, PetscInt *tag) {
  PetscInt next = PETSC_MAX_INT;

  PetscFunctionBeginUser;
  if (label) {
    IS              tags;
    const PetscInt *values;
    PetscInt        count;

    PetscCall(DMLabelGetNonEmptyStratumValuesIS(label, &tags));
    PetscCall(ISGetLocalSize(tags, &count));
    PetscCall(ISGetIndices(tags, &values));
    for (PetscInt i = 0; i < count; i++)
      if (values[i] > *tag) next = PetscMin(next, values[i]);
    PetscCall(ISRestoreIndices(tags, &values));
    PetscCall(ISDestroy(&tags));
  }
  PetscCallMPI(MPI_Allreduce(&next, tag, 1, MPIU_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscFunctionReturn(0);
}

static const char *mesh_group_name(const Mesh *mesh, PetscInt dim, PetscInt tag) {
  for (const GroupName *entry = mesh->names.items; entry < mesh->names.items + mesh->names.count; entry++)
    if (entry->dim == dim && entry->tag == tag) return entry->name;
  return "";
}

static void list_add_group(char list[LIST_SIZE], PetscInt tag, const char *name) {
  const size_t used = strlen(list);

  snprintf(list + used, LIST_SIZE - used, *name ? "%s%d \"%s\"" : "%s%d%s", used ? ", " : "", (int)tag, name);
}

// Says why a name that the file does have was not found, or nothing.
static const char *mesh_explain_name(const Mesh *mesh, PetscInt dim, const char *group) {
  static const char *const kinds[] = {" It is a group of points.", " It is a group of curves.", " It is a group of surfaces.",
                                      " It is a group of volumes."};
  const char              *reason  = "";

  for (const GroupName *entry = mesh->names.items; entry < mesh->names.items + mesh->names.count; entry++) {
    if (strcmp(entry->name, group) != 0) continue;
    if (entry->dim == dim) return " The file names it, but puts nothing in it, as Gmsh's format 2 does with Mesh.SaveAll.";
    if (entry->dim >= 0 && entry->dim <= 3) reason = kinds[entry->dim];
  }
  return reason;
}

// A name wins over a tag that is spelled the same.
static PetscErrorCode mesh_find_tag(const Mesh *mesh, DMLabel label, PetscInt dim, const char *option, const char *group, PetscInt *found) {
  const char *kind            = dim == mesh->dim ? "cells" : "faces";
  const char *reason          = mesh_explain_name(mesh, dim, group);
  char        list[LIST_SIZE] = "", number[32];
  PetscInt    tag             = -1;

  PetscFunctionBeginUser;
  *found = -1;
  for (;;) {
    PetscCall(label_next_tag(label, &tag));
    if (tag == PETSC_MAX_INT) break;
    const char *name = mesh_group_name(mesh, dim, tag);

    snprintf(number, sizeof number, "%" PetscInt_FMT, tag);
    if (!strcmp(group, name) || (*found < 0 && !strcmp(group, number))) *found = tag;
    list_add_group(list, tag, name);
  }
  Require(*found >= 0 || *list, "%s: there is no group '%s': the mesh has no groups of %s.%s", option, group, kind, reason);
  Require(*found >= 0, "%s: there is no group '%s'.%s The groups of %s are: %s", option, group, reason, kind, list);
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_select(const Mesh *mesh, PetscBool selects_faces, const char *option, const char *group, PetscBool **is_selected) {
  const PetscInt dim   = mesh->dim - (selects_faces ? 1 : 0);
  PetscInt       start = 0, end = 0, tag = -1;
  DMLabel        label;

  PetscFunctionBeginUser;
  PetscCall(DMGetLabel(mesh->dm, selects_faces ? "Face Sets" : "Cell Sets", &label));
  if (*group) PetscCall(mesh_find_tag(mesh, label, dim, option, group, &tag));
  PetscCall(PetscCalloc1(mesh->num_points, is_selected));
  if (mesh->num_cells > 0) PetscCall(DMPlexGetDepthStratum(mesh->dm, dim, &start, &end));
  for (PetscInt point = start; point < end; point++) {
    if (!*group)
      (*is_selected)[point] = !selects_faces || mesh->num_sides[point] == 1;
    else if (label)
      PetscCall(DMLabelStratumHasPoint(label, tag, point, &(*is_selected)[point]));
  }
  PetscFunctionReturn(0);
}

// Lists the groups that have a cell which is not covered, and marks the cells that are in some group.
static PetscErrorCode mesh_list_left_out(const Mesh *mesh, const PetscBool *is_covered, PetscBool *is_grouped, char list[LIST_SIZE]) {
  DMLabel  label;
  PetscInt tag = -1;

  PetscFunctionBeginUser;
  PetscCall(DMGetLabel(mesh->dm, "Cell Sets", &label));
  for (;;) {
    int is_left_out = 0;

    PetscCall(label_next_tag(label, &tag));
    if (tag == PETSC_MAX_INT) break;
    for (PetscInt cell = 0; cell < mesh->num_cells && label; cell++) {
      PetscBool is_member;

      if (is_covered[mesh->cells[cell]]) continue;
      PetscCall(DMLabelStratumHasPoint(label, tag, mesh->cells[cell], &is_member));
      is_left_out |= is_member;
      if (is_member) is_grouped[cell] = PETSC_TRUE;
    }
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_left_out, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
    if (is_left_out) list_add_group(list, tag, mesh_group_name(mesh, mesh->dim, tag));
  }
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_warn_left_out(const Mesh *mesh, const char *option, PetscReal fallback, const PetscBool *is_covered) {
  char       list[LIST_SIZE] = "";
  PetscBool *is_grouped;
  PetscInt   num_loose = 0;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(mesh->num_cells, &is_grouped));
  PetscCall(mesh_list_left_out(mesh, is_covered, is_grouped, list));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) num_loose += !is_covered[mesh->cells[cell]] && !is_grouped[cell];
  PetscCall(PetscFree(is_grouped));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &num_loose, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  if (*list) PetscCall(errors_warn("%s leaves cells of these groups at the default, %g: %s", option, (double)fallback, list));
  if (num_loose > 0) PetscCall(errors_warn("%s leaves %d cells of no group at the default, %g", option, (int)num_loose, (double)fallback));
  PetscFunctionReturn(0);
}
