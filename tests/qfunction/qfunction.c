// QFunctions: their fields, source and view, and applying them to vectors.
#include "tests/qfunction/functions.h"
#include "tests/vector/vectors.h"

// As in ceed/cuda.h and ceed/hip.h, which need the vendors' headers.
struct CUfunc_st;
struct ihipModuleSymbol_t;
int CeedQFunctionSetCUDAUserFunction(CeedQFunction qf, struct CUfunc_st *f);
int CeedQFunctionSetHIPUserFunction(CeedQFunction qf, struct ihipModuleSymbol_t *f);

static CeedQFunction swap_create(Ceed ceed, const char *source, CeedInt output_size) {
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 4, Swap, source, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 2, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", output_size, CEED_EVAL_GRAD));
  return qf;
}

static void check_swaps(CeedQFunction qf) {
  Ceed       ceed = CeedQFunctionReturnCeed(qf);
  CeedVector u = VECTOR(ceed, 1, 2, 3, 4, 5, 6, 7, 8), v = vector_from(ceed, 8, NULL);

  CHECK_OK(CeedQFunctionApply(qf, 4, &u, &v));
  CHECK_VECTOR(v, 5, 6, 7, 8, 1, 2, 3, 4);
  DESTROY_VECTORS(u, v);
}

TEST(a_refused_apply_changes_and_locks_nothing) {
  CeedQFunction qf = swap_create(ceed, Swap_loc, 2);
  CeedVector    u = VECTOR(ceed, 1, 2, 3, 4, 5, 6, 7, 8), v = VECTOR(ceed, 0, 0, 0, 0, 0, 0, 0, 0, 9), unset = vector_from(ceed, 8, NULL);

  CHECK_ERROR(CeedQFunctionApply(qf, 3, &u, &v), CEED_ERROR_DIMENSION, "points 3 must be a non-negative multiple of the vector length 4");
  CHECK_ERROR(CeedQFunctionApply(qf, -4, &u, &v), CEED_ERROR_DIMENSION, "points -4");
  CHECK_ERROR(CeedQFunctionApply(qf, 8, &u, &v), CEED_ERROR_DIMENSION, "'u' has length 8");
  CHECK_ERROR(CeedQFunctionApply(qf, 4, &u, &u), CEED_ERROR_ACCESS, "also that of another field");
  CHECK_ERROR(CeedQFunctionApply(qf, 4, &unset, &v), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedQFunctionApply(qf, 4, &u, &(CeedVector){NULL}), CEED_ERROR_MINOR, "field 'v'");
  CHECK_ERROR(CeedQFunctionApply(qf, 4, NULL, &v), CEED_ERROR_MINOR, "'u'");
  CHECK_ERROR(CeedQFunctionApply(CEED_QFUNCTION_NONE, 4, &u, &v), CEED_ERROR_MINOR, "");
  CHECK_OK(CeedQFunctionApply(qf, 0, &u, &v));
  CHECK_VECTOR(v, 0, 0, 0, 0, 0, 0, 0, 0, 9);
  CHECK_OK(CeedQFunctionApply(qf, 4, &u, &v));
  CHECK_VECTOR(v, 5, 6, 7, 8, 1, 2, 3, 4, 9);
  CHECK_ERROR(CeedQFunctionAddInput(qf, "late", 1, CEED_EVAL_NONE), CEED_ERROR_MAJOR, "'late'");
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(u, v, unset);
}

TEST(an_error_of_the_function_fails_the_call_on_the_host) {
  CeedQFunction qf = swap_create(ceed, Swap_loc, 2);
  CeedVector    u = VECTOR(ceed, 1, 0, 3, 4, 5, 6, 7, 8), v = vector_from(ceed, 8, NULL);

  if (resource_has_device())
    CHECK_OK(CeedQFunctionApply(qf, 4, &u, &v));
  else
    CHECK_ERROR(CeedQFunctionApply(qf, 4, &u, &v), CEED_ERROR_BACKEND, "'Swap' returned the error 42");
  check_swaps(qf);
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(u, v);
}

// A Ceed on which a function that does not compile takes the host route.
static Ceed lenient_ceed(void) {
  setenv("CEED_JIT_ERROR_ON_FAILURE", "false", 1);
  Ceed ceed = test_ceed(test_resource());

  setenv("CEED_JIT_ERROR_ON_FAILURE", "true", 1);
  return ceed;
}

