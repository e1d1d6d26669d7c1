// Builds the solvers' test problem, and solves it densely.
#include "tests/solver/problem.h"

const Coupling definite = {.diffusion = {{2, 0.9}, {0.9, 1}}};
const Coupling advected = {.diffusion = {{2, 0.5}, {-0.3, 1}}, .reaction = {{0, 0.1}, {0, 0}}, .advection = 0.4};
// The second component is a multiplier that prescribes the first.
const Coupling saddle = {.diffusion = {{0.1, 0}, {0, 0}}, .reaction = {{0, 1}, {1, 0}}};

static CeedElemRestriction restriction_create(Ceed ceed, CeedInt cells, CeedInt degree, bool is_blocked) {
  const CeedInt       side = cells * degree + 1, width = degree + 1, size = width * width;
  CeedInt            *offsets = test_allocate((size_t)cells * cells * size, sizeof *offsets);
  CeedElemRestriction restriction;

  for (CeedInt e = 0; e < cells * cells; e++) {
    for (CeedInt n = 0; n < size; n++) {
      const CeedInt node = (e / cells * degree + n / width) * side + e % cells * degree + n % width;

      offsets[e * size + n] = is_blocked ? node : 2 * node;
    }
  }
  CHECK_OK(CeedElemRestrictionCreate(ceed, cells * cells, size, 2, is_blocked ? side * side : 1, (CeedSize)2 * side * side, CEED_MEM_HOST,
                                     CEED_COPY_VALUES, offsets, &restriction));
  return restriction;
}

static void problem_create_operator(Problem *problem, Coupling coupling) {
  Ceed                ceed     = problem->ceed;
  const CeedInt       num_elem = problem->cells * problem->cells;
  CeedElemRestriction points;
  CeedQFunction       qf;

  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, num_elem, 9, 1, (CeedSize)9 * num_elem, (CeedInt[]){1, 9, 9}, &points));
  CHECK_OK(CeedElemRestrictionCreateVector(points, &problem->coefficient, NULL));
  CHECK_OK(CeedVectorSetValue(problem->coefficient, 1));
  CHECK_OK(CeedQFunctionContextCreate(ceed, &problem->context));
  CHECK_OK(CeedQFunctionContextSetData(problem->context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof coupling, &coupling));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, Coupled, Coupled_loc, &qf));
  CHECK_OK(CeedQFunctionSetContext(qf, problem->context));
  CHECK_OK(CeedQFunctionSetContextWritable(qf, false));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 2, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "du", 4, CEED_EVAL_GRAD));
  CHECK_OK(CeedQFunctionAddInput(qf, "weight", 1, CEED_EVAL_WEIGHT));
  CHECK_OK(CeedQFunctionAddInput(qf, "coefficient", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 2, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "dv", 4, CEED_EVAL_GRAD));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &problem->op));
  static const char *const active[] = {"u", "du", "v", "dv"};

  for (int i = 0; i < 4; i++)
    CHECK_OK(CeedOperatorSetField(problem->op, active[i], problem->restrictions[0], problem->bases[0], CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(problem->op, "weight", CEED_ELEMRESTRICTION_NONE, problem->bases[0], CEED_VECTOR_NONE));
  CHECK_OK(CeedOperatorSetField(problem->op, "coefficient", points, CEED_BASIS_NONE, problem->coefficient));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedElemRestrictionDestroy(&points));
}

Problem problem_create(Ceed ceed, CeedInt cells, Coupling coupling, bool is_blocked) {
  const CeedInt side = 2 * cells + 1, node_stride = is_blocked ? 1 : 2, comp_stride = is_blocked ? side * side : 1;
  Problem       problem = {ceed, cells, 2 * side * side, .constrained = test_allocate((size_t)3 * side, sizeof(CeedInt))};

  for (CeedInt row = side - 1; row >= 0; row--) {
    problem.constrained[problem.num_constrained++] = node_stride * row * side;
    problem.constrained[problem.num_constrained++] = node_stride * row * side + comp_stride;
    problem.constrained[problem.num_constrained++] = node_stride * (row * side + side - 1);
  }
  for (int level = 0; level < 2; level++) {
    problem.restrictions[level] = restriction_create(ceed, cells, 2 - level, is_blocked);
    CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, 2, 3 - level, 3, CEED_GAUSS, &problem.bases[level]));
  }
  problem_create_operator(&problem, coupling);
  CHECK_OK(CeedVectorCreate(ceed, problem.length, &problem.b));
  CHECK_OK(CeedVectorCreate(ceed, problem.length, &problem.x));
  problem_draw(&problem, 1);
  return problem;
}

void problem_destroy(Problem *problem) {
  for (int level = 0; level < 2; level++) {
    CHECK_OK(CeedElemRestrictionDestroy(&problem->restrictions[level]));
    CHECK_OK(CeedBasisDestroy(&problem->bases[level]));
  }
  CHECK_OK(CeedOperatorDestroy(&problem->op));
  CHECK_OK(CeedQFunctionContextDestroy(&problem->context));
  CHECK_OK(CeedVectorDestroy(&problem->coefficient));
  CHECK_OK(CeedVectorDestroy(&problem->b));
  CHECK_OK(CeedVectorDestroy(&problem->x));
}

void problem_draw(const Problem *problem, double scale) {
  CeedScalar *x = test_allocate(problem->length, sizeof *x);

  for (CeedInt i = 0; i < problem->num_constrained; i++) x[problem->constrained[i]] = test_random();
  CHECK_OK(CeedVectorSetArray(problem->x, CEED_MEM_HOST, CEED_COPY_VALUES, x));
  CHECK_OK(CeedVectorSetArray(problem->b, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(problem->length)));
  CHECK_OK(CeedVectorScale(problem->b, (CeedScalar)scale));
}

