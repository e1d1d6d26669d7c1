// The solver object, and the state of one solve, which its Krylov methods share.
#pragma once

#include "interface/solver/multigrid.h"

enum { MAX_RESTART = 1000, MAX_WORK = 2 * MAX_RESTART + 1, MAX_SUMS = MAX_RESTART + 1, MESSAGE_SIZE = 512 };

// At most one kind is set.
typedef struct {
  CeedVector            diagonal;
  SumfactMultigrid      multigrid;
  SumfactPreconditioner function;
  void                 *data;
  CeedVector            function_in, function_out;
} Preconditioner;

struct SumfactSolver_private {
  struct CeedObject_private object;
  SumfactMethod             method;
  CeedSize                  length;
  LinearMap                 op;
  Constraints               constraints;
  Preconditioner            preconditioner;
  CeedScalar                relative, absolute;
  CeedInt                   max_iterations, restart;
  SumfactMonitor            monitor;
  void                     *monitor_data;
  bool                      is_solving, has_solved;

  // In the backend's memory, allocated when first needed and kept.
  CeedScalar *work[MAX_WORK];
  CeedScalar *sums;  // MAX_SUMS results of formulas

  SumfactSolverResult result;
  CeedScalar         *residuals;
  size_t              residuals_room;
  char                message[MESSAGE_SIZE];
};

// A solve is a series of runs of its method. Each run starts from the true residual, b - A x, and only that can end the solve in success.
typedef enum { SOLVE_RUNS, SOLVE_RESTARTS, SOLVE_IS_OVER } SolveState;

typedef struct {
  SumfactSolver     solver;
  Ceed              ceed;
  CeedSize          length;
  const CeedScalar *b;
  CeedScalar       *x;
  double            target;     // the residual to reach
  double            run_start;  // the residual at the start of this run
  SolveState        state;
  int               num_runs;     // that have started
  bool              has_claimed;  // the last run ended because its recurrence could do no better
} Solve;

// Raises an error if a monitor or a preconditioner calls while the solver is solving.
int solver_check_idle(SumfactSolver solver);

// Gives the first `count` work arrays, of the solve's length, in `solver->work`.
int solve_provide_work(const Solve *solve, int count);
// out = A in, with zeros at the constrained unknowns. All work arrays have zeros there.
int solve_apply(const Solve *solve, const CeedScalar *in, CeedScalar *out);
// z = M r, with the last two arguments as in cycle_run.
int solve_precondition(const Solve *solve, const CeedScalar *r, CeedScalar *z, const CeedScalar *magnitude, CeedScalar *product);
int solve_dot(const Solve *solve, const CeedScalar *x, const CeedScalar *y, CeedScalar *sum);

void solve_stop(Solve *solve, SumfactStop stop);
// Stops the solve if this product r M r is no square, and says whether it goes on.
bool solve_check_square(Solve *solve, double square);
// Counts an iteration whose residual is not yet known.
int solve_count_iteration(Solve *solve);
// Ends a run that has done what it can, for the true residual to be checked.
void solve_claim(Solve *solve);
// Takes the residual of the last iteration from the method's recurrence, and decides on the state.
void solve_judge_recurrence(Solve *solve, double residual);

// A run of a method. Work array 0 holds the residual r, and `square` is that of its norm. For the first two, work array 1 holds M r, and
// `sums[0]` holds `square`. A run returns when the state is no longer SOLVE_RUNS, with x up to date.
int cg_run(Solve *solve, double square);
int minres_run(Solve *solve, double square);
int gmres_run(Solve *solve, double square);
