/// @file
/// Copies the shape of each cell out of DMPlex.
#include "examples/petsc-solve/mesh.h"

// Gives a new reference to the element of PETSc's coordinates. A straight mesh may have none, or one left from before its
// cells changed shape, and gets a linear one.
static PetscErrorCode mesh_get_coordinate_element(const Mesh *mesh, PetscInt num_comp, PetscFE *fe) {
  DM             coordinate_dm;
  PetscInt       num_fields;
  PetscObject    field = NULL;
  PetscClassId   id    = 0;
  DMPolytopeType type  = DM_POLYTOPE_UNKNOWN;

  PetscFunctionBeginUser;
  PetscCall(DMGetCoordinateDM(mesh->dm, &coordinate_dm));
  PetscCall(DMGetNumFields(coordinate_dm, &num_fields));
  if (num_fields > 0) PetscCall(DMGetField(coordinate_dm, 0, NULL, &field));
  if (field) PetscCall(PetscObjectGetClassId(field, &id));
  *fe = (PetscFE)field;
  if (field && id == PETSCFE_CLASSID) {
    PetscDualSpace dual;
    DM             reference;

    PetscCall(PetscFEGetDualSpace(*fe, &dual));
    PetscCall(PetscDualSpaceGetDM(dual, &reference));
    PetscCall(DMPlexGetCellType(reference, 0, &type));
  }
  if (type == mesh->cell_type)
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

static PetscErrorCode mesh_copy_cells(const Mesh *mesh, PetscFE fe, const PetscReal *points) {
  PetscTabulation at_nodes;

  PetscFunctionBeginUser;
  PetscCall(PetscFECreateTabulation(fe, 1, mesh->shape.num_nodes, points, 0, &at_nodes));
  PetscCall(PetscArrayzero(mesh->coordinates, (size_t)mesh->num_cells * mesh->shape.num_nodes * 3));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) PetscCall(mesh_copy_cell(mesh, cell, at_nodes));
  PetscCall(PetscTabulationDestroy(&at_nodes));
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

// Finds whether the cells at each vertex agree on where it is. Ranks compare a number that stands for the position.
static PetscErrorCode mesh_check_vertices(const Mesh *mesh, int *agree) {
  PetscInt *most[2];  // of that number and of its negative
  Element   linear;
  Table     corners;

  PetscFunctionBeginUser;
  PetscCall(element_create(mesh->cell_type, 1, &linear));
  PetscCall(table_create(&mesh->shape, linear.num_nodes, linear.points, &corners));
  PetscCall(PetscMalloc2(mesh->num_points, &most[0], mesh->num_points, &most[1]));
  for (PetscInt point = 0; point < mesh->num_points; point++) most[0][point] = most[1][point] = -(1 << 29);
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    for (PetscInt i = 0; i < linear.num_nodes; i++) {
      const PetscReal slant[3] = {1, 0.61, 0.37};
      const PetscInt  vertex   = mesh_node_point(mesh, cell, &linear, i);
      PetscReal       x[3];

      table_evaluate(&corners, i, -1, mesh_cell_coordinates(mesh, cell), x);
      const PetscInt mark = (PetscInt)lround(1e6 * (vector_dot(x, slant) - vector_dot(mesh->centre, slant)) / mesh->size);

      most[0][vertex] = PetscMax(most[0][vertex], mark);
      most[1][vertex] = PetscMax(most[1][vertex], -mark);
    }
  }
  *agree = 1;
  for (int i = 0; i < 2; i++) PetscCall(mesh_combine(mesh, MPI_MAX, most[i]));
  for (PetscInt point = 0; point < mesh->num_points; point++) *agree &= most[0][point] + most[1][point] <= 1;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, agree, 1, MPI_INT, MPI_LAND, PETSC_COMM_WORLD));
  PetscCall(PetscFree2(most[0], most[1]));
  PetscCall(table_destroy(&corners));
  PetscCall(element_destroy(&linear));
  PetscFunctionReturn(0);
}

// PETSc 3.18 lists the coordinates of Gmsh's curved tetrahedra in Gmsh's reference cell, which is a rotation of its own.
static PetscErrorCode mesh_copy_rotated_cells(const Mesh *mesh, PetscFE fe) {
  PetscReal *points;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(3 * mesh->shape.num_nodes, &points));
  for (PetscInt i = 0; i < 3 * mesh->shape.num_nodes; i += 3) {
    const PetscReal *from = mesh->shape.points + i;

    points[i]     = -2 - from[0] - from[1] - from[2];
    points[i + 1] = from[0];
    points[i + 2] = from[2];
  }
  PetscCall(mesh_copy_cells(mesh, fe, points));
  PetscCall(PetscFree(points));
  PetscFunctionReturn(0);
}

PetscErrorCode mesh_copy_geometry(Mesh *mesh) {
  PetscFE    fe;
  PetscSpace polynomials;
  PetscInt   degree;
  int        agree = 1;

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
  PetscCall(PetscMalloc1((size_t)mesh->num_cells * mesh->shape.num_nodes * 3, &mesh->coordinates));
  PetscCall(mesh_copy_cells(mesh, fe, mesh->shape.points));
  PetscCall(mesh_measure_box(mesh));
  if (degree > 1 && !mesh->is_periodic) PetscCall(mesh_check_vertices(mesh, &agree));
  if (!agree && mesh->cell_type == DM_POLYTOPE_TETRAHEDRON) {
    PetscCall(mesh_copy_rotated_cells(mesh, fe));
    PetscCall(mesh_check_vertices(mesh, &agree));
  }
  Require(agree, "PETSc's curved cells disagree on where their vertices are. It may be unable to refine or change a curved mesh");
  PetscCall(PetscFEDestroy(&fe));
  PetscFunctionReturn(0);
}
