/// @file
/// Lists loaded faces, and finds their nodes among those of their cells.
#include "examples/petsc-solve/faces.h"

static DMPolytopeType mesh_face_type(const Mesh *mesh) {
  if (mesh->dim == 2) return DM_POLYTOPE_SEGMENT;
  return mesh->shape.is_simplex ? DM_POLYTOPE_TRIANGLE : DM_POLYTOPE_QUADRILATERAL;
}

static PetscErrorCode sides_find(const Mesh *mesh, Side sides[6]) {
  const PetscInt dim = mesh->dim, *cone;
  DM             reference;
  PetscSection   section;
  Vec            coordinates;

  PetscFunctionBeginUser;
  PetscCall(DMPlexCreateReferenceCell(PETSC_COMM_SELF, mesh->cell_type, &reference));
  PetscCall(DMPlexGetCone(reference, 0, &cone));
  PetscCall(DMGetCoordinateSection(reference, &section));
  PetscCall(DMGetCoordinatesLocal(reference, &coordinates));
  for (PetscInt s = 0; s < DMPolytopeTypeGetConeSize(mesh->cell_type); s++) {
    PetscScalar *corners = NULL;
    PetscInt     count;

    PetscCall(DMPlexVecGetClosure(reference, section, coordinates, cone[s], &count, &corners));
    // The corners are at -1 and 1. They go round the face, so the first one's neighbours are the second and the last.
    for (PetscInt d = 0; d < dim; d++) {
      sides[s].origin[d]   = corners[d] > 0;
      sides[s].steps[0][d] = (corners[dim + d] > 0) - sides[s].origin[d];
      sides[s].steps[1][d] = (corners[count - dim + d] > 0) - sides[s].origin[d];
    }
    PetscCall(DMPlexVecRestoreClosure(reference, section, coordinates, cone[s], &count, &corners));
  }
  PetscCall(DMDestroy(&reference));
  PetscFunctionReturn(0);
}

// 1 if the cross product of the side's steps points into the reference cell, and otherwise -1. In 2D the second step is along z.
static int side_inward_sign(const Side *side, PetscInt dim) {
  const PetscReal inside = 0.25;  // each coordinate of a point that is in every reference cell
  PetscReal       first[3], second[3], normal[3], inward[3];

  for (PetscInt d = 0; d < 3; d++) {
    first[d]  = side->steps[0][d];
    second[d] = dim == 3 ? side->steps[1][d] : d == 2;
    inward[d] = inside - side->origin[d];
  }
  vector_cross(first, second, normal);
  return vector_dot(normal, inward) > 0 ? 1 : -1;
}

// Loads add up, and a later convection replaces an earlier one.
static void constants_assign(FacesKind kind, const Assignment *item, CeedScalar constants[FACE_SIZE]) {
  if (kind == FACES_CONVECTION) {
    constants[FACE_COEFFICIENT] = item->values[0];
    constants[FACE_LOAD]        = item->values[0] * item->values[1];
  } else if (kind == FACES_PRESSURE) {
    constants[FACE_COEFFICIENT] += item->values[0];
  } else {
    for (PetscInt c = 0; c < item->num_values; c++) constants[FACE_LOAD + c] += item->values[c];
  }
}

