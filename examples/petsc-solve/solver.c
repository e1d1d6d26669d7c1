/// @file
/// Drives PETSc's linear and nonlinear solvers.
#include "examples/petsc-solve/solver.h"

#include <petscsnes.h>
#include <unistd.h>

#include "examples/petsc-solve/multigrid.h"

enum { MAX_HALVINGS = 5 };

typedef struct {
  const Physics *physics;
  Multigrid      multigrid;
  KSP            ksp;
  SNES           snes;  // NULL for a linear problem
  Vec            local, global, right, change;
  Vec            pressure;  // the force of the whole follower pressure, at the last residual
  PetscReal      fraction;  // of the loads and of the Dirichlet values
  PetscBool      shows_progress;
  Effort        *effort;
} Solver;

static PetscErrorCode progress_show(KSP ksp, PetscInt iteration, PetscReal residual, void *context) {
  const Solver *solver = context;
  PetscInt      newton_iteration;

  PetscFunctionBeginUser;
  (void)ksp;
  if (!solver->shows_progress) PetscFunctionReturn(0);
  if (solver->snes) {
    PetscCall(SNESGetIterationNumber(solver->snes, &newton_iteration));
    fprintf(stderr, "load %.0f%%, Newton iteration %d, ", 100 * (double)solver->fraction, (int)newton_iteration);
  }
  fprintf(stderr, "iteration %d, residual %.1e\033[K\r", (int)iteration, (double)residual);
  PetscFunctionReturn(0);
}

static void progress_clear(const Solver *solver) {
  if (solver->shows_progress) fputs("\033[K", stderr);
}

// Sets `solver->local` to the free unknowns `x` and the current Dirichlet values.
static PetscErrorCode solver_spread(const Solver *solver, Vec x) {
  PetscFunctionBeginUser;
  PetscCall(VecAXPBY(solver->local, solver->fraction, 0, solver->physics->fixed_values));
  PetscCall(DMGlobalToLocal(solver->physics->space.dm, x, INSERT_VALUES, solver->local));
  PetscFunctionReturn(0);
}

static PetscErrorCode newton_residual(SNES snes, Vec x, Vec residual, void *context) {
  const Solver  *solver  = context;
  const Physics *physics = solver->physics;

  PetscFunctionBeginUser;
  (void)snes;
  PetscCall(solver_spread(solver, x));
  PetscCall(space_apply(physics->residual, &physics->space, solver->local, &physics->space, residual));
  PetscCall(VecAXPY(residual, -solver->fraction, physics->load));
  if (!physics->follower.force) PetscFunctionReturn(0);
  PetscCall(space_apply(physics->follower.force, &physics->space, solver->local, &physics->space, solver->pressure));
  PetscCall(VecAXPY(residual, -solver->fraction, solver->pressure));
  CeedTry(CeedVectorScale(physics->follower.state.vector, solver->fraction));
  PetscFunctionReturn(0);
}

// The residual is evaluated again for the state that it stores: a line search may last have asked for it elsewhere.
static PetscErrorCode newton_tangent(SNES snes, Vec x, Mat matrix, Mat preconditioner, void *context) {
  const Solver *solver = context;

  PetscFunctionBeginUser;
  PetscCall(newton_residual(snes, x, solver->change, context));
  PetscCall(multigrid_update(&solver->multigrid));
  if (matrix == preconditioner) PetscFunctionReturn(0);
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

// Raises the loads and the Dirichlet values by `increment`, and follows them with the tangent. That solves a linear problem. In a
// nonlinear one it spreads the boundary's motion through the body, where moving the boundary alone would turn its cells inside out.
static PetscErrorCode solver_advance(Solver *solver, PetscReal increment) {
  const Physics     *physics = solver->physics;
  KSPConvergedReason reason;
  PetscInt           iterations;
  PetscReal          residual;

  PetscFunctionBeginUser;
  PetscCall(multigrid_update(&solver->multigrid));
  PetscCall(space_apply(physics->tangent, &physics->space, physics->fixed_values, &physics->space, solver->right));
  PetscCall(VecAXPBY(solver->right, increment, -increment, physics->load));
  if (physics->follower.force) PetscCall(VecAXPY(solver->right, increment, solver->pressure));
  solver->fraction += increment;
  PetscCall(KSPSolve(solver->ksp, solver->right, solver->change));
  progress_clear(solver);
  PetscCall(KSPGetConvergedReason(solver->ksp, &reason));
  PetscCall(KSPGetIterationNumber(solver->ksp, &iterations));
  PetscCall(KSPGetResidualNorm(solver->ksp, &residual));
  Require(reason > 0, "the linear solver did not converge: %s after %d iterations, with the residual %.1e%s", KSPConvergedReasons[reason],
          (int)iterations, (double)residual,
          reason == KSP_DIVERGED_ITS     ? ""
          : solver->fraction > increment ? ". The body may be buckling"
                                         : ". Does -dirichlet hold every part of the mesh?");
  PetscCall(VecAXPY(solver->global, 1, solver->change));
  solver->effort->iterations += iterations;

  PetscFunctionReturn(0);
}

// Takes one load step. If Newton's method breaks down, it goes back and takes two of half the size.
static PetscErrorCode solver_step(Solver *solver, PetscReal increment, PetscInt num_halvings) {
  SNESConvergedReason reason;
  PetscInt            newton_iterations, iterations;
  Vec                 start;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(solver->global, &start));
  PetscCall(VecCopy(solver->global, start));
  PetscCall(newton_residual(solver->snes, solver->global, solver->right, solver));
  PetscCall(solver_advance(solver, increment));
  PetscCall(SNESSolve(solver->snes, NULL, solver->global));
  progress_clear(solver);
  PetscCall(SNESGetConvergedReason(solver->snes, &reason));
  PetscCall(SNESGetIterationNumber(solver->snes, &newton_iterations));
  PetscCall(SNESGetLinearSolveIterations(solver->snes, &iterations));
  solver->effort->newton_iterations += newton_iterations;
  solver->effort->iterations += iterations;
  Require(reason > 0 || (num_halvings < MAX_HALVINGS && reason != SNES_DIVERGED_MAX_IT),
          "Newton's method did not converge at %.3g of the load: %s after %d iterations. The body may buckle or be crushed there; or try "
          "more -load_steps",
          (double)solver->fraction, SNESConvergedReasons[reason], (int)newton_iterations);
  if (reason < 0) {
    PetscCall(VecCopy(start, solver->global));
    solver->fraction -= increment;
    for (int half = 0; half < 2; half++) PetscCall(solver_step(solver, increment / 2, num_halvings + 1));
  }
  PetscCall(VecDestroy(&start));
  PetscFunctionReturn(0);
}

