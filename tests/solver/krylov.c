// The Krylov methods: their solutions, and each way in which a solve ends.
#include "tests/solver/problem.h"

static void solver_set_jacobi(const Problem *problem, SumfactSolver solver) {
  CeedVector diagonal;

  CHECK_OK(CeedVectorCreate(problem->ceed, problem->length, &diagonal));
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(problem->op, diagonal, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(SumfactSolverSetDiagonal(solver, diagonal));
  CHECK_OK(CeedVectorDestroy(&diagonal));
}

static void finish(Problem *problem, SumfactSolver *solver) {
  CHECK_OK(SumfactSolverDestroy(solver));
  problem_destroy(problem);
}

static const SumfactSolverResult *check_stop(const Problem *problem, SumfactSolver solver, SumfactStop stop, const char *phrase) {
  const SumfactSolverResult *result;

  CHECK_OK(SumfactSolverSolve(solver, problem->b, problem->x, &result));
  CHECK_CONTAINS(result->message, phrase);
  CHECK(result->stop == stop);
  return result;
}

TEST(every_method_solves_a_definite_problem) {
  Problem problem = problem_create(ceed, 3, definite, false);

  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    SumfactSolver solver = problem_solver(&problem, method);

    for (int is_preconditioned = 0; is_preconditioned < 2; is_preconditioned++) {
      test_note("method %d, preconditioned %d", method, is_preconditioned);
      if (is_preconditioned) solver_set_jacobi(&problem, solver);
      problem_draw(&problem, 1);
      const SumfactSolverResult *result = problem_check_solve(&problem, solver);

      CHECK(result->residuals[0] == result->reference);
      for (CeedInt i = 0; i <= result->iterations; i++) CHECK(result->residuals[i] > 0);
    }
    CHECK_OK(SumfactSolverDestroy(&solver));
  }
  problem_destroy(&problem);
}

TEST(gmres_solves_a_nonsymmetric_problem_through_restarts) {
  Problem       problem = problem_create(ceed, 3, advected, true);
  SumfactSolver solver  = problem_solver(&problem, SUMFACT_METHOD_GMRES);

  CHECK_OK(SumfactSolverSetRestart(solver, 1000));
  const CeedInt unrestarted = problem_check_solve(&problem, solver)->iterations;

  CHECK_OK(SumfactSolverSetRestart(solver, 12));
  problem_draw(&problem, 1);
  CHECK(problem_check_solve(&problem, solver)->iterations > unrestarted);
  finish(&problem, &solver);
}

TEST(minres_and_gmres_solve_a_saddle_point_problem_that_cg_refuses) {
  Problem problem = problem_create(ceed, 2, saddle, false);

  // Without its third part, the list constrains both fields alike.
  for (CeedInt i = 2; i < problem.num_constrained; i += 3) problem.constrained[i] = problem.constrained[0];
  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    SumfactSolver solver = problem_solver(&problem, method);

    test_note("method %d", method);
    CHECK_OK(SumfactSolverSetRestart(solver, 100));
    solver_set_jacobi(&problem, solver);
    problem_draw(&problem, 1);
    if (method == SUMFACT_METHOD_CG)
      check_stop(&problem, solver, SUMFACT_STOP_INDEFINITE_OPERATOR, "operator is indefinite");
    else
      problem_check_solve(&problem, solver);
    CHECK_OK(SumfactSolverDestroy(&solver));
  }
  problem_destroy(&problem);
}

// Scales each entry by a new random factor, and leaves rubbish at the constrained unknowns.
static int precondition_randomly(void *data, CeedVector r, CeedVector z) {
  const Problem *problem = data;
  CeedScalar    *values  = vector_values(r);

  for (CeedInt i = 0; i < problem->length; i++) values[i] *= 1 + test_random() / 4;
  for (CeedInt i = 0; i < problem->num_constrained; i++) values[problem->constrained[i]] = NAN;
  return CeedVectorSetArray(z, CEED_MEM_HOST, CEED_COPY_VALUES, values);
}

TEST(gmres_takes_a_preconditioner_that_changes) {
  Problem       problem = problem_create(ceed, 2, advected, false);
  SumfactSolver solver  = problem_solver(&problem, SUMFACT_METHOD_GMRES);

  CHECK_OK(SumfactSolverSetRestart(solver, 50));
  CHECK_OK(SumfactSolverSetPreconditioner(solver, precondition_randomly, &problem));
  CHECK(problem_check_solve(&problem, solver)->iterations <= problem.length);
  finish(&problem, &solver);
}

