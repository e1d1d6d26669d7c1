// Fails each host allocation and each call of a device's runtime in turn, in programs that use operators.
#include <sumfact-solvers.h>

#include "interface/core/ceed.h"
#include "tests/operator/points.h"
#include "tests/operator/scaled.h"
#include "tests/robustness/watch.h"

enum { NUM_RESULTS = 2, MAX_ENTRIES = 2 * 4 * 81 };

// What the programs start from, which is made while nothing fails.
typedef struct {
  Ceed         ceed;
  Box          fine, coarse;
  CeedOperator mass, poisson, at_points;
  CeedVector   x, results[NUM_RESULTS];
} Problem;

typedef void (*Program)(const Problem *);

// A device compiles a kernel for each shape, so there the problem has the shape that other tests use.
static Problem problem_create(Ceed ceed) {
  const CeedInt dim     = resource_compiles() ? 1 : 2;
  Box           box     = {.ceed = ceed, .dim = dim, .cells = 2, .degree = 2, .points_1d = 4, .num_comp = 1};
  Problem       problem = {.ceed = ceed, .fine = box_build(box)};

  box.degree      = 1;
  problem.coarse  = box_build(box);
  problem.x       = new_random(ceed, 25);
  problem.mass    = box_scaled_mass(&problem.fine, 1);
  problem.poisson = box_poisson(&problem.fine);

  // At points and with a repeated node, the diagonal takes its longest way.
  const Box ring = box_build((Box){.ceed = ceed, .dim = 1, .cells = 1, .degree = 2, .points_1d = 3, .num_comp = 1, .is_periodic = true});

  problem.at_points = box_mass_at_points(&ring, (CeedInt[]){3}, problem.x, problem.x);
  for (int i = 0; i < NUM_RESULTS; i++) problem.results[i] = new_vector(ceed, MAX_ENTRIES, test_allocate(MAX_ENTRIES, sizeof(CeedScalar)));
  return problem;
}

// Runs the program on a new Ceed, and gives the squared norms of its results. True if it got as far as the fault.
static bool round_run(Ceed keeper, Program program, FaultKind kind, int n, double norms[NUM_RESULTS]) {
  Ceed ceed;

  test_note("call %d of FaultKind %d fails", n, kind);
  test_seed(1);
  num_kept = 0;
  CHECK_OK(CeedInit(test_resource(), &ceed));
  CHECK_OK(CeedSetErrorHandler(ceed, CeedErrorReturn));
  device_watch(keeper);

  const Problem problem = problem_create(ceed);

  fault_arm(kind, n);
  program(&problem);

  const bool has_struck = !fault_is_pending();

  fault_arm(kind, 0);
  for (int i = 0; i < NUM_RESULTS; i++) norms[i] = dot(problem.results[i], problem.results[i]);
  // An object that is locked cannot be destroyed, and one that has leaked holds on to its Ceed.
  kept_destroy();
  CHECK(ceed->object.ref_count == 1);
  CHECK_OK(CeedDestroy(&ceed));
  device_unwatch(keeper);
  CHECK(num_device_blocks == 0);
  return has_struck;
}

// Every round must give the results of the first, in which nothing fails.
static void kind_sweep(Ceed keeper, Program program, FaultKind kind, bool reloads_modules) {
  double expected[NUM_RESULTS], norms[NUM_RESULTS];
  int    n = 0;

  round_run(keeper, program, kind, 0, expected);
  for (bool has_struck = true; has_struck;) {
    if (reloads_modules) device_forget_modules(keeper);
    has_struck = round_run(keeper, program, kind, ++n, norms);
    for (int i = 0; i < NUM_RESULTS; i++) CHECK_NEAR(norms[i], expected[i], TEST_TOLERANCE);
  }
  CHECK(n > 2);
}

static void faults_sweep(Ceed keeper, Program program) {
  if (resource_compiles() && !resource_is_device()) SKIP("each round would run the C compiler");
  kind_sweep(keeper, program, FAULT_HOST_ALLOCATION, false);
  if (resource_is_device()) kind_sweep(keeper, program, FAULT_RUNTIME_CALL, false);
}