// Gives the constants of each point of the mesh, in a new array.
static PetscErrorCode points_assign(const Mesh *mesh, const Assignments *list, FacesKind kind, CeedScalar (**constants)[FACE_SIZE]) {
  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(mesh->num_points, constants));
  for (const Assignment *item = list->items; item < list->items + list->count; item++) {
    PetscBool *is_selected;
    int        has_inner_face = 0;

    PetscCall(mesh_select(mesh, PETSC_TRUE, list->option, item->group, &is_selected));
    for (PetscInt point = 0; point < mesh->num_points; point++) {
      if (!is_selected[point]) continue;
      constants_assign(kind, item, (*constants)[point]);
      has_inner_face |= mesh->num_sides[point] > 1;
    }
    PetscCall(PetscFree(is_selected));
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_inner_face, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
    Require(kind != FACES_PRESSURE || !has_inner_face, "%s: the group '%s' has faces inside the body, where a pressure has no direction",
            list->option, item->group);
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode faces_list(Faces *faces, CeedScalar (*of_points)[FACE_SIZE]) {
  static const CeedScalar unloaded[FACE_SIZE];
  const Mesh             *mesh      = faces->field->mesh;
  const PetscInt          num_sides = DMPolytopeTypeGetConeSize(mesh->cell_type), *cone;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(mesh->num_cells * num_sides, &faces->items));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    PetscCall(DMPlexGetCone(mesh->dm, mesh->cells[cell], &cone));
    for (PetscInt side = 0; side < num_sides; side++)
      if (memcmp(of_points[cone[side]], unloaded, sizeof unloaded) != 0) faces->items[faces->count++] = (Face){cell, side};
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode faces_set_constants(Faces *faces, FacesKind kind, CeedScalar (*of_points)[FACE_SIZE]) {
  const Mesh *mesh       = faces->field->mesh;
  int        *cell_signs = NULL;
  CeedScalar *constants;

  PetscFunctionBeginUser;
  if (kind == FACES_PRESSURE) PetscCall(mesh_orient_cells(mesh, &cell_signs));
  CeedTry(CeedVectorCreate(faces->field->ceed, (CeedSize)faces->count * FACE_SIZE, &faces->constants));
  CeedTry(CeedVectorGetArrayWrite(faces->constants, CEED_MEM_HOST, &constants));
  for (PetscInt f = 0; f < faces->count; f++) {
    const Face      face = faces->items[f];
    const PetscInt *cone;

    PetscCall(DMPlexGetCone(mesh->dm, mesh->cells[face.cell], &cone));
    const PetscInt point = cone[face.side];
    const int      sign  = cell_signs ? cell_signs[face.cell] * side_inward_sign(&faces->sides[face.side], mesh->dim) : 1;

    for (PetscInt k = 0; k < FACE_SIZE; k++) constants[f * FACE_SIZE + k] = sign * of_points[point][k] / mesh->num_sides[point];
  }
  CeedTry(CeedVectorRestoreArray(faces->constants, &constants));
  PetscCall(PetscFree(cell_signs));
  PetscFunctionReturn(0);
}

PetscErrorCode faces_create(const Field *field, const Assignments *list, FacesKind kind, PetscInt exactness, Faces *faces) {
  CeedScalar(*of_points)[FACE_SIZE];

  PetscFunctionBeginUser;
  *faces = (Faces){0};
  if (list->count == 0) PetscFunctionReturn(0);
  faces->field     = field;
  faces->exactness = exactness;
  PetscCall(sides_find(field->mesh, faces->sides));
  PetscCall(points_assign(field->mesh, list, kind, &of_points));
  PetscCall(faces_list(faces, of_points));
  PetscCall(faces_set_constants(faces, kind, of_points));
  PetscCall(PetscFree(of_points));
  PetscFunctionReturn(0);
}

PetscErrorCode faces_destroy(Faces *faces) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree(faces->items));
  CeedTry(CeedVectorDestroy(&faces->constants));
  PetscFunctionReturn(0);
}

// The trace of a cell's element on the faces.
typedef struct {
  PetscInt  num_nodes;
  PetscInt *nodes;  // [side][node]: the cell's node that is there
  CeedBasis basis;
} Trace;

// An element's nodes on each of its sides are those of the face's own element, in any orientation.
static PetscErrorCode trace_create(const Faces *faces, const Element *of_cell, PetscInt num_comp, Trace *trace) {
  const Mesh    *mesh      = faces->field->mesh;
  const PetscInt num_sides = DMPolytopeTypeGetConeSize(mesh->cell_type);
  Element        of_face;

  PetscFunctionBeginUser;
  PetscCall(element_create(mesh_face_type(mesh), of_cell->degree, &of_face));
  PetscCall(element_create_basis(&of_face, faces->field->ceed, num_comp, faces->exactness, &trace->basis));
  trace->num_nodes = of_face.num_nodes;
  PetscCall(PetscMalloc1(num_sides * of_face.num_nodes, &trace->nodes));
  for (PetscInt i = 0; i < num_sides * of_face.num_nodes; i++) {
    const Side     *side    = &faces->sides[i / of_face.num_nodes];
    const PetscInt *on_face = of_face.lattice + 3 * (i % of_face.num_nodes);
    PetscInt        at[3];

    for (PetscInt d = 0; d < 3; d++)
      at[d] = of_cell->degree * side->origin[d] + on_face[0] * side->steps[0][d] + on_face[1] * side->steps[1][d];
    trace->nodes[i] = element_find_node(of_cell, at);
  }
  PetscCall(element_destroy(&of_face));
  PetscFunctionReturn(0);
}

