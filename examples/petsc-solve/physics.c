/// @file
/// Builds the library's operators for each problem.
#include "examples/petsc-solve/physics.h"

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

// The degree of the Jacobian determinant: on a simplex in total, and otherwise in each direction.
static PetscInt mesh_volume_degree(const Mesh *mesh) { return mesh->dim * mesh->shape.degree - (mesh->shape.is_simplex ? mesh->dim : 1); }

PetscErrorCode physics_create_integral(const Physics *physics, CeedQFunction qfunction, PetscInt exactness, CeedOperator *op) {
  CeedBasis shape;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&physics->field.mesh->shape, physics->field.ceed, 3, exactness, &shape));
  PetscCall(integral_create(&physics->field, physics->cell_constants, qfunction, shape, op));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_store(const Physics *physics, CeedBasis basis, PointData *data) {
  const Model  *model = &physics->model;
  const CeedInt size  = model->is_mass ? 1 : model->is_solid ? SOLID_DXDX + model->dim * model->dim : model->dim * (model->dim + 1) / 2;
  CeedQFunction qfunction;
  CeedOperator  op;

  PetscFunctionBeginUser;
  PetscCall(point_data_create(physics->field.ceed, physics->field.mesh->num_cells, basis, size, data));
  PetscCall(integrand_create(physics->field.ceed, &physics->model, Store, Store_loc, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "qdata", size, CEED_EVAL_NONE));
  PetscCall(physics_create_integral(physics, qfunction, physics->exactness, &op));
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
  PetscCall(point_data_create(physics->field.ceed, physics->field.mesh->num_cells, basis, data->size + dim * (dim + 1) / 2, &state));
  PetscCall(solid_create(physics, dim == 2 ? Residual2D : Residual3D, dim == 2 ? Residual2D_loc : Residual3D_loc, data, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "state", state.size, CEED_EVAL_NONE));
  PetscCall(operator_create(physics, qfunction, basis, data, &physics->residual));
  CeedTry(CeedOperatorSetField(physics->residual, "state", state.restriction, CEED_BASIS_NONE, state.vector));
  PetscCall(solid_create(physics, dim == 2 ? Tangent2D : Tangent3D, dim == 2 ? Tangent2D_loc : Tangent3D_loc, &state, &qfunction));
  PetscCall(operator_create(physics, qfunction, basis, &state, &physics->on_cells));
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
    PetscCall(operator_create(physics, qfunction, basis, &data, &physics->on_cells));
  }
  PetscCall(loads_add_convection(physics, &physics->space, physics->on_cells, &physics->tangent));
  PetscCall(point_data_destroy(&data));
  CeedTry(CeedBasisDestroy(&basis));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_add_source(Physics *physics) {
  const Space   *space     = &physics->space;
  const PetscInt exactness = physics->fine_exactness;
  CeedQFunction  qfunction;
  CeedBasis      basis;
  CeedOperator   op;

  PetscFunctionBeginUser;
  PetscCall(element_create_basis(&space->element, physics->field.ceed, physics->model.num_comp, exactness, &basis));
  PetscCall(integrand_create(physics->field.ceed, &physics->model, Load, Load_loc, &qfunction));
  CeedTry(CeedQFunctionAddOutput(qfunction, "v", physics->model.num_comp, CEED_EVAL_INTERP));
  PetscCall(physics_create_integral(physics, qfunction, exactness, &op));
  CeedTry(CeedOperatorSetField(op, "v", space->restriction, basis, CEED_VECTOR_ACTIVE));
  PetscCall(space_apply_add(op, space, NULL, physics->local_load));
  CeedTry(CeedOperatorDestroy(&op));
  CeedTry(CeedBasisDestroy(&basis));
  PetscFunctionReturn(0);
}

static PetscErrorCode physics_create_load(Physics *physics) {
  const Space *space = &physics->space;

  PetscFunctionBeginUser;
  PetscCall(DMCreateLocalVector(space->dm, &physics->local_load));
  PetscCall(VecZeroEntries(physics->local_load));
  if (physics->model.is_manufactured || physics->settings->source.count > 0) PetscCall(physics_add_source(physics));
  PetscCall(loads_create(physics));
  PetscCall(DMCreateGlobalVector(space->dm, &physics->load));
  PetscCall(VecCopy(physics->local_load, space->local_out));
  PetscCall(space_gather(space, physics->load));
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
  physics->model          = model;
  physics->exactness      = PetscMax(2 * settings->degree, mesh_volume_degree(mesh));
  physics->fine_exactness = PetscMax(2 * settings->degree + 2, mesh_volume_degree(mesh));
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
  PetscCall(loads_destroy(physics));
  CeedTry(CeedOperatorDestroy(&physics->on_cells));
  CeedTry(CeedOperatorDestroy(&physics->tangent));
  CeedTry(CeedOperatorDestroy(&physics->residual));
  CeedTry(CeedVectorDestroy(&physics->cell_constants));
  PetscCall(VecDestroy(&physics->fixed_values));
  PetscCall(VecDestroy(&physics->local_load));
  PetscCall(VecDestroy(&physics->load));
  PetscCall(space_destroy(&physics->space));
  for (PetscInt c = 0; c < physics->field.num_comp; c++) PetscCall(PetscFree(physics->field.fixed_by[c]));
  PetscFunctionReturn(0);
}
