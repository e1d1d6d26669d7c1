// Multigrid: each kind of level and of smoother, both precisions, and what the cycle promises when it is applied alone.
#include "tests/solver/problem.h"

// A cycle on the test problem gains nearly a digit.
enum { FEW_ITERATIONS = 18 };

typedef struct {
  Problem          problem;
  SumfactMultigrid multigrid;
  SumfactSolver    solver;
} Fixture;

static Fixture fixture_create(Ceed ceed, CeedInt cells, Coupling coupling, bool is_blocked, SumfactMethod method) {
  Fixture fixture = {.problem = problem_create(ceed, cells, coupling, is_blocked)};

  fixture.multigrid = problem_multigrid(&fixture.problem);
  fixture.solver    = problem_solver(&fixture.problem, method);
  CHECK_OK(SumfactSolverSetMultigrid(fixture.solver, fixture.multigrid));
  return fixture;
}

static void fixture_destroy(Fixture *fixture) {
  CHECK_OK(SumfactMultigridDestroy(&fixture->multigrid));
  CHECK_OK(SumfactSolverDestroy(&fixture->solver));
  problem_destroy(&fixture->problem);
}

static CeedInt fixture_iterations(const Fixture *fixture, double scale) {
  problem_draw(&fixture->problem, scale);
  return problem_solve(&fixture->problem, fixture->solver)->iterations;
}

static SumfactMultigridInfo fixture_info(const Fixture *fixture) {
  const SumfactMultigridInfo *info;

  CHECK_OK(SumfactMultigridGetInfo(fixture->multigrid, &info));
  return *info;
}

TEST(multigrid_preconditions_every_method_in_both_precisions) {
  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    Fixture fixture = fixture_create(ceed, 3, method == SUMFACT_METHOD_GMRES ? advected : definite, false, method);

    for (CeedScalarType precision = CEED_SCALAR_FP32; precision <= CEED_SCALAR_FP64; precision++) {
      test_note("method %d, precision %d", method, precision);
      CHECK_OK(SumfactMultigridSetPrecision(fixture.multigrid, precision));
      problem_draw(&fixture.problem, 1);
      CHECK(problem_check_solve(&fixture.problem, fixture.solver)->iterations <= FEW_ITERATIONS);
      const SumfactMultigridInfo info = fixture_info(&fixture);

      CHECK(info.num_levels == 2);
      CHECK(info.precision == precision || !IS_DOUBLE || strstr(info.reason, "no route in single precision"));
    }
    fixture_destroy(&fixture);
  }
}

TEST(point_blocks_undo_the_coupling_of_the_components) {
  for (int is_blocked = 0; is_blocked < 2; is_blocked++) {
    Fixture       fixture     = fixture_create(ceed, 3, (Coupling){.diffusion = {{1, 0.99}, {0.99, 1}}}, is_blocked, SUMFACT_METHOD_CG);
    const CeedInt on_diagonal = fixture_iterations(&fixture, 1);

    CHECK_OK(SumfactMultigridSetSmoother(fixture.multigrid, SUMFACT_SMOOTHER_POINT_BLOCKS, 3));
    problem_draw(&fixture.problem, 1);
    const CeedInt on_blocks = problem_check_solve(&fixture.problem, fixture.solver)->iterations;

    test_note("%d iterations on the diagonal, and %d on blocks", on_diagonal, on_blocks);
    CHECK(on_blocks <= FEW_ITERATIONS && 2 * on_blocks < on_diagonal);
    fixture_destroy(&fixture);
  }
}

// Gives M u for a random u, which has NaN at the constrained unknowns when the cycle gets it, and zeros afterwards.
static CeedScalar *cycle_sample(const Fixture *fixture, CeedScalar **u) {
  const Problem *problem = &fixture->problem;

  *u = test_random_array(problem->length);
  for (CeedInt i = 0; i < problem->num_constrained; i++) (*u)[problem->constrained[i]] = NAN;
  CHECK_OK(CeedVectorSetArray(problem->b, CEED_MEM_HOST, CEED_COPY_VALUES, *u));
  CHECK_OK(SumfactMultigridApply(fixture->multigrid, problem->b, problem->x));
  CeedScalar *image = vector_values(problem->x);

  for (CeedInt i = 0; i < problem->num_constrained; i++) {
    CHECK(image[problem->constrained[i]] == 0);
    (*u)[problem->constrained[i]] = 0;
  }
  return image;
}

