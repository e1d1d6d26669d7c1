/// @file
/// Solves a bake-off problem with a manufactured solution, and reports the error and the speed.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "examples/solve/equation.h"
#include "examples/solve/qfunctions.h"
#include "examples/solve/system.h"

// Where the compiler ran, from which the QFunctions' sources are named. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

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

// Solves on one mesh, prints the results, and returns the error. `output` may be NULL.
static double mesh_solve(Ceed ceed, const Options *options, Mesh mesh, FILE *output) {
  const double   start  = seconds_now();
  System         system = system_create(ceed, options, mesh);
  const CeedSize dofs   = system.space.length;

  printf("cells: %d\ndofs: %td\nlevels: %d\n", mesh_count_cells(mesh), dofs, system.num_levels);
  const double ready      = seconds_now();
  const int    iterations = system_solve(&system, options);
  const double seconds    = seconds_now() - ready;

  SumfactSolverDestroy(&system.solver);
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
