// A solve: its true residuals, the runs of its method between them, and the decision to stop.
#include <math.h>

#include "interface/solver/solver.h"
#include "interface/vector/pair.h"

// A solve has stagnated when this many runs have claimed to converge without halving the true residual.
enum { MAX_FALSE_CLAIMS = 3 };

void solve_stop(Solve *solve, SumfactStop stop) {
  solve->solver->result.stop = stop;
  solve->state               = SOLVE_IS_OVER;
}

bool solve_check_square(Solve *solve, double square) {
  if (!isfinite(square))
    solve_stop(solve, SUMFACT_STOP_NOT_FINITE);
  else if (square < 0)
    solve_stop(solve, SUMFACT_STOP_INDEFINITE_PRECONDITIONER);
  return solve->state != SOLVE_IS_OVER;
}

// Makes room for the residual of an iteration, which becomes the last.
static int iteration_open(SumfactSolver solver, CeedInt iteration) {
  if ((size_t)iteration >= solver->residuals_room) {
    const size_t room = 2 * (size_t)iteration + 64;

    CeedCall(host_reallocate(solver->object.ceed, room, sizeof *solver->residuals, &solver->residuals));
    solver->residuals_room = room;
  }
  solver->residuals[iteration] = NAN;
  solver->result.residuals     = solver->residuals;
  solver->result.iterations    = iteration;
  return CEED_ERROR_SUCCESS;
}

int solve_count_iteration(Solve *solve) { return iteration_open(solve->solver, solve->solver->result.iterations + 1); }

// Records the residual of the last iteration, and stops the solve if it is time. Only a true residual may meet the target.
static void solve_judge(Solve *solve, double residual) {
  SumfactSolver solver    = solve->solver;
  const CeedInt iteration = solver->result.iterations;

  solver->residuals[iteration] = (CeedScalar)residual;
  const bool is_cancelled      = solver->monitor && solver->monitor(solver->monitor_data, iteration, (CeedScalar)residual);

  if (residual <= solve->target)
    solve_stop(solve, SUMFACT_STOP_CONVERGED);
  else if (is_cancelled)
    solve_stop(solve, SUMFACT_STOP_CANCELLED);
  else if (iteration >= solver->max_iterations)
    solve_stop(solve, SUMFACT_STOP_MAX_ITERATIONS);
}

void solve_claim(Solve *solve) {
  solve->has_claimed = true;
  solve->state       = SOLVE_RESTARTS;
}

void solve_judge_recurrence(Solve *solve, double residual) {
  // Below the rounding of the run's first residual, a recurrence means nothing.
  if (residual <= fmax(solve->target, CEED_EPSILON * solve->run_start))
    solve_claim(solve);
  else if (residual > solve->run_start / sqrt(CEED_EPSILON))  // it grows by at most the root of the condition number
    solve_stop(solve, SUMFACT_STOP_SINGULAR);
  else
    solve_judge(solve, residual);
}

static int array_is_zero(const Solve *solve, const CeedScalar *array, bool *is_zero) {
  CeedScalar magnitude;

  CeedCall(formula_sum(solve->ceed, (Formula){FORMULA_magnitude, .count = solve->length, .arrays = {array}}, &magnitude));
  *is_zero = magnitude == 0;
  return CEED_ERROR_SUCCESS;
}

// Sets work array 0 to the residual of `x`, which is NULL if it is zero.
static int residual_compute(const Solve *solve, const CeedScalar *x) {
  CeedScalar *r = solve->solver->work[0];

  if (x) {
    CeedCall(map_apply(solve->ceed, &solve->solver->op, false, x, r, false));
    CeedCall(formula_combine(solve->ceed, false, solve->length, r, 1, solve->b, -1, r));
  } else {
    CeedCall(array_copy(solve->ceed, r, solve->b, solve->length * sizeof *r));
  }
  return constraints_clear(solve->ceed, &solve->solver->constraints, r);
}

