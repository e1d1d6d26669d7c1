/// @file
/// Builds the library's operators for each problem.
#include "examples/petsc-solve/physics.h"

// Values at the quadrature points, in the layout that the resource likes best.
typedef struct {
  CeedInt             size;
  CeedElemRestriction restriction;
  CeedVector          vector;
} PointData;

static PetscErrorCode point_data_create(const Field *field, CeedBasis basis, CeedInt size, PointData *data) {
  const CeedInt num_cells = field->mesh->num_cells;
  CeedInt       num_points;

  PetscFunctionBeginUser;
  data->size = size;
  CeedTry(CeedBasisGetNumQuadraturePoints(basis, &num_points));
  CeedTry(CeedElemRestrictionCreateStrided(field->ceed, num_cells, num_points, size, (CeedSize)num_cells * num_points * size,
                                           CEED_STRIDES_BACKEND, &data->restriction));
  CeedTry(CeedElemRestrictionCreateVector(data->restriction, &data->vector, NULL));
  PetscFunctionReturn(0);
}

static PetscErrorCode point_data_destroy(PointData *data) {
  PetscFunctionBeginUser;
  CeedTry(CeedElemRestrictionDestroy(&data->restriction));
  CeedTry(CeedVectorDestroy(&data->vector));
  PetscFunctionReturn(0);
}

// `is_covered` may be NULL, or has an entry for each point, which is set where the list gives a value.
static PetscErrorCode cells_assign(const Mesh *mesh, const Assignments *list, PetscInt first, CeedScalar (*constants)[CELL_SIZE],
                                   PetscBool *is_covered) {
  PetscFunctionBeginUser;
  for (const Assignment *item = list->items; item < list->items + list->count; item++) {
    PetscBool *is_selected;

    PetscCall(mesh_select(mesh, PETSC_FALSE, list->option, item->group, &is_selected));
    for (PetscInt cell = 0; cell < mesh->num_cells; cell++) {
      if (!is_selected[mesh->cells[cell]]) continue;
      for (PetscInt c = 0; c < item->num_values; c++) constants[cell][first + c] = item->values[c];
      if (is_covered) is_covered[mesh->cells[cell]] = PETSC_TRUE;
    }
    PetscCall(PetscFree(is_selected));
  }
  PetscFunctionReturn(0);
}

// A material that is given for some groups alone is more often a slip than a choice.
static PetscErrorCode cells_assign_material(const Mesh *mesh, const Assignments *list, PetscInt index, PetscReal fallback,
                                            CeedScalar (*constants)[CELL_SIZE]) {
  PetscBool *is_covered;

  PetscFunctionBeginUser;
  for (PetscInt cell = 0; cell < mesh->num_cells; cell++) constants[cell][index] = fallback;
  PetscCall(PetscCalloc1(mesh->num_points, &is_covered));
  PetscCall(cells_assign(mesh, list, index, constants, is_covered));
  if (list->count > 0) PetscCall(mesh_warn_left_out(mesh, list->option, fallback, is_covered));
  PetscCall(PetscFree(is_covered));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_set_constants(Physics *physics) {
  const Settings *settings = physics->settings;
  const Mesh     *mesh     = physics->field.mesh;
  CeedScalar(*constants)[CELL_SIZE];

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(mesh->num_cells, &constants));
  // Young's modulus and Poisson's ratio first take the places of the Lame constants.
  PetscCall(cells_assign_material(mesh, &settings->stiffness, CELL_LAMBDA, 1, constants));
  PetscCall(cells_assign_material(mesh, &settings->poisson_ratio, CELL_MU, 0.3, constants));
  PetscCall(cells_assign(mesh, &settings->source, CELL_SOURCE, constants, NULL));
  for (PetscInt cell = 0; cell < mesh->num_cells && settings->is_solid; cell++) {
    const CeedScalar young = constants[cell][CELL_LAMBDA], ratio = constants[cell][CELL_MU];

    constants[cell][CELL_LAMBDA] = young * ratio / ((1 + ratio) * (1 - 2 * ratio));
    constants[cell][CELL_MU]     = young / (2 * (1 + ratio));
  }
  CeedTry(CeedVectorCreate(physics->field.ceed, (CeedSize)mesh->num_cells * CELL_SIZE, &physics->cell_constants));
  CeedTry(CeedVectorSetArray(physics->cell_constants, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedScalar *)constants));
  PetscCall(PetscFree(constants));
  PetscFunctionReturn(0);
}

