/// @file
/// Gets the mesh from DMPlex, and copies the shape of each cell out of it.
#include "examples/petsc-solve/mesh.h"

#include <petscsf.h>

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

static PetscErrorCode mesh_prepare_file(Mesh *mesh, const char *path) {
  const char *extension = strrchr(path, '.');
  PetscBool   is_readable, is_extruded;

  PetscFunctionBeginUser;
  PetscCall(PetscTestFile(path, 'r', &is_readable));
  PetscCallMPI(MPI_Bcast(&is_readable, sizeof is_readable, MPI_BYTE, 0, PETSC_COMM_WORLD));
  Require(is_readable, "the mesh %s is missing, or is not a readable file", path);
  if (!extension || strncmp(extension, ".msh", 4)) PetscFunctionReturn(0);
  PetscCall(mesh_read_names(mesh, path));
  // Left to itself, PETSc would drop z from a surface, keep one group of each entity, and glue periodic faces together.
  PetscCall(PetscOptionsHasName(NULL, NULL, "-dm_extrude", &is_extruded));
  if (!is_extruded) PetscCall(settings_set_default("-dm_plex_gmsh_spacedim", "3"));
  PetscCall(settings_set_default("-dm_plex_gmsh_multiple_tags", "1"));
  PetscCall(settings_set_default("-dm_plex_gmsh_periodic", "0"));
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_load(Mesh *mesh) {
  static char path[PETSC_MAX_PATH_LEN];
  PetscBool   has_file;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-dm_plex_filename", path, sizeof path, &has_file));
  Require(!has_file || *path, "-dm_plex_filename needs a value");
  if (has_file) PetscCall(mesh_prepare_file(mesh, path));
  // PETSc generates simplices only with optional packages.
  PetscCall(settings_set_default("-dm_plex_simplex", "0"));
  PetscCall(settings_set_default("-dm_plex_transform_extrude_use_tensor", "0"));
  errors_blame_mesh(has_file ? path : NULL);
  PetscCall(DMCreate(PETSC_COMM_WORLD, &mesh->dm));
  PetscCall(DMSetType(mesh->dm, DMPLEX));
  PetscCall(DMSetFromOptions(mesh->dm));
  errors_blame_mesh(NULL);
  PetscCall(DMViewFromOptions(mesh->dm, NULL, "-dm_view"));
  PetscCall(DMGetDimension(mesh->dm, &mesh->dim));
  PetscCall(DMPlexGetChart(mesh->dm, NULL, &mesh->num_points));
  Require(mesh->dim >= 2, "the mesh has no 2D or 3D cells. Gmsh saves only those in physical groups, if there are any groups");
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_list_cells(Mesh *mesh) {
  const PetscInt *ghosts, *faces;
  PetscInt        start, end, num_ghosts, num_faces;
  PetscSF         sf;
  PetscBool      *is_ghost;

  PetscFunctionBeginUser;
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

// Gives a new reference to the element of PETSc's coordinates. A straight mesh may have none, and gets a linear one.
static PetscErrorCode mesh_get_coordinate_element(const Mesh *mesh, PetscInt num_comp, PetscFE *fe) {
  DM           coordinate_dm;
  PetscInt     num_fields;
  PetscObject  field = NULL;
  PetscClassId id    = 0;

  PetscFunctionBeginUser;
  PetscCall(DMGetCoordinateDM(mesh->dm, &coordinate_dm));
  PetscCall(DMGetNumFields(coordinate_dm, &num_fields));
  if (num_fields > 0) PetscCall(DMGetField(coordinate_dm, 0, NULL, &field));
  if (field) PetscCall(PetscObjectGetClassId(field, &id));
  *fe = (PetscFE)field;
  if (field && id == PETSCFE_CLASSID)
    PetscCall(PetscObjectReference(field));
  else
    PetscCall(PetscFECreateLagrangeByCell(PETSC_COMM_SELF, mesh->dim, num_comp, mesh->cell_type, 1, 0, fe));
  PetscFunctionReturn(0);
}

// Evaluates PETSc's coordinates, whatever their nodes and order, at the nodes of `mesh->shape`.
static PetscErrorCode mesh_copy_cell(const Mesh *mesh, PetscInt cell, PetscTabulation at_nodes) {
  const PetscScalar *array;
  PetscScalar       *values = NULL;
  PetscInt           count;
  PetscBool          is_cellwise;
  CeedScalar        *x = mesh_cell_coordinates(mesh, cell);

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetCellCoordinates(mesh->dm, mesh->cells[cell], &is_cellwise, &count, &array, &values));
  PetscCheck(count == at_nodes->Nb, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "PETSc gives a cell %d coordinates where its element has %d. It may be unable to refine or change a curved mesh", (int)count,
             (int)at_nodes->Nb);
  const PetscReal *weight = at_nodes->T[0];

  for (PetscInt node = 0; node < at_nodes->Np; node++)
    for (PetscInt b = 0; b < count; b++)
      for (PetscInt c = 0; c < at_nodes->Nc; c++) x[3 * node + c] += *weight++ * values[b];
  PetscCall(DMPlexRestoreCellCoordinates(mesh->dm, mesh->cells[cell], &is_cellwise, &count, &array, &values));
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_copy_coordinates(Mesh *mesh) {
  PetscFE         fe;
  PetscSpace      polynomials;
  PetscTabulation at_nodes;
  PetscInt        degree;

  PetscFunctionBeginUser;
  PetscCall(DMGetCoordinateDim(mesh->dm, &mesh->space_dim));
  Require(mesh->space_dim <= 3, "the mesh lies in %d dimensions, and the most is 3", (int)mesh->space_dim);
  PetscCall(DMLocalizeCoordinates(mesh->dm));
  PetscCall(DMGetCoordinatesLocalized(mesh->dm, &mesh->is_periodic));
  PetscCall(DMGetCoordinatesLocalSetUp(mesh->dm));
  PetscCall(mesh_get_coordinate_element(mesh, mesh->space_dim, &fe));
  PetscCall(PetscFEGetBasisSpace(fe, &polynomials));
  PetscCall(PetscSpaceGetDegree(polynomials, &degree, NULL));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &degree, 1, MPIU_INT, MPI_MAX, PETSC_COMM_WORLD));
  PetscCall(element_create(mesh->cell_type, PetscMax(degree, 1), &mesh->shape));
  PetscCall(PetscFECreateTabulation(fe, 1, mesh->shape.num_nodes, mesh->shape.points, 0, &at_nodes));
  PetscCall(PetscCalloc1((size_t)mesh->num_cells * mesh->shape.num_nodes * 3, &mesh->coordinates));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) PetscCall(mesh_copy_cell(mesh, cell, at_nodes));
  PetscCall(PetscTabulationDestroy(&at_nodes));
  PetscCall(PetscFEDestroy(&fe));
  PetscFunctionReturn(0);
}

