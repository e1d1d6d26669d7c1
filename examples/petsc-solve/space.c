/// @file
/// Has PETSc number the unknowns, and passes its vectors to the library.
#include "examples/petsc-solve/space.h"

// Creates a section with `width` unknowns for each `per_node` of `other`, in the same order. The caller sets it up.
static PetscErrorCode section_create_like(PetscSection other, PetscInt per_node, PetscInt width, PetscSection *section) {
  PetscInt num_points, count;
  IS       permutation;

  PetscFunctionBeginUser;
  PetscCall(PetscSectionGetChart(other, NULL, &num_points));
  PetscCall(PetscSectionCreate(PETSC_COMM_WORLD, section));
  PetscCall(PetscSectionSetChart(*section, 0, num_points));
  PetscCall(PetscSectionGetPermutation(other, &permutation));
  if (permutation) PetscCall(PetscSectionSetPermutation(*section, permutation));
  for (PetscInt point = 0; point < num_points; point++) {
    PetscCall(PetscSectionGetDof(other, point, &count));
    PetscCall(PetscSectionSetDof(*section, point, count / per_node * width));
  }
  PetscFunctionReturn(0);
}

// Lays out `num_comp` unknowns for each one of `nodes`. PETSc sets up a scalar element far faster than a vector one.
static PetscErrorCode space_create_section(Space *space, PetscSection nodes) {
  const Field   *field = space->field;
  const PetscInt nc    = field->num_comp;
  PetscSection   section;
  PetscInt      *fixed, count;

  PetscFunctionBeginUser;
  PetscCall(section_create_like(nodes, 1, nc, &section));
  space->block_size = nc;
  for (PetscInt point = 0; point < field->mesh->num_points; point++) {
    PetscInt num_fixed = 0;

    for (PetscInt c = 0; c < nc; c++) num_fixed += field->fixed_by[c][point] >= 0;
    if (num_fixed % nc) space->block_size = 1;
    PetscCall(PetscSectionGetDof(nodes, point, &count));
    PetscCall(PetscSectionSetConstraintDof(section, point, count * num_fixed));
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &space->block_size, 1, MPIU_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscCall(PetscSectionSetUp(section));
  PetscCall(PetscMalloc1(space->element.num_nodes * nc, &fixed));
  for (PetscInt point = 0; point < field->mesh->num_points; point++) {
    PetscInt num_fixed = 0;

    PetscCall(PetscSectionGetDof(section, point, &count));
    for (PetscInt i = 0; i < count; i++)
      if (field->fixed_by[i % nc][point] >= 0) fixed[num_fixed++] = i;
    if (num_fixed > 0) PetscCall(PetscSectionSetConstraintIndices(section, point, fixed));
  }
  PetscCall(PetscFree(fixed));
  PetscCall(DMSetLocalSection(space->dm, section));
  PetscCall(PetscSectionGetStorageSize(section, &space->local_size));
  PetscCheck(space->local_size <= INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_SUP, "a rank has over 2^31 unknowns; use more ranks");
  PetscCall(PetscSectionDestroy(&section));
  PetscFunctionReturn(0);
}

// A quadrilateral has the most orientations, -4 to 3.
enum { LEAST_ORIENTATION = -4, NUM_ORIENTATIONS = 8, MAX_CLOSURE = 27 };

// The order of a point's nodes in a cell depends only on its place in the closure and its orientation. So PETSc, which is slow at this, is
// asked only about a cell that has a new pair of the two.
typedef struct {
  DM           dm;
  PetscSection nodes;
  PetscInt     num_nodes;                // of a cell
  PetscInt     starts[MAX_CLOSURE + 1];  // of each place's nodes among the cell's
  PetscBool    is_known[NUM_ORIENTATIONS][MAX_CLOSURE];
  PetscInt    *orders;  // [orientation][node of a cell]: its number among those of its point
} Numbering;

static PetscErrorCode numbering_learn(Numbering *numbering, const Mesh *mesh, PetscInt cell) {
  const ClosurePoint *closure = mesh_cell_closure(mesh, cell);
  PetscSection        nodes   = numbering->nodes;
  PetscInt            count, *indices;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetClosureIndices(numbering->dm, nodes, nodes, mesh->cells[cell], PETSC_TRUE, &count, &indices, NULL, NULL));
  for (PetscInt place = 0; place < mesh->closure_size; place++) {
    const PetscInt orientation = closure[place].orientation - LEAST_ORIENTATION;
    PetscInt      *order       = numbering->orders + orientation * numbering->num_nodes;
    PetscInt       first, num_own;

    PetscCall(PetscSectionGetOffset(nodes, closure[place].point, &first));
    PetscCall(PetscSectionGetDof(nodes, closure[place].point, &num_own));
    numbering->starts[place + 1] = numbering->starts[place] + num_own;
    for (PetscInt i = numbering->starts[place]; i < numbering->starts[place + 1]; i++) order[i] = indices[i] - first;
    numbering->is_known[orientation][place] = PETSC_TRUE;
  }
  PetscCall(DMPlexRestoreClosureIndices(numbering->dm, nodes, nodes, mesh->cells[cell], PETSC_TRUE, &count, &indices, NULL, NULL));
  PetscFunctionReturn(0);
}