static void apply_and_wait(const Problem *problem) {
  CeedRequest request;

  RETRY(CeedOperatorApply(problem->mass, problem->x, problem->results[0], &request));
}

// Here, as for a client, a source that does not compile is no error. A lack of memory must not pass for one, and leave the operator slow.
static void ask_for_route(const Problem *problem) {
  const SumfactOperatorInfo *info;

  problem->ceed->jit_must_succeed = false;
  RETRY(SumfactOperatorGetInfo(problem->mass, &info));
  CHECK(info->route == (resource_fuses() ? SUMFACT_ROUTE_FUSED : SUMFACT_ROUTE_STAGED));
}

static CeedOperator composite_build(const Problem *problem) {
  CeedOperator both;

  RETRY(CeedOperatorCreateComposite(problem->ceed, &both));
  RETRY(CeedOperatorCompositeAddSub(both, problem->mass));
  RETRY(CeedOperatorCompositeAddSub(both, problem->poisson));
  return keep(both);
}

static void apply_composite(const Problem *problem) {
  CeedOperator          both = composite_build(problem);
  CeedContextFieldLabel label;

  RETRY(CeedOperatorSetName(problem->mass, "mass"));
  RETRY(CeedOperatorGetContextFieldLabel(both, "factor", &label));
  RETRY(CeedOperatorSetContextDouble(both, label, &(double){2}));
  RETRY(CeedOperatorApply(both, problem->x, problem->results[0], NOW));
}

// A sum that a fault had left half done would be counted twice by the retry.
static void add_composite(const Problem *problem) {
  CeedOperator both = composite_build(problem);

  RETRY(CeedVectorSetValue(problem->results[0], 1));
  RETRY(CeedOperatorApplyAdd(both, problem->x, problem->results[0], NOW));
  RETRY(CeedOperatorLinearAssembleAddDiagonal(both, problem->results[0], NOW));
}

static void apply_staged(const Problem *problem) {
  problem->ceed->policy.is_staged = true;
  apply_composite(problem);
}

static void apply_in_fixed_order(const Problem *problem) {
  problem->ceed->policy.is_deterministic = true;
  apply_and_wait(problem);
}

// The calls that an operator is made of, with arrays that the client lends and takes back.
static void apply_by_hand(const Problem *problem) {
  const Box *box                   = &problem->fine;
  CeedScalar borrowed[MAX_ENTRIES] = {0}, norm;
  CeedVector nodes, points = problem->results[1];

  RETRY(CeedElemRestrictionCreateVector(box->restriction, NULL, &nodes));
  RETRY(CeedVectorSetArray(points, CEED_MEM_HOST, CEED_USE_POINTER, borrowed));
  RETRY(CeedElemRestrictionApply(box->restriction, CEED_NOTRANSPOSE, problem->x, nodes, NOW));
  RETRY(CeedBasisApply(box->basis, box->num_elem, CEED_NOTRANSPOSE, CEED_EVAL_GRAD, nodes, points));
  RETRY(CeedVectorNorm(points, CEED_NORM_2, &norm));
  RETRY(CeedVectorScale(points, norm));
  RETRY(CeedBasisApply(box->basis, box->num_elem, CEED_TRANSPOSE, CEED_EVAL_GRAD, points, nodes));
  RETRY(CeedElemRestrictionApply(box->restriction, CEED_TRANSPOSE, nodes, problem->results[0], NOW));
  RETRY(CeedVectorTakeArray(points, CEED_MEM_HOST, NULL));
  RETRY(CeedVectorSetArray(points, CEED_MEM_HOST, CEED_COPY_VALUES, borrowed));
  keep(nodes);
}

static void assemble(const Problem *problem) {
  CeedSize count;
  CeedInt *rows, *cols;

  RETRY(CeedOperatorLinearAssemblePointBlockDiagonal(problem->mass, problem->results[0], NOW));
  RETRY(CeedOperatorLinearAssembleSymbolic(problem->mass, &count, &rows, &cols));
  free(rows);
  free(cols);
  RETRY(CeedOperatorSetQFunctionAssemblyReuse(problem->mass, true));
  RETRY(CeedOperatorLinearAssemble(problem->mass, problem->results[1]));
}