static void check_symmetric_and_definite(const Fixture *fixture) {
  CeedScalar       *u, *v;
  const CeedScalar *image_u = cycle_sample(fixture, &u), *image_v = cycle_sample(fixture, &v);
  double            uu = 0, uv = 0, vu = 0;

  for (CeedInt i = 0; i < fixture->problem.length; i++) {
    uu += u[i] * image_u[i];
    uv += u[i] * image_v[i];
    vu += v[i] * image_u[i];
  }
  CHECK(uu > 0);
  CHECK_NEAR(uv / uu, vu / uu, fixture_info(fixture).precision == CEED_SCALAR_FP32 ? 1e-4 : 1e-12);
}

TEST(a_cycle_is_symmetric_and_definite_at_any_degree) {
  Fixture fixture = fixture_create(ceed, 3, definite, false, SUMFACT_METHOD_CG);

  for (CeedInt degree = 1; degree <= 4; degree++) {
    CHECK_OK(SumfactMultigridSetSmoother(fixture.multigrid, degree % 2, degree));
    check_symmetric_and_definite(&fixture);
  }
  fixture_destroy(&fixture);
}

TEST(multigrid_is_as_good_at_any_scale_after_an_update) {
  static const double  scales[]  = {1e-12, 1e12, 1e-40, 1e40};
  Fixture              fixture   = fixture_create(ceed, 3, definite, false, SUMFACT_METHOD_CG);
  const CeedScalarType precision = fixture_info(&fixture).precision;

  for (int i = 0; i < (IS_DOUBLE ? 4 : 2); i++) {
    test_note("scale %g", scales[i]);
    CHECK_OK(CeedVectorSetValue(fixture.problem.coefficient, (CeedScalar)scales[i]));
    CHECK_OK(SumfactMultigridUpdate(fixture.multigrid));
    problem_draw(&fixture.problem, scales[i]);
    CHECK(problem_check_solve(&fixture.problem, fixture.solver)->iterations <= FEW_ITERATIONS);
    CHECK(fixture_info(&fixture).precision == (i < 2 ? precision : CEED_SCALAR_FP64));
    // The load need not have the operator's scale.
    if (IS_DOUBLE) CHECK(fixture_iterations(&fixture, 1e60) <= FEW_ITERATIONS);
  }
  fixture_destroy(&fixture);
}

TEST(an_update_takes_a_new_context) {
  Fixture  fixture = fixture_create(ceed, 3, definite, false, SUMFACT_METHOD_CG);
  Coupling stiffer = {.diffusion = {{1000, 0}, {0, 0.1}}};

  fixture_iterations(&fixture, 1);
  CHECK_OK(CeedQFunctionContextSetData(fixture.problem.context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof stiffer, &stiffer));
  CHECK_OK(SumfactMultigridUpdate(fixture.multigrid));
  CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
  fixture_destroy(&fixture);
}

TEST(a_stiff_inclusion_takes_double_precision) {
  if (!IS_DOUBLE) SKIP("the problem is beyond single precision");
  Fixture fixture = fixture_create(ceed, 3, definite, false, SUMFACT_METHOD_CG);

  CHECK_OK(CeedVectorSetValueStrided(fixture.problem.coefficient, 36, 45, 1, 1e8));
  CHECK_OK(SumfactSolverSetTolerances(fixture.solver, SOLVE_TOLERANCE, 0, 2 * FEW_ITERATIONS));
  fixture_iterations(&fixture, 1);
  CHECK(fixture_info(&fixture).precision == CEED_SCALAR_FP64 && *fixture_info(&fixture).reason);
  fixture_destroy(&fixture);
}

