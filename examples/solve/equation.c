/// @file
/// Builds the operators of the manufactured problem.

// A CPU calls a QFunction as it was compiled here. GCC can compile it for several instruction sets, and choose when the program starts.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CEED_QFUNCTION_ATTR __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#endif

#include "examples/solve/equation.h"

#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

// The values that the gallery stores at a point: the volume, or for Poisson the symmetric metric.
static CeedInt stored_size(CeedInt dim, bool is_poisson) { return is_poisson ? dim * (dim + 1) / 2 : 1; }

static void stored_build(const Geometry *geometry, bool is_poisson, CeedInt num_points_1d, CeedQuadMode rule,
                         CeedElemRestriction restriction, CeedVector data) {
  char          name[64];
  CeedQFunction qfunction;

  snprintf(name, sizeof name, "%s%dDBuild", is_poisson ? "Poisson" : "Mass", geometry->mesh.dim);
  CeedQFunctionCreateInteriorByName(geometry->ceed, name, &qfunction);
  CeedOperator op = geometry_create_operator(geometry, qfunction, num_points_1d, rule, false);

  CeedOperatorSetField(op, "qdata", restriction, CEED_BASIS_NONE, data);
  pending_add(geometry->pending, op);
}

// Creates an operator with the fields of the gallery's mass or Poisson function. Takes over the last three arguments.
static CeedOperator operator_create(const Space *space, bool is_poisson, CeedBasis basis, CeedQFunction qfunction,
                                    CeedElemRestriction data_restriction, CeedVector data) {
  CeedOperator op;

  CeedOperatorCreate(space->ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, is_poisson ? "du" : "u", space->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", data_restriction, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, is_poisson ? "dv" : "v", space->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qfunction);
  CeedElemRestrictionDestroy(&data_restriction);
  CeedVectorDestroy(&data);
  return op;
}

CeedOperator equation_create_operator(const Space *space, const Geometry *geometry, bool is_poisson, CeedInt num_points_1d,
                                      CeedQuadMode rule) {
  const CeedInt       dim    = space->mesh.dim;
  const char         *prefix = space->num_comp == 3 ? "Vector3" : "";
  char                name[64];
  CeedBasis           basis = space_create_basis(space, num_points_1d, rule);
  CeedElemRestriction data_restriction;
  CeedVector          data;
  CeedQFunction       qfunction;

  geometry_create_storage(geometry, num_points_1d, stored_size(dim, is_poisson), &data_restriction, &data);
  stored_build(geometry, is_poisson, num_points_1d, rule, data_restriction, data);
  if (is_poisson)
    snprintf(name, sizeof name, "%sPoisson%dDApply", prefix, dim);
  else
    snprintf(name, sizeof name, "%sMassApply", prefix);
  CeedQFunctionCreateInteriorByName(space->ceed, name, &qfunction);
  CeedOperator op = operator_create(space, is_poisson, basis, qfunction, data_restriction, data);

  CeedBasisDestroy(&basis);
  return op;
}

static CeedQFunction cellwise_create_function(const Space *space) {
  const struct {
    CeedQFunctionUser function;
    const char       *source;
  } variants[2][2]  = {{{Cellwise2D, Cellwise2D_loc}, {Cellwise3D, Cellwise3D_loc}},
                       {{VectorCellwise2D, VectorCellwise2D_loc}, {VectorCellwise3D, VectorCellwise3D_loc}}},
    *variant        = &variants[space->num_comp == 3][space->mesh.dim == 3];
  const CeedInt dim = space->mesh.dim;
  CeedQFunction qfunction;

  CeedQFunctionCreateInterior(space->ceed, 1, variant->function, variant->source, &qfunction);
  CeedQFunctionAddInput(qfunction, "du", dim * space->num_comp, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qfunction, "qdata", stored_size(dim, true), CEED_EVAL_NONE);
  CeedQFunctionAddInput(qfunction, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qfunction, "dv", dim * space->num_comp, CEED_EVAL_GRAD);
  return qfunction;
}

// With a stride of 0 between them, all the points of a cell read the same values.
static CeedOperator cellwise_create_operator(const Space *space, const Geometry *geometry) {
  const CeedInt       num_cells = mesh_count_cells(space->mesh), size = stored_size(space->mesh.dim, true), strides[3] = {0, 1, size};
  const CeedInt       num_points = CeedIntPow(space->degree + 1, space->mesh.dim);
  const CeedSize      length     = (CeedSize)num_cells * size;
  CeedBasis           basis      = space_create_basis(space, space->degree + 1, CEED_GAUSS);
  CeedElemRestriction midpoints, points;
  CeedVector          data;

  CeedElemRestrictionCreateStrided(space->ceed, num_cells, 1, size, length, strides, &midpoints);
  CeedElemRestrictionCreateStrided(space->ceed, num_cells, num_points, size, length, strides, &points);
  CeedVectorCreate(space->ceed, length, &data);
  stored_build(geometry, true, 1, CEED_GAUSS, midpoints, data);
  CeedOperator op = operator_create(space, true, basis, cellwise_create_function(space), points, data);

  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE);
  CeedElemRestrictionDestroy(&midpoints);
  CeedBasisDestroy(&basis);
  return op;
}