static void coarsen(const Problem *problem) {
  CeedVector   multiplicity = problem->results[1];
  CeedOperator both         = composite_build(problem), coarse, prolongation, inverse;

  RETRY(CeedOperatorCompositeGetMultiplicity(both, 0, NULL, multiplicity));
  RETRY(CeedOperatorMultigridLevelCreate(problem->mass, multiplicity, problem->coarse.restriction, problem->coarse.basis, &coarse,
                                         &prolongation, NULL));
  RETRY(CeedOperatorApply(prolongation, problem->x, problem->results[0], NOW));
  RETRY(CeedOperatorCreateFDMElementInverse(coarse, &inverse, NOW));
  RETRY(CeedOperatorApply(inverse, problem->x, problem->results[1], NOW));
  keep(coarse);
  keep(prolongation);
  keep(inverse);
}

static void solve(const Problem *problem) {
  const CeedInt    fixed = 0;
  CeedOperator     transpose;
  CeedVector       solution;
  SumfactMultigrid multigrid;
  SumfactSolver    solver;

  RETRY(CeedVectorCreate(problem->ceed, problem->fine.length, &solution));
  RETRY(CeedVectorSetValue(solution, 0));
  RETRY(SumfactOperatorCreateTranspose(problem->mass, &transpose));
  RETRY(SumfactMultigridCreate(problem->mass, 1, &fixed, &multigrid));
  RETRY(SumfactMultigridAddBasis(multigrid, problem->coarse.restriction, problem->coarse.basis));
  RETRY(SumfactSolverCreate(transpose, SUMFACT_METHOD_GMRES, 1, &fixed, &solver));
  RETRY(SumfactSolverSetMultigrid(solver, multigrid));
  RETRY(SumfactSolverSetTolerances(solver, TEST_TOLERANCE / 100, 0, 100));
  RETRY(SumfactSolverSolve(solver, problem->x, solution, NULL));
  RETRY(CeedOperatorApply(problem->mass, solution, problem->results[0], NOW));
  keep(solution);
  keep(transpose);
  keep(multigrid);
  keep(solver);
}

static void work_at_points(const Problem *problem) {
  RETRY(CeedOperatorLinearAssembleDiagonal(problem->at_points, problem->results[0], NOW));
}

static void apply_in_place(const Problem *problem) {
  RETRY(CeedOperatorApply(problem->mass, problem->x, problem->results[0], NOW));
  RETRY(CeedOperatorApply(problem->mass, problem->results[0], problem->results[0], NOW));
}

TEST(a_module_that_a_fault_kept_from_loading_is_loaded_by_the_retry) {
  if (!resource_is_device()) SKIP("it is about device resources");
  kind_sweep(ceed, ask_for_route, FAULT_MODULE_ALLOCATION, true);
  kind_sweep(ceed, apply_and_wait, FAULT_RUNTIME_CALL, true);
}

TEST(a_composite_apply_survives_any_fault) { faults_sweep(ceed, apply_composite); }

TEST(a_first_sum_survives_any_fault) { faults_sweep(ceed, add_composite); }

TEST(a_staged_apply_survives_any_fault) { faults_sweep(ceed, apply_staged); }

TEST(a_deterministic_apply_survives_any_fault) { faults_sweep(ceed, apply_in_fixed_order); }

TEST(an_apply_by_hand_survives_any_fault) { faults_sweep(ceed, apply_by_hand); }

TEST(an_apply_in_place_survives_any_fault) { faults_sweep(ceed, apply_in_place); }

TEST(assembly_survives_any_fault) { faults_sweep(ceed, assemble); }

TEST(coarsening_survives_any_fault) { faults_sweep(ceed, coarsen); }

TEST(work_at_points_survives_any_fault) { faults_sweep(ceed, work_at_points); }

TEST(a_solve_survives_any_fault) {
  if (resource_compiles()) SKIP("a solve makes thousands of calls of the runtime, and each would be a round");
  faults_sweep(ceed, solve);
}