TEST(a_first_guess_does_not_move_the_target) {
  Problem          problem   = problem_create(ceed, 2, definite, false);
  SumfactSolver    solver    = problem_solver(&problem, SUMFACT_METHOD_CG);
  const CeedScalar reference = problem_solve(&problem, solver)->reference;
  CeedScalar       norm;

  // Atomic additions may round the residual another way.
  CHECK_OK(SumfactSolverSetTolerances(solver, 2 * SOLVE_TOLERANCE, 0, 100));
  const SumfactSolverResult *result = check_stop(&problem, solver, SUMFACT_STOP_CONVERGED, "after 0 iterations");

  CHECK_NEAR(result->reference, reference, TEST_TOLERANCE);
  CHECK_OK(SumfactSolverDestroy(&solver));

  // With no load and no constraint the reference is zero, and so is the solution.
  CHECK_OK(SumfactSolverCreate(problem.op, SUMFACT_METHOD_GMRES, 0, NULL, &solver));
  CHECK_OK(CeedVectorSetValue(problem.b, 0));
  CHECK_OK(SumfactSolverSolve(solver, problem.b, problem.x, NULL));
  CHECK_OK(CeedVectorNorm(problem.x, CEED_NORM_MAX, &norm));
  CHECK(norm == 0);
  finish(&problem, &solver);
}

TEST(a_solve_says_why_it_did_not_converge) {
  Problem problem = problem_create(ceed, 2, definite, false);

  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    SumfactSolver solver = problem_solver(&problem, method);

    test_note("method %d", method);
    problem_draw(&problem, 1);
    CHECK_OK(SumfactSolverSetTolerances(solver, SOLVE_TOLERANCE, 0, 2));
    check_stop(&problem, solver, SUMFACT_STOP_MAX_ITERATIONS, "did not converge: after 2 iterations");
    CHECK_ERROR(SumfactSolverSolve(solver, problem.b, problem.x, NULL), CEED_ERROR_MINOR, "did not converge");

    // The recurrences fall below this, and the true residual cannot.
    CHECK_OK(SumfactSolverSetTolerances(solver, CEED_EPSILON / 1000, 0, 5000));
    CHECK_OK(SumfactSolverSetRestart(solver, 100));
    const SumfactSolverResult *result = check_stop(&problem, solver, SUMFACT_STOP_STAGNATED, "stagnated");

    CHECK(result->residuals[result->iterations] < 1000 * CEED_EPSILON * result->reference);
    CHECK_OK(CeedVectorSetValueStrided(problem.b, 2, 3, 1, NAN));
    check_stop(&problem, solver, SUMFACT_STOP_NOT_FINITE, "NaN");
    CHECK_OK(SumfactSolverDestroy(&solver));
  }
  problem_destroy(&problem);
}

TEST(a_faulty_operator_leaves_the_guess_as_it_was) {
  static const SumfactStop singular[] = {SUMFACT_STOP_INDEFINITE_OPERATOR, SUMFACT_STOP_SINGULAR, SUMFACT_STOP_SINGULAR};
  Problem                  problem    = problem_create(ceed, 2, definite, false);
  CeedScalar               norm;

  CHECK_OK(CeedVectorSetValue(problem.x, 0));
  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    SumfactSolver solver = problem_solver(&problem, method);

    test_note("method %d", method);
    CHECK_OK(CeedVectorSetValue(problem.coefficient, 0));
    check_stop(&problem, solver, singular[method], "singular");
    CHECK_OK(CeedVectorSetValue(problem.coefficient, NAN));
    check_stop(&problem, solver, SUMFACT_STOP_NOT_FINITE, "NaN");
    CHECK_OK(CeedVectorNorm(problem.x, CEED_NORM_MAX, &norm));
    CHECK(norm == 0);
    CHECK_OK(SumfactSolverDestroy(&solver));
  }
  problem_destroy(&problem);
}

static int precondition_by_factor(void *data, CeedVector r, CeedVector z) {
  const CeedScalar factor = *(CeedScalar *)data;

  return isinf(factor) ? 7 : CeedVectorAXPY(z, factor, r);
}