static PetscErrorCode solver_run_newton(Solver *solver) {
  const PetscInt num_steps = solver->physics->settings->load_steps;
  SNESLineSearch search;
  Mat            matrix, preconditioner;

  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(solver->ksp, &matrix, &preconditioner));
  PetscCall(SNESSetFunction(solver->snes, solver->right, newton_residual, solver));
  PetscCall(SNESSetJacobian(solver->snes, matrix, preconditioner, newton_tangent, solver));
  PetscCall(SNESSetTolerances(solver->snes, PETSC_DEFAULT, 1e-10, 1e-10, 30, PETSC_DEFAULT));
  PetscCall(KSPSetTolerances(solver->ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 1000));
  // This search lowers the energy. The default one lowers the residual's norm, which must rise on the way to a large bend.
  PetscCall(SNESGetLineSearch(solver->snes, &search));
  PetscCall(SNESLineSearchSetType(search, SNESLINESEARCHCP));
  // An absolute tolerance would depend on the user's units. GAMG's hierarchy would go stale as the body deforms.
  PetscCall(settings_set_default("-snes_linesearch_atol", "0"));
  PetscCall(settings_set_default("-pc_gamg_reuse_interpolation", "0"));
  PetscCall(settings_set_default("-mg_coarse_pc_gamg_reuse_interpolation", "0"));
  PetscCall(SNESSetFromOptions(solver->snes));
  for (PetscInt step = 0; step < num_steps; step++) PetscCall(solver_step(solver, 1. / num_steps, 0));
  PetscFunctionReturn(0);
}

PetscErrorCode solver_run(const Physics *physics, Vec u, Effort *effort) {
  Solver      solver    = {.physics = physics, .local = u, .effort = effort};
  Vec        *vectors[] = {&solver.global, &solver.right, &solver.change, &solver.pressure};
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  solver.shows_progress = rank == 0 && isatty(STDERR_FILENO);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(vectors); i++) PetscCall(VecDuplicate(physics->load, vectors[i]));
  PetscCall(VecZeroEntries(solver.global));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver.ksp));
  PetscCall(KSPMonitorSet(solver.ksp, progress_show, &solver, NULL));
  if (physics->residual) {
    PetscCall(SNESCreate(PETSC_COMM_WORLD, &solver.snes));
    PetscCall(SNESSetKSP(solver.snes, solver.ksp));
  }
  PetscCall(multigrid_create(physics, solver.ksp, &solver.multigrid));
  *effort = (Effort){.num_levels = solver.multigrid.num_levels};
  if (solver.snes) {
    PetscCall(solver_run_newton(&solver));
  } else {
    PetscCall(KSPSetFromOptions(solver.ksp));
    PetscCall(solver_advance(&solver, 1));
  }
  PetscCall(solver_spread(&solver, solver.global));
  PetscCall(SNESDestroy(&solver.snes));
  PetscCall(KSPDestroy(&solver.ksp));
  PetscCall(multigrid_destroy(&solver.multigrid));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(vectors); i++) PetscCall(VecDestroy(vectors[i]));
  PetscFunctionReturn(0);
}
