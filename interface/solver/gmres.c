// Flexible GMRES, with modified Gram-Schmidt. It keeps M v for each vector v of its basis, so the preconditioner may vary.
#include <stdlib.h>

#include "interface/solver/rotation.h"
#include "interface/solver/solver.h"

// The least-squares problem of a run, factored.
typedef struct {
  int       size;     // the iterations so far
  double   *columns;  // column j has j + 2 entries, of which the last has been eliminated
  Rotation *rotations;
  double   *right;  // the right-hand side, whose entry `size` is the residual
} Gmres;

static double *gmres_column(const Gmres *gmres, int j) { return gmres->columns + j * (j + 3) / 2; }

static bool gmres_is_preconditioned(const Solve *solve) {
  const Preconditioner *preconditioner = &solve->solver->preconditioner;

  return preconditioner->diagonal || preconditioner->multigrid || preconditioner->function;
}

// The number of the work array that holds v_j. With a preconditioner, M v_j is in the next.
static int basis_place(const Solve *solve, int j) { return gmres_is_preconditioned(solve) ? 2 * j : j; }

static CeedScalar *basis_vector(const Solve *solve, int j) { return solve->solver->work[basis_place(solve, j)]; }

static CeedScalar *basis_direction(const Solve *solve, int j) { return solve->solver->work[basis_place(solve, j + 1) - 1]; }

// Normalises v_j, which has this norm, and makes the next vector. `read` gets its projections on the others, and the square of its norm.
static int basis_extend(const Solve *solve, int j, double norm, CeedScalar *read) {
  Ceed        ceed = solve->ceed;
  CeedScalar *sums = solve->solver->sums;

  CeedCall(solve_provide_work(solve, basis_place(solve, j + 1) + 1));
  CeedScalar *v = basis_vector(solve, j), *next = basis_vector(solve, j + 1);

  CeedCall(formula_combine(ceed, false, solve->length, v, 1 / norm, v, 0, v));
  if (gmres_is_preconditioned(solve)) CeedCall(solve_precondition(solve, v, basis_direction(solve, j), NULL, NULL));
  CeedCall(solve_apply(solve, basis_direction(solve, j), next));
  CeedCall(solve_dot(solve, next, basis_vector(solve, 0), sums));
  for (int i = 0; i <= j; i++) {
    CeedCall(formula_run(ceed, (Formula){FORMULA_orthogonalize, .count = solve->length, .sizes = {i == j}, .held = {sums + i},
                                         .arrays = {next, basis_vector(solve, i), basis_vector(solve, i + 1)}, .sum = sums + i + 1}));
  }
  return array_read(ceed, sums, j + 2, read);
}

static int gmres_iterate(Solve *solve, Gmres *gmres, double *norm) {
  const int  j      = gmres->size;
  double    *column = gmres_column(gmres, j);
  CeedScalar read[MAX_SUMS];

  CeedCall(basis_extend(solve, j, *norm, read));
  if (!solve_check_square(solve, read[j + 1])) return CEED_ERROR_SUCCESS;
  *norm = sqrt(read[j + 1]);
  for (int i = 0; i <= j; i++) column[i] = read[i];
  column[j + 1] = *norm;
  for (int i = 0; i < j; i++) rotation_apply(gmres->rotations[i], column + i);
  if (!rotation_eliminate(j + 2, column, &gmres->rotations[j])) {
    // As the residual nears rounding, the basis loses its independence whatever the operator.
    if (fabs(gmres->right[j]) < sqrt(CEED_EPSILON) * solve->run_start)
      solve_claim(solve);
    else
      solve_stop(solve, SUMFACT_STOP_SINGULAR);
    return CEED_ERROR_SUCCESS;
  }
  rotation_apply(gmres->rotations[j], gmres->right + j);
  gmres->size++;
  CeedCall(solve_count_iteration(solve));
  const double residual = fabs(gmres->right[j + 1]);

  if (gmres->size == solve->solver->restart && residual > solve->target)
    solve->state = SOLVE_RESTARTS;
  else
    solve_judge_recurrence(solve, residual);
  return CEED_ERROR_SUCCESS;
}

// Solves the triangular system, and moves x.
static int gmres_finish(const Solve *solve, const Gmres *gmres) {
  for (int j = gmres->size - 1; j >= 0; j--) {
    const double *column = gmres_column(gmres, j);
    const double  weight = gmres->right[j] / column[j];

    for (int i = 0; i < j; i++) gmres->right[i] -= weight * column[i];
    CeedCall(formula_combine(solve->ceed, false, solve->length, solve->x, 1, solve->x, weight, basis_direction(solve, j)));
  }
  return CEED_ERROR_SUCCESS;
}

int gmres_run(Solve *solve, double square) {
  const size_t restart = solve->solver->restart;
  Gmres        gmres   = {0};
  double       norm    = sqrt(square);
  int          error   = ALLOCATE(solve->ceed, restart * (restart + 3) / 2, &gmres.columns);

  if (!error) error = ALLOCATE(solve->ceed, restart, &gmres.rotations);
  if (!error) error = ALLOCATE(solve->ceed, restart + 1, &gmres.right);
  if (!error) gmres.right[0] = norm;
  while (!error && solve->state == SOLVE_RUNS) error = gmres_iterate(solve, &gmres, &norm);
  if (!error) error = gmres_finish(solve, &gmres);
  free(gmres.columns);
  free(gmres.rotations);
  free(gmres.right);
  return error;
}
