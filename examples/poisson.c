/// @file
/// Heat in the wall of a pipe, from a mesh to a file for ParaView. docs/tutorial-c.md explains it. Usage: poisson [RESOURCE [CELLS]]
#include "poisson.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sumfact-solvers.h>

// Where the compiler ran, from which a device finds poisson.h. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

enum {
  DEGREE    = 4,
  POINTS    = DEGREE + 2,  // of the quadrature, in each direction of a cell
  OUTSIDE   = 20,          // the temperature of the outer wall
  MAX_CELLS = 4096,        // a side, so that the offsets fit a CeedInt
};

// The nodes form a grid with `side` nodes in each direction. Node j * side + i is the i-th from the bore, on the j-th ray.
static CeedVector coordinates_create(Ceed ceed, CeedInt cells) {
  const CeedInt side = cells * DEGREE + 1;
  CeedScalar    lobatto[DEGREE + 1], *xy;
  CeedVector    coordinates;

  CeedLobattoQuadrature(DEGREE + 1, lobatto, NULL);
  CeedVectorCreate(ceed, 2 * (CeedSize)side * side, &coordinates);
  CeedVectorGetArrayWrite(coordinates, CEED_MEM_HOST, &xy);
  for (CeedSize node = 0; node < (CeedSize)side * side; node++) {
    const CeedSize   i = node % side, j = node / side, cell_i = i / DEGREE, cell_j = j / DEGREE;
    const CeedScalar radius = 1 + (cell_i + (1 + lobatto[i % DEGREE]) / 2) / cells;
    const CeedScalar angle  = acos(0.) * (cell_j + (1 + lobatto[j % DEGREE]) / 2) / cells;

    xy[2 * node]     = radius * cos(angle);
    xy[2 * node + 1] = radius * sin(angle);
  }
  CeedVectorRestoreArray(coordinates, &xy);
  return coordinates;
}

typedef struct {
  CeedElemRestriction restriction;
  CeedBasis           basis;
} Space;

// Lagrange elements on the cells if dim is 2, or on the edges along the bore if it is 1. A node's components lie side by side.
static Space space_create(Ceed ceed, CeedInt cells, CeedInt dim, CeedInt degree, CeedInt components) {
  const CeedInt side = cells * degree + 1, P = degree + 1;
  const CeedInt cells_across = dim == 2 ? cells : 1, nodes_across = dim == 2 ? P : 1;
  const CeedInt num_elements = cells * cells_across, element_size = P * nodes_across;
  CeedInt      *offsets = malloc(sizeof(CeedInt) * num_elements * element_size);
  Space         space;

  if (!offsets) abort();
  for (CeedInt element = 0; element < num_elements; element++) {
    for (CeedInt n = 0; n < element_size; n++) {
      const CeedInt i = element % cells_across * degree + n % nodes_across;
      const CeedInt j = element / cells_across * degree + n / nodes_across;

      offsets[element * element_size + n] = (j * side + i) * components;
    }
  }
  CeedElemRestrictionCreate(ceed, num_elements, element_size, components, 1, (CeedSize)side * side * components, CEED_MEM_HOST,
                            CEED_OWN_POINTER, offsets, &space.restriction);
  CeedBasisCreateTensorH1Lagrange(ceed, dim, components, P, POINTS, CEED_GAUSS, &space.basis);
  return space;
}

static void space_destroy(Space *space) {
  CeedElemRestrictionDestroy(&space->restriction);
  CeedBasisDestroy(&space->basis);
}