// Gives the square of the norm of the residual of `x`, and readies a run from it, unless the norm is at most `enough`. Half a cycle of
// multigrid finds that out. This may stop the solve.
static int residual_measure(Solve *solve, const CeedScalar *x, double enough, CeedScalar *square) {
  SumfactSolver    solver    = solve->solver;
  SumfactMultigrid multigrid = solver->preconditioner.multigrid;
  CeedScalar      *r = solver->work[0], *z = solver->work[1];
  const bool       takes_half = multigrid && solver->method != SUMFACT_METHOD_GMRES && enough > 0;
  bool             is_zero;

  CeedCall(residual_compute(solve, x));
  if (takes_half) {
    CeedCall(multigrid_prepare(multigrid, NULL));
    CeedCall(cycle_measure(multigrid, r, z, solver->sums));
  } else {
    CeedCall(solver->method == SUMFACT_METHOD_GMRES ? solve_dot(solve, r, r, solver->sums)
                                                    : solve_precondition(solve, r, z, NULL, solver->sums));
  }
  CeedCall(array_read(solve->ceed, solver->sums, 1, square));
  if (!solve_check_square(solve, *square)) return CEED_ERROR_SUCCESS;
  if (*square > 0) return takes_half && sqrt(*square) > enough ? cycle_ascend(multigrid, z, NULL) : CEED_ERROR_SUCCESS;
  // A preconditioner may hide a residual, and so may an underflow.
  CeedCall(array_is_zero(solve, r, &is_zero));
  if (!is_zero) solve_stop(solve, SUMFACT_STOP_INDEFINITE_PRECONDITIONER);
  return CEED_ERROR_SUCCESS;
}

static void solve_set_reference(Solve *solve, double square) {
  SumfactSolver solver = solve->solver;

  solver->result.reference = (CeedScalar)sqrt(square);
  solve->target            = fmax(solver->relative * sqrt(square), solver->absolute);
}

// Sets the reference, and readies the first run as residual_measure does. A first guess other than zero costs a second residual.
static int solve_start(Solve *solve, CeedScalar *square) {
  const Constraints *constraints = &solve->solver->constraints;
  CeedScalar        *part        = solve->solver->work[1];
  const size_t       bytes       = solve->length * sizeof *part;
  bool               is_zero, has_no_guess = true;

  CeedCall(array_is_zero(solve, solve->x, &is_zero));
  if (!is_zero) {
    CeedCall(array_copy(solve->ceed, part, solve->x, bytes));
    CeedCall(constraints_clear(solve->ceed, constraints, part));
    CeedCall(array_is_zero(solve, part, &has_no_guess));
  }
  if (has_no_guess) {
    // A solver's first solve applies the operator in any case, so that one of no iterations does all of the set-up.
    const bool skips_apply = is_zero && solve->solver->has_solved;

    CeedCall(residual_measure(solve, skips_apply ? NULL : solve->x, 0, square));
    solve_set_reference(solve, *square);
    return CEED_ERROR_SUCCESS;
  }
  CeedScalar *values = solve->solver->work[2];  // x without the guess

  CeedCall(array_fill(solve->ceed, values, solve->length, 0));
  CeedCall(
      formula_run(solve->ceed, (Formula){FORMULA_copy_at, .count = constraints->count, .arrays = {values, constraints->array, solve->x}}));
  CeedCall(residual_measure(solve, values, INFINITY, square));
  solve_set_reference(solve, *square);
  if (solve->state == SOLVE_IS_OVER) return CEED_ERROR_SUCCESS;
  // No iteration would reach a target of zero, but then zero is the solution.
  return *square == 0 ? array_copy(solve->ceed, solve->x, values, bytes) : residual_measure(solve, solve->x, solve->target, square);
}

