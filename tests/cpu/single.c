// The fused route on floats, inside a double-precision build.
#include "interface/operator/lowering.h"
#include "tests/cpu/problem.h"
#include "tests/cpu/qfunctions.h"

enum { BOTH = CEED_EVAL_INTERP | CEED_EVAL_GRAD };

static const CeedScalar *floats_make(const CeedScalar *values, CeedSize length) {
  float *floats = test_allocate(length, sizeof *floats);
  for (CeedSize i = 0; i < length; i++) floats[i] = (float)values[i];
  return (const CeedScalar *)floats;
}

// Applies the operator to the input of operator_result, and then adds the same once more.
static const float *apply_twice_in_single(CeedOperator op, CeedSize length) {
  const Backend *backend = CeedOperatorReturnCeed(op)->backend;
  FusedRoute     answer  = {0};
  CHECK_OK(lowering_update(op));
  Plan plan            = op->lowering->plan;
  plan.shape.is_single = true;
  CHECK(backend->fuses_single);
  CHECK_OK(backend->fuse(&plan, TASK_APPLY, &answer));
  CHECK(answer.route);

  float            *out      = memset(test_allocate(length, sizeof *out), -1, length * sizeof *out);
  Bindings          bindings = {.out = {{(CeedScalar *)out, length, true}}};
  const CeedScalar *data;
  CeedSize          data_length;
  test_seed(2);
  bindings.in[0] = floats_make(test_random_array(length), length);
  CHECK_OK(CeedVectorGetLength(plan.in_vectors[1], &data_length));
  CHECK_OK(CeedVectorGetArrayRead(plan.in_vectors[1], CEED_MEM_HOST, &data));
  bindings.in[1] = floats_make(data, data_length);
  CHECK_OK(CeedVectorRestoreArrayRead(plan.in_vectors[1], &data));
  CHECK_OK(CeedQFunctionGetContextData(plan.qf, CEED_MEM_HOST, &bindings.context));
  for (int run = 0; run < 3; run++) {
    bindings.out[0].overwrite = run < 2;
    CHECK_OK(backend->run(answer.route, &plan, &bindings));
  }
  CHECK_OK(CeedQFunctionRestoreContextData(plan.qf, &bindings.context));
  backend->unfuse(answer.route, &plan);
  return out;
}

static void single_check(const char *resource, Problem problem) {
  const Result truth   = problem_result(test_ceed("/cpu/self/ref"), problem, APPLY);
  CeedOperator op      = problem_create(test_ceed(resource), problem);
  const float *values  = apply_twice_in_single(op, truth.length);
  double       largest = 0;
  for (CeedSize i = 0; i < truth.length; i++) largest = fmax(largest, fabs(truth.values[i]));
  for (CeedSize i = 0; i < truth.length; i++) CHECK_NEAR(values[i] / largest, 2 * truth.values[i] / largest, 1e-5);
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST_ONCE(single_precision_matches_plain_loops_on_every_instruction_set) {
  if (CEED_EPSILON > 1e-10) SKIP("the build is in single precision");
  const Problem problems[] = {
      {3, 2, 3, CEED_GAUSS, 1, 37, CEED_EVAL_GRAD, .is_shuffled = true},
      {3, 5, 5, CEED_GAUSS_LOBATTO, 3, 19, BOTH, .is_blocked = false},
      {3, 6, 7, CEED_GAUSS, 1, 17, CEED_EVAL_GRAD, .is_blocked = false},
      {3, 4, 3, CEED_GAUSS, 2, 5, BOTH, SIGNED, .is_blocked = true},
      {2, 3, 3, CEED_GAUSS, 3, 5001, CEED_EVAL_INTERP, .band = 40, .grain = 1},
      {3, 5, 5, CEED_GAUSS, 1, 35, CEED_EVAL_GRAD, .has_uniform_data = true},
      {0, 20, 23, CEED_GAUSS, 1, 45, CEED_EVAL_INTERP | CEED_EVAL_CURL, TRIDIAGONAL, .is_blocked = false},
  };
  for (int set = 0; set < 3; set++) {
    setenv("SUMFACT_CPU_ISA", (const char *[]){"baseline", "avx2", "avx512"}[set], 1);
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
      test_note("set %d, problem %zu", set, i);
      single_check((i + set) % 2 ? "/cpu/self" : "/cpu/self:threads=3", problems[i]);
    }
  }
  single_check("/cpu/self/gen", problems[1]);
  unsetenv("SUMFACT_CPU_ISA");
}
