// The solvers' test problem, and dense linear algebra that shares no code with the library.
#pragma once

#include <sumfact-solvers.h>

#include "tests/harness/harness.h"
#include "tests/solver/qfunctions.h"

#define IS_DOUBLE (CEED_SCALAR_TYPE == CEED_SCALAR_FP64)
// What the tests ask of a solve, and the error that this leaves.
#define SOLVE_TOLERANCE (IS_DOUBLE ? 1e-10 : 1e-5)
#define SOLVE_ERROR     (IS_DOUBLE ? 1e-7 : 2e-3)

extern const Coupling definite, advected, saddle;

// A square of `cells` by `cells` quadrilaterals of degree 2, with 3 by 3 points, and the space of degree 1 on it. The left side is
// constrained in both components, and the right side in the first.
typedef struct {
  Ceed                 ceed;
  CeedInt              cells, length, num_constrained, *constrained;
  CeedElemRestriction  restrictions[2];  // fine, coarse
  CeedBasis            bases[2];
  CeedVector           coefficient;  // starts as ones
  CeedQFunctionContext context;
  CeedOperator         op;
  CeedVector           b, x;
} Problem;

// Components are interleaved unless `is_blocked`.
Problem problem_create(Ceed ceed, CeedInt cells, Coupling coupling, bool is_blocked);
void    problem_destroy(Problem *problem);
// Gives `b` random values times `scale`, and `x` random values at the constrained unknowns and zeros at the others.
void problem_draw(const Problem *problem, double scale);

SumfactSolver problem_solver(const Problem *problem, SumfactMethod method);
// With the level of degree 1.
SumfactMultigrid problem_multigrid(const Problem *problem);
// Solves, and checks that the solver converged.
const SumfactSolverResult *problem_solve(const Problem *problem, SumfactSolver solver);
// The same, and checks the solution against a dense solve.
const SumfactSolverResult *problem_check_solve(const Problem *problem, SumfactSolver solver);

// These results are freed after the test.
CeedScalar *vector_values(CeedVector vector);
// By rows, from applies to unit vectors.
double *dense_from_operator(Ceed ceed, CeedOperator op);
