/// @file
/// Works out norms, reactions, fluxes and stresses from the solution.
#include "examples/petsc-solve/answers.h"

// Sums with signs, since a rule on a simplex may have negative weights.
static PetscErrorCode point_data_sum(const PointData *data, PetscReal *sum) {
  const CeedScalar *values;
  CeedSize          length;
  long double       total = 0;

  PetscFunctionBeginUser;
  CeedTry(CeedVectorGetLength(data->vector, &length));
  CeedTry(CeedVectorGetArrayRead(data->vector, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < length; i++) total += values[i];
  CeedTry(CeedVectorRestoreArrayRead(data->vector, &values));
  *sum = (PetscReal)total;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(0);
}

PetscErrorCode answers_measure(const Physics *physics, Vec u, PetscReal *volume, PetscReal *norm) {
  const Space   *space     = &physics->space;
  const PetscInt exactness = physics->fine_exactness;
  PointData      volumes, squares;
  CeedQFunction  qfunction;
  CeedBasis      basis;
  CeedOperator   op;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&space->element, physics->field.ceed, physics->model.num_comp, exactness, &basis));
  PetscCall(point_data_create(physics->field.ceed, physics->field.mesh->num_cells, basis, 1, &volumes));
  PetscCall(point_data_create(physics->field.ceed, physics->field.mesh->num_cells, basis, 1, &squares));
  PetscCall(integrand_create(physics->field.ceed, &physics->model, Measure, Measure_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "u", physics->model.num_comp, CEED_EVAL_INTERP));
  CeedTry(CeedQFunctionAddOutput(qfunction, "volume", 1, CEED_EVAL_NONE));
  CeedTry(CeedQFunctionAddOutput(qfunction, "square", 1, CEED_EVAL_NONE));
  PetscCall(physics_create_integral(physics, qfunction, exactness, &op));
  CeedTry(CeedOperatorSetField(op, "u", space->restriction, basis, CEED_VECTOR_ACTIVE));
  CeedTry(CeedOperatorSetField(op, "volume", volumes.restriction, CEED_BASIS_NONE, volumes.vector));
  CeedTry(CeedOperatorSetField(op, "square", squares.restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  PetscCall(space_lend(space, u, space->ceed_in));
  CeedTry(CeedOperatorApply(op, space->ceed_in, squares.vector, CEED_REQUEST_IMMEDIATE));
  PetscCall(space_reclaim(space, u, space->ceed_in));
  PetscCall(point_data_sum(&volumes, volume));
  PetscCall(point_data_sum(&squares, norm));
  *norm = sqrt(fabs(*norm));
  CeedTry(CeedOperatorDestroy(&op));
  CeedTry(CeedBasisDestroy(&basis));
  PetscCall(point_data_destroy(&volumes));
  PetscCall(point_data_destroy(&squares));
  PetscFunctionReturn(0);
}

// Sets the local vector `forces` to this rank's part of the forces that are out of balance. They are zero where nothing is fixed.
static PetscErrorCode imbalance_find(const Physics *physics, Vec u, Vec forces) {
  const Space *space = &physics->space;

  PetscFunctionBeginUser;
  PetscCall(VecCopy(physics->local_load, forces));
  if (physics->follower.force) PetscCall(space_apply_add(physics->follower.force, space, u, forces));
  PetscCall(VecScale(forces, -1));
  PetscCall(space_apply_add(physics->residual ? physics->residual : physics->tangent, space, u, forces));
  PetscFunctionReturn(0);
}

// The first of the list's assignments to the same group.
static PetscInt assignments_first_alike(const Assignments *list, PetscInt index) {
  PetscInt first = 0;

  while (strcmp(list->items[first].group, list->items[index].group) != 0) first++;
  return first;
}

// Each fixed unknown counts for the group whose value it has.
static PetscErrorCode reactions_sum(const Physics *physics, Vec imbalance, PetscReal sums[MAX_ASSIGNMENTS][3]) {
  const Field       *field = &physics->field;
  const PetscScalar *forces;
  PetscSection       section;

  PetscFunctionBeginUser;
  PetscCall(DMGetLocalSection(physics->space.dm, &section));
  PetscCall(VecGetArrayRead(imbalance, &forces));
  for (PetscInt c = 0; c < field->num_comp; c++) {
    for (PetscInt point = 0; point < field->mesh->num_points; point++) {
      PetscInt first, count;

      if (field->fixed_by[c][point] < 0) continue;
      const PetscInt group = assignments_first_alike(&physics->settings->dirichlet, field->fixed_by[c][point]);

      PetscCall(PetscSectionGetOffset(section, point, &first));
      PetscCall(PetscSectionGetDof(section, point, &count));
      for (PetscInt i = first + c; i < first + count; i += field->num_comp) sums[group][c] += forces[i];
    }
  }
  PetscCall(VecRestoreArrayRead(imbalance, &forces));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, 3 * MAX_ASSIGNMENTS, MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(0);
}

PetscErrorCode answers_print_reactions(const Physics *physics, Vec u) {
  const Assignments *list                     = &physics->settings->dirichlet;
  PetscReal          sums[MAX_ASSIGNMENTS][3] = {{0}};
  Vec                imbalance;

  PetscFunctionBeginUser;
  if (list->count == 0) PetscFunctionReturn(0);
  PetscCall(VecDuplicate(u, &imbalance));
  PetscCall(imbalance_find(physics, u, imbalance));
  PetscCall(reactions_sum(physics, imbalance, sums));
  PetscCall(VecDestroy(&imbalance));
  for (PetscInt i = 0; i < list->count; i++) {
    const char *group = list->items[i].group;

    if (assignments_first_alike(list, i) < i) continue;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "reaction%s%s:", *group ? " " : "", group));
    for (PetscInt c = 0; c < physics->field.num_comp; c++) PetscCall(PetscPrintf(PETSC_COMM_WORLD, " %.9e", (double)sums[i][c]));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  }
  PetscFunctionReturn(0);
}