static int solve_iterate(Solve *solve) {
  static int (*const runs[])(Solve *, double) = {
      [SUMFACT_METHOD_CG] = cg_run, [SUMFACT_METHOD_MINRES] = minres_run, [SUMFACT_METHOD_GMRES] = gmres_run};
  SumfactSolver solver = solve->solver;
  CeedScalar    square;
  double        best             = INFINITY;  // the true residual when it last halved
  int           num_false_claims = 0;

  CeedCall(iteration_open(solver, 0));
  CeedCall(array_provide(solve->ceed, MAX_SUMS, sizeof(CeedScalar), &solver->sums));
  CeedCall(solve_provide_work(solve, 3));
  CeedCall(map_expect_repeats(&solver->op));
  CeedCall(solve_start(solve, &square));
  while (solve->state != SOLVE_IS_OVER) {
    const double residual = sqrt(square);

    if (residual < best / 2) {
      best             = residual;
      num_false_claims = 0;
    } else {
      num_false_claims += solve->has_claimed;
    }
    solve->state       = SOLVE_RUNS;
    solve->has_claimed = false;
    solve_judge(solve, residual);
    if (solve->state == SOLVE_RUNS && num_false_claims == MAX_FALSE_CLAIMS) solve_stop(solve, SUMFACT_STOP_STAGNATED);
    if (solve->state == SOLVE_IS_OVER) break;
    solve->num_runs++;
    solve->run_start = residual;
    CeedCall(runs[solver->method](solve, square));
    if (solve->state == SOLVE_RESTARTS) CeedCall(residual_measure(solve, solve->x, solve->target, &square));
  }
  return CEED_ERROR_SUCCESS;
}

static void message_write(const Solve *solve) {
  static const char *const methods[] = {
      [SUMFACT_METHOD_CG] = "conjugate gradients", [SUMFACT_METHOD_MINRES] = "MINRES", [SUMFACT_METHOD_GMRES] = "GMRES"};
  static const char *const outcomes[] = {
      [SUMFACT_STOP_CONVERGED]      = "converged",
      [SUMFACT_STOP_MAX_ITERATIONS] = "did not converge",
      [SUMFACT_STOP_STAGNATED]      = "stagnated, as it does if the tolerance is below rounding or the operator is singular or not linear",
      [SUMFACT_STOP_NOT_FINITE]     = "met a NaN or an infinity",
      [SUMFACT_STOP_INDEFINITE_OPERATOR]       = "found that the operator is indefinite or singular",
      [SUMFACT_STOP_INDEFINITE_PRECONDITIONER] = "found that the preconditioner is indefinite or singular, or that the residual underflows",
      [SUMFACT_STOP_SINGULAR]                  = "found that the operator or the preconditioner is singular",
      [SUMFACT_STOP_CANCELLED]                 = "was cancelled by its monitor",
  };
  SumfactSolver        solver = solve->solver;
  SumfactSolverResult *result = &solver->result;
  const int length = snprintf(solver->message, MESSAGE_SIZE, "%s %s: after %d iterations", methods[solver->method], outcomes[result->stop],
                              result->iterations);
  const double residual = result->residuals[result->iterations];

  if (isfinite(residual)) {
    snprintf(solver->message + length, MESSAGE_SIZE - length, " the residual is %.1e, against a reference of %.1e and a target of %.1e",
             residual, (double)result->reference, solve->target);
  }
  result->message = solver->message;
}

int SumfactSolverSolve(SumfactSolver solver, CeedVector b, CeedVector x, const SumfactSolverResult **result) {
  VectorPair pair = {.in = b, .out = x, .adds = true};

  REQUIRE(solver, b, x);
  Ceed ceed = solver->object.ceed;

  CeedCall(solver_check_idle(solver));
  CeedCall(vector_check_length(ceed, b, solver->length, "b"));
  CeedCall(vector_check_length(ceed, x, solver->length, "x"));
  if (solver->preconditioner.multigrid) CeedCall(multigrid_prepare(solver->preconditioner.multigrid, solver->op.op));
  CeedCall(vector_pair_lock(ceed, &pair));
  Solve solve = {.solver = solver, .ceed = ceed, .length = solver->length, .b = pair.in_array, .x = pair.out_array};

  solver->is_solving = true;
  const int error    = solve_iterate(&solve);

  solver->is_solving = false;
  CeedCall(vector_pair_unlock(&pair, error));
  solver->has_solved = true;
  message_write(&solve);
  CeedCheck(result || solver->result.stop == SUMFACT_STOP_CONVERGED, ceed, CEED_ERROR_MINOR, "The solve failed: %s", solver->message);
  if (result) *result = &solver->result;
  return CEED_ERROR_SUCCESS;
}
