/// @file
/// Sets up the library's conjugate gradients and multigrid, and runs them.
#include "examples/solve/system.h"

#include <stdlib.h>
#include <unistd.h>

#include "examples/solve/equation.h"
#include "examples/solve/levels.h"

// One more than the default saves two iterations in ten, and costs a little less.
enum { SMOOTHING_STEPS = 4 };

static void system_set_jacobi(const System *system) {
  CeedVector diagonal = space_create_vector(&system->space);

  CeedOperatorLinearAssembleDiagonal(system->op, diagonal, CEED_REQUEST_ORDERED);
  SumfactSolverSetDiagonal(system->solver, diagonal);
  CeedVectorDestroy(&diagonal);
}

// A preconditioner need not be exact, so even the finest level has a cheaper operator, unless the problem's own has few points.
static void system_set_multigrid(System *system, const Problem *problem) {
  CeedOperator     finest = NULL;
  SumfactMultigrid multigrid;

  if (problem->is_collocated)
    CeedOperatorReferenceCopy(system->op, &finest);
  else
    finest = equation_create_approximation(&system->space, &system->geometry, problem->is_poisson);
  SumfactMultigridCreate(finest, system->num_fixed, system->fixed, &multigrid);
  SumfactMultigridSetSmoother(multigrid, SUMFACT_SMOOTHER_DIAGONAL, SMOOTHING_STEPS);
  system->num_levels += levels_add(multigrid, &system->space, &system->geometry, problem->is_poisson);
  SumfactSolverSetMultigrid(system->solver, multigrid);
  SumfactMultigridDestroy(&multigrid);
  CeedOperatorDestroy(&finest);
}

System system_create(Ceed ceed, const Options *options, Mesh mesh) {
  const Problem     *problem       = options->problem;
  const CeedInt      num_points_1d = options->degree + (problem->is_collocated ? 1 : 2);
  const CeedQuadMode rule          = problem->is_collocated ? CEED_GAUSS_LOBATTO : CEED_GAUSS;
  CeedOperator       pending       = NULL;
  System             system        = {.space = space_create(ceed, mesh, options->degree, problem->num_comp), .num_levels = 1};

  if (problem->is_poisson) system.fixed = space_list_boundary(&system.space, &system.num_fixed);
  system.geometry = geometry_create(ceed, mesh, options->degree, &pending);
  system.op       = equation_create_operator(&system.space, &system.geometry, problem->is_poisson, num_points_1d, rule);
  system.load     = equation_create_load(&system.space, &system.geometry, problem->is_poisson);
  system.u        = equation_create_start(&system.space, &system.geometry, system.num_fixed, system.fixed);
  SumfactSolverCreate(system.op, SUMFACT_METHOD_CG, system.num_fixed, system.fixed, &system.solver);
  if (options->preconditioner == PRECONDITIONER_MULTIGRID) system_set_multigrid(&system, problem);
  pending_run(&pending);
  system.geometry.pending = NULL;
  if (options->preconditioner == PRECONDITIONER_JACOBI) system_set_jacobi(&system);

  // A solve of no iterations changes nothing, but sets up the multigrid, takes the memory and builds the kernels.
  const SumfactSolverResult *result;

  SumfactSolverSetTolerances(system.solver, 0, 0, 0);
  SumfactSolverSolve(system.solver, system.load, system.u, &result);
  return system;
}

void system_destroy(System *system) {
  SumfactSolverDestroy(&system->solver);
  CeedVectorDestroy(&system->u);
  CeedVectorDestroy(&system->load);
  CeedOperatorDestroy(&system->op);
  free(system->fixed);
  geometry_destroy(&system->geometry);
  space_destroy(&system->space);
}

// Shows the residual relative to the first, which it keeps in `data`.
static int progress_show(void *data, CeedInt iteration, CeedScalar residual) {
  CeedScalar *first = data;

  if (iteration == 0) *first = residual;
  fprintf(stderr, "\riteration %d, residual %.1e ", iteration, *first > 0 ? residual / *first : 0);
  return 0;
}

int system_solve(const System *system, const Options *options) {
  const bool                 shows_progress = isatty(STDERR_FILENO);
  const SumfactSolverResult *result;
  CeedScalar                 first;

  SumfactSolverSetTolerances(system->solver, options->tolerance, 0, options->max_iterations);
  SumfactSolverSetMonitor(system->solver, shows_progress ? progress_show : NULL, &first);
  SumfactSolverSolve(system->solver, system->load, system->u, &result);
  if (shows_progress) fputs("\r\033[K", stderr);
  // On a fine mesh in a single-precision build, rounding lies above the default tolerance.
  if (result->stop == SUMFACT_STOP_STAGNATED && !options->has_tolerance)
    fprintf(stderr, "solve: %s\n", result->message);
  else if (result->stop != SUMFACT_STOP_CONVERGED)
    fail("%s, since --tolerance is %g", result->message, options->tolerance);
  return result->iterations;
}
