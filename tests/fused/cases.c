// Builds and checks the cases.
#include "tests/fused/cases.h"

#include "interface/operator/lowering.h"
#include "tests/fused/qfunctions.h"

GpuRoute last_route;

static CeedInt case_elements(const Case *c) { return c->num_elem ? c->num_elem : 75; }

static CeedVector random_vector(Ceed ceed, CeedSize length) {
  CeedVector vector;

  CHECK_OK(CeedVectorCreate(ceed, length, &vector));
  CHECK_OK(CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(length)));
  return vector;
}

static CeedBasis basis_create(Ceed ceed, const Case *c) {
  const CeedScalar *values = test_random_array((size_t)3 * c->P * c->Q), *slopes = test_random_array((size_t)3 * c->P * c->Q);
  CeedBasis         basis;

  if (!c->gallery)
    CHECK_OK(CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_TET, 1, c->P, c->Q, values, slopes, NULL, NULL, &basis));
  else if (c->is_dense)
    CHECK_OK(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, c->num_comp, c->P, c->Q, values, slopes, NULL, NULL, &basis));
  else
    CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, c->dim, c->num_comp, c->P, c->Q, c->rule, &basis));
  return basis;
}

// A chain of elements that each share a third of their nodes with the next. The last node belongs to none.
static CeedElemRestriction restriction_create(Ceed ceed, const Case *c, CeedInt size) {
  const CeedInt       step = size - size / 3, num_nodes = (case_elements(c) - 1) * step + size + 1, count = case_elements(c) * size;
  CeedInt            *offsets = test_allocate(count, sizeof *offsets);
  CeedInt8           *turns   = test_allocate(count, 3);
  CeedElemRestriction restriction;

  for (CeedInt i = 0; i < count; i++) {
    const CeedInt place = i / size * (c->leap + 1) % case_elements(c);

    offsets[i] = (place * step + (i + i / size) % size) * (c->is_blocked ? 1 : c->num_comp);
  }
  for (CeedInt i = 0; i < 3 * count; i++) turns[i] = (CeedInt8)test_random_int(-2, 2);
  if (c->gallery) {
    CHECK_OK(CeedElemRestrictionCreate(ceed, case_elements(c), size, c->num_comp, c->is_blocked ? num_nodes : 1,
                                       (CeedSize)num_nodes * c->num_comp, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction));
  } else if (c->dense_tensor) {
    bool *flips = test_allocate(count, sizeof *flips);

    for (CeedInt i = 0; i < count; i++) flips[i] = turns[i] < 0;
    CHECK_OK(CeedElemRestrictionCreateOriented(ceed, case_elements(c), size, 1, 1, num_nodes, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                                               flips, &restriction));
  } else {
    CHECK_OK(CeedElemRestrictionCreateCurlOriented(ceed, case_elements(c), size, 1, 1, num_nodes, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                                                   turns, &restriction));
  }
  return restriction;
}

// The same numbers on every resource, whatever its backend strides are.
static void stored_data_set(Ceed ceed, CeedOperator op, const Case *c, CeedInt points) {
  const CeedInt       size   = c->data_size;
  const CeedSize      length = (CeedSize)case_elements(c) * points * size;
  CeedElemRestriction restriction;
  CeedVector          data;
  CeedScalar         *values;
  CeedInt             layout[3];

  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, case_elements(c), points, size, length, CEED_STRIDES_BACKEND, &restriction));
  CHECK_OK(CeedElemRestrictionGetLLayout(restriction, layout));
  CHECK_OK(CeedVectorCreate(ceed, length, &data));
  CHECK_OK(CeedVectorGetArrayWrite(data, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < length; i++)
    values[i % points * layout[0] + i / points % size * layout[1] + i / points / size * layout[2]] = test_random();
  CHECK_OK(CeedVectorRestoreArray(data, &values));
  CHECK_OK(CeedOperatorSetField(op, "qdata", restriction, CEED_BASIS_NONE, data));
  CHECK_OK(CeedVectorDestroy(&data));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
}

static CeedQFunction qfunction_create(Ceed ceed, const Case *c) {
  CeedQFunction qf;

  if (c->gallery) {
    CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, c->gallery, &qf));
    return qf;
  }
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, Maxwell, Maxwell_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 3, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "qdata", 6, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddInput(qf, "du", 3, CEED_EVAL_CURL));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 3, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "dv", 3, CEED_EVAL_CURL));
  return qf;
}

