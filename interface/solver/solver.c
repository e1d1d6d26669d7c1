// A solver's life and its settings.
#include "interface/solver/solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interface/operator/operator.h"

enum { DEFAULT_MAX_ITERATIONS = 1000, DEFAULT_RESTART = 30 };

int solver_check_idle(SumfactSolver solver) {
  CeedCheck(!solver->is_solving, solver->object.ceed, CEED_ERROR_ACCESS,
            "A solver cannot be changed, used or destroyed while it is solving");
  return CEED_ERROR_SUCCESS;
}

static int solver_check_unused(CeedObject object) { return solver_check_idle((SumfactSolver)object); }

static void preconditioner_release(Preconditioner *preconditioner) {
  object_destroy(&preconditioner->diagonal);
  object_destroy(&preconditioner->multigrid);
  object_destroy(&preconditioner->function_in);
  object_destroy(&preconditioner->function_out);
}

static void solver_release(CeedObject object) {
  SumfactSolver solver = (SumfactSolver)object;

  map_release(object->ceed, &solver->op);
  constraints_release(object->ceed, &solver->constraints);
  preconditioner_release(&solver->preconditioner);
  for (int i = 0; i < MAX_WORK; i++) array_release(object->ceed, &solver->work[i]);
  array_release(object->ceed, &solver->sums);
  free(solver->residuals);
}

static const ObjectKind solver_kind = {.name = "SumfactSolver", .check_unused = solver_check_unused, .release = solver_release};

int SumfactSolverCreate(CeedOperator op, SumfactMethod method, CeedSize num_constrained, const CeedInt *constrained,
                        SumfactSolver *solver) {
  SumfactSolver created;
  CeedSize      length;

  REQUIRE(op, solver);
  Ceed ceed = op->object.ceed;

  CeedCheck((unsigned)method <= SUMFACT_METHOD_GMRES, ceed, CEED_ERROR_MINOR, "Invalid SumfactMethod %d", (int)method);
  CeedCall(operator_square_length(op, "solver's operator", &length));
  CeedCall(object_create(ceed, &solver_kind, sizeof *created, &created));
  created->method         = method;
  created->length         = length;
  created->relative       = sizeof(CeedScalar) > sizeof(float) ? 1e-8 : 1e-5;
  created->max_iterations = DEFAULT_MAX_ITERATIONS;
  created->restart        = DEFAULT_RESTART;
  int error               = map_create(ceed, op, length, length, "solver's operator", &created->op);

  if (!error) error = constraints_create(ceed, length, num_constrained, constrained, &created->constraints);
  return object_deliver(created, error, solver);
}

int SumfactSolverDestroy(SumfactSolver *solver) { return object_destroy(solver); }

int SumfactSolverSetTolerances(SumfactSolver solver, CeedScalar relative, CeedScalar absolute, CeedInt max_iterations) {
  REQUIRE(solver);
  Ceed ceed = solver->object.ceed;

  CeedCall(solver_check_idle(solver));
  CeedCheck(relative >= 0 && absolute >= 0 && isfinite(relative) && isfinite(absolute), ceed, CEED_ERROR_MINOR,
            "The tolerances must be finite and not negative, but the relative one is %g and the absolute one %g", (double)relative,
            (double)absolute);
  CeedCheck(max_iterations >= 0, ceed, CEED_ERROR_DIMENSION, "The most iterations must not be negative, but is %d", max_iterations);
  solver->relative       = relative;
  solver->absolute       = absolute;
  solver->max_iterations = max_iterations;
  return CEED_ERROR_SUCCESS;
}

int SumfactSolverSetRestart(SumfactSolver solver, CeedInt restart) {
  REQUIRE(solver);
  CeedCall(solver_check_idle(solver));
  CeedCheck(restart >= 1 && restart <= MAX_RESTART, solver->object.ceed, CEED_ERROR_DIMENSION, "The restart must be from 1 to %d, not %d",
            MAX_RESTART, restart);
  solver->restart = restart;
  return CEED_ERROR_SUCCESS;
}

int SumfactSolverSetMonitor(SumfactSolver solver, SumfactMonitor monitor, void *data) {
  REQUIRE(solver);
  CeedCall(solver_check_idle(solver));
  solver->monitor      = monitor;
  solver->monitor_data = data;
  return CEED_ERROR_SUCCESS;
}

// Takes over the references of a preconditioner that was made with the outcome `error`.
static int solver_replace_preconditioner(SumfactSolver solver, Preconditioner preconditioner, int error) {
  if (!error) error = solver_check_idle(solver);
  preconditioner_release(error ? &preconditioner : &solver->preconditioner);
  if (!error) solver->preconditioner = preconditioner;
  return error;
}

int SumfactSolverSetDiagonal(SumfactSolver solver, CeedVector diagonal) {
  REQUIRE(solver, diagonal);
  CeedCall(vector_check_length(solver->object.ceed, diagonal, solver->length, "diagonal"));
  return solver_replace_preconditioner(solver, (Preconditioner){.diagonal = object_reference(diagonal)}, CEED_ERROR_SUCCESS);
}

int SumfactSolverSetMultigrid(SumfactSolver solver, SumfactMultigrid multigrid) {
  REQUIRE(solver, multigrid);
  Ceed               ceed   = solver->object.ceed;
  const Level       *finest = &multigrid->levels[0];
  const Constraints *own = &solver->constraints, *others = &finest->constraints;

  CeedCheck(ceeds_work_together(ceed, multigrid->object.ceed), ceed, CEED_ERROR_INCOMPATIBLE,
            "The multigrid belongs to %s, and cannot be used on %s", multigrid->object.ceed->resource, ceed->resource);
  CeedCheck(finest->length == solver->length, ceed, CEED_ERROR_DIMENSION, "The multigrid has %td unknowns, but the solver has %td",
            finest->length, solver->length);
  CeedCheck(own->count == others->count && !memcmp(own->indices, others->indices, own->count * sizeof(CeedInt)), ceed,
            CEED_ERROR_INCOMPATIBLE, "The multigrid's %td constrained unknowns are not the solver's %td", others->count, own->count);
  return solver_replace_preconditioner(solver, (Preconditioner){.multigrid = object_reference(multigrid)}, CEED_ERROR_SUCCESS);
}

int SumfactSolverSetPreconditioner(SumfactSolver solver, SumfactPreconditioner preconditioner, void *data) {
  Preconditioner created = {.function = preconditioner, .data = data};

  REQUIRE(solver);
  int error = CeedVectorCreate(solver->object.ceed, solver->length, &created.function_in);

  if (!error) error = CeedVectorCreate(solver->object.ceed, solver->length, &created.function_out);
  return solver_replace_preconditioner(solver, created, error);
}