TEST(a_faulty_preconditioner_is_named) {
  Problem       problem = problem_create(ceed, 2, definite, false);
  SumfactSolver solver  = problem_solver(&problem, SUMFACT_METHOD_CG);
  CeedScalar    factor  = -1;

  CHECK_OK(SumfactSolverSetPreconditioner(solver, precondition_by_factor, &factor));
  check_stop(&problem, solver, SUMFACT_STOP_INDEFINITE_PRECONDITIONER, "preconditioner is indefinite");
  factor = 0;
  check_stop(&problem, solver, SUMFACT_STOP_INDEFINITE_PRECONDITIONER, "preconditioner is indefinite");
  factor = INFINITY;
  CHECK_ERROR(SumfactSolverSolve(solver, problem.b, problem.x, NULL), 7, "preconditioner failed");
  CHECK_OK(SumfactSolverSetPreconditioner(solver, NULL, NULL));
  problem_check_solve(&problem, solver);
  finish(&problem, &solver);
}

typedef struct {
  SumfactSolver solver;
  CeedInt       num_calls, last_iteration;
  CeedScalar    residuals[500];
} Watch;

static int watch_record(void *data, CeedInt iteration, CeedScalar residual) {
  Watch *watch = data;

  CHECK(iteration == watch->num_calls++ && iteration < 500);
  CHECK_ERROR(SumfactSolverSetRestart(watch->solver, 5), CEED_ERROR_ACCESS, "while it is solving");
  watch->residuals[iteration] = residual;
  return iteration == watch->last_iteration;
}

TEST(a_monitor_sees_each_iteration_once_and_can_cancel) {
  Problem problem = problem_create(ceed, 2, definite, false);

  for (SumfactMethod method = 0; method <= SUMFACT_METHOD_GMRES; method++) {
    Watch watch = {problem_solver(&problem, method), .last_iteration = 3};

    CHECK_OK(SumfactSolverSetMonitor(watch.solver, watch_record, &watch));
    CHECK_OK(SumfactSolverSetRestart(watch.solver, 20));
    problem_draw(&problem, 1);
    CHECK(check_stop(&problem, watch.solver, SUMFACT_STOP_CANCELLED, "cancelled")->iterations == 3);

    // The cancelled solve has left its third iterate.
    const CeedScalar reached = watch.residuals[3];

    watch                             = (Watch){watch.solver, .last_iteration = -1};
    const SumfactSolverResult *result = problem_check_solve(&problem, watch.solver);

    CHECK_NEAR(result->residuals[0], reached, 100 * TEST_TOLERANCE);
    CHECK(watch.num_calls == result->iterations + 1);
    CHECK(!memcmp(watch.residuals, result->residuals, watch.num_calls * sizeof(CeedScalar)));
    CHECK_OK(SumfactSolverDestroy(&watch.solver));
  }
  problem_destroy(&problem);
}

TEST(a_solver_refuses_mistakes_and_stays_usable) {
  Problem       problem = problem_create(ceed, 2, definite, false);
  SumfactSolver solver  = problem_solver(&problem, SUMFACT_METHOD_CG), other;
  CeedVector    longer;

  CHECK_ERROR(SumfactSolverCreate(problem.op, 3, 0, NULL, &other), CEED_ERROR_MINOR, "SumfactMethod 3");
  CHECK_ERROR(SumfactSolverCreate(problem.op, 0, 2, (CeedInt[]){1, 50}, &other), CEED_ERROR_DIMENSION, "is 50, but the operator has 50");
  CHECK_ERROR(SumfactSolverCreate(problem.op, 0, 2, NULL, &other), CEED_ERROR_MINOR, "NULL");
  CHECK_ERROR(SumfactSolverSetTolerances(solver, NAN, 0, 10), CEED_ERROR_MINOR, "nan");
  CHECK_ERROR(SumfactSolverSetTolerances(solver, 0, 0, -1), CEED_ERROR_DIMENSION, "-1");
  CHECK_ERROR(SumfactSolverSetRestart(solver, 1001), CEED_ERROR_DIMENSION, "1001");
  CHECK_OK(CeedVectorCreate(ceed, 51, &longer));
  CHECK_ERROR(SumfactSolverSetDiagonal(solver, longer), CEED_ERROR_DIMENSION, "length 51, but must have 50");
  CHECK_ERROR(SumfactSolverSolve(solver, problem.b, longer, NULL), CEED_ERROR_DIMENSION, "'x' has length 51");
  CHECK_ERROR(SumfactSolverSolve(solver, problem.x, problem.x, NULL), CEED_ERROR_ACCESS, "also the input");
  CHECK_OK(CeedVectorDestroy(&longer));
  problem_check_solve(&problem, solver);
  finish(&problem, &solver);
}
