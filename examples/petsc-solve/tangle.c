/// @file
/// Finds tangled cells.
#include "examples/petsc-solve/mesh.h"

// This rank's worst cell. A cell that is bad in itself outranks one that only disagrees with its neighbours.
typedef struct {
  int      severity;
  PetscInt cell;
} Suspect;

enum { SEVERITY_INVALID = 100, SEVERITY_MINORITY = 10 };

// The Jacobian determinant at a point. For a 2D cell it is measured along `up`, which the first call sets if it is zero.
static PetscReal cell_determinant(const Table *table, PetscInt point, const CeedScalar *coordinates, PetscReal up[3]) {
  PetscReal tangents[3][3], normal[3];

  for (PetscInt d = 0; d < table->dim; d++) table_evaluate(table, point, d, coordinates, tangents[d]);
  vector_cross(tangents[0], tangents[1], normal);
  if (table->dim == 3) return vector_dot(normal, tangents[2]);
  if (vector_dot(up, up) == 0)
    for (int c = 0; c < 3; c++) up[c] = normal[c] / sqrt(vector_dot(normal, normal));
  return vector_dot(normal, up);
}

// Returns the sign of the Jacobian determinant, or 0 if it has no one sign. At a node it may dip a little below zero: Gmsh
// leaves corners of about 180 degrees where it joins triangles into quadrilaterals, and they do no harm.
static int cell_orientation(const Mesh *mesh, PetscInt cell, const Table *inside, const Table *at_nodes) {
  const CeedScalar *coordinates = mesh_cell_coordinates(mesh, cell);
  PetscReal         up[3] = {0, 0, mesh->space_dim == 2}, reach = 0;
  const PetscReal   first = cell_determinant(inside, inside->num_points / 2, coordinates, up);
  const int         sign  = first < 0 ? -1 : 1;

  for (PetscInt i = 0; i < 3 * mesh->shape.num_nodes; i++) reach = fmax(reach, fabs(coordinates[i] - coordinates[i % 3]));
  for (PetscInt q = 0; q < inside->num_points; q++)
    if (!(sign * cell_determinant(inside, q, coordinates, up) > 1e-14 * pow(reach, mesh->dim))) return 0;
  for (PetscInt q = 0; q < at_nodes->num_points; q++)
    if (sign * cell_determinant(at_nodes, q, coordinates, up) < -0.05 * fabs(first)) return 0;
  return sign;
}

PetscErrorCode mesh_orient_cells(const Mesh *mesh, int **signs) {
  const Element   *shape = &mesh->shape;
  const PetscReal *points;
  PetscInt         num_points;
  PetscQuadrature  rule;
  Table            inside, at_nodes;

  PetscFunctionBeginUser;
  PetscCall(rule_create(mesh->dim, shape->is_simplex, mesh->dim * shape->degree, &rule));
  PetscCall(PetscQuadratureGetData(rule, NULL, NULL, &num_points, &points, NULL));
  PetscCall(table_create(shape, num_points, points, &inside));
  PetscCall(table_create(shape, shape->num_nodes, shape->points, &at_nodes));
  PetscCall(PetscMalloc1(mesh->num_cells, signs));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) (*signs)[cell] = cell_orientation(mesh, cell, &inside, &at_nodes);
  PetscCall(table_destroy(&inside));
  PetscCall(table_destroy(&at_nodes));
  PetscCall(PetscQuadratureDestroy(&rule));
  PetscFunctionReturn(0);
}

// Each cell adds 1 or -1 to each of its faces, by the side of the face that it lies on. Two on one side overlap.
static PetscErrorCode mesh_find_suspect(const Mesh *mesh, const int *signs, Suspect *worst) {
  const PetscInt  num_faces = DMPolytopeTypeGetConeSize(mesh->cell_type);
  const PetscInt *faces, *orientations;
  PetscInt       *balance, majority = 0;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(mesh->num_points, &balance));
  for (PetscInt cell = 0; cell < mesh->num_cells && mesh->dim == mesh->space_dim; cell++) {
    PetscCall(DMPlexGetCone(mesh->dm, mesh->cells[cell], &faces));
    PetscCall(DMPlexGetConeOrientation(mesh->dm, mesh->cells[cell], &orientations));
    for (PetscInt f = 0; f < num_faces; f++) balance[faces[f]] += orientations[f] < 0 ? -signs[cell] : signs[cell];
    majority += signs[cell];
  }
  PetscCall(mesh_combine(mesh, MPI_SUM, balance));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &majority, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    int severity = signs[cell] ? 0 : SEVERITY_INVALID;

    PetscCall(DMPlexGetCone(mesh->dm, mesh->cells[cell], &faces));
    for (PetscInt f = 0; f < num_faces; f++) severity += PetscAbsInt(balance[faces[f]]) > 1;
    if (severity > 0 && signs[cell] * majority < 0) severity += SEVERITY_MINORITY;
    if (severity > worst->severity) *worst = (Suspect){severity, cell};
  }
  PetscCall(PetscFree(balance));
  PetscFunctionReturn(0);
}

static void suspect_describe(const Mesh *mesh, Suspect suspect, PetscMPIInt rank, PetscMPIInt size, char *text, size_t length) {
  const CeedScalar *coordinates = mesh_cell_coordinates(mesh, suspect.cell);
  PetscReal         centre[3]   = {0};
  char              owner[32]   = "";

  for (PetscInt i = 0; i < 3 * mesh->shape.num_nodes; i++) centre[i % 3] += coordinates[i] / mesh->shape.num_nodes;
  if (size > 1) snprintf(owner, sizeof owner, " of rank %d", rank);
  snprintf(text, length, "cell %" PetscInt_FMT "%s (counted from 0), centred at (%g, %g, %g), is tangled: %s", mesh->cells[suspect.cell],
           owner, centre[0], centre[1], centre[2],
           suspect.severity >= SEVERITY_INVALID ? "its Jacobian determinant vanishes or changes sign"
                                                : "it is folded over a neighbour, or listed twice");
}

PetscErrorCode mesh_check_cells(const Mesh *mesh) {
  Suspect     worst = {0};
  int        *signs;
  char        text[256] = "";
  PetscMPIInt rank, size;

  PetscFunctionBeginUser;
  PetscCall(mesh_orient_cells(mesh, &signs));
  PetscCall(mesh_find_suspect(mesh, signs, &worst));
  PetscCall(PetscFree(signs));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  int severity_and_rank[2] = {worst.severity, rank};

  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, severity_and_rank, 1, MPI_2INT, MPI_MAXLOC, PETSC_COMM_WORLD));
  if (worst.severity > 0) suspect_describe(mesh, worst, rank, size, text, sizeof text);
  PetscCallMPI(MPI_Bcast(text, sizeof text, MPI_CHAR, severity_and_rank[1], PETSC_COMM_WORLD));
  Require(severity_and_rank[0] == 0, "%s", text);
  PetscFunctionReturn(0);
}
