/// @file
/// The torsion of a triangular bar, -div grad u = 1, on an unstructured mesh. docs/tutorial-c.md explains it. Usage: torsion [RESOURCE]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumfact-solvers.h>
#include <sumfact.h>

#include "area.h"

// Where the compiler ran, from which a device finds area.h. The Makefile sets it.
#ifndef SOURCE_ROOT
#define SOURCE_ROOT "."
#endif

enum { VERTICES = 6, CELLS = 4, DEGREE = 3, P = (DEGREE + 1) * (DEGREE + 2) / 2, ENTRIES = CELLS * P };

// What a mesh file gives: the vertices, each cell's corners anticlockwise, and whether the side opposite each corner is on the wall.
static CeedScalar    vertex_xy[2 * VERTICES] = {0, 0, 6, 0, 3, 5.196152422706632, 3, 0, 4.5, 2.598076211353316, 1.5, 2.598076211353316};
static const CeedInt corners[3 * CELLS]      = {0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5};
static const bool    is_on_wall[3 * CELLS]   = {0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0};

// One node of one cell. The key lists the cell's vertices in rising order, each as often as the node's index for it says.
typedef struct {
  CeedInt key[DEGREE];
  CeedInt place;  // in the offsets
} Entry;

static int compare_vertices(const void *a, const void *b) { return *(const CeedInt *)a - *(const CeedInt *)b; }
static int compare_keys(const void *a, const void *b) { return memcmp(a, b, sizeof(CeedInt[DEGREE])); }

// Gives entries with equal keys the same number, and returns the count of numbers.
static CeedInt nodes_number(const CeedInt indices[3 * P], CeedInt offsets[ENTRIES]) {
  static Entry entries[ENTRIES];
  CeedInt      num_nodes = 0;

  for (CeedInt place = 0; place < ENTRIES; place++) {
    const CeedInt cell = place / P, node = place % P;
    CeedInt       length = 0;

    for (CeedInt k = 0; k < 3; k++) {
      for (CeedInt i = 0; i < indices[3 * node + k]; i++) entries[place].key[length++] = corners[3 * cell + k];
    }
    qsort(entries[place].key, DEGREE, sizeof(CeedInt), compare_vertices);
    entries[place].place = place;
  }
  qsort(entries, ENTRIES, sizeof(Entry), compare_keys);
  for (CeedInt i = 0; i < ENTRIES; i++) {
    if (i == 0 || compare_keys(&entries[i - 1], &entries[i]) != 0) num_nodes++;
    offsets[entries[i].place] = num_nodes - 1;
  }
  return num_nodes;
}

// A node lies on the side opposite a corner if its index for that corner is 0. The list may repeat a node.
static CeedInt wall_list(const CeedInt indices[3 * P], const CeedInt offsets[ENTRIES], CeedInt fixed[2 * ENTRIES]) {
  CeedInt num_fixed = 0;

  for (CeedInt place = 0; place < ENTRIES; place++) {
    const CeedInt cell = place / P, node = place % P;

    for (CeedInt k = 0; k < 3; k++) {
      if (is_on_wall[3 * cell + k] && indices[3 * node + k] == 0) fixed[num_fixed++] = offsets[place];
    }
  }
  return num_fixed;
}

