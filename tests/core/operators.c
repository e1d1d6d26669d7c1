// Running out of memory at every step of building, applying, assembling and coarsening an operator.
#include "tests/core/allocations.h"
#include "tests/operator/points.h"
#include "tests/operator/scaled.h"

enum { NUM_RESULTS = 7 };

// The inputs, which are made while no allocation fails.
typedef struct {
  Box          fine, coarse;
  CeedOperator ops[3];
  CeedVector   ones, results[NUM_RESULTS];
} Problem;

static Problem problem_create(Ceed ceed) {
  Box     box     = {.ceed = ceed, .dim = 2, .cells = 2, .degree = 2, .points_1d = 3, .num_comp = 1};
  Problem problem = {.fine = box_build(box)};

  box.degree     = 1;
  problem.coarse = box_build(box);
  problem.ones   = new_random(ceed, 25);
  problem.ops[0] = box_scaled_mass(&problem.fine, 1);
  problem.ops[1] = box_poisson(&problem.fine);

  // At points and with a repeated node, the diagonal takes its longest way.
  const Box ring = box_build((Box){.ceed = ceed, .dim = 1, .cells = 1, .degree = 2, .points_1d = 3, .num_comp = 1, .is_periodic = true});

  problem.ops[2] = box_mass_at_points(&ring, (CeedInt[]){3}, problem.ones, problem.ones);
  for (int i = 0; i < NUM_RESULTS; i++) problem.results[i] = new_vector(ceed, 2 * 4 * 81, NULL);
  return problem;
}

static void problem_solve(Ceed ceed, const Problem *problem) {
  const CeedVector     *results = problem->results;
  CeedOperator          both, coarse, prolongation, inverse;
  CeedContextFieldLabel label;
  CeedSize              count;
  CeedInt              *rows, *cols;

  RETRY(CeedOperatorCreateComposite(ceed, &both));
  for (int i = 0; i < 2; i++) RETRY(CeedOperatorCompositeAddSub(both, problem->ops[i]));
  RETRY(CeedOperatorSetName(problem->ops[0], "mass"));
  RETRY(CeedOperatorGetContextFieldLabel(both, "factor", &label));
  RETRY(CeedOperatorSetContextDouble(both, label, &(double){2}));
  RETRY(CeedOperatorApply(both, problem->ones, results[0], NOW));
  RETRY(CeedOperatorApply(problem->ops[1], results[0], results[0], NOW));
  RETRY(CeedOperatorLinearAssemblePointBlockDiagonal(both, results[1], NOW));
  RETRY(CeedOperatorLinearAssembleDiagonal(problem->ops[2], results[2], NOW));
  RETRY(CeedOperatorLinearAssembleSymbolic(both, &count, &rows, &cols));
  free(rows);
  free(cols);
  RETRY(CeedOperatorSetQFunctionAssemblyReuse(problem->ops[0], true));
  RETRY(CeedOperatorLinearAssemble(both, results[3]));
  RETRY(CeedOperatorCompositeGetMultiplicity(both, 0, NULL, results[4]));
  RETRY(CeedOperatorMultigridLevelCreate(problem->ops[0], results[4], problem->coarse.restriction, problem->coarse.basis, &coarse,
                                         &prolongation, NULL));
  RETRY(CeedOperatorApply(prolongation, problem->ones, results[5], NOW));
  RETRY(CeedOperatorCreateFDMElementInverse(coarse, &inverse, NOW));
  RETRY(CeedOperatorApply(inverse, problem->ones, results[6], NOW));
  keep(both);
  keep(coarse);
  keep(prolongation);
  keep(inverse);
}

TEST(an_operator_call_that_ran_out_of_memory_can_be_repeated) {
  double expected[NUM_RESULTS];
  int    n = 0, left = 0;

  num_kept = 0;
  if (resource_compiles()) SKIP("each round would compile its kernels");
  for (; !left; n++) {
    Ceed own;

    test_note("allocation %d fails", n);
    test_seed(1);
    CHECK_OK(CeedInit(test_resource(), &own));
    CHECK_OK(CeedSetErrorHandler(keep(own), CeedErrorReturn));

    const Problem problem = problem_create(own);

    allocations_left = n;
    problem_solve(own, &problem);
    left             = allocations_left;
    allocations_left = 0;
    for (int i = 0; i < NUM_RESULTS; i++) {
      if (!n) expected[i] = dot(problem.results[i], problem.results[i]);
      CHECK_NEAR(dot(problem.results[i], problem.results[i]), expected[i], TEST_TOLERANCE);
    }
    kept_destroy();
  }
  CHECK(n > 50);
}
