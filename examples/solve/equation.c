/// @file
/// Builds the operators of the manufactured problem.
#include "examples/solve/equation.h"

#include <stdlib.h>

#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

// Creates an operator on the mesh of `space`, with the fields "dx" and "weights" set, and "x" if it is wanted. Takes over `qfunction`.
static CeedOperator geometry_create_operator(const Space *space, CeedQFunction qfunction, CeedInt num_points_1d, CeedQuadMode rule,
                                             bool has_x) {
  const CeedInt dim         = space->mesh.dim;
  Space         geometry    = space_create(space->ceed, space->mesh, space->degree > 1 ? 2 : 1, dim, false);
  CeedBasis     basis       = space_create_basis(&geometry, num_points_1d, rule);
  CeedScalar   *coordinates = allocate(geometry.length + 2, sizeof *coordinates);
  CeedVector    x;
  CeedOperator  op;

  // Each call writes three coordinates, and the next one overwrites those past `dim`.
  for (CeedSize node = 0; node < geometry.num_nodes; node++) space_locate(&geometry, node, coordinates + node * dim);
  CeedVectorCreate(space->ceed, geometry.length, &x);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_OWN_POINTER, coordinates);
  CeedOperatorCreate(space->ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, "dx", geometry.restriction, basis, x);
  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE);
  if (has_x) CeedOperatorSetField(op, "x", geometry.restriction, basis, x);
  CeedQFunctionDestroy(&qfunction);
  CeedVectorDestroy(&x);
  CeedBasisDestroy(&basis);
  space_destroy(&geometry);
  return op;
}

// Creates a restriction and a vector for `size` values at each quadrature point, in the layout that the resource likes best.
static void points_create_storage(const Space *space, CeedBasis basis, CeedInt size, CeedElemRestriction *restriction, CeedVector *vector) {
  const CeedInt num_cells = mesh_count_cells(space->mesh);
  CeedInt       num_points;

  CeedBasisGetNumQuadraturePoints(basis, &num_points);
  CeedElemRestrictionCreateStrided(space->ceed, num_cells, num_points, size, (CeedSize)num_cells * num_points * size, CEED_STRIDES_BACKEND,
                                   restriction);
  CeedElemRestrictionCreateVector(*restriction, vector, NULL);
}