int main(int argc, char **argv) {
  Ceed ceed;
  CeedInit(argc > 1 ? argv[1] : "/cpu/self", &ceed);
  CeedAddJitSourceRoot(ceed, SOURCE_ROOT);

  static CeedInt indices[3 * P], offsets[ENTRIES], fixed[2 * ENTRIES];
  CeedInt        nodes_in_cell;
  SumfactSimplexGetNodes(ceed, CEED_TOPOLOGY_TRIANGLE, DEGREE, &nodes_in_cell, NULL, indices);
  const CeedInt num_nodes = nodes_number(indices, offsets);
  const CeedInt num_fixed = wall_list(indices, offsets, fixed);

  // The geometry has degree 1, so its nodes are the corners. Both bases have the same quadrature rule.
  CeedBasis x_basis, basis;
  CeedInt   Q;
  SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TRIANGLE, 2, 1, 2 * DEGREE, &x_basis);
  SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TRIANGLE, 1, DEGREE, 2 * DEGREE, &basis);
  CeedBasisGetNumQuadraturePoints(basis, &Q);

  static CeedInt      x_offsets[3 * CELLS];
  CeedElemRestriction x_restriction, restriction, at_points;
  for (CeedInt i = 0; i < 3 * CELLS; i++) x_offsets[i] = 2 * corners[i];
  CeedElemRestrictionCreate(ceed, CELLS, 3, 2, 1, 2 * (CeedSize)VERTICES, CEED_MEM_HOST, CEED_COPY_VALUES, x_offsets, &x_restriction);
  CeedElemRestrictionCreate(ceed, CELLS, P, 1, 1, num_nodes, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction);
  CeedElemRestrictionCreateStrided(ceed, CELLS, Q, 3, 3 * (CeedSize)CELLS * Q, CEED_STRIDES_BACKEND, &at_points);

  CeedVector x, metric, b, u, diagonal;
  CeedElemRestrictionCreateVector(x_restriction, &x, NULL);
  CeedElemRestrictionCreateVector(at_points, &metric, NULL);
  CeedVectorCreate(ceed, num_nodes, &b);
  CeedVectorCreate(ceed, num_nodes, &u);
  CeedVectorCreate(ceed, num_nodes, &diagonal);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, vertex_xy);

  // The Laplacian's two QFunctions come from the gallery, with their fields already declared.
  CeedQFunction qf_setup, qf_laplacian, qf_load;
  CeedOperator  setup, laplacian, load;
  CeedQFunctionCreateInteriorByName(ceed, "Poisson2DBuild", &qf_setup);
  CeedOperatorCreate(ceed, qf_setup, NULL, NULL, &setup);
  CeedOperatorSetField(setup, "dx", x_restriction, x_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(setup, "weights", CEED_ELEMRESTRICTION_NONE, x_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(setup, "qdata", at_points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(setup, x, metric, CEED_REQUEST_IMMEDIATE);

  CeedQFunctionCreateInteriorByName(ceed, "Poisson2DApply", &qf_laplacian);
  CeedOperatorCreate(ceed, qf_laplacian, NULL, NULL, &laplacian);
  CeedOperatorSetField(laplacian, "du", restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(laplacian, "qdata", at_points, CEED_BASIS_NONE, metric);
  CeedOperatorSetField(laplacian, "dv", restriction, basis, CEED_VECTOR_ACTIVE);

  // The load is the integral of each basis function, as in area.c.
  CeedQFunctionCreateInterior(ceed, 1, Area, Area_loc, &qf_load);
  CeedQFunctionAddInput(qf_load, "dx", 2 * 2, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf_load, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qf_load, "share", 1, CEED_EVAL_INTERP);
  CeedOperatorCreate(ceed, qf_load, NULL, NULL, &load);
  CeedOperatorSetField(load, "dx", x_restriction, x_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(load, "weight", CEED_ELEMRESTRICTION_NONE, x_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(load, "share", restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(load, x, b, CEED_REQUEST_IMMEDIATE);

  // With NULL for the result, a solve that does not converge is an error.
  SumfactSolver solver;
  CeedScalar    peak;
  CeedOperatorLinearAssembleDiagonal(laplacian, diagonal, CEED_REQUEST_IMMEDIATE);
  SumfactSolverCreate(laplacian, SUMFACT_METHOD_CG, num_fixed, fixed, &solver);
  SumfactSolverSetDiagonal(solver, diagonal);
  CeedVectorSetValue(u, 0);
  SumfactSolverSolve(solver, b, u, NULL);
  CeedVectorNorm(u, CEED_NORM_MAX, &peak);
  printf("unknowns: %d\npeak: %.4f\n", num_nodes, peak);

  SumfactSolverDestroy(&solver);
  CeedOperatorDestroy(&setup);
  CeedOperatorDestroy(&laplacian);
  CeedOperatorDestroy(&load);
  CeedQFunctionDestroy(&qf_setup);
  CeedQFunctionDestroy(&qf_laplacian);
  CeedQFunctionDestroy(&qf_load);
  CeedVectorDestroy(&x);
  CeedVectorDestroy(&metric);
  CeedVectorDestroy(&b);
  CeedVectorDestroy(&u);
  CeedVectorDestroy(&diagonal);
  CeedElemRestrictionDestroy(&x_restriction);
  CeedElemRestrictionDestroy(&restriction);
  CeedElemRestrictionDestroy(&at_points);
  CeedBasisDestroy(&x_basis);
  CeedBasisDestroy(&basis);
  CeedDestroy(&ceed);
  return 0;
}