// Lists a cell's nodes in PETSc's order.
static PetscErrorCode numbering_list(Numbering *numbering, const Mesh *mesh, PetscInt cell, PetscInt *nodes) {
  const ClosurePoint *closure = mesh_cell_closure(mesh, cell);

  PetscFunctionBeginUser;
  for (PetscInt place = 0; place < mesh->closure_size; place++) {
    const PetscInt  orientation = closure[place].orientation - LEAST_ORIENTATION;
    const PetscInt *order       = numbering->orders + orientation * numbering->num_nodes;
    PetscInt        first;

    if (!numbering->is_known[orientation][place]) PetscCall(numbering_learn(numbering, mesh, cell));
    PetscCall(PetscSectionGetOffset(numbering->nodes, closure[place].point, &first));
    for (PetscInt i = numbering->starts[place]; i < numbering->starts[place + 1]; i++) nodes[i] = first + order[i];
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode space_list_nodes(Space *space, DM scalar_dm, PetscSection nodes) {
  const Mesh    *mesh      = space->field->mesh;
  const PetscInt num_nodes = space->element.num_nodes;
  Numbering      numbering = {.dm = scalar_dm, .nodes = nodes, .num_nodes = num_nodes};
  PetscInt      *of_cell;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1((size_t)mesh->num_cells * num_nodes, &space->offsets));
  PetscCall(PetscMalloc2(NUM_ORIENTATIONS * num_nodes, &numbering.orders, num_nodes, &of_cell));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    CeedInt *offsets = space->offsets + (size_t)cell * num_nodes;

    PetscCall(numbering_list(&numbering, mesh, cell, of_cell));
    for (PetscInt i = 0; i < num_nodes; i++) offsets[i] = (CeedInt)(of_cell[space->element.closure_index[i]] * space->field->num_comp);
  }
  PetscCall(PetscFree2(numbering.orders, of_cell));
  PetscFunctionReturn(0);
}

PetscErrorCode space_find_positions(const Space *space, PetscReal **positions) {
  const Mesh    *mesh    = space->field->mesh;
  const Element *element = &space->element;
  const PetscInt nc      = space->field->num_comp;
  Table          shape;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1((size_t)space->local_size / nc * 3, positions));
  PetscCall(table_create(&mesh->shape, element->num_nodes, element->points, &shape));
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
    const CeedInt *offsets = space->offsets + (size_t)cell * element->num_nodes;

    for (PetscInt i = 0; i < element->num_nodes; i++)
      table_evaluate(&shape, i, -1, mesh_cell_coordinates(mesh, cell), *positions + (size_t)(offsets[i] / nc) * 3);
  }
  PetscCall(table_destroy(&shape));
  PetscFunctionReturn(0);
}

static PetscErrorCode space_create_vectors(Space *space) {
  Vec global;

  PetscFunctionBeginUser;
  PetscCall(DMSetVecType(space->dm, space->field->mesh->vec_type));
  PetscCall(DMCreateLocalVector(space->dm, &space->local_in));
  PetscCall(DMCreateLocalVector(space->dm, &space->local_out));
  PetscCall(VecZeroEntries(space->local_in));
  CeedTry(CeedElemRestrictionCreateVector(space->restriction, &space->ceed_in, NULL));
  CeedTry(CeedElemRestrictionCreateVector(space->restriction, &space->ceed_out, NULL));
  PetscCall(DMCreateGlobalVector(space->dm, &global));
  PetscCall(VecGetLocalSize(global, &space->owned_size));
  PetscCall(VecGetSize(global, &space->global_size));
  PetscCall(VecDestroy(&global));
  PetscFunctionReturn(0);
}

PetscErrorCode space_create(const Field *field, PetscInt degree, Space *space) {
  const Mesh  *mesh = field->mesh;
  DM           scalar_dm;
  PetscSection nodes;

  PetscFunctionBeginUser;
  *space = (Space){.field = field};
  PetscCall(element_create(mesh->cell_type, degree, &space->element));
  PetscCall(DMClone(mesh->dm, &scalar_dm));
  PetscCall(DMSetField(scalar_dm, 0, NULL, (PetscObject)space->element.fe));
  PetscCall(DMCreateDS(scalar_dm));
  PetscCall(DMGetLocalSection(scalar_dm, &nodes));
  PetscCall(DMClone(mesh->dm, &space->dm));
  PetscCall(space_create_section(space, nodes));
  PetscCall(space_list_nodes(space, scalar_dm, nodes));
  PetscCall(DMDestroy(&scalar_dm));
  CeedTry(CeedElemRestrictionCreate(field->ceed, mesh->num_cells, space->element.num_nodes, field->num_comp, 1, space->local_size,
                                    CEED_MEM_HOST, CEED_USE_POINTER, space->offsets, &space->restriction));
  PetscCall(space_create_vectors(space));
  PetscFunctionReturn(0);
}

