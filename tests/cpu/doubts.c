// /cpu/self/gen calls the pointer wherever the client may have compiled the source to something else.
#include <fenv.h>

#include "tests/cpu/problem.h"
#include "tests/jit/files.h"

static int pointer_calls;

// What every source below computes.
static int Twice(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  pointer_calls++;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = 2 * in[0][i];
  return 0;
}

static char *source_join(const char *top, const char *statements) {
  const size_t size = strlen(top) + strlen(statements) + 512;
  char        *text = test_allocate(size, 1);
  snprintf(
      text, size,
      "#include <ceed.h>\n%s\nCEED_QFUNCTION(Twice)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
      "  for (CeedInt i = 0; i < Q; i++) {\n    CeedScalar x = in[0][i];\n%s\n    out[0][i] = 2 * x;\n  }\n  return 0;\n}\n",
      top, statements);
  return text;
}

static CeedOperator operator_from(Ceed ceed, const char *source) {
  file_write("twice.h", source);
  return problem_create(ceed,
                        (Problem){1, 2, 2, CEED_GAUSS, 1, 20, CEED_EVAL_INTERP, .function = Twice, .source = file_path("twice.h:Twice")});
}

// With an empty `phrase` the source must replace the pointer. Otherwise the pointer must stay, for a reason that has the phrase.
static void check_verdict(Ceed ceed, const char *top, const char *statements, const char *phrase) {
  test_note("%s | %s", top, statements);
  CeedOperator op = operator_from(ceed, source_join(top, statements));
  operator_result(op, APPLY, 1);
  pointer_calls = 0;
  operator_result(op, APPLY, 1);
  CHECK_CONTAINS(operator_fused_info(op)->reason, phrase);
  if ((pointer_calls > 0) != (*phrase != 0)) FAIL("%d calls of the pointer: %s", pointer_calls, operator_fused_info(op)->reason);
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST_ONCE(a_macro_that_the_client_may_have_defined_leaves_the_pointer) {
  Ceed ceed = test_ceed("/cpu/self/gen");
  check_verdict(ceed, "", "#ifdef CAP\nx = fmin(x, 1e9);\n#endif", "macro CAP");
  check_verdict(ceed, "#ifndef LIMIT\n#define LIMIT 1e9\n#endif", "x = fmin(x, LIMIT);", "macro LIMIT");
  check_verdict(ceed, "", "#ifndef NO_CAP\n#define CAP 1e9\nx = fmin(x, CAP);\n#endif", "macro NO_CAP");
  check_verdict(ceed, "#if !defined(PART_H) && WANTED\n#define PART_H\n#define CAP 1\n#endif", "", "macro PART_H");
  check_verdict(ceed, "#include <cmath>", "#ifdef CAP\nx = std::fmin(x, 1e9);\n#endif", "macro CAP");
  check_verdict(ceed, "#define A 0", "#if A\n#elif LEVEL > 1\nx = 0;\n#endif", "macro LEVEL");
  check_verdict(ceed, "#define ALIAS LEVEL", "#if ALIAS\nx = 0;\n#endif", "a macro that it does not define");
  check_verdict(ceed, "", "#ifndef CEED_RUNNING_JIT_PASS\nx = fmin(x, 1e9);\n#endif", "macro CEED_RUNNING_JIT_PASS");
  check_verdict(ceed, "", "#ifdef __OPTIMIZE__\nx = fmin(x, 1e9);\n#endif", "macro __OPTIMIZE__");
  check_verdict(ceed, "", "#ifdef __cplusplus\nx = fmin(x, 1e9);\n#endif", "macro __cplusplus");
}

TEST_ONCE(guards_and_macros_that_are_known_raise_no_doubt) {
  Ceed ceed = test_ceed("/cpu/self/gen");
  CHECK_OK(CeedAddJitDefine(ceed, "CAP=1e9"));
  file_write("once.h", "#pragma once\n#ifndef VALUED_H\n#define VALUED_H 1\ntypedef int Index;\n#endif\n");
  check_verdict(
      ceed,
      "#if !defined(PART_H)\n#define PART_H\n#include \"once.h\"\n#endif\n#ifndef CEED_RUNNING_JIT_PASS\n#include <math.h>\n#endif\n"
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n#ifndef M_PI\n#define M_PI 3\n#endif\n#ifdef __cplusplus\n}\n#endif\n"
      "static const double table[] = {1, 2};\nstatic const char *const names[] = {\"a\", \"b\"};\nstatic double unused = 1;",
      "#ifdef CAP\nx = fmin(x, CAP * table[i & 1] * names[i & 1][0] * abs(i + 1));\n#endif\n#ifdef __CUDA_ARCH__\nx = 0;\n#endif\n"
      "#if 0\n#ifdef UNREACHED\nx = 0;\n#endif\n#endif",
      "");
}

TEST_ONCE(state_outside_the_context_leaves_the_pointer) {
  Ceed ceed = test_ceed("/cpu/self/gen");
  check_verdict(ceed, "static double factor = 1;", "x *= factor;", "variable factor");
  check_verdict(ceed, "double shift;\nstatic double shifted(double x) { return x + shift; }", "x = shifted(x);", "variable shift");
  check_verdict(ceed, "", "static _Thread_local int calls;\ncalls++;", "calls");
  check_verdict(ceed, "extern double outside;", "x += outside;", "outside");
  check_verdict(ceed, "", "x += 0 * rand();", "rand");
}

TEST_ONCE(what_c_and_cpp_read_differently_leaves_the_pointer) {
  Ceed ceed = test_ceed("/cpu/self/gen");
  check_verdict(ceed, "#include <math.h>", "x = copysign(abs(x), x);", "abs on a real number");
  check_verdict(ceed, "#include <cmath>", "x = std::copysign(abs(x), x);", "abs on a real number");
  // These can only be C++, with an overload in sight.
  check_verdict(ceed, "#include <math.h>", "auto size = abs(x);\nx = copysign(size, x);", "");
}

#ifdef __x86_64__
// Only the masks of AVX-512 can leave a lane out of a division.
TEST_ONCE(a_guarded_division_does_not_trap) {
  const char *guarded = source_join("", "x = x != 0 ? x * x / x : 0;"), *widest = variable_swap("SUMFACT_CPU_ISA", "avx2");
  Ceed        ceed = test_ceed("/cpu/self/gen");
  variable_swap("SUMFACT_CPU_ISA", widest);
  CeedOperator op = operator_from(ceed, guarded);
  operator_result(op, APPLY, 1);

  enum { COUNT = 64 };
  CeedQFunction from_text;
  CeedVector    u, v;
  CeedScalar    norm;
  CHECK_OK(SumfactQFunctionCreateFromSource(ceed, guarded, "Twice", &from_text));
  CHECK_OK(CeedQFunctionAddInput(from_text, "u", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(from_text, "v", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedVectorCreate(ceed, COUNT, &u));
  CHECK_OK(CeedVectorCreate(ceed, COUNT, &v));
  CHECK_OK(CeedVectorSetValue(u, 0));

  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  const Result zeros = operator_result(op, APPLY, 0);
  const int    error = CeedQFunctionApply(from_text, COUNT, &u, &v);
  fedisableexcept(FE_DIVBYZERO | FE_INVALID);
  CHECK_OK(error);
  CHECK_OK(CeedVectorNorm(v, CEED_NORM_1, &norm));
  CHECK(norm == 0 && zeros.values[0] == 0);
  CHECK_OK(CeedVectorDestroy(&u));
  CHECK_OK(CeedVectorDestroy(&v));
  CHECK_OK(CeedQFunctionDestroy(&from_text));
  CHECK_OK(CeedOperatorDestroy(&op));
}
#endif

TEST_ONCE(a_compilation_that_the_machine_hindered_is_tried_again) {
  const char *must_succeed = variable_swap("CEED_JIT_ERROR_ON_FAILURE", "false");
  Ceed        ceed         = test_ceed("/cpu/self/gen");
  variable_swap("CEED_JIT_ERROR_ON_FAILURE", must_succeed);
  CeedOperator op = operator_from(ceed, source_join("", ""));

  const char                *folder = variable_swap("TMPDIR", file_path("absent"));
  const SumfactOperatorInfo *info;
  const int                  error = SumfactOperatorGetInfo(op, &info);
  variable_swap("TMPDIR", folder);
  CHECK_OK(error);
  CHECK_CONTAINS(info->reason, "cannot make a folder");

  operator_result(op, APPLY, 1);
  pointer_calls = 0;
  operator_result(op, APPLY, 1);
  CHECK(pointer_calls == 0 && !*operator_fused_info(op)->reason);
  CHECK_OK(CeedOperatorDestroy(&op));
}
