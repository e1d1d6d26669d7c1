// Builds and runs the test operators.
#include "tests/cpu/problem.h"

#include "tests/cpu/qfunctions.h"

static CeedBasis basis_create(Ceed ceed, Problem problem) {
  CeedBasis basis;
  if (problem.dense_space) {
    return dense_tensor_create(
        ceed, (DenseTensor){problem.dense_space, problem.dim, problem.P, problem.Q, problem.num_comp, .scaling = problem.scaling});
  }
  if (problem.dim) {
    CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, problem.dim, problem.num_comp, problem.P, problem.Q, problem.rule, &basis));
    return basis;
  }
  const size_t      size   = (size_t)3 * problem.P * problem.Q;
  const CeedScalar *tables = test_random_array(2 * size);
  CHECK_OK(
      CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_TET, problem.num_comp, problem.P, problem.Q, tables, tables + size, tables, tables, &basis));
  return basis;
}

// An element's nodes come in runs of 1 to 6 consecutive ones, which start anywhere, so elements overlap in every way.
static CeedElemRestriction restriction_create(Ceed ceed, Problem problem, CeedInt size) {
  const CeedInt ne = problem.num_elem, nc = problem.num_comp, num_common = ne * size / 2 + 6;
  const CeedInt num_nodes = num_common + (problem.has_huddles ? (ne / 4 + 1) * 3 : 0), stride = problem.is_blocked ? num_nodes : 1;
  CeedInt      *offsets = test_allocate((size_t)ne * size, sizeof *offsets);
  CeedInt8     *turns   = test_allocate((size_t)ne * size, 3);
  bool         *signs   = test_allocate((size_t)ne * size, sizeof *signs);
  for (CeedInt e = 0; e < ne; e++) {
    for (CeedInt n = 0, run = 0; n < size; run++) {
      const CeedInt near   = CeedIntMin(e * size / 2, num_common - 6 - problem.band);
      const CeedInt length = problem.is_shuffled ? 1 : problem.has_huddles ? 2 + (run > 0) : run % 6 + 1;
      CeedInt       first =
          problem.band ? (near + test_random_int(0, problem.band)) / problem.grain * problem.grain : test_random_int(0, num_common - 6);
      if (problem.has_huddles) first = run ? first + 3 * (run - 1) : num_common + e / 4 * 3 + e / 2 % 2;
      for (CeedInt i = 0; i < length && n < size; i++) offsets[e * size + size - ++n] = (first + i) * (problem.is_blocked ? 1 : nc);
    }
  }
  for (CeedInt i = 0; i < ne * size; i++) signs[i] = test_random() < 0;
  for (CeedInt i = 0; i < 3 * ne * size; i++) turns[i] = (CeedInt8)(i % (3 * size) % 5 ? test_random_int(-2, 2) : 0);

  const CeedSize      length = (CeedSize)nc * num_nodes;
  CeedElemRestriction r;
  if (problem.turning == PLAIN)
    CHECK_OK(CeedElemRestrictionCreate(ceed, ne, size, nc, stride, length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &r));
  if (problem.turning == SIGNED)
    CHECK_OK(CeedElemRestrictionCreateOriented(ceed, ne, size, nc, stride, length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, signs, &r));
  if (problem.turning == TRIDIAGONAL)
    CHECK_OK(
        CeedElemRestrictionCreateCurlOriented(ceed, ne, size, nc, stride, length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, turns, &r));
  return r;
}

static CeedQFunction qfunction_create(Ceed ceed, Problem problem, CeedBasis basis) {
  Mixing               mixing = {.failure = problem.failure};
  CeedQFunction        qf;
  CeedQFunctionContext context;
  CHECK_OK(CeedQFunctionCreateInterior(ceed, problem.vector_length ? problem.vector_length : 1, problem.function ? problem.function : Mix,
                                       problem.function ? problem.source : Mix_loc, &qf));
  for (CeedEvalMode mode = CEED_EVAL_INTERP; mode <= CEED_EVAL_CURL; mode *= 2) {
    CeedInt rows;
    if (!(problem.modes & mode)) continue;
    CHECK_OK(CeedBasisGetNumQuadratureComponents(basis, mode, &rows));
    mixing.sizes[mixing.num_fields++] = rows * problem.num_comp;
    CHECK_OK(CeedQFunctionAddInput(qf, mode == CEED_EVAL_INTERP ? "u" : "du", rows * problem.num_comp, mode));
    CHECK_OK(CeedQFunctionAddOutput(qf, mode == CEED_EVAL_INTERP ? "v" : "dv", rows * problem.num_comp, mode));
  }
  CHECK_OK(CeedQFunctionAddInput(qf, "data", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof mixing, &mixing));
  CHECK_OK(CeedQFunctionSetContext(qf, context));
  CHECK_OK(CeedQFunctionContextDestroy(&context));
  return qf;
}

