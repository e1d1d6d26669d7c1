/// @file
/// Gets the mesh from DMPlex, and lists this rank's cells.
#include "examples/petsc-solve/mesh.h"

#include <errno.h>
#include <petscsf.h>
#include <strings.h>

// Gives the points that other ranks own. `*ghosts` may be NULL, for the points 0 to `*num_ghosts` - 1.
static PetscErrorCode mesh_get_ghosts(const Mesh *mesh, PetscSF *sf, PetscInt *num_ghosts, const PetscInt **ghosts) {
  PetscInt num_roots;

  PetscFunctionBeginUser;
  PetscCall(DMGetPointSF(mesh->dm, sf));
  PetscCall(PetscSFGetGraph(*sf, &num_roots, num_ghosts, ghosts, NULL));
  if (num_roots < 0) *sf = NULL, *num_ghosts = 0;
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_combine(const Mesh *mesh, MPI_Op operation, PetscInt *values) {
  PetscSF   sf;
  PetscInt *totals, num_ghosts;

  PetscFunctionBeginUser;
  PetscCall(mesh_get_ghosts(mesh, &sf, &num_ghosts, NULL));
  if (!sf) PetscFunctionReturn(0);
  PetscCall(PetscMalloc1(mesh->num_points, &totals));
  PetscCall(PetscArraycpy(totals, values, mesh->num_points));
  PetscCall(PetscSFReduceBegin(sf, MPIU_INT, values, totals, operation));
  PetscCall(PetscSFReduceEnd(sf, MPIU_INT, values, totals, operation));
  PetscCall(PetscArraycpy(values, totals, mesh->num_points));
  PetscCall(PetscSFBcastBegin(sf, MPIU_INT, totals, values, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(sf, MPIU_INT, totals, values, MPI_REPLACE));
  PetscCall(PetscFree(totals));
  PetscFunctionReturn(0);
}

// Rank 0 rewrites the file, and shares what it finds. The copy has no name, so it is gone however the program ends.
static PetscErrorCode mesh_rewrite_gmsh(Mesh *mesh, const char *path, FILE **copy) {
  GroupNames *names             = &mesh->names;
  char        fault[FAULT_SIZE] = "";
  PetscBool   is_periodic       = PETSC_FALSE;
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-dm_plex_gmsh_periodic", &is_periodic, NULL));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  *copy = rank == 0 ? tmpfile() : NULL;
  if (*copy)
    gmsh_rewrite(path, is_periodic, *copy, names, fault);
  else
    snprintf(fault, FAULT_SIZE, "cannot be copied to a temporary file: %s", strerror(errno));
  PetscCallMPI(MPI_Bcast(fault, FAULT_SIZE, MPI_CHAR, 0, PETSC_COMM_WORLD));
  Require(!*fault, "the mesh %s %s", path, fault);
  PetscCallMPI(MPI_Bcast(&names->count, 1, MPI_INT, 0, PETSC_COMM_WORLD));
  if (names->count == 0) PetscFunctionReturn(0);
  if (rank != 0) names->items = malloc(names->count * sizeof(GroupName));
  PetscCheck(names->items, PETSC_COMM_SELF, PETSC_ERR_MEM, "out of memory");
  PetscCallMPI(MPI_Bcast(names->items, (int)(names->count * sizeof(GroupName)), MPI_BYTE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_load_gmsh(Mesh *mesh, const char *path) {
  PetscBool is_extruded;
  FILE     *copy = NULL;
  char      copy_path[32];

  PetscFunctionBeginUser;
  // Left to itself, PETSc would drop z from a surface, keep one group of each element, and glue periodic faces together.
  PetscCall(PetscOptionsHasName(NULL, NULL, "-dm_extrude", &is_extruded));
  if (!is_extruded) PetscCall(settings_set_default("-dm_plex_gmsh_spacedim", "3"));
  PetscCall(settings_set_default("-dm_plex_gmsh_multiple_tags", "1"));
  PetscCall(settings_set_default("-dm_plex_gmsh_periodic", "0"));
  PetscCall(mesh_rewrite_gmsh(mesh, path, &copy));
  // Only rank 0 opens it.
  snprintf(copy_path, sizeof copy_path, "/proc/self/fd/%d", copy ? fileno(copy) : -1);
  errors_blame_mesh(path);
  PetscCall(DMPlexCreateGmshFromFile(PETSC_COMM_WORLD, copy_path, PETSC_TRUE, &mesh->dm));
  if (copy) fclose(copy);
  PetscFunctionReturn(0);
}

// PETSc reads the other formats when it reads its options.
static PetscErrorCode mesh_prepare_file(Mesh *mesh, const char *path) {
  const char *extension = strrchr(path, '.');
  PetscBool   is_readable;

  PetscFunctionBeginUser;
  PetscCall(PetscTestFile(path, 'r', &is_readable));
  PetscCallMPI(MPI_Bcast(&is_readable, sizeof is_readable, MPI_BYTE, 0, PETSC_COMM_WORLD));
  Require(is_readable, "the mesh %s is missing, or is not a readable file", path);
  if (extension && !strncasecmp(extension, ".msh", 4)) PetscCall(mesh_load_gmsh(mesh, path));
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_load(Mesh *mesh) {
  static char path[PETSC_MAX_PATH_LEN];
  PetscBool   has_file;
  const char *type;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-dm_plex_filename", path, sizeof path, &has_file));
  Require(!has_file || *path, "-dm_plex_filename needs a value");
  if (has_file) PetscCall(mesh_prepare_file(mesh, path));
  // PETSc generates simplices only with optional packages.
  PetscCall(settings_set_default("-dm_plex_simplex", "0"));
  PetscCall(settings_set_default("-dm_plex_transform_extrude_use_tensor", "0"));
  errors_blame_mesh(has_file ? path : NULL);
  if (!mesh->dm) {
    PetscCall(DMCreate(PETSC_COMM_WORLD, &mesh->dm));
    PetscCall(DMSetType(mesh->dm, DMPLEX));
  }
  PetscCall(DMSetFromOptions(mesh->dm));
  errors_blame_mesh(NULL);

  PetscCall(DMGetDimension(mesh->dm, &mesh->dim));
  PetscCall(DMGetVecType(mesh->dm, &type));
  PetscCall(PetscStrncpy(mesh->vec_type, type, sizeof mesh->vec_type));
  PetscCall(DMGetMatType(mesh->dm, &type));
  PetscCall(PetscStrncpy(mesh->mat_type, type, sizeof mesh->mat_type));
  Require(mesh->dim >= 2, "the mesh has no 2D or 3D cells. Gmsh saves only those in physical groups, if there are any groups");
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_list_cells(Mesh *mesh) {
  const PetscInt *ghosts, *faces;
  PetscInt        start, end, num_ghosts, num_faces;
  PetscSF         sf;
  PetscBool      *is_ghost;

  PetscFunctionBeginUser;
  mesh->num_cells = 0;
  PetscCall(DMPlexGetChart(mesh->dm, NULL, &mesh->num_points));
  PetscCall(DMPlexGetHeightStratum(mesh->dm, 0, &start, &end));
  PetscCall(mesh_get_ghosts(mesh, &sf, &num_ghosts, &ghosts));
  PetscCall(PetscCalloc1(mesh->num_points, &is_ghost));
  for (PetscInt i = 0; i < num_ghosts; i++) is_ghost[ghosts ? ghosts[i] : i] = PETSC_TRUE;
  PetscCall(PetscCalloc2(end - start, &mesh->cells, mesh->num_points, &mesh->num_sides));
  for (PetscInt cell = start; cell < end; cell++) {
    if (is_ghost[cell]) continue;
    mesh->cells[mesh->num_cells++] = cell;
    PetscCall(DMPlexGetConeSize(mesh->dm, cell, &num_faces));
    PetscCall(DMPlexGetCone(mesh->dm, cell, &faces));
    for (PetscInt f = 0; f < num_faces; f++) mesh->num_sides[faces[f]]++;
  }
  PetscCall(mesh_combine(mesh, MPI_SUM, mesh->num_sides));
  PetscCall(PetscFree(is_ghost));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_list_closures(Mesh *mesh) {
  const PetscBool is_simplex = DMPolytopeTypeGetNumVertices(mesh->cell_type) == mesh->dim + 1;
  ClosurePoint   *next;

  PetscFunctionBeginUser;
  mesh->closure_size = is_simplex ? (2 << mesh->dim) - 1 : PetscPowInt(3, mesh->dim);
  PetscCall(PetscMalloc1((size_t)mesh->num_cells * mesh->closure_size, &mesh->closures));
  next = mesh->closures;
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    PetscInt count, *closure = NULL;

    PetscCall(DMPlexGetTransitiveClosure(mesh->dm, mesh->cells[cell], PETSC_TRUE, &count, &closure));
    PetscCheck(count == mesh->closure_size, PETSC_COMM_SELF, PETSC_ERR_SUP,
               "cell %d (counted from 0) has a vertex twice: it is collapsed, or spans a whole period", (int)mesh->cells[cell]);
    for (PetscInt i = 0; i < count; i++) *next++ = (ClosurePoint){closure[2 * i], closure[2 * i + 1]};
    PetscCall(DMPlexRestoreTransitiveClosure(mesh->dm, mesh->cells[cell], PETSC_TRUE, &count, &closure));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_find_cell_type(Mesh *mesh) {
  PetscInt               counts[DM_NUM_POLYTOPES] = {0}, num_types = 0;
  char                   census[512] = "";
  DMPolytopeType         type;
  DMPlexInterpolatedFlag interpolated;

  PetscFunctionBeginUser;
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    PetscCall(DMPlexGetCellType(mesh->dm, mesh->cells[cell], &type));
    counts[type]++;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, counts, DM_NUM_POLYTOPES, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  for (type = 0; type < DM_NUM_POLYTOPES; type++) {
    const size_t used = strlen(census);

    if (counts[type] == 0) continue;
    snprintf(census + used, sizeof census - used, "%s%s x %" PetscInt_FMT, num_types++ ? ", " : "", DMPolytopeTypes[type], counts[type]);
    mesh->cell_type = type;
  }
  type = mesh->cell_type;
  Require(num_types > 0, "the mesh has no cells");
  Require(num_types == 1, "the mesh has mixed cells (%s), and all must have one shape", census);
  Require(type == DM_POLYTOPE_TRIANGLE || type == DM_POLYTOPE_QUADRILATERAL || type == DM_POLYTOPE_TETRAHEDRON ||
              type == DM_POLYTOPE_HEXAHEDRON,
          "the cells (%s) must be triangles, quadrilaterals, tetrahedra or hexahedra", census);
  PetscCall(DMPlexIsInterpolatedCollective(mesh->dm, &interpolated));
  Require(interpolated == DMPLEX_INTERPOLATED_FULL, "the mesh needs its faces and edges: leave out -dm_plex_interpolate 0");
  PetscFunctionReturn(0);
}

// Takes over -dm_refine for a mesh from a file, which may be curved. PETSc keeps it for its own shapes, which it fits as it refines.
static PetscErrorCode refinements_read(PetscInt *count) {
  PetscBool has_file, has_transform;

  PetscFunctionBeginUser;
  *count = 0;
  PetscCall(PetscOptionsHasName(NULL, NULL, "-dm_plex_filename", &has_file));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-dm_plex_transform_type", &has_transform));
  if (!has_file || has_transform) PetscFunctionReturn(0);
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-dm_refine", count, NULL));
  Require(*count >= 0 && *count <= 12, "-dm_refine takes a whole number from 0 to 12, not %d", (int)*count);
  PetscCall(PetscOptionsClearValue(NULL, "-dm_refine"));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_create(Mesh *mesh) {
  PetscInt num_refinements;

  PetscFunctionBeginUser;
  *mesh = (Mesh){0};
  PetscCall(refinements_read(&num_refinements));
  PetscCall(mesh_load(mesh));
  PetscCall(mesh_list_cells(mesh));
  PetscCall(mesh_find_cell_type(mesh));
  PetscCall(mesh_list_closures(mesh));
  PetscCall(mesh_copy_geometry(mesh));
  PetscCall(mesh_check_cells(mesh));
  for (PetscInt i = 0; i < num_refinements; i++) PetscCall(mesh_refine(mesh));
  PetscCall(DMViewFromOptions(mesh->dm, NULL, "-dm_view"));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_destroy(Mesh *mesh) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree2(mesh->cells, mesh->num_sides));
  PetscCall(PetscFree(mesh->closures));
  PetscCall(PetscFree(mesh->coordinates));
  free(mesh->names.items);
  PetscCall(element_destroy(&mesh->shape));
  PetscCall(DMDestroy(&mesh->dm));
  PetscFunctionReturn(0);
}
