// What bindings use: QFunctions from text, and starting a Ceed with no handler.
#include "tests/harness/harness.h"

static const char cube[] =
    "#include <ceed/types.h>\n"
    "CEED_QFUNCTION(cube)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
    "  for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i] * in[0][i] * in[0][i];\n"
    "  return 0;\n"
    "}\n";

TEST(qfunction_from_text_runs_with_no_pointer_or_file) {
  CeedScalar    values[] = {0, 1, 2, 3}, sum;
  CeedQFunction qf;
  CeedVector    u, v;

  CHECK_OK(SumfactQFunctionCreateFromSource(ceed, cube, "cube", &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedVectorCreate(ceed, 3, &u));
  CHECK_OK(CeedVectorCreate(ceed, 3, &v));
  CHECK_OK(CeedVectorSetArray(u, CEED_MEM_HOST, CEED_USE_POINTER, values + 1));
  CHECK_OK(CeedQFunctionApply(qf, 3, &u, &v));
  CHECK_OK(CeedVectorNorm(v, CEED_NORM_1, &sum));
  CHECK(sum == 36);
  CHECK_OK(CeedVectorDestroy(&u));
  CHECK_OK(CeedVectorDestroy(&v));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST_ONCE(qfunction_from_bad_text_is_refused_with_the_cause) {
  Ceed          ceed = test_ceed("/cpu/self");
  CeedQFunction qf   = NULL;

  CHECK_ERROR(SumfactQFunctionCreateFromSource(ceed, NULL, "cube", &qf), CEED_ERROR_MINOR, "'source'");
  CHECK_ERROR(SumfactQFunctionCreateFromSource(ceed, cube, "cube()", &qf), CEED_ERROR_MINOR, "C identifier");
  CHECK_ERROR(SumfactQFunctionCreateFromSource(ceed, "\nint broken = undeclared;", "cube", &qf), CEED_ERROR_BACKEND, "generated:2");
  CHECK(!qf);
}

TEST_ONCE(try_init_gives_the_reason_and_calls_no_handler) {
  const char *reason;
  Ceed        ceed;

  unsetenv("CEED_ERROR_HANDLER");
  const int refused = SumfactTryInit("/cpu/shelf", &ceed, &reason);

  setenv("CEED_ERROR_HANDLER", "return", 1);
  CHECK(refused == CEED_ERROR_MAJOR);
  CHECK_CONTAINS(reason, "No suitable backend: /cpu/shelf");
  CHECK_OK(SumfactTryInit("/cpu/self", &ceed, &reason));
  CHECK(!*reason);
  CHECK_OK(CeedDestroy(&ceed));
}