SumfactSolver problem_solver(const Problem *problem, SumfactMethod method) {
  SumfactSolver solver;

  CHECK_OK(SumfactSolverCreate(problem->op, method, problem->num_constrained, problem->constrained, &solver));
  CHECK_OK(SumfactSolverSetTolerances(solver, SOLVE_TOLERANCE, 0, 2000));
  return solver;
}

SumfactMultigrid problem_multigrid(const Problem *problem) {
  SumfactMultigrid multigrid;

  CHECK_OK(SumfactMultigridCreate(problem->op, problem->num_constrained, problem->constrained, &multigrid));
  CHECK_OK(SumfactMultigridAddBasis(multigrid, problem->restrictions[1], problem->bases[1]));
  return multigrid;
}

CeedScalar *vector_values(CeedVector vector) {
  const CeedScalar *values;
  CeedSize          length;

  CHECK_OK(CeedVectorGetLength(vector, &length));
  CHECK_OK(CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values));
  CeedScalar *copy = memcpy(test_allocate(length, sizeof *copy), values, length * sizeof *copy);

  CHECK_OK(CeedVectorRestoreArrayRead(vector, &values));
  return copy;
}

double *dense_from_operator(Ceed ceed, CeedOperator op) {
  CeedSize   num_rows, num_columns;
  CeedVector unit, column;

  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, &num_columns, &num_rows));
  CHECK_OK(CeedVectorCreate(ceed, num_columns, &unit));
  CHECK_OK(CeedVectorCreate(ceed, num_rows, &column));
  double     *matrix  = test_allocate(num_rows * num_columns, sizeof *matrix);
  CeedScalar *entries = test_allocate(num_columns, sizeof *entries);

  for (CeedSize j = 0; j < num_columns; j++) {
    entries[j] = 1;
    CHECK_OK(CeedVectorSetArray(unit, CEED_MEM_HOST, CEED_COPY_VALUES, entries));
    CHECK_OK(CeedOperatorApply(op, unit, column, CEED_REQUEST_IMMEDIATE));
    entries[j]               = 0;
    const CeedScalar *values = vector_values(column);

    for (CeedSize i = 0; i < num_rows; i++) matrix[i * num_columns + j] = values[i];
  }
  CHECK_OK(CeedVectorDestroy(&unit));
  CHECK_OK(CeedVectorDestroy(&column));
  return matrix;
}

static void numbers_swap(double *a, double *b) {
  const double first = *a;

  *a = *b;
  *b = first;
}

// Gauss-Jordan elimination with partial pivoting. `x` starts as the right-hand side.
static void dense_solve(CeedSize size, double *a, double *x) {
  for (CeedSize k = 0; k < size; k++) {
    CeedSize pivot = k;

    for (CeedSize i = k; i < size; i++) pivot = fabs(a[i * size + k]) > fabs(a[pivot * size + k]) ? i : pivot;
    for (CeedSize j = 0; j < size; j++) numbers_swap(&a[k * size + j], &a[pivot * size + j]);
    numbers_swap(&x[k], &x[pivot]);
    for (CeedSize i = 0; i < size; i++) {
      const double factor = i == k ? 0 : a[i * size + k] / a[k * size + k];

      for (CeedSize j = k; j < size; j++) a[i * size + j] -= factor * a[k * size + j];
      x[i] -= factor * x[k];
    }
  }
  for (CeedSize k = 0; k < size; k++) x[k] /= a[k * size + k];
}

static double *problem_solve_densely(const Problem *problem) {
  const CeedSize    size = problem->length;
  const CeedScalar *b = vector_values(problem->b), *start = vector_values(problem->x);
  double           *a = dense_from_operator(problem->ceed, problem->op), *x = test_allocate(size, sizeof *x);

  for (CeedSize i = 0; i < size; i++) x[i] = b[i];
  for (CeedInt k = 0; k < problem->num_constrained; k++) {
    const CeedSize i = problem->constrained[k];

    for (CeedSize j = 0; j < size; j++) {
      x[j] -= j == i ? 0 : a[j * size + i] * start[i];
      a[i * size + j] = i == j;
      a[j * size + i] = i == j;
    }
    x[i] = start[i];
  }
  dense_solve(size, a, x);
  return x;
}

const SumfactSolverResult *problem_solve(const Problem *problem, SumfactSolver solver) {
  const SumfactSolverResult *result;

  CHECK_OK(SumfactSolverSolve(solver, problem->b, problem->x, &result));
  if (result->stop != SUMFACT_STOP_CONVERGED) FAIL("%s", result->message);
  CHECK(result->residuals[result->iterations] <= SOLVE_TOLERANCE * result->reference);
  return result;
}

const SumfactSolverResult *problem_check_solve(const Problem *problem, SumfactSolver solver) {
  const double              *expected = problem_solve_densely(problem);
  const CeedScalar          *start    = vector_values(problem->x);
  const SumfactSolverResult *result   = problem_solve(problem, solver);
  const CeedScalar          *x        = vector_values(problem->x);
  double                     largest  = 0;

  for (CeedInt i = 0; i < problem->length; i++) largest = fmax(largest, fabs(expected[i]));
  for (CeedInt i = 0; i < problem->length; i++) CHECK_NEAR(x[i] / largest, expected[i] / largest, SOLVE_ERROR);
  for (CeedInt i = 0; i < problem->num_constrained; i++) CHECK(x[problem->constrained[i]] == start[problem->constrained[i]]);
  return result;
}