static void data_attach(Ceed ceed, CeedOperator op, Problem problem, CeedInt Q) {
  const CeedInt       num_elem = problem.num_elem, varied[3] = {1, Q, 2 * Q};
  const CeedInt       uniform[3] = {0, problem.is_blocked ? num_elem : 1, problem.is_blocked ? 1 : 2};
  const CeedSize      length     = (CeedSize)num_elem * 2 * Q;
  CeedElemRestriction restriction;
  CeedVector          data;
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, num_elem, Q, 2, length, problem.has_uniform_data ? uniform : varied, &restriction));
  CHECK_OK(CeedVectorCreate(ceed, length, &data));
  CeedScalar *values = test_random_array(length);
  for (CeedSize e = 1; problem.has_patterned_data && e < num_elem; e++) {
    const CeedScalar number = test_random();
    for (CeedInt q = 0; q < Q; q++) values[e * 2 * Q + q] = values[q] / 3 * number;
  }
  CHECK_OK(CeedVectorSetArray(data, CEED_MEM_HOST, CEED_COPY_VALUES, values));
  CHECK_OK(CeedOperatorSetField(op, "data", restriction, CEED_BASIS_NONE, data));
  CHECK_OK(CeedVectorDestroy(&data));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
}

CeedOperator problem_create(Ceed ceed, Problem problem) {
  CeedOperator op;
  CeedInt      size, Q;
  test_seed(1);
  CeedBasis basis = basis_create(ceed, problem);
  CHECK_OK(CeedBasisGetNumNodes(basis, &size));
  CHECK_OK(CeedBasisGetNumQuadraturePoints(basis, &Q));
  CeedElemRestriction restriction = restriction_create(ceed, problem, size);
  CeedQFunction       qf          = qfunction_create(ceed, problem, basis);
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  for (int i = 0; i < 4; i++) {
    if (!(problem.modes & (i < 2 ? CEED_EVAL_INTERP : ~CEED_EVAL_INTERP))) continue;
    CHECK_OK(CeedOperatorSetField(op, (const char *[]){"u", "v", "du", "dv"}[i], restriction, basis, CEED_VECTOR_ACTIVE));
  }
  data_attach(ceed, op, problem, Q);
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedBasisDestroy(&basis));
  return op;
}

static CeedSize result_length(CeedOperator op, Work work) {
  CeedElemRestriction restriction;
  CeedSize            length, e_length;
  CeedInt             num_comp, num_elem;
  CHECK_OK(CeedOperatorGetActiveElemRestriction(op, &restriction));
  CHECK_OK(CeedElemRestrictionGetLVectorSize(restriction, &length));
  CHECK_OK(CeedElemRestrictionGetEVectorSize(restriction, &e_length));
  CHECK_OK(CeedElemRestrictionGetNumComponents(restriction, &num_comp));
  CHECK_OK(CeedElemRestrictionGetNumElements(restriction, &num_elem));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  return work == MATRIX ? e_length / num_elem * e_length : work == POINT_BLOCKS ? length * num_comp : length;
}

Result operator_result(CeedOperator op, Work work, CeedScalar scale) {
  const CeedSize length = result_length(op, work), in_length = result_length(op, APPLY);
  const Result   result = {test_allocate(length, sizeof(CeedScalar)), length};
  CeedVector     in, out;
  test_seed(2);
  CHECK_OK(CeedVectorCreate(CeedOperatorReturnCeed(op), in_length, &in));
  CHECK_OK(CeedVectorSetArray(in, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(in_length)));
  CHECK_OK(CeedVectorScale(in, scale));
  CHECK_OK(CeedVectorCreate(CeedOperatorReturnCeed(op), length, &out));
  CHECK_OK(CeedVectorSetArray(out, CEED_MEM_HOST, CEED_USE_POINTER, result.values));
  CHECK_OK(CeedVectorSetValue(out, NAN));
  if (work == APPLY) CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
  if (work == DIAGONAL) CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
  if (work == POINT_BLOCKS) CHECK_OK(CeedOperatorLinearAssemblePointBlockDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
  if (work == MATRIX) CHECK_OK(CeedOperatorLinearAssemble(op, out));
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  return result;
}

Result problem_result(Ceed ceed, Problem problem, Work work) {
  CeedOperator op     = problem_create(ceed, problem);
  const Result result = operator_result(op, work, 1);
  CHECK_OK(CeedOperatorDestroy(&op));
  return result;
}

void results_check_near(Result result, Result truth) {
  double largest = 0;
  CHECK(result.length == truth.length);
  for (CeedSize i = 0; i < truth.length; i++) largest = fmax(largest, fabs(truth.values[i]));
  CHECK(largest > 0);
  for (CeedSize i = 0; i < truth.length; i++) CHECK_NEAR(result.values[i] / largest, truth.values[i] / largest, TEST_TOLERANCE);
}

const SumfactOperatorInfo *operator_fused_info(CeedOperator op) {
  const SumfactOperatorInfo *info;
  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  CHECK(info->route == SUMFACT_ROUTE_FUSED);
  return info;
}
