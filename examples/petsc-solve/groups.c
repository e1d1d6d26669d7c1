/// @file
/// Finds physical groups by name or tag. PETSc keeps the tags, as labels; it can keep the names only in place of them.
#include "examples/petsc-solve/mesh.h"

// Reads the names, and gives the last section that was opened and not closed, if the cells are not all there.
static PetscErrorCode file_scan(Mesh *mesh, FILE *file, char open_section[MAX_NAME]) {
  char     *line     = NULL;
  size_t    capacity = 0;
  GroupName entry;

  PetscFunctionBeginUser;
  while (getline(&line, &capacity, file) >= 0 && !strstr(line, "$EndElements")) {
    const char *text = line + strspn(line, " \t");

    if (!strncmp(text, "$End", 4)) continue;
    if (!strncmp(text, "$MeshFormat", 11) || !strncmp(text, "$PhysicalNames", 14) || !strncmp(text, "$Entities", 9) ||
        !strncmp(text, "$Nodes", 6) || !strncmp(text, "$Elements", 9)) {
      (void)sscanf(text, "%255s", open_section);
    } else if (!strcmp(open_section, "$PhysicalNames") && sscanf(text, "%d %d \"%255[^\"]", &entry.dim, &entry.tag, entry.name) == 3) {
      PetscCall(PetscRealloc((mesh->num_names + 1) * sizeof entry, &mesh->names));
      mesh->names[mesh->num_names++] = entry;
    }
  }
  if (line && strstr(line, "$EndElements")) *open_section = '\0';
  free(line);
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_read_names(Mesh *mesh, const char *path) {
  char        open_section[MAX_NAME] = "?";
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  if (rank == 0) {
    FILE *file = fopen(path, "rb");

    PetscCheck(file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open the mesh %s", path);
    PetscCall(file_scan(mesh, file, open_section));
    fclose(file);
  }
  PetscCallMPI(MPI_Bcast(open_section, MAX_NAME, MPI_CHAR, 0, PETSC_COMM_WORLD));
  Require(*open_section != '?', "the mesh %s is empty, or is not in Gmsh's format 2 or 4: it has no $MeshFormat", path);
  Require(!*open_section, "the mesh %s is cut short: it ends in or after %s, with no $EndElements", path, open_section);
  PetscCallMPI(MPI_Bcast(&mesh->num_names, 1, MPIU_INT, 0, PETSC_COMM_WORLD));
  if (rank != 0) PetscCall(PetscMalloc1(mesh->num_names, &mesh->names));
  PetscCallMPI(MPI_Bcast(mesh->names, (int)(mesh->num_names * sizeof *mesh->names), MPI_BYTE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(0);
}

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
  for (PetscInt i = 0; i < mesh->num_names; i++)
    if (mesh->names[i].dim == dim && mesh->names[i].tag == tag) return mesh->names[i].name;
  return "";
}

// A name wins over a tag that is spelled the same.
static PetscErrorCode mesh_find_tag(const Mesh *mesh, DMLabel label, PetscInt dim, const char *option, const char *group, PetscInt *found) {
  const char *kind       = dim == mesh->dim ? "cells" : "faces";
  char        list[1600] = "", number[32];
  PetscInt    tag        = -1;

  PetscFunctionBeginUser;
  *found = -1;
  for (;;) {
    PetscCall(label_next_tag(label, &tag));
    if (tag == PETSC_MAX_INT) break;
    const char  *name = mesh_group_name(mesh, dim, tag);
    const size_t used = strlen(list);

    snprintf(number, sizeof number, "%" PetscInt_FMT, tag);
    if (!strcmp(group, name) || (*found < 0 && !strcmp(group, number))) *found = tag;
    snprintf(list + used, sizeof list - used, *name ? "%s%s \"%s\"" : "%s%s%s", used ? ", " : "", number, name);
  }
  Require(*found >= 0 || *list, "%s: there is no group '%s': the mesh has no groups of %s", option, group, kind);
  Require(*found >= 0, "%s: there is no group '%s'. The groups of %s are: %s", option, group, kind, list);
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
