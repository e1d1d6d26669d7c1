/// @file
/// Solves a bake-off problem with a manufactured solution, and reports the error and the speed.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "examples/solve/equation.h"
#include "examples/solve/levels.h"
#include "examples/solve/options.h"
#include "examples/solve/qfunctions.h"

// Where the compiler ran, from which the QFunctions' sources are named. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

// One more than the default saves two iterations in ten, and costs a little less.
enum { SMOOTHING_STEPS = 4 };

// The library calls this on any error, so no other code here looks at what a call returns.
static int library_fail(Ceed ceed, const char *file, int line, const char *function, int code, const char *format, va_list *args) {
  char message[4096];

  (void)ceed, (void)file, (void)line, (void)code;
  vsnprintf(message, sizeof message, format, *args);
  fail("%s: %s", function, message);
}

static double seconds_now(void) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Writes a legacy VTK structured grid whose points are the nodes, and closes the file.
static void solution_write(const Space *space, CeedVector u, FILE *file, const char *path) {
  const CeedScalar *values;
  CeedScalar        x[3];

  fprintf(file, "# vtk DataFile Version 3.0\nsolve\nASCII\nDATASET STRUCTURED_GRID\n");
  fprintf(file, "DIMENSIONS %d %d %d\nPOINTS %td double\n", space->nodes[0], space->nodes[1], space->nodes[2], space->num_nodes);
  for (CeedSize node = 0; node < space->num_nodes; node++) {
    space_locate(space, node, x);
    fprintf(file, "%.9g %.9g %.9g\n", x[0], x[1], x[2]);
  }
  fprintf(file, "POINT_DATA %td\n", space->num_nodes);
  CeedVectorGetArrayRead(u, CEED_MEM_HOST, &values);
  for (int is_error = 0; is_error < 2; is_error++) {
    fprintf(file, "SCALARS %s double %d\nLOOKUP_TABLE default\n", is_error ? "error" : "u", space->num_comp);
    for (CeedSize node = 0; node < space->num_nodes; node++) {
      space_locate(space, node, x);
      for (CeedInt c = 0; c < space->num_comp; c++)
        fprintf(file, "%.9g\n", values[node * space->num_comp + c] - (is_error ? exact_solution(space->mesh.dim, c, x, 1) : 0));
    }
  }
  CeedVectorRestoreArrayRead(u, &values);
  if (ferror(file) || fclose(file)) fail("cannot write %s: %s", path, strerror(errno));
}

// The discrete problem on one mesh.
typedef struct {
  Space        space;
  Geometry     geometry;
  CeedSize     num_fixed;
  CeedInt     *fixed;  ///< the unknowns with a Dirichlet condition
  CeedOperator op;
  CeedVector   load, u;
} System;

static System system_create(Ceed ceed, const Options *options, Mesh mesh, CeedOperator *pending) {
  const Problem *problem       = options->problem;
  const CeedInt  num_points_1d = options->degree + (problem->is_collocated ? 1 : 2);
  System         system        = {.space    = space_create(ceed, mesh, options->degree, problem->num_comp),
                                  .geometry = geometry_create(ceed, mesh, options->degree, pending)};

  if (problem->is_poisson) system.fixed = space_list_boundary(&system.space, &system.num_fixed);
  system.op   = equation_create_operator(&system.space, &system.geometry, problem->is_poisson, num_points_1d,
                                       problem->is_collocated ? CEED_GAUSS_LOBATTO : CEED_GAUSS);
  system.load = equation_create_load(&system.space, &system.geometry, problem->is_poisson);
  system.u    = equation_create_start(&system.space, system.num_fixed, system.fixed);
  return system;
}

static void system_destroy(System *system) {
  CeedVectorDestroy(&system->u);
  CeedVectorDestroy(&system->load);
  CeedOperatorDestroy(&system->op);
  free(system->fixed);
  geometry_destroy(&system->geometry);
  space_destroy(&system->space);
}

static void solver_set_jacobi(SumfactSolver solver, const System *system) {
  CeedVector diagonal = space_create_vector(&system->space);

  CeedOperatorLinearAssembleDiagonal(system->op, diagonal, CEED_REQUEST_ORDERED);
  SumfactSolverSetDiagonal(solver, diagonal);
  CeedVectorDestroy(&diagonal);
}

// Returns the number of levels. A preconditioner need not be exact, so even the finest level has a cheaper operator.
static int solver_set_multigrid(SumfactSolver solver, const System *system, const Problem *problem) {
  const Space *space = &system->space;

  SumfactMultigrid multigrid;
  CeedOperator     finest = NULL;

  if (problem->is_collocated)
    CeedOperatorReferenceCopy(system->op, &finest);
  else
    finest = equation_create_approximation(space, &system->geometry, problem->is_poisson);
  SumfactMultigridCreate(finest, system->num_fixed, system->fixed, &multigrid);
  SumfactMultigridSetSmoother(multigrid, SUMFACT_SMOOTHER_DIAGONAL, SMOOTHING_STEPS);
  const int num_levels = 1 + levels_add(multigrid, space, &system->geometry, problem->is_poisson);

  SumfactSolverSetMultigrid(solver, multigrid);
  SumfactMultigridDestroy(&multigrid);
  CeedOperatorDestroy(&finest);
  return num_levels;
}