// Creates one of the functions of qfunctions.h, with its context and the inputs that they share.
static PetscErrorCode integrand_create(const Physics *physics, CeedQFunctionUser function, const char *source, CeedQFunction *qfunction) {
  Model                model = physics->model;
  CeedQFunctionContext context;

  PetscFunctionBeginUser;
  CeedTry(CeedQFunctionContextCreate(physics->field.ceed, &context));
  CeedTry(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof model, &model));
  CeedTry(CeedQFunctionCreateInterior(physics->field.ceed, 1, function, source, qfunction));
  CeedTry(CeedQFunctionSetContext(*qfunction, context));
  CeedTry(CeedQFunctionSetContextWritable(*qfunction, false));
  CeedTry(CeedQFunctionContextDestroy(&context));
  CeedTry(CeedQFunctionAddInput(*qfunction, "dx", 3 * model.dim, CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddInput(*qfunction, "weight", 1, CEED_EVAL_WEIGHT));
  CeedTry(CeedQFunctionAddInput(*qfunction, "x", 3, CEED_EVAL_INTERP));
  CeedTry(CeedQFunctionAddInput(*qfunction, "cell", CELL_SIZE, CEED_EVAL_NONE));
  PetscFunctionReturn(0);
}

// Every point of a cell reads that cell's constants.
static PetscErrorCode integral_set_constants(const Physics *physics, CeedBasis basis, CeedOperator op) {
  const CeedInt       num_cells = physics->field.mesh->num_cells;
  CeedInt             num_points, *offsets;
  CeedElemRestriction restriction;

  PetscFunctionBeginUser;
  CeedTry(CeedBasisGetNumQuadraturePoints(basis, &num_points));
  PetscCall(PetscMalloc1((size_t)num_cells * num_points, &offsets));
  for (size_t i = 0; i < (size_t)num_cells * num_points; i++) offsets[i] = (CeedInt)(i / num_points) * CELL_SIZE;
  CeedTry(CeedElemRestrictionCreate(physics->field.ceed, num_cells, num_points, CELL_SIZE, 1, (CeedSize)num_cells * CELL_SIZE,
                                    CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction));
  CeedTry(CeedOperatorSetField(op, "cell", restriction, CEED_BASIS_NONE, physics->cell_constants));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  PetscCall(PetscFree(offsets));
  PetscFunctionReturn(0);
}

// Creates an operator with the fields of `integrand_create` set. Takes over `qfunction`.
static PetscErrorCode integral_create(const Physics *physics, CeedQFunction qfunction, PetscInt exactness, CeedOperator *op) {
  const Mesh         *mesh      = physics->field.mesh;
  Ceed                ceed      = physics->field.ceed;
  const CeedInt       num_nodes = mesh->shape.num_nodes, strides[3] = {3, 1, 3 * num_nodes};
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedVector          x;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&mesh->shape, ceed, 3, exactness, &basis));
  CeedTry(
      CeedElemRestrictionCreateStrided(ceed, mesh->num_cells, num_nodes, 3, (CeedSize)mesh->num_cells * strides[2], strides, &restriction));
  CeedTry(CeedElemRestrictionCreateVector(restriction, &x, NULL));
  CeedTry(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, mesh->coordinates));
  CeedTry(CeedOperatorCreate(ceed, qfunction, NULL, NULL, op));
  CeedTry(CeedOperatorSetField(*op, "dx", restriction, basis, x));
  CeedTry(CeedOperatorSetField(*op, "weight", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE));
  CeedTry(CeedOperatorSetField(*op, "x", restriction, basis, x));
  PetscCall(integral_set_constants(physics, basis, *op));
  CeedTry(CeedVectorDestroy(&x));
  CeedTry(CeedElemRestrictionDestroy(&restriction));
  CeedTry(CeedBasisDestroy(&basis));
  CeedTry(CeedQFunctionDestroy(&qfunction));
  PetscFunctionReturn(0);
}

// The degree of the Jacobian determinant: on a simplex in total, and otherwise in each direction.
static PetscInt mesh_volume_degree(const Mesh *mesh) { return mesh->dim * mesh->shape.degree - (mesh->shape.is_simplex ? mesh->dim : 1); }

// The load and the error use a finer rule than the operators. It gives the volume exactly.
static PetscInt physics_fine_exactness(const Physics *physics) {
  return PetscMax(2 * physics->settings->degree + 2, mesh_volume_degree(physics->field.mesh));
}