CeedOperator case_operator(Ceed ceed, const Case *c) {
  const bool    has_values = !c->gallery || strstr(c->gallery, "Mass"), has_slopes = !c->gallery || !has_values;
  CeedBasis     basis = c->dense_tensor ? dense_tensor_create(ceed, *c->dense_tensor) : basis_create(ceed, c);
  CeedQFunction qf    = qfunction_create(ceed, c);
  CeedOperator  op;
  CeedInt       nodes, points;

  CHECK_OK(CeedBasisGetNumNodes(basis, &nodes));
  CHECK_OK(CeedBasisGetNumQuadraturePoints(basis, &points));
  CeedElemRestriction restriction = restriction_create(ceed, c, nodes);

  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  if (has_values) CHECK_OK(CeedOperatorSetField(op, "u", restriction, basis, CEED_VECTOR_ACTIVE));
  if (has_values) CHECK_OK(CeedOperatorSetField(op, "v", restriction, basis, CEED_VECTOR_ACTIVE));
  if (has_slopes) CHECK_OK(CeedOperatorSetField(op, "du", restriction, basis, CEED_VECTOR_ACTIVE));
  if (has_slopes) CHECK_OK(CeedOperatorSetField(op, "dv", restriction, basis, CEED_VECTOR_ACTIVE));
  stored_data_set(ceed, op, c, points);
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedBasisDestroy(&basis));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  return op;
}

// The output starts as random numbers, which only an added action may keep. `family` is checked unless it is NULL.
static CeedScalar *result_compute(Ceed ceed, const Case *c, Result result, const char *family, CeedSize *length) {
  test_seed(1);
  CeedOperator               op = case_operator(ceed, c);
  const SumfactOperatorInfo *info;

  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, length, NULL));
  CeedVector in = random_vector(ceed, *length);

  if (result == POINT_BLOCKS) *length *= c->num_comp;
  if (result == MATRIX) CHECK_OK(CeedOperatorLinearAssembleGetNumEntries(op, length));
  CeedVector  out    = random_vector(ceed, *length);
  CeedScalar *values = test_allocate(*length, sizeof *values);

  if (result == ACTION) CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
  if (result == ADDED_ACTION) CHECK_OK(CeedOperatorApplyAdd(op, in, out, CEED_REQUEST_IMMEDIATE));
  if (result == DIAGONAL) CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
  if (result == POINT_BLOCKS) CHECK_OK(CeedOperatorLinearAssemblePointBlockDiagonal(op, out, CEED_REQUEST_IMMEDIATE));
  if (result == MATRIX) CHECK_OK(CeedOperatorLinearAssemble(op, out));
  if (family) {
    CHECK_OK(SumfactOperatorGetInfo(op, &info));
    CHECK(info->route == SUMFACT_ROUTE_FUSED);
    CHECK_CONTAINS(family, info->kernel);
  }
  const void *route = op->lowering
                          ->offers[result == MATRIX         ? TASK_MATRIX
                                   : result == POINT_BLOCKS ? TASK_POINT_BLOCKS
                                   : result == DIAGONAL     ? TASK_DIAGONAL
                                                            : TASK_APPLY]
                          .answer.route;
  const CeedScalar *array;

  if (ceed_has_device(ceed)) last_route = route ? *(const GpuRoute *)route : (GpuRoute){0};
  CHECK_OK(CeedVectorGetArrayRead(out, CEED_MEM_HOST, &array));
  memcpy(values, array, *length * sizeof *values);
  CHECK_OK(CeedVectorRestoreArrayRead(out, &array));
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
  return values;
}

bool resource_fuses_on_device(void) { return !strstr(test_resource(), "/cpu/self") && !strstr(test_resource(), "/ref"); }

void result_check(Ceed ceed, const Case *c, Result result, const char *family) {
  CeedSize   length;
  CeedScalar largest = 0;

  test_note("result %d", result);
  const CeedScalar *values = result_compute(ceed, c, result, resource_fuses_on_device() ? family : NULL, &length);
  const CeedScalar *truth  = result_compute(test_ceed("/cpu/self/ref"), c, result, NULL, &length);

  for (CeedSize i = 0; i < length; i++) largest = fmax(largest, fabs(truth[i]));
  for (CeedSize i = 0; i < length; i++) CHECK_NEAR(values[i] / largest, truth[i] / largest, TEST_TOLERANCE);
}

void action_check(Ceed ceed, const Case *c, const char *family) {
  result_check(ceed, c, ACTION, family);
  result_check(ceed, c, ADDED_ACTION, family);
}
