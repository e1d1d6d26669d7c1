/// @file
/// Finds physical groups by name or tag. PETSc keeps the tags, as labels; it can keep the names only in place of them.
#include "examples/petsc-solve/mesh.h"

enum { FAULT_SIZE = 2 * MAX_NAME };

static bool text_starts(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

// Only the standard headings count, since binary data may hold anything.
static bool line_opens_section(const char *text) {
  static const char *const headings[] = {"$MeshFormat", "$PhysicalNames", "$Entities", "$Nodes", "$Elements"};

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(headings); i++)
    if (text_starts(text, headings[i])) return true;
  return false;
}

// Reads the names. If PETSc's reader would refuse the file without saying why, `fault` says it; otherwise it is left empty.
static PetscErrorCode file_scan(Mesh *mesh, FILE *file, char fault[FAULT_SIZE]) {
  char     *line = NULL, section[MAX_NAME] = "";
  size_t    capacity = 0;
  ssize_t   length;
  bool      is_whole = false;
  GroupName entry;

  PetscFunctionBeginUser;
  while (!is_whole && !*fault && (length = getline(&line, &capacity, file)) >= 0) {
    const char *text = line + strspn(line, " \t");

    is_whole = memmem(line, length, "$EndElements", 12) != NULL;  // it may follow binary data
    if (!*section && text_starts(line, "\xef\xbb\xbf")) {
      snprintf(fault, FAULT_SIZE, "starts with a byte-order mark, which Gmsh's format does not allow: save it without one");
    } else if (!*section && strstr(line, "\r$End")) {
      snprintf(fault, FAULT_SIZE, "has lines that end in CR alone: save it with LF or CRLF");
    } else if (!strcmp(section, "$MeshFormat") && (strstr(line, " 1 8\r") || strstr(line, " 1 4\r"))) {
      snprintf(fault, FAULT_SIZE, "is binary, and a change to CRLF line ends has altered its data: copy it again as a binary file");
    } else if (line_opens_section(text)) {
      (void)sscanf(text, "%255s", section);
    } else if (!strcmp(section, "$PhysicalNames") && sscanf(text, "%d %d \"%255[^\"]", &entry.dim, &entry.tag, entry.name) == 3) {
      PetscCall(PetscRealloc((mesh->num_names + 1) * sizeof entry, &mesh->names));
      mesh->names[mesh->num_names++] = entry;
    }
  }
  free(line);
  if (is_whole || *fault) PetscFunctionReturn(0);
  if (*section)
    snprintf(fault, FAULT_SIZE, "is cut short: it ends in or after %s, with no $EndElements", section);
  else
    snprintf(fault, FAULT_SIZE, "is empty, or is not in Gmsh's format 2 or 4: it has no $MeshFormat");
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_read_names(Mesh *mesh, const char *path) {
  char        fault[FAULT_SIZE] = "";
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  if (rank == 0) {
    FILE *file = fopen(path, "rb");

    PetscCheck(file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open the mesh %s", path);
    PetscCall(file_scan(mesh, file, fault));
    fclose(file);
  }
  PetscCallMPI(MPI_Bcast(fault, FAULT_SIZE, MPI_CHAR, 0, PETSC_COMM_WORLD));
  Require(!*fault, "the mesh %s %s", path, fault);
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