// Creates the restriction to `width` values at each node of a local vector.
static PetscErrorCode nodes_create_restriction(const Space *space, PetscInt width, CeedElemRestriction *restriction) {
  const Field   *field = space->field;
  const size_t   count = (size_t)field->mesh->num_cells * space->element.num_nodes;
  const CeedSize size  = (CeedSize)space->local_size / field->num_comp * width;
  CeedInt       *offsets;

  PetscFunctionBeginUser;
  PetscCheck(size <= INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_SUP, "a rank has over 2^31 values to write; use more ranks");
  PetscCall(PetscMalloc1(count, &offsets));
  for (size_t i = 0; i < count; i++) offsets[i] = space->offsets[i] / field->num_comp * width;
  CeedTry(CeedElemRestrictionCreate(field->ceed, field->mesh->num_cells, space->element.num_nodes, width, 1, size, CEED_MEM_HOST,
                                    CEED_COPY_VALUES, offsets, restriction));
  PetscCall(PetscFree(offsets));
  PetscFunctionReturn(0);
}

// Sets `sums` to what `Recover` gives at each node, summed over this rank's cells.
static PetscErrorCode nodes_recover(const Physics *physics, Vec u, PetscInt width, CeedScalar *sums) {
  const Space        *space = &physics->space;
  const Field        *field = &physics->field;
  CeedElemRestriction restriction;
  CeedQFunction       qfunction;
  CeedBasis           shape, basis;
  CeedVector          result;
  CeedOperator        op;

  PetscFunctionBeginUser;
  PetscCall(element_create_nodal_basis(&field->mesh->shape, field->ceed, 3, &space->element, &shape));
  PetscCall(element_create_nodal_basis(&space->element, field->ceed, field->num_comp, &space->element, &basis));
  PetscCall(nodes_create_restriction(space, width, &restriction));
  PetscCall(integrand_create(field->ceed, &physics->model, Recover, Recover_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "du", field->num_comp * field->mesh->dim, CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddOutput(qfunction, "sums", width, CEED_EVAL_NONE));
  PetscCall(integral_create(field, physics->cell_constants, qfunction, shape, &op));
  CeedTry(CeedOperatorSetField(op, "du", space->restriction, basis, CEED_VECTOR_ACTIVE));
  CeedTry(CeedOperatorSetField(op, "sums", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CeedTry(CeedElemRestrictionCreateVector(restriction, &result, NULL));
  CeedTry(CeedVectorSetArray(result, CEED_MEM_HOST, CEED_USE_POINTER, sums));
  PetscCall(space_lend(space, u, space->ceed_in));
  CeedTry(CeedOperatorApply(op, space->ceed_in, result, CEED_REQUEST_IMMEDIATE));
  PetscCall(space_reclaim(space, u, space->ceed_in));
  CeedTry(CeedVectorSyncArray(result, CEED_MEM_HOST));
  CeedTry(CeedVectorDestroy(&result));
  CeedTry(CeedOperatorDestroy(&op));
  CeedTry(CeedBasisDestroy(&basis));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  PetscFunctionReturn(0);
}

// Fills a new array with each node's mean over the cells around it, weighted by their volumes.
static PetscErrorCode array_recover(const Physics *physics, Vec u, NodeArray *array) {
  const PetscInt num_nodes = physics->space.local_size / physics->field.num_comp, width = array->width;
  PetscScalar   *sums;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1((size_t)num_nodes * (width + 1), &sums));
  PetscCall(nodes_recover(physics, u, width + 1, sums));
  PetscCall(space_sum_over_ranks(&physics->space, width + 1, sums));
  PetscCall(PetscCalloc1(num_nodes * width, &array->values));
  for (PetscInt node = 0; node < num_nodes; node++) {
    const PetscScalar *of_node = sums + (size_t)node * (width + 1), volume = of_node[width];

    for (PetscInt c = 0; c < width && volume > 0; c++) array->values[node * width + c] = of_node[c] / volume;
  }
  PetscCall(PetscFree(sums));
  PetscFunctionReturn(0);
}

static PetscErrorCode array_find_von_mises(PetscInt num_nodes, const NodeArray *stress, NodeArray *array) {
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(num_nodes, &array->values));
  for (PetscInt node = 0; node < num_nodes; node++) {
    const PetscScalar *normal = stress->values + (size_t)node * STRESS_SIZE, *shear = normal + 3;
    PetscReal          square = 0;

    for (PetscInt c = 0; c < 3; c++) square += PetscSqr(normal[c] - normal[(c + 1) % 3]) / 2 + 3 * PetscSqr(shear[c]);
    array->values[node] = sqrt(square);
  }
  PetscFunctionReturn(0);
}

// ParaView's vectors have three components, in 2D too.
static PetscErrorCode array_copy_solution(const Space *space, Vec u, NodeArray *array) {
  const PetscInt     nc = space->field->num_comp;
  const PetscScalar *values;

  PetscFunctionBeginUser;
  *array = (NodeArray){.name = "u", .width = nc == 1 ? 1 : 3};
  PetscCall(PetscCalloc1(space->local_size / nc * array->width, &array->values));
  PetscCall(VecGetArrayRead(u, &values));
  for (PetscInt i = 0; i < space->local_size; i++) array->values[i / nc * array->width + i % nc] = values[i];
  PetscCall(VecRestoreArrayRead(u, &values));
  PetscFunctionReturn(0);
}

PetscErrorCode answers_write(const Physics *physics, Vec u, FILE *file) {
  const Space *space = &physics->space;
  NodeArray    arrays[3];
  PetscInt     count = 0;

  PetscFunctionBeginUser;
  PetscCall(array_copy_solution(space, u, &arrays[count++]));
  if (!physics->model.is_mass) {
    arrays[count] = physics->model.is_solid ? (NodeArray){.name = "stress", .width = STRESS_SIZE} : (NodeArray){.name = "flux", .width = 3};
    PetscCall(array_recover(physics, u, &arrays[count++]));
  }
  if (physics->model.is_solid) {
    arrays[count] = (NodeArray){.name = "von_mises", .width = 1};
    PetscCall(array_find_von_mises(space->local_size / physics->field.num_comp, &arrays[1], &arrays[count++]));
  }
  PetscCall(vtu_write(space, arrays, count, physics->settings->output, file));
  for (PetscInt i = 0; i < count; i++) PetscCall(PetscFree(arrays[i].values));
  PetscFunctionReturn(0);
}