static PetscErrorCode physics_store(const Physics *physics, CeedBasis basis, PointData *data) {
  const Model  *model = &physics->model;
  const CeedInt size  = model->is_mass ? 1 : model->is_solid ? SOLID_DXDX + model->dim * model->dim : model->dim * (model->dim + 1) / 2;
  CeedQFunction qfunction;
  CeedOperator  op;

  PetscFunctionBeginUser;
  PetscCall(point_data_create(&physics->field, basis, size, data));
  PetscCall(integrand_create(physics, Store, Store_loc, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "qdata", size, CEED_EVAL_NONE));
  PetscCall(integral_create(physics, qfunction, physics->exactness, &op));
  CeedTry(CeedOperatorSetField(op, "qdata", data->restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CeedTry(CeedOperatorApply(op, CEED_VECTOR_NONE, data->vector, CEED_REQUEST_IMMEDIATE));
  CeedTry(CeedOperatorDestroy(&op));
  PetscFunctionReturn(0);
}

// Creates a function of solid.h, with fields named as the gallery's Poisson functions name theirs.
static PetscErrorCode solid_create(const Physics *physics, CeedQFunctionUser function, const char *source, const PointData *data,
                                   CeedQFunction *qfunction) {
  const CeedInt dim = physics->model.dim;

  PetscFunctionBeginUser;
  CeedTry(CeedQFunctionCreateInterior(physics->field.ceed, 1, function, source, qfunction));
  CeedTry(CeedQFunctionAddInput(*qfunction, "du", dim * dim, CEED_EVAL_GRAD));
  CeedTry(CeedQFunctionAddInput(*qfunction, "qdata", data->size, CEED_EVAL_NONE));
  CeedTry(CeedQFunctionAddOutput(*qfunction, "dv", dim * dim, CEED_EVAL_GRAD));
  PetscFunctionReturn(0);
}

// Takes over `qfunction`.
static PetscErrorCode operator_create(const Physics *physics, CeedQFunction qfunction, CeedBasis basis, const PointData *data,
                                      CeedOperator *op) {
  PetscFunctionBeginUser;
  CeedTry(CeedOperatorCreate(physics->field.ceed, qfunction, NULL, NULL, op));
  CeedTry(CeedOperatorSetField(*op, physics->model.is_mass ? "u" : "du", physics->space.restriction, basis, CEED_VECTOR_ACTIVE));
  CeedTry(CeedOperatorSetField(*op, "qdata", data->restriction, CEED_BASIS_NONE, data->vector));
  CeedTry(CeedOperatorSetField(*op, physics->model.is_mass ? "v" : "dv", physics->space.restriction, basis, CEED_VECTOR_ACTIVE));
  CeedTry(CeedQFunctionDestroy(&qfunction));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_create_nonlinear(Physics *physics, CeedBasis basis, const PointData *data) {
  const CeedInt dim = physics->model.dim;
  CeedQFunction qfunction;
  PointData     state;

  PetscFunctionBeginUser;
  PetscCall(point_data_create(&physics->field, basis, data->size + dim * (dim + 1) / 2, &state));
  PetscCall(solid_create(physics, dim == 2 ? Residual2D : Residual3D, dim == 2 ? Residual2D_loc : Residual3D_loc, data, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "state", state.size, CEED_EVAL_NONE));
  PetscCall(operator_create(physics, qfunction, basis, data, &physics->residual));
  CeedTry(CeedOperatorSetField(physics->residual, "state", state.restriction, CEED_BASIS_NONE, state.vector));
  PetscCall(solid_create(physics, dim == 2 ? Tangent2D : Tangent3D, dim == 2 ? Tangent2D_loc : Tangent3D_loc, &state, &qfunction));
  PetscCall(operator_create(physics, qfunction, basis, &state, &physics->tangent));
  PetscCall(point_data_destroy(&state));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_create_operators(Physics *physics) {
  const Model  *model = &physics->model;
  const bool    is_2d = model->dim == 2;
  const char   *name  = model->is_mass ? "MassApply" : is_2d ? "Poisson2DApply" : "Poisson3DApply";
  CeedQFunction qfunction;
  CeedBasis     basis;
  PointData     data;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&physics->space.element, physics->field.ceed, model->num_comp, physics->exactness, &basis));
  PetscCall(physics_store(physics, basis, &data));
  if (model->is_nonlinear) {
    PetscCall(physics_create_nonlinear(physics, basis, &data));
  } else {
    if (model->is_solid)
      PetscCall(solid_create(physics, is_2d ? Linear2D : Linear3D, is_2d ? Linear2D_loc : Linear3D_loc, &data, &qfunction));
    else
      CeedTry(CeedQFunctionCreateInteriorByName(physics->field.ceed, name, &qfunction));
    PetscCall(operator_create(physics, qfunction, basis, &data, &physics->tangent));
  }
  PetscCall(point_data_destroy(&data));
  CeedTry(CeedBasisDestroy(&basis));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_create_load(Physics *physics) {
  const Space   *space     = &physics->space;
  const PetscInt exactness = physics_fine_exactness(physics);
  CeedQFunction  qfunction;
  CeedBasis      basis;
  CeedOperator   op;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&space->element, physics->field.ceed, physics->model.num_comp, exactness, &basis));
  PetscCall(integrand_create(physics, Load, Load_loc, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "v", physics->model.num_comp, CEED_EVAL_INTERP));
  PetscCall(integral_create(physics, qfunction, exactness, &op));
  CeedTry(CeedOperatorSetField(op, "v", space->restriction, basis, CEED_VECTOR_ACTIVE));
  PetscCall(space_lend(space, space->local_out, space->ceed_out));
  CeedTry(CeedOperatorApply(op, CEED_VECTOR_NONE, space->ceed_out, CEED_REQUEST_IMMEDIATE));
  PetscCall(space_reclaim(space, space->local_out, space->ceed_out));
  PetscCall(boundary_add_loads(physics, space->local_out));
  PetscCall(DMCreateGlobalVector(space->dm, &physics->load));
  PetscCall(space_gather(space, physics->load));
  CeedTry(CeedOperatorDestroy(&op));
  CeedTry(CeedBasisDestroy(&basis));
  PetscFunctionReturn(0);
}

PetscErrorCode physics_setup(Physics *physics) {
  const Settings *settings = physics->settings;
  const Mesh     *mesh     = physics->field.mesh;
  const Model     model    = {
             .centre          = {mesh->centre[0], mesh->centre[1], mesh->centre[2]},
             .size            = mesh->size,
             .dim             = mesh->dim,
             .space_dim       = mesh->space_dim,
             .num_comp        = physics->field.num_comp,
             .is_mass         = settings->problem == PROBLEM_MASS,
             .is_solid        = settings->is_solid,
             .is_nonlinear    = settings->problem == PROBLEM_HYPERELASTICITY,
             .is_manufactured = settings->is_manufactured,
  };

  PetscFunctionBeginUser;
  Require(mesh->dim == mesh->space_dim || !model.is_solid, "the mesh is a surface in 3D, and a 2D solid must lie in a plane of constant z");
  Require(model.is_mass || !model.is_manufactured || (mesh->dim == mesh->space_dim && !mesh->is_periodic),
          "the mesh is %s, where only -problem mass has a manufactured solution. Use that, or give -dirichlet",
          mesh->is_periodic ? "periodic" : "a surface in 3D");
  physics->model     = model;
  physics->exactness = PetscMax(2 * settings->degree, mesh_volume_degree(mesh));
  PetscCall(physics_set_constants(physics));
  PetscCall(boundary_mark_fixed(physics));
  PetscCall(space_create(&physics->field, settings->degree, &physics->space));
  PetscCall(boundary_create_fixed_values(physics));
  PetscCall(physics_create_load(physics));
  PetscCall(physics_create_operators(physics));
  PetscFunctionReturn(0);
}

PetscErrorCode physics_destroy(Physics *physics) {
  PetscFunctionBeginUser;
  CeedTry(CeedOperatorDestroy(&physics->tangent));
  CeedTry(CeedOperatorDestroy(&physics->residual));
  CeedTry(CeedVectorDestroy(&physics->cell_constants));
  PetscCall(VecDestroy(&physics->fixed_values));
  PetscCall(VecDestroy(&physics->load));
  PetscCall(space_destroy(&physics->space));
  for (PetscInt c = 0; c < physics->field.num_comp; c++) PetscCall(PetscFree(physics->field.fixed_by[c]));
  PetscFunctionReturn(0);
}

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

PetscErrorCode physics_measure(const Physics *physics, Vec u, PetscReal *volume, PetscReal *norm) {
  const Space   *space     = &physics->space;
  const PetscInt exactness = physics_fine_exactness(physics);
  PointData      volumes, squares;
  CeedQFunction  qfunction;
  CeedBasis      basis;
  CeedOperator   op;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&space->element, physics->field.ceed, physics->model.num_comp, exactness, &basis));
  PetscCall(point_data_create(&physics->field, basis, 1, &volumes));
  PetscCall(point_data_create(&physics->field, basis, 1, &squares));
  PetscCall(integrand_create(physics, Measure, Measure_loc, &qfunction));
  CeedTry(CeedQFunctionAddInput(qfunction, "u", physics->model.num_comp, CEED_EVAL_INTERP));
  CeedTry(CeedQFunctionAddOutput(qfunction, "volume", 1, CEED_EVAL_NONE));
  CeedTry(CeedQFunctionAddOutput(qfunction, "square", 1, CEED_EVAL_NONE));
  PetscCall(integral_create(physics, qfunction, exactness, &op));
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
