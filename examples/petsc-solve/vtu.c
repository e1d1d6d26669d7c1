/// @file
/// Writes one VTK unstructured grid from all ranks.
#include "examples/petsc-solve/vtu.h"

#include <errno.h>

enum { VTK_TRIANGLE = 5, VTK_QUAD = 9, VTK_TETRA = 10, VTK_HEXAHEDRON = 12 };

// The straight pieces of the reference cell.
typedef struct {
  PetscInt count, num_corners, *corners;
} Pieces;

static PetscErrorCode file_check(const char *path, int error) {
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Bcast(&error, 1, MPI_INT, 0, PETSC_COMM_WORLD));
  Require(!error, "cannot write %s: %s", path, strerror(error));
  PetscFunctionReturn(0);
}

PetscErrorCode vtu_open(const char *path, FILE **file) {
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  *file = rank == 0 ? fopen(path, "w") : NULL;
  PetscCall(file_check(path, *file ? 0 : errno));
  PetscFunctionReturn(0);
}

static void pieces_add_box(const Element *element, const PetscInt origin[3], Pieces *pieces) {
  PetscInt *corners = pieces->corners + pieces->count++ * pieces->num_corners;

  for (PetscInt i = 0; i < pieces->num_corners; i++) {
    const PetscInt at[3] = {origin[0] + (i + 1) / 2 % 2, origin[1] + i / 2 % 2, origin[2] + i / 4};

    corners[i] = element_find_node(element, at);
  }
}

// Freudenthal's cut. In the coordinates (i + j + k, j + k, k) the cell is a corner of a cube, and each piece is a path along the axes
// of a unit cube. The first three orders of the axes are even; the odd ones give mirror images, which a swap turns round.
static void pieces_add_simplices(const Element *element, const PetscInt origin[3], Pieces *pieces) {
  static const PetscInt orders[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}};

  for (PetscInt o = 0; o < 6; o += element->dim == 2 ? 3 : 1) {
    PetscInt sums[3] = {origin[0], origin[1], origin[2]}, corners[4], least = 0;

    for (PetscInt i = 0; i <= element->dim; i++) {
      if (i > 0) sums[orders[o][i - 1]]++;
      const PetscInt at[3] = {sums[0] - sums[1], sums[1] - sums[2], sums[2]}, node = element_find_node(element, at);

      corners[o >= 3 && i < 2 ? 1 - i : i] = node;
      least                                = PetscMin(least, node);
    }
    if (least == 0) memcpy(pieces->corners + pieces->count++ * pieces->num_corners, corners, pieces->num_corners * sizeof *corners);
  }
}

static PetscErrorCode pieces_create(const Element *element, Pieces *pieces) {
  const PetscInt p = element->degree, count = PetscPowInt(p, element->dim);

  PetscFunctionBeginUser;
  *pieces = (Pieces){.num_corners = element->is_simplex ? element->dim + 1 : 1 << element->dim};
  PetscCall(PetscMalloc1(count * pieces->num_corners, &pieces->corners));
  for (PetscInt i = 0; i < count; i++) {
    const PetscInt origin[3] = {i % p, i / p % p, i / p / p};

    (element->is_simplex ? pieces_add_simplices : pieces_add_box)(element, origin, pieces);
  }
  PetscFunctionReturn(0);
}

// Gathers the ranks' values in order. Doubles hold the integers exactly too.
static PetscErrorCode array_write(FILE *file, const char *type, const char *name, PetscInt width, PetscInt count,
                                  const PetscScalar *values) {
  Vec                parts, whole;
  VecScatter         scatter;
  const PetscScalar *all;
  PetscInt           length;

  PetscFunctionBeginUser;
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, count * width, PETSC_DECIDE, values, &parts));
  PetscCall(VecScatterCreateToZero(parts, &scatter, &whole));
  PetscCall(VecScatterBegin(scatter, parts, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, parts, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetLocalSize(whole, &length));
  PetscCall(VecGetArrayRead(whole, &all));
  if (file) {
    fprintf(file, "<DataArray type=\"%s\" Name=\"%s\"", type, name);
    if (width > 1) fprintf(file, " NumberOfComponents=\"%d\"", (int)width);
    fputs(" format=\"ascii\">\n", file);
    for (PetscInt i = 0; i < length; i++) fprintf(file, "%.12g%c", (double)all[i], (i + 1) % width ? ' ' : '\n');
    fputs("</DataArray>\n", file);
  }
  PetscCall(VecRestoreArrayRead(whole, &all));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(VecDestroy(&whole));
  PetscCall(VecDestroy(&parts));
  PetscFunctionReturn(0);
}

