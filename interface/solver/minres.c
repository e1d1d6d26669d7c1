// Preconditioned MINRES: Lanczos's method in the inner product of M, with its tridiagonal matrix factored by Givens rotations.
#include <math.h>

#include "interface/solver/rotation.h"
#include "interface/solver/solver.h"

// The sums of an iteration: v M v of the newest vector, its projection on the one before, and the sum of its magnitudes.
enum { SUM_SQUARE, SUM_PROJECTION, SUM_MAGNITUDE };
enum { NUM_WORK = 6 };

// The Lanczos vectors v are not normalised. Each has its z = M v, and a direction along which x moves.
typedef struct {
  CeedScalar *v, *old_v, *z, *spare;
  CeedScalar *direction, *old_direction;
  double      norm, old_norm;
  Rotation    rotation, old_rotation;
  double      residual;  // with a sign
  bool        has_iterated;
} Minres;

static void arrays_swap(CeedScalar **a, CeedScalar **b) {
  CeedScalar *first = *a;

  *a = *b;
  *b = first;
}

// Overwrites `old_v` with the next Lanczos vector and `spare` with its z, and reads the sums.
static int minres_extend(const Solve *solve, const Minres *minres, CeedScalar read[2]) {
  Ceed        ceed = solve->ceed;
  CeedScalar *sums = solve->solver->sums, *next = minres->old_v;

  CeedCall(solve_apply(solve, minres->z, minres->spare));
  CeedCall(
      formula_combine(ceed, false, solve->length, next, 1 / minres->norm, minres->spare, -minres->norm / minres->old_norm, minres->old_v));
  CeedCall(solve_dot(solve, next, minres->z, sums + SUM_PROJECTION));
  CeedCall(formula_run(ceed, (Formula){FORMULA_eliminate, .count = solve->length, .held = {sums + SUM_PROJECTION, sums + SUM_SQUARE},
                                       .arrays = {next, minres->v}, .sum = sums + SUM_MAGNITUDE}));
  CeedCall(solve_precondition(solve, next, minres->spare, sums + SUM_MAGNITUDE, sums + SUM_SQUARE));
  return array_read(ceed, sums, 2, read);
}

static int minres_iterate(Solve *solve, Minres *minres) {
  CeedScalar read[2];

  CeedCall(minres_extend(solve, minres, read));
  if (!solve_check_square(solve, read[SUM_SQUARE])) return CEED_ERROR_SUCCESS;

  // The new column of the tridiagonal matrix, from two rows above its diagonal to one below.
  double       column[4] = {0, minres->has_iterated ? minres->norm : 0, read[SUM_PROJECTION] / minres->norm, sqrt(read[SUM_SQUARE])};
  const double next_norm = column[3];

  rotation_apply(minres->old_rotation, column);
  rotation_apply(minres->rotation, column + 1);
  minres->old_rotation = minres->rotation;
  if (!rotation_eliminate(4, column, &minres->rotation)) {
    solve_stop(solve, SUMFACT_STOP_SINGULAR);
    return CEED_ERROR_SUCCESS;
  }
  const Formula advance = {
      FORMULA_minres_advance, .count = solve->length,
      .numbers = {(CeedScalar)(-column[0] / column[2]), (CeedScalar)(-column[1] / column[2]), (CeedScalar)(1 / (minres->norm * column[2])),
                  (CeedScalar)(minres->rotation.cosine * minres->residual)},
      .arrays  = {solve->x, minres->old_direction, minres->direction, minres->z}};

  CeedCall(solve_count_iteration(solve));
  CeedCall(formula_run(solve->ceed, advance));
  arrays_swap(&minres->direction, &minres->old_direction);
  arrays_swap(&minres->v, &minres->old_v);
  arrays_swap(&minres->z, &minres->spare);
  minres->has_iterated = true;
  minres->old_norm     = minres->norm;
  minres->norm         = next_norm;
  minres->residual *= -minres->rotation.sine;
  solve_judge_recurrence(solve, fabs(minres->residual));
  return CEED_ERROR_SUCCESS;
}

int minres_run(Solve *solve, double square) {
  CeedScalar *const *work = solve->solver->work;

  CeedCall(solve_provide_work(solve, NUM_WORK));
  Minres minres = {.v             = work[0],
                   .z             = work[1],
                   .spare         = work[2],
                   .old_v         = work[3],
                   .direction     = work[4],
                   .old_direction = work[5],
                   .norm          = sqrt(square),
                   .old_norm      = 1,
                   .rotation      = {.cosine = 1},
                   .old_rotation  = {.cosine = 1},
                   .residual      = sqrt(square)};

  CeedCall(array_fill(solve->ceed, minres.old_v, solve->length, 0));
  CeedCall(array_fill(solve->ceed, minres.direction, solve->length, 0));
  CeedCall(array_fill(solve->ceed, minres.old_direction, solve->length, 0));
  while (solve->state == SOLVE_RUNS) CeedCall(minres_iterate(solve, &minres));
  return CEED_ERROR_SUCCESS;
}