PetscErrorCode space_destroy(Space *space) {
  PetscFunctionBeginUser;
  CeedTry(CeedVectorDestroy(&space->ceed_in));
  CeedTry(CeedVectorDestroy(&space->ceed_out));
  CeedTry(CeedElemRestrictionDestroy(&space->restriction));
  PetscCall(VecDestroy(&space->local_in));
  PetscCall(VecDestroy(&space->local_out));
  PetscCall(PetscFree(space->offsets));
  PetscCall(DMDestroy(&space->dm));
  PetscCall(element_destroy(&space->element));
  PetscFunctionReturn(0);
}

PetscErrorCode space_lend(const Space *space, Vec local, CeedVector borrower) {
  PetscScalar *array;
  PetscMemType where = PETSC_MEMTYPE_HOST;

  PetscFunctionBeginUser;
  if (space->local_size == 0) PetscFunctionReturn(0);
  if (space->field->mem_type == CEED_MEM_DEVICE)
    PetscCall(VecGetArrayAndMemType(local, &array, &where));
  else
    PetscCall(VecGetArray(local, &array));
  PetscCheck(PetscMemTypeDevice(where) == (space->field->mem_type == CEED_MEM_DEVICE), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "PETSc keeps a vector of type %s on the host", space->field->mesh->vec_type);
  CeedTry(CeedVectorSetArray(borrower, space->field->mem_type, CEED_USE_POINTER, array));
  PetscFunctionReturn(0);
}

PetscErrorCode space_reclaim(const Space *space, Vec local, CeedVector borrower) {
  PetscScalar *array;

  PetscFunctionBeginUser;
  if (space->local_size == 0) PetscFunctionReturn(0);
  CeedTry(CeedVectorTakeArray(borrower, space->field->mem_type, &array));
  if (space->field->mem_type == CEED_MEM_DEVICE)
    PetscCall(VecRestoreArrayAndMemType(local, &array));
  else
    PetscCall(VecRestoreArray(local, &array));
  PetscFunctionReturn(0);
}

PetscErrorCode space_gather(const Space *space, Vec global) {
  PetscFunctionBeginUser;
  PetscCall(VecZeroEntries(global));
  PetscCall(DMLocalToGlobal(space->dm, space->local_out, ADD_VALUES, global));
  PetscFunctionReturn(0);
}

// Sets `to->local_out`.
static PetscErrorCode space_apply_locally(CeedOperator op, const Space *from, Vec local, const Space *to) {
  PetscFunctionBeginUser;
  if (local) PetscCall(space_lend(from, local, from->ceed_in));
  PetscCall(space_lend(to, to->local_out, to->ceed_out));
  CeedTry(CeedOperatorApply(op, local ? from->ceed_in : CEED_VECTOR_NONE, to->ceed_out, CEED_REQUEST_IMMEDIATE));
  if (local) PetscCall(space_reclaim(from, local, from->ceed_in));
  PetscCall(space_reclaim(to, to->local_out, to->ceed_out));
  PetscFunctionReturn(0);
}

PetscErrorCode space_apply(CeedOperator op, const Space *from, Vec local, const Space *to, Vec global) {
  PetscFunctionBeginUser;
  PetscCall(space_apply_locally(op, from, local, to));
  PetscCall(space_gather(to, global));
  PetscFunctionReturn(0);
}

// CeedOperatorApplyAdd would add to the operator's passive outputs too.
PetscErrorCode space_apply_add(CeedOperator op, const Space *space, Vec in, Vec out) {
  PetscFunctionBeginUser;
  PetscCall(space_apply_locally(op, space, in, space));
  PetscCall(VecAXPY(out, 1, space->local_out));
  PetscFunctionReturn(0);
}

// The space's own global vectors lack the fixed unknowns.
PetscErrorCode space_sum_over_ranks(const Space *space, PetscInt width, PetscScalar *values) {
  PetscSection own, section;
  PetscMPIInt  num_ranks;
  Vec          local, global;
  DM           dm;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &num_ranks));
  if (num_ranks == 1) PetscFunctionReturn(0);
  PetscCall(DMGetLocalSection(space->dm, &own));
  PetscCall(section_create_like(own, space->field->num_comp, width, &section));
  PetscCall(PetscSectionSetUp(section));
  PetscCall(DMClone(space->field->mesh->dm, &dm));
  PetscCall(DMSetVecType(dm, VECSTANDARD));
  PetscCall(DMSetLocalSection(dm, section));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, space->local_size / space->field->num_comp * width, values, &local));
  PetscCall(DMCreateGlobalVector(dm, &global));
  PetscCall(VecZeroEntries(global));
  PetscCall(DMLocalToGlobal(dm, local, ADD_VALUES, global));
  PetscCall(DMGlobalToLocal(dm, global, INSERT_VALUES, local));
  PetscCall(VecDestroy(&local));
  PetscCall(VecDestroy(&global));
  PetscCall(PetscSectionDestroy(&section));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(0);
}