TEST(stored_data_beyond_the_range_of_a_float_takes_double_precision) {
  if (!IS_DOUBLE) SKIP("there is no other precision");
  Fixture fixture = fixture_create(ceed, 3, definite, false, SUMFACT_METHOD_CG);

  for (int sign = -1; sign <= 1; sign += 2) {
    const CeedScalar scale    = (CeedScalar)pow(1e60, sign);
    Coupling         coupling = {.diffusion = {{1 / scale, 0}, {0, 1 / scale}}};

    CHECK_OK(CeedQFunctionContextSetData(fixture.problem.context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof coupling, &coupling));
    CHECK_OK(CeedVectorSetValue(fixture.problem.coefficient, scale));
    CHECK_OK(SumfactMultigridSetPrecision(fixture.multigrid, CEED_SCALAR_FP32));
    CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
    CHECK(fixture_info(&fixture).precision == CEED_SCALAR_FP64);
  }
  fixture_destroy(&fixture);
}

// The precision of a multigrid on a line that starts here.
static CeedScalarType line_precision(Ceed ceed, double start) {
  enum { CELLS = 8 };
  CeedInt                     offsets[2 * CELLS];
  CeedScalar                  coordinates[CELLS + 1];
  CeedElemRestriction         restriction;
  CeedBasis                   basis;
  CeedVector                  x;
  CeedQFunction               qf;
  CeedOperator                op;
  SumfactMultigrid            multigrid;
  const SumfactMultigridInfo *info;

  for (int i = 0; i < 2 * CELLS; i++) offsets[i] = (i + 1) / 2;
  for (int i = 0; i <= CELLS; i++) coordinates[i] = (CeedScalar)(start + 0.1 * i);
  CHECK_OK(CeedElemRestrictionCreate(ceed, CELLS, 2, 1, 1, CELLS + 1, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, &basis));
  CHECK_OK(CeedVectorCreate(ceed, CELLS + 1, &x));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, coordinates));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, Line, Line_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "du", 1, CEED_EVAL_GRAD));
  CHECK_OK(CeedQFunctionAddInput(qf, "dx", 1, CEED_EVAL_GRAD));
  CHECK_OK(CeedQFunctionAddInput(qf, "weight", 1, CEED_EVAL_WEIGHT));
  CHECK_OK(CeedQFunctionAddOutput(qf, "dv", 1, CEED_EVAL_GRAD));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "du", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "dx", restriction, basis, x));
  CHECK_OK(CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE));
  CHECK_OK(CeedOperatorSetField(op, "dv", restriction, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(SumfactMultigridCreate(op, 0, NULL, &multigrid));

  // The coarsest level is assembled in double precision, so the operator needs a level below it.
  const SumfactSparseMatrix one = {1, 1, (CeedInt[]){0, 1}, (CeedInt[]){0}, (CeedScalar[]){1}};

  CHECK_OK(SumfactMultigridAddMatrix(multigrid, &one, &(SumfactSparseMatrix){CELLS + 1, 1, (CeedInt[CELLS + 2]){0}, NULL, NULL}, NULL));
  CHECK_OK(SumfactMultigridGetInfo(multigrid, &info));
  const CeedScalarType precision = info->precision;
  void *const          made[]    = {&multigrid, &op, &qf, &x, &basis, &restriction};

  for (size_t i = 0; i < sizeof made / sizeof *made; i++) CHECK_OK(CeedObjectDestroy(made[i]));
  return precision;
}

TEST_ONCE(coordinates_far_from_the_origin_take_double_precision) {
  Ceed ceed = test_ceed("/cpu/self");

  if (!IS_DOUBLE) SKIP("there is no other precision");
  CHECK(line_precision(ceed, 1) == CEED_SCALAR_FP32);
  CHECK(line_precision(ceed, 1e6) == CEED_SCALAR_FP64);
}

TEST(multigrid_solves_a_singular_problem_that_has_a_solution) {
  Problem problem = problem_create(ceed, 3, definite, false);

  problem.num_constrained    = 0;
  SumfactMultigrid multigrid = problem_multigrid(&problem);
  SumfactSolver    solver    = problem_solver(&problem, SUMFACT_METHOD_CG);

  CHECK_OK(SumfactSolverSetMultigrid(solver, multigrid));
  CHECK_OK(CeedVectorSetArray(problem.x, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(problem.length)));
  CHECK_OK(CeedOperatorApply(problem.op, problem.x, problem.b, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedVectorSetValue(problem.x, 0));
  CHECK(problem_solve(&problem, solver)->iterations <= FEW_ITERATIONS);
  CHECK_OK(CeedVectorSetValue(problem.b, 1));
  CHECK_ERROR(SumfactSolverSolve(solver, problem.b, problem.x, NULL), CEED_ERROR_MINOR, "singular");

  // With one level the cycle is an inverse, which must not hide the part of the residual that it cannot remove.
  CHECK_OK(SumfactMultigridTruncate(multigrid, 1));
  CHECK_OK(CeedVectorSetValue(problem.x, 0));
  CHECK_ERROR(SumfactSolverSolve(solver, problem.b, problem.x, NULL), CEED_ERROR_MINOR, "singular");
  fixture_destroy(&(Fixture){problem, multigrid, solver});
}

// Linear interpolation to `side` by `side` nodes from every other one, for two interleaved components. Each weight comes in four parts.
static SumfactSparseMatrix interpolation_create(CeedInt side) {
  const CeedInt num_rows = 2 * side * side, coarse_side = side / 2 + 1;
  CeedInt      *starts = test_allocate(num_rows + 1, sizeof *starts), *columns = test_allocate((size_t)4 * num_rows, sizeof *columns);
  CeedScalar   *values = test_allocate((size_t)4 * num_rows, sizeof *values);

  for (CeedInt k = 0; k < 4 * num_rows; k++) {
    const CeedInt row = k / 4, i = row / 2 % side, j = row / 2 / side;

    columns[k]      = 2 * ((j + k / 2 % 2) / 2 * coarse_side + (i + k % 2) / 2) + row % 2;
    values[k]       = 0.25;
    starts[row + 1] = k + 1;
  }
  return (SumfactSparseMatrix){num_rows, 2 * coarse_side * coarse_side, starts, columns, values};
}

// P^T A P for such an interpolation, without the rows of P that are flagged.
static SumfactSparseMatrix galerkin_create(const SumfactSparseMatrix *a, const SumfactSparseMatrix *p, const bool *is_dropped) {
  const CeedSize size   = p->num_columns;
  CeedInt       *starts = test_allocate(size + 1, sizeof *starts), *columns = test_allocate(size * size, sizeof *columns);
  CeedScalar    *values = test_allocate(size * size, sizeof *values);

  for (CeedInt row = 0; row < a->num_rows; row++) {
    for (CeedInt k = a->row_starts[row]; k < a->row_starts[row + 1] && !(is_dropped && is_dropped[row]); k++) {
      for (int term = 0; term < 16; term++)
        values[p->columns[4 * row + term / 4] * size + p->columns[4 * a->columns[k] + term % 4]] += a->values[k] / 16;
    }
  }
  for (CeedSize k = 0; k < size * size; k++) {
    columns[k]           = (CeedInt)(k % size);
    starts[k / size + 1] = (CeedInt)k + 1;
  }
  return (SumfactSparseMatrix){p->num_columns, p->num_columns, starts, columns, values};
}

TEST(sparse_levels_continue_below_the_operators) {
  enum { CELLS = 16, SIDE = CELLS + 1 };
  Fixture                    fixture = fixture_create(ceed, CELLS, definite, false, SUMFACT_METHOD_CG);
  const SumfactSparseMatrix *coarsest;
  const CeedInt             *constrained;
  CeedSize                   num_constrained;
  bool                       is_constrained[2 * SIDE * SIDE] = {false};

  // The level of degree 1 is too large to invert, so its smoother covers the whole spectrum.
  CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
  CHECK_OK(SumfactMultigridGetCoarsest(fixture.multigrid, &coarsest, &num_constrained, &constrained));
  CHECK(num_constrained == 3 * SIDE && coarsest->num_rows == 2 * SIDE * SIDE);
  for (CeedSize k = 0; k < num_constrained; k++) {
    const CeedInt i = constrained[k], column = i / 2 % SIDE;

    CHECK(column == 0 || (column == CELLS && i % 2 == 0));
    CHECK(coarsest->row_starts[i + 1] == coarsest->row_starts[i] + 1 && coarsest->columns[coarsest->row_starts[i]] == i);
    is_constrained[i] = true;
  }
  const SumfactSparseMatrix first = interpolation_create(SIDE), second = interpolation_create(SIDE / 2 + 1);
  const SumfactSparseMatrix middle = galerkin_create(coarsest, &first, is_constrained), last = galerkin_create(&middle, &second, NULL);

  CHECK_ERROR(SumfactMultigridAddMatrix(fixture.multigrid, &last, &second, NULL), CEED_ERROR_DIMENSION,
              "is 162 by 50, but must be 578 by 50");
  CHECK_OK(SumfactMultigridAddMatrix(fixture.multigrid, &middle, &first, NULL));
  CHECK_OK(SumfactMultigridAddMatrix(fixture.multigrid, &last, &second, NULL));
  CHECK_ERROR(SumfactMultigridGetCoarsest(fixture.multigrid, NULL, &num_constrained, &constrained), CEED_ERROR_INCOMPATIBLE, "no operator");
  CHECK(fixture_info(&fixture).num_levels == 4);
  CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
  check_symmetric_and_definite(&fixture);
  // The level of degree 1 has run on its exported matrix, and now goes back to its operator.
  CHECK_OK(SumfactMultigridUpdate(fixture.multigrid));
  CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
  CHECK_OK(SumfactMultigridTruncate(fixture.multigrid, 1));
  CHECK(fixture_iterations(&fixture, 1) <= FEW_ITERATIONS);
  fixture_destroy(&fixture);
}

TEST(multigrid_refuses_mistakes_and_stays_usable) {
  Fixture             fixture = fixture_create(ceed, 2, definite, false, SUMFACT_METHOD_CG);
  const Problem      *problem = &fixture.problem;
  SumfactSparseMatrix broken  = {1, 1, (CeedInt[]){0, 1}, (CeedInt[]){1}, (CeedScalar[]){NAN}};
  SumfactMultigrid    other;

  CHECK_ERROR(SumfactMultigridSetSmoother(fixture.multigrid, SUMFACT_SMOOTHER_DIAGONAL, 33), CEED_ERROR_DIMENSION, "33");
  CHECK_ERROR(SumfactMultigridSetPrecision(fixture.multigrid, 2), CEED_ERROR_MINOR, "CeedScalarType 2");
  CHECK_ERROR(SumfactMultigridTruncate(fixture.multigrid, 0), CEED_ERROR_DIMENSION, "keep 0 levels");
  CHECK_ERROR(SumfactMultigridAddOperator(fixture.multigrid, problem->op, problem->op, NULL), CEED_ERROR_DIMENSION, "must be 18 by 50");
  CHECK_ERROR(SumfactMultigridAddMatrix(fixture.multigrid, &broken, &broken, NULL), CEED_ERROR_DIMENSION, "in column 1, but there are 1");
  broken.columns = (CeedInt[]){0};
  CHECK_ERROR(SumfactMultigridAddMatrix(fixture.multigrid, &broken, &broken, NULL), CEED_ERROR_MINOR, "Entry 0 of the matrix is nan");

  CHECK_OK(SumfactMultigridCreate(problem->op, 1, problem->constrained, &other));
  CHECK_ERROR(SumfactSolverSetMultigrid(fixture.solver, other), CEED_ERROR_INCOMPATIBLE, "1 constrained unknowns are not the solver's 15");
  for (int level = 1; level < 32; level++) CHECK_OK(SumfactMultigridAddOperator(other, problem->op, problem->op, problem->op));
  CHECK_ERROR(SumfactMultigridAddOperator(other, problem->op, problem->op, NULL), CEED_ERROR_UNSUPPORTED, "at most 32 levels");
  CHECK_OK(SumfactMultigridDestroy(&other));

  CHECK_OK(CeedVectorSetValue(problem->coefficient, -1));
  CHECK_ERROR(SumfactSolverSolve(fixture.solver, problem->b, problem->x, NULL), CEED_ERROR_INCOMPATIBLE, "not positive at 35 of the free");
  CHECK_OK(CeedVectorSetValue(problem->coefficient, NAN));
  CHECK_ERROR(SumfactMultigridUpdate(fixture.multigrid), CEED_ERROR_MINOR, "NaN");
  CHECK_OK(CeedVectorSetValue(problem->coefficient, 1));
  problem_check_solve(problem, fixture.solver);
  fixture_destroy(&fixture);
}