TEST(without_its_source_the_host_function_runs_and_a_device_warns_once) {
  CeedQFunction qf = swap_create(lenient_ceed(), "missing.h:Swap", 2);

  check_swaps(qf);
  if (resource_has_device()) CHECK_CONTAINS(test_output(), "missing.h");
  check_swaps(qf);
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST(an_operator_pads_to_the_vector_length_with_real_points) {
  Ceed                lenient = lenient_ceed();
  CeedVector          u = VECTOR(lenient, 1, 2, 3, 4, 5, 6), v = vector_from(lenient, 6, NULL);
  CeedQFunction       qf;
  CeedElemRestriction restriction;
  CeedOperator        op;

  CHECK_OK(CeedQFunctionCreateInterior(lenient, 4, Swap, "", &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedElemRestrictionCreateStrided(lenient, 1, 3, 2, 6, (CeedInt[]){1, 3, 6}, &restriction));
  CHECK_OK(CeedOperatorCreate(lenient, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "u", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "v", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE));
  CHECK_VECTOR(v, 4, 5, 6, 1, 2, 3);
  if (resource_has_device()) CHECK_CONTAINS(test_output(), "runs on the host");
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(u, v);
}

TEST_ONCE(memcheck_reports_an_output_that_is_not_written) {
  Ceed          ceed = test_ceed("/cpu/self/memcheck");
  CeedQFunction qf   = swap_create(ceed, Swap_loc, 3);
  CeedVector    u = VECTOR(ceed, 1, 2, 3, 4, 5, 6, 7, NAN), v = vector_from(ceed, 12, NULL);

  CHECK_ERROR(CeedQFunctionApply(qf, 4, &u, &v), CEED_ERROR_BACKEND, "did not write component 2 of output 'v' at point 0");
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(u, v);
}

TEST_ONCE(a_kernel_for_another_runtime_is_ignored) {
  CeedQFunction qf = swap_create(test_ceed("/cpu/self"), Swap_loc, 2);

  CHECK_OK(CeedQFunctionSetCUDAUserFunction(qf, (struct CUfunc_st *)&qf));
  CHECK_OK(CeedQFunctionSetHIPUserFunction(qf, (struct ihipModuleSymbol_t *)&qf));
  check_swaps(qf);
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST_ONCE(fields_follow_the_rules_and_freeze_when_read) {
  CeedQFunction       qf = swap_create(test_ceed("/cpu/self/ref"), Swap_loc, 2);
  CeedQFunctionField *inputs, *outputs;
  CeedInt             num_inputs, num_outputs, size;
  CeedEvalMode        mode;
  const char         *name;
  bool                is_frozen;

  CHECK_ERROR(CeedQFunctionAddInput(qf, "v", 1, CEED_EVAL_NONE), CEED_ERROR_MINOR, "'v' is taken");
  CHECK_ERROR(CeedQFunctionAddInput(qf, "w", 2, CEED_EVAL_WEIGHT), CEED_ERROR_DIMENSION, "not 2");
  CHECK_ERROR(CeedQFunctionAddOutput(qf, "w", 1, CEED_EVAL_WEIGHT), CEED_ERROR_DIMENSION, "CEED_EVAL_WEIGHT");
  CHECK_ERROR(CeedQFunctionAddInput(qf, "w", 1, (CeedEvalMode)3), CEED_ERROR_MINOR, "CeedEvalMode 3");
  for (char field[] = "field a"; field[6] < 'a' + CEED_FIELD_MAX - 1; field[6]++)
    CHECK_OK(CeedQFunctionAddInput(qf, field, 1, CEED_EVAL_NONE));
  CHECK_ERROR(CeedQFunctionAddInput(qf, "w", 1, CEED_EVAL_WEIGHT), CEED_ERROR_MINOR, "at most 16 inputs");
  CHECK_OK(CeedQFunctionGetNumArgs(qf, &num_inputs, NULL));
  CHECK_OK(CeedQFunctionIsImmutable(qf, &is_frozen));
  CHECK(num_inputs == 16 && !is_frozen);
  CHECK_OK(CeedQFunctionGetFields(qf, NULL, &inputs, &num_outputs, &outputs));
  CHECK_OK(CeedQFunctionFieldGetName(inputs[2], &name));
  CHECK_OK(CeedQFunctionFieldGetSize(outputs[0], &size));
  CHECK_OK(CeedQFunctionFieldGetEvalMode(outputs[0], &mode));
  CHECK(num_outputs == 1 && !strcmp(name, "field b") && size == 2 && mode == CEED_EVAL_GRAD);
  CHECK_ERROR(CeedQFunctionAddOutput(qf, "w", 1, CEED_EVAL_NONE), CEED_ERROR_MAJOR, "immutable");
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

TEST_ONCE(the_source_is_split_at_its_last_colon_and_found_late) {
  Ceed          ceed = test_ceed("/cpu/self/ref");
  CeedQFunction qf = swap_create(ceed, "functions.h:Swap", 2), none = swap_create(ceed, "", 2), odd = swap_create(ceed, "c:/a.h:f", 2);
  const char   *path, *name;

  CHECK_ERROR(CeedQFunctionGetSourcePath(qf, &path), CEED_ERROR_MAJOR, "functions.h");
  CHECK_OK(CeedAddJitSourceRoot(ceed, "tests/qfunction/"));
  CHECK_OK(CeedQFunctionGetSourcePath(qf, &path));
  CHECK_OK(CeedQFunctionGetKernelName(odd, &name));
  CHECK(!strcmp(path, "tests/qfunction/functions.h") && !strcmp(name, "f"));
  CHECK_OK(CeedQFunctionGetSourcePath(none, &path));
  CHECK_OK(CeedQFunctionGetName(none, &name));
  CHECK(!path && !*name);
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedQFunctionDestroy(&none));
  CHECK_OK(CeedQFunctionDestroy(&odd));
  CHECK_ERROR(CeedQFunctionCreateInterior(ceed, 1, Swap, "functions.h", &qf), CEED_ERROR_INCOMPLETE, "'functions.h'");
  CHECK_ERROR(CeedQFunctionCreateInterior(ceed, 0, Swap, "", &qf), CEED_ERROR_DIMENSION, "not 0");
}

TEST_ONCE(a_function_describes_and_prints_itself) {
  Ceed              ceed = test_ceed("/cpu/self/ref"), owner;
  CeedQFunction     qf = swap_create(ceed, Swap_loc, 2), copy = NULL;
  CeedQFunctionUser function;
  CeedInt           length, tabs;
  CeedSize          unset, flops;

  CHECK_OK(CeedQFunctionReferenceCopy(qf, &copy));
  CHECK_OK(CeedQFunctionReference(qf));
  CHECK_OK(CeedQFunctionDestroy(&(CeedQFunction){qf}));
  CHECK_OK(CeedQFunctionSetNumViewTabs(qf, 1));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedQFunctionGetNumViewTabs(copy, &tabs));
  CHECK_OK(CeedQFunctionGetCeed(copy, &owner));
  CHECK_OK(CeedQFunctionGetUserFunction(copy, &function));
  CHECK_OK(CeedQFunctionGetVectorLength(copy, &length));
  CHECK_OK(CeedQFunctionGetFlopsEstimate(copy, &unset));
  CHECK_OK(CeedQFunctionSetUserFlopsEstimate(copy, 12));
  CHECK_ERROR(CeedQFunctionSetUserFlopsEstimate(copy, -3), CEED_ERROR_INCOMPATIBLE, "not -3");
  CHECK_OK(CeedQFunctionGetFlopsEstimate(copy, &flops));
  CHECK(tabs == 1 && owner == ceed && function == Swap && length == 4 && unset == -1 && flops == 12);
  CHECK_OK(CeedQFunctionAddInput(copy, "w", 1, CEED_EVAL_WEIGHT));
  CHECK_VIEW(CeedQFunctionView(copy, stdout),
             "  User CeedQFunction - Swap\n"
             "    2 input fields:\n"
             "      Input field 0:\n        Name: \"u\"\n        Size: 2\n        EvalMode: \"interpolation\"\n"
             "      Input field 1:\n        Name: \"w\"\n        Size: 1\n        EvalMode: \"quadrature weights\"\n"
             "    1 output field:\n"
             "      Output field 0:\n        Name: \"v\"\n        Size: 2\n        EvalMode: \"gradient\"\n");
  CHECK_OK(CeedQFunctionDestroy(&copy));
  CHECK_OK(CeedDestroy(&owner));
}