static PetscErrorCode mesh_measure_box(Mesh *mesh) {
  PetscReal most[2][3];  // of x and of -x

  PetscFunctionBeginUser;
  for (PetscInt c = 0; c < 3; c++) most[0][c] = most[1][c] = PETSC_MIN_REAL;
  for (size_t i = 0; i < (size_t)mesh->num_cells * mesh->shape.num_nodes * 3; i++) {
    most[0][i % 3] = fmax(most[0][i % 3], mesh->coordinates[i]);
    most[1][i % 3] = fmax(most[1][i % 3], -mesh->coordinates[i]);
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, most, 6, MPIU_REAL, MPI_MAX, PETSC_COMM_WORLD));
  for (PetscInt c = 0; c < 3; c++) {
    mesh->centre[c] = (most[0][c] - most[1][c]) / 2;
    mesh->size      = fmax(mesh->size, most[0][c] + most[1][c]);
  }
  if (mesh->dim == 2 && most[0][2] + most[1][2] <= 1e-10 * mesh->size) mesh->space_dim = 2;
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_create(Mesh *mesh) {
  PetscFunctionBeginUser;
  *mesh = (Mesh){0};
  PetscCall(mesh_load(mesh));
  PetscCall(mesh_list_cells(mesh));
  PetscCall(mesh_find_cell_type(mesh));
  PetscCall(mesh_copy_coordinates(mesh));
  PetscCall(mesh_measure_box(mesh));
  PetscCall(mesh_check_cells(mesh));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_destroy(Mesh *mesh) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree2(mesh->cells, mesh->num_sides));
  PetscCall(PetscFree(mesh->coordinates));
  PetscCall(PetscFree(mesh->names));
  PetscCall(element_destroy(&mesh->shape));
  PetscCall(DMDestroy(&mesh->dm));
  PetscFunctionReturn(0);
}