static CeedOperator stiffness_create(Ceed ceed, CeedInt cells, CeedVector coordinates, CeedQFunctionContext physics) {
  Space               geometry = space_create(ceed, cells, 2, DEGREE, 2), scalar = space_create(ceed, cells, 2, DEGREE, 1);
  const CeedInt       num_cells = cells * cells, num_points = POINTS * POINTS;
  CeedElemRestriction at_points;
  CeedVector          metric;
  CeedQFunction       qf_metric, qf_conduct;
  CeedOperator        setup, stiffness;

  // Room for 3 numbers at each quadrature point, in a layout that the library chooses.
  CeedElemRestrictionCreateStrided(ceed, num_cells, num_points, 3, 3 * (CeedSize)num_cells * num_points, CEED_STRIDES_BACKEND, &at_points);
  CeedElemRestrictionCreateVector(at_points, &metric, NULL);

  // The first operator runs once, and fills that room.
  CeedQFunctionCreateInterior(ceed, 1, Metric, Metric_loc, &qf_metric);
  CeedQFunctionSetContext(qf_metric, physics);
  CeedQFunctionAddInput(qf_metric, "dx", 2 * 2, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf_metric, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qf_metric, "metric", 3, CEED_EVAL_NONE);
  CeedOperatorCreate(ceed, qf_metric, NULL, NULL, &setup);
  CeedOperatorSetField(setup, "dx", geometry.restriction, geometry.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(setup, "weight", CEED_ELEMRESTRICTION_NONE, geometry.basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(setup, "metric", at_points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(setup, coordinates, metric, CEED_REQUEST_IMMEDIATE);

  // The second stands for the stiffness matrix.
  CeedQFunctionCreateInterior(ceed, 1, Conduct, Conduct_loc, &qf_conduct);
  CeedQFunctionAddInput(qf_conduct, "du", 2, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf_conduct, "metric", 3, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(qf_conduct, "dv", 2, CEED_EVAL_GRAD);
  CeedOperatorCreate(ceed, qf_conduct, NULL, NULL, &stiffness);
  CeedOperatorSetField(stiffness, "du", scalar.restriction, scalar.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(stiffness, "metric", at_points, CEED_BASIS_NONE, metric);
  CeedOperatorSetField(stiffness, "dv", scalar.restriction, scalar.basis, CEED_VECTOR_ACTIVE);

  // An operator keeps alive what it uses.
  CeedOperatorDestroy(&setup);
  CeedQFunctionDestroy(&qf_metric);
  CeedQFunctionDestroy(&qf_conduct);
  CeedVectorDestroy(&metric);
  CeedElemRestrictionDestroy(&at_points);
  space_destroy(&geometry);
  space_destroy(&scalar);
  return stiffness;
}

// Adds to `b` the integral of the source over the cells if dim is 2, or that of the inflow over the bore if it is 1.
static void load_add(Ceed ceed, CeedInt cells, CeedInt dim, CeedVector coordinates, CeedQFunctionContext physics, CeedVector b) {
  Space         geometry = space_create(ceed, cells, dim, DEGREE, 2), scalar = space_create(ceed, cells, dim, DEGREE, 1);
  CeedQFunction qf;
  CeedOperator  load;

  if (dim == 2)
    CeedQFunctionCreateInterior(ceed, 1, Source, Source_loc, &qf);
  else
    CeedQFunctionCreateInterior(ceed, 1, Inflow, Inflow_loc, &qf);
  CeedQFunctionSetContext(qf, physics);
  CeedQFunctionAddInput(qf, "x", 2, CEED_EVAL_INTERP);
  CeedQFunctionAddInput(qf, "dx", dim * 2, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP);
  CeedOperatorCreate(ceed, qf, NULL, NULL, &load);
  CeedOperatorSetField(load, "x", geometry.restriction, geometry.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(load, "dx", geometry.restriction, geometry.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(load, "weight", CEED_ELEMRESTRICTION_NONE, geometry.basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(load, "v", scalar.restriction, scalar.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorApplyAdd(load, coordinates, b, CEED_REQUEST_IMMEDIATE);

  CeedOperatorDestroy(&load);
  CeedQFunctionDestroy(&qf);
  space_destroy(&geometry);
  space_destroy(&scalar);
}

// Solves for the temperatures `u`, and says whether that worked.
static bool solve(Ceed ceed, CeedInt cells, CeedOperator stiffness, CeedVector b, CeedVector u) {
  const CeedInt              side  = cells * DEGREE + 1;
  CeedInt                   *fixed = malloc(sizeof(CeedInt) * side);
  SumfactMultigrid           multigrid;
  SumfactSolver              solver;
  const SumfactSolverResult *result;

  // The last node of each ray is on the outer wall. `u` gives its value there, and the first guess elsewhere.
  if (!fixed) abort();
  for (CeedInt j = 0; j < side; j++) fixed[j] = j * side + side - 1;
  CeedVectorSetValue(u, OUTSIDE);

  SumfactMultigridCreate(stiffness, side, fixed, &multigrid);
  for (CeedInt degree = DEGREE / 2; degree >= 1; degree /= 2) {
    Space coarse = space_create(ceed, cells, 2, degree, 1);

    SumfactMultigridAddBasis(multigrid, coarse.restriction, coarse.basis);
    space_destroy(&coarse);
  }

  SumfactSolverCreate(stiffness, SUMFACT_METHOD_CG, side, fixed, &solver);
  SumfactSolverSetMultigrid(solver, multigrid);
  SumfactSolverSolve(solver, b, u, &result);
  const bool has_converged = result->stop == SUMFACT_STOP_CONVERGED;
  if (has_converged)
    printf("unknowns: %d\niterations: %d\n", side * side, result->iterations);
  else
    fprintf(stderr, "%s\n", result->message);

  SumfactSolverDestroy(&solver);
  SumfactMultigridDestroy(&multigrid);
  free(fixed);
  return has_converged;
}

static double exact_temperature(const Physics *physics, double x, double y) {
  const double r = hypot(x, y), f = physics->source, q = physics->inflow;
  const double mean = f / 4 * (4 - r * r) + (q - f / 2) * log(2 / r);
  const double wave = q * 64 / 257 * (pow(r, -4) - pow(r, 4) / 256) * cos(4 * atan2(y, x));

  return OUTSIDE + (mean + wave) / physics->conductivity;
}

static void write_vtk(const char *path, CeedInt side, const CeedScalar *xy, const CeedScalar *values) {
  const CeedInt num_nodes = side * side;
  FILE         *file      = fopen(path, "w");

  if (!file) {
    perror(path);
    exit(1);
  }
  fprintf(file, "# vtk DataFile Version 3.0\npipe\nASCII\nDATASET STRUCTURED_GRID\nDIMENSIONS %d %d 1\n", side, side);
  fprintf(file, "POINTS %d double\n", num_nodes);
  for (CeedSize node = 0; node < num_nodes; node++) fprintf(file, "%g %g 0\n", xy[2 * node], xy[2 * node + 1]);
  fprintf(file, "POINT_DATA %d\nSCALARS u double 1\nLOOKUP_TABLE default\n", num_nodes);
  for (CeedSize node = 0; node < num_nodes; node++) fprintf(file, "%g\n", values[node]);
  fclose(file);
}

static void report(const Physics *physics, CeedInt side, CeedVector coordinates, CeedVector u) {
  const CeedScalar *xy, *values;
  double            error = 0;

  CeedVectorGetArrayRead(coordinates, CEED_MEM_HOST, &xy);
  CeedVectorGetArrayRead(u, CEED_MEM_HOST, &values);
  for (CeedSize node = 0; node < (CeedSize)side * side; node++) {
    error = fmax(error, fabs(values[node] - exact_temperature(physics, xy[2 * node], xy[2 * node + 1])));
  }
  printf("at (1, 0): %.2f\nlargest error: %.1e\n", values[0], error);
  write_vtk("pipe.vtk", side, xy, values);
  CeedVectorRestoreArrayRead(coordinates, &xy);
  CeedVectorRestoreArrayRead(u, &values);
}

int main(int argc, char **argv) {
  const char *resource = argc > 1 ? argv[1] : "/cpu/self";
  const long  cells    = argc > 2 ? strtol(argv[2], NULL, 10) : 8;

  if (cells < 1 || cells > MAX_CELLS) {
    fprintf(stderr, "The number of cells a side must be from 1 to %d\n", MAX_CELLS);
    return 1;
  }

  const CeedInt        side    = cells * DEGREE + 1;
  Physics              physics = {.conductivity = 50, .source = 2000, .inflow = 5000};
  Ceed                 ceed;
  CeedQFunctionContext context;
  CeedVector           b, u;

  CeedInit(resource, &ceed);
  CeedAddJitSourceRoot(ceed, SOURCE_ROOT);
  CeedQFunctionContextCreate(ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof physics, &physics);

  CeedVector   coordinates = coordinates_create(ceed, cells);
  CeedOperator stiffness   = stiffness_create(ceed, cells, coordinates, context);

  CeedVectorCreate(ceed, (CeedSize)side * side, &b);
  CeedVectorSetValue(b, 0);
  load_add(ceed, cells, 2, coordinates, context, b);
  load_add(ceed, cells, 1, coordinates, context, b);

  CeedVectorCreate(ceed, (CeedSize)side * side, &u);
  const bool is_solved = solve(ceed, cells, stiffness, b, u);
  if (is_solved) report(&physics, side, coordinates, u);

  CeedVectorDestroy(&u);
  CeedVectorDestroy(&b);
  CeedOperatorDestroy(&stiffness);
  CeedVectorDestroy(&coordinates);
  CeedQFunctionContextDestroy(&context);
  CeedDestroy(&ceed);
  return is_solved ? 0 : 1;
}