CeedOperator equation_create_operator(const Space *space, bool is_poisson, CeedInt num_points_1d, CeedQuadMode rule) {
  const CeedInt       dim    = space->mesh.dim;
  const char         *prefix = space->num_comp == 3 ? "Vector3" : "";
  char                name[64];
  CeedBasis           basis = space_create_basis(space, num_points_1d, rule);
  CeedElemRestriction data_restriction;
  CeedVector          data;
  CeedQFunction       qfunction;
  CeedOperator        op;

  points_create_storage(space, basis, is_poisson ? dim * (dim + 1) / 2 : 1, &data_restriction, &data);
  snprintf(name, sizeof name, "%s%dDBuild", is_poisson ? "Poisson" : "Mass", dim);
  CeedQFunctionCreateInteriorByName(space->ceed, name, &qfunction);
  op = geometry_create_operator(space, qfunction, num_points_1d, rule, false);
  CeedOperatorSetField(op, "qdata", data_restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(op, CEED_VECTOR_NONE, data, CEED_REQUEST_IMMEDIATE);
  CeedOperatorDestroy(&op);

  if (is_poisson)
    snprintf(name, sizeof name, "%sPoisson%dDApply", prefix, dim);
  else
    snprintf(name, sizeof name, "%sMassApply", prefix);
  CeedQFunctionCreateInteriorByName(space->ceed, name, &qfunction);
  CeedOperatorCreate(space->ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, is_poisson ? "du" : "u", space->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", data_restriction, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, is_poisson ? "dv" : "v", space->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qfunction);
  CeedVectorDestroy(&data);
  CeedElemRestrictionDestroy(&data_restriction);
  CeedBasisDestroy(&basis);
  return op;
}

// Creates a QFunction with the context and the three inputs that Load and SquaredError share.
static CeedQFunction integrand_create(const Space *space, bool is_poisson, CeedQFunctionUser function, const char *source) {
  Equation             equation = {space->mesh.dim, space->num_comp, is_poisson};
  CeedQFunctionContext context;
  CeedQFunction        qfunction;

  CeedQFunctionContextCreate(space->ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof equation, &equation);
  CeedQFunctionCreateInterior(space->ceed, 1, function, source, &qfunction);
  CeedQFunctionSetContext(qfunction, context);
  CeedQFunctionSetContextWritable(qfunction, false);
  CeedQFunctionContextDestroy(&context);
  CeedQFunctionAddInput(qfunction, "dx", equation.dim * equation.dim, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qfunction, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddInput(qfunction, "x", equation.dim, CEED_EVAL_INTERP);
  return qfunction;
}

static void equation_set_boundary(const Space *space, CeedVector u) {
  CeedScalar *values = allocate(space->length, sizeof *values), x[3];

  for (CeedSize node = 0; node < space->num_nodes; node++) {
    const CeedInt first = space->first_unknown[node];

    if (first < space->num_free) continue;
    space_locate(space, node, x);
    for (CeedInt c = 0; c < space->num_comp; c++) values[first + c] = exact_solution(space->mesh.dim, c, x, 1);
  }
  CeedVectorSetArray(u, CEED_MEM_HOST, CEED_OWN_POINTER, values);
}

void equation_start(const Space *space, bool is_poisson, CeedOperator op, CeedVector u, CeedVector residual) {
  CeedBasis     basis     = space_create_basis(space, space->degree + 2, CEED_GAUSS);
  CeedQFunction qfunction = integrand_create(space, is_poisson, Load, Load_loc);

  CeedQFunctionAddOutput(qfunction, "v", space->num_comp, CEED_EVAL_INTERP);
  CeedOperator load = geometry_create_operator(space, qfunction, space->degree + 2, CEED_GAUSS, true);

  CeedOperatorSetField(load, "v", space->restriction, basis, CEED_VECTOR_ACTIVE);
  equation_set_boundary(space, u);
  CeedOperatorApply(op, u, residual, CEED_REQUEST_IMMEDIATE);
  CeedVectorScale(residual, -1);
  CeedOperatorApplyAdd(load, CEED_VECTOR_NONE, residual, CEED_REQUEST_IMMEDIATE);
  space_clear_fixed(space, residual);
  CeedOperatorDestroy(&load);
  CeedBasisDestroy(&basis);
}

// With only p + 1 Gauss points the error would look too small: they are where it nearly vanishes.
double equation_measure_error(const Space *space, CeedVector u) {
  CeedBasis           basis     = space_create_basis(space, space->degree + 2, CEED_GAUSS);
  CeedQFunction       qfunction = integrand_create(space, false, SquaredError, SquaredError_loc);
  CeedElemRestriction share_restriction;
  CeedVector          shares;
  CeedScalar          integral;

  CeedQFunctionAddInput(qfunction, "u", space->num_comp, CEED_EVAL_INTERP);
  CeedQFunctionAddOutput(qfunction, "share", 1, CEED_EVAL_NONE);
  CeedOperator op = geometry_create_operator(space, qfunction, space->degree + 2, CEED_GAUSS, true);

  points_create_storage(space, basis, 1, &share_restriction, &shares);
  CeedOperatorSetField(op, "u", space->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "share", share_restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(op, u, shares, CEED_REQUEST_IMMEDIATE);
  CeedVectorNorm(shares, CEED_NORM_1, &integral);
  CeedOperatorDestroy(&op);
  CeedVectorDestroy(&shares);
  CeedElemRestrictionDestroy(&share_restriction);
  CeedBasisDestroy(&basis);
  return sqrt(integral);
}