CeedOperator equation_create_approximation(const Space *space, const Geometry *geometry, bool is_poisson) {
  CeedMemType memory;

  // A device is bound by its memory. A CPU's core is bound by arithmetic, and does better with the gallery's function and exact data.
  CeedGetPreferredMemType(space->ceed, &memory);
  const bool gains = memory == CEED_MEM_DEVICE && is_poisson && space->mesh.dim > 1;

  if (gains && mesh_is_nearly_affine(space->mesh)) return cellwise_create_operator(space, geometry);
  return equation_create_operator(space, geometry, is_poisson, space->degree + 1, CEED_GAUSS);
}

// Creates a QFunction with the context and the three inputs that Load and SquaredError share.
static CeedQFunction integrand_create(const Space *space, bool is_poisson, CeedQFunctionUser function, const char *source) {
  Equation      equation  = {space->mesh.dim, space->num_comp, is_poisson};
  CeedQFunction qfunction = qfunction_create(space->ceed, function, source, &equation, sizeof equation);

  CeedQFunctionAddInput(qfunction, "dx", equation.dim * equation.dim, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qfunction, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddInput(qfunction, "x", equation.dim, CEED_EVAL_INTERP);
  return qfunction;
}

CeedVector equation_create_load(const Space *space, const Geometry *geometry, bool is_poisson) {
  CeedBasis     basis     = space_create_basis(space, space->degree + 2, CEED_GAUSS);
  CeedQFunction qfunction = integrand_create(space, is_poisson, Load, Load_loc);
  CeedVector    load      = space_create_vector(space);

  CeedQFunctionAddOutput(qfunction, "v", space->num_comp, CEED_EVAL_INTERP);
  CeedOperator op = geometry_create_operator(geometry, qfunction, space->degree + 2, CEED_GAUSS, true);

  CeedOperatorSetField(op, "v", space->restriction, basis, load);
  pending_add(geometry->pending, op);
  CeedBasisDestroy(&basis);
  return load;
}

static CeedVector fixed_values_create(const Space *space, CeedSize num_fixed, const CeedInt *fixed) {
  CeedScalar *exact = allocate(num_fixed, sizeof *exact);
  CeedVector  values;

  SHARED_LOOP(num_fixed * space->mesh.dim)
  for (CeedSize i = 0; i < num_fixed; i++) {
    CeedScalar x[3];

    space_locate(space, fixed[i] / space->num_comp, x);
    exact[i] = exact_solution(space->mesh.dim, fixed[i] % space->num_comp, x, 1);
  }
  CeedVectorCreate(space->ceed, num_fixed, &values);
  CeedVectorSetArray(values, CEED_MEM_HOST, CEED_OWN_POINTER, exact);
  return values;
}

// Only the fixed values travel to a device, where an operator puts them in their places.
CeedVector equation_create_start(const Space *space, const Geometry *geometry, CeedSize num_fixed, const CeedInt *fixed) {
  CeedVector          start  = space_create_vector(space);
  CeedVector          values = fixed_values_create(space, num_fixed, fixed);
  CeedElemRestriction in_order, places;
  CeedQFunction       identity;
  CeedOperator        op;

  CeedElemRestrictionCreateStrided(space->ceed, (CeedInt)num_fixed, 1, 1, num_fixed, (CeedInt[]){1, 1, 1}, &in_order);
  CeedElemRestrictionCreate(space->ceed, (CeedInt)num_fixed, 1, 1, 1, space->length, CEED_MEM_HOST, CEED_COPY_VALUES, fixed, &places);
  CeedQFunctionCreateIdentity(space->ceed, 1, CEED_EVAL_NONE, CEED_EVAL_NONE, &identity);
  CeedOperatorCreate(space->ceed, identity, NULL, NULL, &op);
  CeedOperatorSetField(op, "input", in_order, CEED_BASIS_NONE, values);
  CeedOperatorSetField(op, "output", places, CEED_BASIS_NONE, start);
  pending_add(geometry->pending, op);
  CeedQFunctionDestroy(&identity);
  CeedElemRestrictionDestroy(&in_order);
  CeedElemRestrictionDestroy(&places);
  CeedVectorDestroy(&values);
  return start;
}

// With only p + 1 Gauss points the error would look too small: they are where it nearly vanishes.
double equation_measure_error(const Space *space, const Geometry *geometry, CeedVector u) {
  CeedBasis           basis     = space_create_basis(space, space->degree + 2, CEED_GAUSS);
  CeedQFunction       qfunction = integrand_create(space, false, SquaredError, SquaredError_loc);
  CeedElemRestriction share_restriction;
  CeedVector          shares;
  CeedScalar          integral;

  CeedQFunctionAddInput(qfunction, "u", space->num_comp, CEED_EVAL_INTERP);
  CeedQFunctionAddOutput(qfunction, "share", 1, CEED_EVAL_NONE);
  CeedOperator op = geometry_create_operator(geometry, qfunction, space->degree + 2, CEED_GAUSS, true);

  geometry_create_storage(geometry, space->degree + 2, 1, &share_restriction, &shares);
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
