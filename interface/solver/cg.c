// Preconditioned conjugate gradients.
#include <math.h>

#include "interface/solver/solver.h"

// The sums of an iteration: r M r, p A p, and that of |r|.
enum { SUM_SQUARE, SUM_CURVATURE, SUM_MAGNITUDE };

// The last iteration is expected to gain up to this many times the digits of the one before.
static const double optimism = 1.25;

// Whether the next iteration is likely to meet the target. The true residual then takes the place of the recurrence's, so that checking it
// costs no further application of the preconditioner. A wrong guess costs a restart, so there is only one in a solve.
static bool cg_expects_end(const Solve *solve, double square, double old_square) {
  const double rate = sqrt(square / old_square);

  return solve->num_runs == 1 && sqrt(square) * pow(rate, optimism) <= solve->target;
}

static bool cg_check_curvature(Solve *solve, double curvature) {
  if (!isfinite(curvature))
    solve_stop(solve, SUMFACT_STOP_NOT_FINITE);
  else if (curvature <= 0)
    solve_stop(solve, SUMFACT_STOP_INDEFINITE_OPERATOR);
  return solve->state != SOLVE_IS_OVER;
}

// The work arrays: the residual, the direction, and A p followed by M r.
enum { WORK_R, WORK_P, WORK_IMAGE };

// Queues the products of an iteration, and waits for their sums. The last iteration needs only the curvature.
static int cg_multiply(const Solve *solve, bool is_last, CeedScalar read[2]) {
  CeedScalar *const *work      = solve->solver->work;
  CeedScalar        *sums      = solve->solver->sums;
  const Formula      eliminate = {.name   = FORMULA_eliminate,
                                  .count  = solve->length,
                                  .held   = {sums + SUM_SQUARE, sums + SUM_CURVATURE},
                                  .arrays = {work[WORK_R], work[WORK_IMAGE]},
                                  .sum    = sums + SUM_MAGNITUDE};

  CeedCall(solve_apply(solve, work[WORK_P], work[WORK_IMAGE]));
  CeedCall(solve_dot(solve, work[WORK_P], work[WORK_IMAGE], sums + SUM_CURVATURE));
  if (!is_last) {
    CeedCall(formula_run(solve->ceed, eliminate));
    CeedCall(solve_precondition(solve, work[WORK_R], work[WORK_IMAGE], sums + SUM_MAGNITUDE, sums + SUM_SQUARE));
  }
  return array_read(solve->ceed, sums, 2, read);
}

int cg_run(Solve *solve, double square) {
  CeedScalar *const *work    = solve->solver->work;
  bool               is_last = false;

  while (solve->state == SOLVE_RUNS) {
    CeedScalar read[2];

    CeedCall(cg_multiply(solve, is_last, read));
    if (!cg_check_curvature(solve, read[SUM_CURVATURE])) break;
    const double  step        = square / read[SUM_CURVATURE];
    const double  next_square = read[SUM_SQUARE];
    const Formula advance     = {.name    = FORMULA_cg_advance,
                                 .count   = solve->length,
                                 .numbers = {(CeedScalar)step, (CeedScalar)(next_square / square)},
                                 .arrays  = {solve->x, work[WORK_P], work[WORK_IMAGE]}};

    CeedCall(solve_count_iteration(solve));
    if (is_last) {
      solve->state = SOLVE_RESTARTS;
      return formula_combine(solve->ceed, false, solve->length, solve->x, 1, solve->x, step, work[WORK_P]);
    }
    CeedCall(formula_run(solve->ceed, advance));
    if (solve_check_square(solve, next_square)) solve_judge_recurrence(solve, sqrt(next_square));
    is_last = cg_expects_end(solve, next_square, square);
    square  = next_square;
  }
  return CEED_ERROR_SUCCESS;
}