static PetscErrorCode trace_destroy(Trace *trace) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree(trace->nodes));
  CeedTry(CeedBasisDestroy(&trace->basis));
  PetscFunctionReturn(0);
}

// Gives node `i` of all the faces as a node of all the cells.
static size_t trace_cell_node(const Trace *trace, const Faces *faces, const Element *of_cell, size_t i) {
  const Face face = faces->items[i / trace->num_nodes];

  return (size_t)face.cell * of_cell->num_nodes + trace->nodes[face.side * trace->num_nodes + i % trace->num_nodes];
}

PetscErrorCode faces_set_active(const Faces *faces, const Space *space, CeedOperator op, const char *const names[], PetscInt num_names) {
  const Field        *field = faces->field;
  CeedElemRestriction restriction;
  CeedInt            *offsets;
  Trace               trace;

  PetscFunctionBeginUser;
  PetscCall(trace_create(faces, &space->element, field->num_comp, &trace));
  const size_t count = (size_t)faces->count * trace.num_nodes;

  PetscCall(PetscMalloc1(count, &offsets));
  for (size_t i = 0; i < count; i++) offsets[i] = space->offsets[trace_cell_node(&trace, faces, &space->element, i)];
  CeedTry(CeedElemRestrictionCreate(field->ceed, faces->count, trace.num_nodes, field->num_comp, 1, space->local_size, CEED_MEM_HOST,
                                    CEED_COPY_VALUES, offsets, &restriction));
  for (PetscInt i = 0; i < num_names; i++) CeedTry(CeedOperatorSetField(op, names[i], restriction, trace.basis, CEED_VECTOR_ACTIVE));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  PetscCall(PetscFree(offsets));
  PetscCall(trace_destroy(&trace));
  PetscFunctionReturn(0);
}

PetscErrorCode faces_add_inputs(const Faces *faces, CeedQFunction qfunction) {
  PetscFunctionBeginUser;
  CeedTry(CeedQFunctionAddInput(qfunction, "dx", 3 * (faces->field->mesh->dim - 1), CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddInput(qfunction, "weight", 1, CEED_EVAL_WEIGHT));
  CeedTry(CeedQFunctionAddInput(qfunction, "constants", FACE_SIZE, CEED_EVAL_NONE));
  PetscFunctionReturn(0);
}

PetscErrorCode faces_set_inputs(const Faces *faces, CeedOperator op) {
  const Mesh         *mesh = faces->field->mesh;
  CeedElemRestriction restriction;
  CeedVector          x;
  CeedScalar         *coordinates;
  Trace               trace;

  PetscFunctionBeginUser;
  PetscCall(trace_create(faces, &mesh->shape, 3, &trace));
  PetscCall(positions_create(faces->field->ceed, faces->count, trace.num_nodes, &restriction, &x));
  CeedTry(CeedVectorGetArrayWrite(x, CEED_MEM_HOST, &coordinates));
  for (size_t i = 0; i < (size_t)faces->count * trace.num_nodes; i++)
    PetscCall(PetscArraycpy(coordinates + 3 * i, mesh->coordinates + 3 * trace_cell_node(&trace, faces, &mesh->shape, i), 3));
  CeedTry(CeedVectorRestoreArray(x, &coordinates));
  CeedTry(CeedOperatorSetField(op, "dx", restriction, trace.basis, x));
  CeedTry(CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, trace.basis, CEED_VECTOR_NONE));
  PetscCall(operator_set_constants(faces->field->ceed, op, trace.basis, FACE_SIZE, faces->constants));
  CeedTry(CeedVectorDestroy(&x));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  PetscCall(trace_destroy(&trace));
  PetscFunctionReturn(0);
}

PetscErrorCode faces_create_data(const Faces *faces, CeedInt size, PointData *data) {
  Trace trace;

  PetscFunctionBeginUser;
  PetscCall(trace_create(faces, &faces->field->mesh->shape, 1, &trace));
  PetscCall(point_data_create(faces->field->ceed, faces->count, trace.basis, size, data));
  PetscCall(trace_destroy(&trace));
  PetscFunctionReturn(0);
}
