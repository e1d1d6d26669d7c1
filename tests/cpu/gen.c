// /cpu/self/gen: when it uses the recompiled function, and when the pointer.
#include <stdio.h>

#include "tests/cpu/problem.h"
#include "tests/cpu/qfunctions.h"

static Problem problem_with(CeedQFunctionUser function, const char *source) {
  return (Problem){3, 3, 4, CEED_GAUSS, 1, 20, CEED_EVAL_INTERP, .function = function, .source = source};
}

static Ceed gen_create(bool must_succeed) {
  setenv("CEED_JIT_ERROR_ON_FAILURE", must_succeed ? "true" : "false", 1);
  Ceed ceed = test_ceed("/cpu/self/gen");
  setenv("CEED_JIT_ERROR_ON_FAILURE", "true", 1);
  return ceed;
}

// Returns the locator of the function `Twice` in a new file with this text.
static const char *source_write(const char *text) {
  char *locator = test_allocate(4096, 1);
  snprintf(locator, 4096, "%s/a source's $name.h", test_folder());
  FILE *file = fopen(locator, "w");
  CHECK(file && fputs(text, file) >= 0 && !fclose(file));
  return strcat(locator, ":Twice");
}

static int pointer_calls;

static int Twice(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  pointer_calls++;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = 2 * in[0][i];
  return 0;
}

// Applies twice, and checks the result and the reason. Returns whether the second apply called Twice's pointer.
static bool applies_check(Ceed ceed, Problem problem, const char *phrase) {
  const Result truth = problem_result(test_ceed("/cpu/self/ref"), problem, APPLY);
  CeedOperator op    = problem_create(ceed, problem);
  const Result first = operator_result(op, APPLY, 1);
  results_check_near(first, truth);
  pointer_calls = 0;
  CHECK(!memcmp(first.values, operator_result(op, APPLY, 1).values, first.length * sizeof *first.values));
  CHECK_CONTAINS(operator_fused_info(op)->reason, phrase);
  CHECK(*phrase || !*operator_fused_info(op)->reason);
  CHECK_OK(CeedOperatorDestroy(&op));
  return pointer_calls > 0;
}

TEST_ONCE(a_source_that_is_only_c_replaces_the_pointer) {
  const char *source = source_write(
      "#include <ceed.h>\n"
      "CEED_QFUNCTION(Twice)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
      "  CeedScalar *restrict new = out[0];\n"
      "  for (CeedInt i = 0; i < Q; i++) new[i] = FACTOR * in[0][i];\n"
      "  return 0;\n"
      "}\n");
  Ceed ceed = gen_create(true);
  CHECK_OK(CeedAddJitDefine(ceed, "FACTOR=2"));
  CHECK(!applies_check(ceed, problem_with(Twice, source), ""));
}

TEST_ONCE(a_source_that_is_only_cpp_replaces_the_pointer) {
  const char *source = source_write(
      "#include <cmath>\n"
      "template <int N> inline CeedScalar times(const CeedScalar &x) { return std::sqrt(CeedScalar(N * N)) * x; }\n"
      "CEED_QFUNCTION(Twice)(void *, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
      "  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) out[0][i] = times<2>(in[0][i]);\n"
      "  return 0;\n"
      "}\n");
  CHECK(!applies_check(gen_create(true), problem_with(Twice, source), ""));
}

TEST_ONCE(the_settings_choose_the_compiler_and_its_options) {
  const char *source = source_write(
      "CEED_QFUNCTION(Twice)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
      "  CeedScalar *restrict new = out[0];\n"
      "  for (CeedInt i = 0; i < Q; i++) new[i] = (FIRST + SECOND) * in[0][i];\n"
      "  return 0;\n"
      "}\n");
  const Problem problem = problem_with(Twice, source);
  Ceed          ceed    = gen_create(false);

  CHECK_OK(CeedSetCpuJitOpt(ceed, " -O1  -DFIRST=3\t-DSECOND=-1"));
  CHECK_OK(CeedSetCpuJitCxx(ceed, "c++"));
  CHECK(!applies_check(ceed, problem, ""));
  CHECK_OK(CeedSetCpuJitCxx(ceed, "no such compiler"));
  CHECK(applies_check(ceed, problem, "'no such compiler', which the setting CpuJitCxx names"));
}

TEST_ONCE(vectorised_mathematics_agrees_with_the_pointer) { applies_check(gen_create(true), problem_with(Logarithm, Logarithm_loc), ""); }

TEST_ONCE(a_locator_of_another_function_leaves_the_pointer) {
  CHECK(applies_check(gen_create(true), problem_with(Twice, Stranger_loc), "gives different results"));
}

TEST_ONCE(agreement_on_zeros_proves_nothing) {
  const Problem problem = problem_with(Twice, Stranger_loc);
  CeedOperator  op      = problem_create(gen_create(true), problem);
  operator_result(op, APPLY, 0);
  results_check_near(operator_result(op, APPLY, 1), problem_result(test_ceed("/cpu/self/ref"), problem, APPLY));
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST_ONCE(the_trial_leaves_the_context_as_it_was) {
  CeedInt calls[2];
  for (int i = 0; i < 2; i++) {
    CeedOperator         op = problem_create(i ? gen_create(true) : test_ceed("/cpu/self"), problem_with(Counted, Counted_loc));
    CeedQFunctionContext context;
    const Mixing        *mixing;
    operator_result(op, APPLY, 1);
    CHECK_OK(CeedOperatorGetContext(op, &context));
    CHECK_OK(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, &mixing));
    calls[i] = mixing->calls;
    CHECK_OK(CeedQFunctionContextRestoreDataRead(context, &mixing));
    CHECK_OK(CeedQFunctionContextDestroy(&context));
    CHECK_OK(CeedOperatorDestroy(&op));
  }
  CHECK(calls[0] > 0 && calls[1] == calls[0]);
}

TEST_ONCE(a_source_that_is_missing_or_broken_leaves_the_pointer) {
  Ceed ceed = gen_create(false);
  CHECK(applies_check(ceed, problem_with(Twice, ""), "no source file"));
  CHECK(applies_check(ceed, problem_with(Twice, "no-such-file.h:Twice"), "no-such-file.h"));
  CHECK(applies_check(ceed, problem_with(Twice, source_write("\n\nint broken(;\n")), "name.h:3"));
}

TEST_ONCE(a_broken_source_is_an_error_on_request) {
  CeedOperator               op = problem_create(gen_create(true), problem_with(Twice, source_write("#error not today\n")));
  const SumfactOperatorInfo *info;
  CHECK_ERROR(SumfactOperatorGetInfo(op, &info), CEED_ERROR_BACKEND, "not today");
  CHECK_OK(CeedOperatorDestroy(&op));
}