// `before` counts the nodes and the pieces of the lower ranks.
static PetscErrorCode cells_write(FILE *file, const Space *space, const Pieces *pieces, const PetscInt before[2]) {
  static const int types[2][2] = {{VTK_QUAD, VTK_HEXAHEDRON}, {VTK_TRIANGLE, VTK_TETRA}};
  const Mesh      *mesh        = space->field->mesh;
  const PetscInt   count = mesh->num_cells * pieces->count, per_cell = pieces->count * pieces->num_corners;
  PetscScalar     *values;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(count * pieces->num_corners, &values));
  for (PetscInt i = 0; i < count * pieces->num_corners; i++) {
    const PetscInt node =
        space->offsets[(size_t)(i / per_cell) * space->element.num_nodes + pieces->corners[i % per_cell]] / space->field->num_comp;

    values[i] = before[0] + node;
  }
  PetscCall(array_write(file, "Int64", "connectivity", 1, count * pieces->num_corners, values));
  for (PetscInt i = 0; i < count; i++) values[i] = (PetscScalar)(before[1] + i + 1) * pieces->num_corners;
  PetscCall(array_write(file, "Int64", "offsets", 1, count, values));
  for (PetscInt i = 0; i < count; i++) values[i] = types[space->element.is_simplex][mesh->dim - 2];
  PetscCall(array_write(file, "UInt8", "types", 1, count, values));
  PetscCall(PetscFree(values));
  PetscFunctionReturn(0);
}

PetscErrorCode vtu_write(const Space *space, const NodeArray *arrays, PetscInt num_arrays, const char *path, FILE *file) {
  Pieces     pieces;
  PetscReal *positions;

  PetscFunctionBeginUser;
  PetscCall(pieces_create(&space->element, &pieces));
  const PetscInt counts[2] = {space->local_size / space->field->num_comp, space->field->mesh->num_cells * pieces.count};
  PetscInt       before[2], totals[2];

  PetscCallMPI(MPI_Scan(counts, before, 2, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  PetscCallMPI(MPI_Allreduce(counts, totals, 2, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  for (int i = 0; i < 2; i++) before[i] -= counts[i];
  if (file) {
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\">\n<UnstructuredGrid>\n",
          file);
    fprintf(file, "<Piece NumberOfPoints=\"%" PetscInt_FMT "\" NumberOfCells=\"%" PetscInt_FMT "\">\n<Points>\n", totals[0], totals[1]);
  }
  PetscCall(space_find_positions(space, &positions));
  PetscCall(array_write(file, "Float64", "position", 3, counts[0], positions));
  PetscCall(PetscFree(positions));
  if (file) fputs("</Points>\n<Cells>\n", file);
  PetscCall(cells_write(file, space, &pieces, before));
  if (file) fprintf(file, "</Cells>\n<PointData %s=\"%s\">\n", arrays->width == 1 ? "Scalars" : "Vectors", arrays->name);
  for (const NodeArray *array = arrays; array < arrays + num_arrays; array++)
    PetscCall(array_write(file, "Float64", array->name, array->width, counts[0], array->values));
  if (file) fputs("</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", file);
  PetscCall(file_check(path, file && (ferror(file) || fclose(file)) ? errno : 0));
  PetscCall(PetscFree(pieces.corners));
  PetscFunctionReturn(0);
}
