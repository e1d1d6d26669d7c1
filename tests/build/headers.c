// What the public headers define themselves: macros and inline functions.
#include "tests/harness/harness.h"

#if !CEED_VERSION_GE(0, 13, 0) || !CEED_VERSION_GE(1, 0, 0) || CEED_VERSION_GE(1, 0, 1)
#error "clients test the version in #if"
#endif

static int check_positive(Ceed ceed, int value) {
  CeedCheck(value > 0, ceed, CEED_ERROR_DIMENSION, "%d is not positive", value);
  return CEED_ERROR_SUCCESS;
}

static int check_both(Ceed ceed, int first, int second) {
  CeedCall(check_positive(ceed, first));
  CeedCallBackend(check_positive(ceed, second));
  return CEED_ERROR_SUCCESS;
}

static int error_swallow(Ceed ceed, const char *file, int line, const char *function, int code, const char *format, va_list *args) {
  return CEED_ERROR_SUCCESS;
}

TEST_ONCE(checking_macros_return_the_first_error) {
  Ceed ceed = test_ceed("/cpu/self/ref");

  CHECK_OK(check_both(ceed, 1, 1));
  CHECK_ERROR(check_both(ceed, -1, -2), CEED_ERROR_DIMENSION, "check_positive(): -1 is not positive");
  CHECK_ERROR(check_both(ceed, 1, -2), CEED_ERROR_BACKEND, "-2 is not positive");
  CHECK_OK(CeedSetErrorHandler(ceed, error_swallow));
  CHECK(CeedError(ceed, CEED_ERROR_ACCESS, "unheard") == CEED_ERROR_ACCESS);
}

int negate_rs(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[0][i] = -in[0][i];
  return 0;
}

CEED_QFUNCTION_RUST(negate)

TEST_ONCE(qfunction_macros_define_the_function_and_its_locator) {
  CeedScalar a = 1, b = 2;

  CeedScalarSwap(a, b);
  CHECK_OK(negate(NULL, 1, (const CeedScalar *[]){&a}, (CeedScalar *[]){&b}));
  CHECK(a == 2 && b == -2);
  CHECK(!strcmp(negate_loc, __FILE__ ":negate"));
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

TEST_ONCE(former_names_of_the_composite_functions_work) {
  Ceed                ceed = test_ceed("/cpu/self/ref");
  CeedQFunction       qf;
  CeedElemRestriction rstr;
  CeedOperator        composite, sub, found, *list;
  CeedVector          multiplicity;
  CeedInt             count;
  CeedScalar          total;

  CHECK_OK(CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_NONE, CEED_EVAL_NONE, &qf));
  CHECK_OK(CeedElemRestrictionCreate(ceed, 1, 2, 1, 1, 3, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){0, 2}, &rstr));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &sub));
  CHECK_OK(CeedOperatorSetField(sub, "input", rstr, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(sub, "output", rstr, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetName(sub, "ends"));
  CHECK_OK(CeedVectorCreate(ceed, 3, &multiplicity));

  CHECK_OK(CeedCompositeOperatorCreate(ceed, &composite));
  CHECK_OK(CeedCompositeOperatorAddSub(composite, sub));
  CHECK_OK(CeedCompositeOperatorGetNumSub(composite, &count));
  CHECK_OK(CeedCompositeOperatorGetSubList(composite, &list));
  CHECK_OK(CeedCompositeOperatorGetSubByName(composite, "ends", &found));
  CHECK_OK(CeedCompositeOperatorGetMultiplicity(composite, 0, NULL, multiplicity));
  CHECK_OK(CeedVectorNorm(multiplicity, CEED_NORM_1, &total));
  CHECK(count == 1 && list[0] == sub && found == sub && total == 2);

  CHECK_OK(CeedVectorDestroy(&multiplicity));
  CHECK_OK(CeedOperatorDestroy(&composite));
  CHECK_OK(CeedOperatorDestroy(&sub));
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}