// Shows the residual relative to the first, which it keeps in `data`.
static int progress_show(void *data, CeedInt iteration, CeedScalar residual) {
  CeedScalar *first = data;

  if (iteration == 0) *first = residual;
  fprintf(stderr, "\riteration %d, residual %.1e ", iteration, *first > 0 ? residual / *first : 0);
  return 0;
}

// Returns the number of iterations, or ends the program.
static int system_solve(const System *system, SumfactSolver solver, const Options *options) {
  const bool                 shows_progress = isatty(STDERR_FILENO);
  const SumfactSolverResult *result;
  CeedScalar                 first;

  SumfactSolverSetTolerances(solver, options->tolerance, 0, options->max_iterations);
  SumfactSolverSetMonitor(solver, shows_progress ? progress_show : NULL, &first);
  SumfactSolverSolve(solver, system->load, system->u, &result);
  if (shows_progress) fputs("\r\033[K", stderr);
  if (result->stop != SUMFACT_STOP_CONVERGED) fail("%s, since --tolerance is %g", result->message, options->tolerance);
  return result->iterations;
}

// Solves on one mesh, prints the results, and returns the error. `output` may be NULL.
static double mesh_solve(Ceed ceed, const Options *options, Mesh mesh, FILE *output) {
  const double               start      = seconds_now();
  CeedOperator               pending    = NULL;
  System                     system     = system_create(ceed, options, mesh, &pending);
  const CeedSize             dofs       = system.space.length;
  int                        num_levels = 1;
  const SumfactSolverResult *result;
  SumfactSolver              solver;

  SumfactSolverCreate(system.op, SUMFACT_METHOD_CG, system.num_fixed, system.fixed, &solver);

  if (options->preconditioner == PRECONDITIONER_MULTIGRID) num_levels = solver_set_multigrid(solver, &system, options->problem);
  pending_run(&pending);
  if (options->preconditioner == PRECONDITIONER_JACOBI) solver_set_jacobi(solver, &system);
  printf("cells: %d\ndofs: %td\nlevels: %d\n", mesh_count_cells(mesh), dofs, num_levels);
  // A solve of no iterations changes nothing, but takes the memory and builds the kernels, which belongs to the set-up.
  SumfactSolverSetTolerances(solver, 0, 0, 0);
  SumfactSolverSolve(solver, system.load, system.u, &result);
  const double ready      = seconds_now();
  const int    iterations = system_solve(&system, solver, options);
  const double seconds    = seconds_now() - ready;

  SumfactSolverDestroy(&solver);
  const double error = equation_measure_error(&system.space, &system.geometry, system.u);

  printf("iterations: %d\nl2 error: %.6e\n", iterations, error);
  printf("setup seconds: %.4g\nsolve seconds: %.4g\n", ready - start, seconds);
  printf("throughput: %.4g million dofs x iterations / s\n", 1e-6 * (double)dofs * iterations / seconds);
  if (output) solution_write(&system.space, system.u, output, options->output);
  system_destroy(&system);
  return error;
}

int main(int argc, char **argv) {
  const Options options = options_parse(argc, argv);
  const char   *resource;
  Ceed          ceed;
  FILE         *output = NULL;

  // A wrong resource is the user's mistake, and deserves a message without a core dump.
  setenv("CEED_ERROR_HANDLER", "return", 1);
  if (CeedInit(options.resource, &ceed))
    fail("the resource %s is unknown or unusable here. Try /cpu/self or /auto; sumfact-info lists the devices", options.resource);
  CeedSetErrorHandler(ceed, library_fail);
  CeedAddJitSourceRoot(ceed, SOURCE_ROOT);
  if (options.output && !(output = fopen(options.output, "w"))) fail("cannot write %s: %s", options.output, strerror(errno));
  CeedGetResource(ceed, &resource);
  printf("resource: %s\nproblem: %s\ndimension: %d\ndegree: %d\n", resource, options.problem->name, options.dim, options.degree);
  printf("preconditioner: %s\n", preconditioner_names[options.preconditioner]);

  // A study ends near the size that was asked for.
  Mesh   mesh       = mesh_choose(options.dim, options.kershaw, options.degree,
                                  options.dofs / options.problem->num_comp / exp2(options.dim * (options.num_meshes - 1)));
  double last_error = 0;

  for (int i = 1; i <= options.num_meshes; i++, mesh = mesh_refine(mesh)) {
    if (options.num_meshes > 1) printf("\nmesh: %d\n", i);
    const double error = mesh_solve(ceed, &options, mesh, i == options.num_meshes ? output : NULL);

    if (i > 1) printf("order: %.2f\n", log2(last_error / error));
    last_error = error;
  }
  CeedDestroy(&ceed);
  return 0;
}
