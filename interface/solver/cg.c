// Preconditioned conjugate gradients.
#include <math.h>

#include "interface/solver/solver.h"

// The sums of an iteration: r M r, p A p, and that of |r|.
enum { SUM_SQUARE, SUM_CURVATURE, SUM_MAGNITUDE };

// Whether the next iteration is likely to meet the target, if it does a little better than the last. The true residual then takes
// the place of the recurrence's, so that checking it costs no further application of the preconditioner. A wrong guess costs a restart,
// so there is only one in a solve.
static bool cg_expects_end(const Solve *solve, double square, double old_square) {
  const double rate = sqrt(square / old_square);

  return solve->num_runs == 1 && sqrt(square) * pow(rate, 1.25) <= solve->target;
}

static bool cg_check_curvature(Solve *solve, double curvature) {
  if (!isfinite(curvature))
    solve_stop(solve, SUMFACT_STOP_NOT_FINITE);
  else if (curvature <= 0)
    solve_stop(solve, SUMFACT_STOP_INDEFINITE_OPERATOR);
  return solve->state != SOLVE_IS_OVER;
}

int cg_run(Solve *solve, double square) {
  Ceed           ceed   = solve->ceed;
  const CeedSize length = solve->length;
  CeedScalar    *sums   = solve->solver->sums;
  CeedScalar    *r = solve->solver->work[0], *p = solve->solver->work[1];
  CeedScalar    *image   = solve->solver->work[2];  // A p, and then M r
  bool           is_last = false;

  while (solve->state == SOLVE_RUNS) {
    CeedScalar read[2];

    CeedCall(solve_apply(solve, p, image));
    CeedCall(solve_dot(solve, p, image, sums + SUM_CURVATURE));
    if (!is_last) {
      CeedCall(formula_run(ceed, (Formula){FORMULA_eliminate, .count = length, .held = {sums + SUM_SQUARE, sums + SUM_CURVATURE},
                                           .arrays = {r, image}, .sum = sums + SUM_MAGNITUDE}));
      CeedCall(solve_precondition(solve, r, image, sums + SUM_MAGNITUDE, sums + SUM_SQUARE));
    }
    CeedCall(array_read(ceed, sums, 2, read));
    if (!cg_check_curvature(solve, read[SUM_CURVATURE])) break;
    const double step = square / read[SUM_CURVATURE], next_square = read[SUM_SQUARE];

    CeedCall(solve_count_iteration(solve));
    if (is_last) {
      solve->state = SOLVE_RESTARTS;
      return formula_combine(ceed, false, length, solve->x, 1, solve->x, step, p);
    }
    CeedCall(
        formula_run(ceed, (Formula){FORMULA_cg_advance, .count = length, .numbers = {(CeedScalar)step, (CeedScalar)(next_square / square)},
                                    .arrays = {solve->x, p, image}}));
    if (solve_check_square(solve, next_square)) solve_judge_recurrence(solve, sqrt(next_square));
    is_last = cg_expects_end(solve, next_square, square);
    square  = next_square;
  }
  return CEED_ERROR_SUCCESS;
}
