// A QFunction by itself, with data to apply it to.
#include "tests/device/device.h"

Pointwise pointwise_create(Ceed ceed, CeedQFunctionUser function, const char *source, CeedInt size) {
  Pointwise pointwise = {.u    = test_allocate((size_t)NUM_INPUTS * NUM_POINTS, sizeof(CeedScalar)),
                         .v    = test_allocate((size_t)size * NUM_POINTS, sizeof(CeedScalar)),
                         .size = size};
  for (int i = 0; i < NUM_INPUTS * NUM_POINTS; i++) pointwise.u[i] = test_random();
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, function, source, &pointwise.qf));
  CHECK_OK(CeedQFunctionAddInput(pointwise.qf, "u", NUM_INPUTS, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(pointwise.qf, "v", size, CEED_EVAL_NONE));
  CHECK_OK(CeedVectorCreate(ceed, (CeedSize)NUM_INPUTS * NUM_POINTS, &pointwise.in));
  CHECK_OK(CeedVectorCreate(ceed, (CeedSize)size * NUM_POINTS, &pointwise.out));
  CHECK_OK(CeedVectorSetArray(pointwise.in, CEED_MEM_HOST, CEED_COPY_VALUES, pointwise.u));
  return pointwise;
}

CeedQFunctionContext pointwise_set_context(const Pointwise *pointwise, const void *data, size_t bytes) {
  CeedQFunctionContext context;
  CHECK_OK(CeedQFunctionContextCreate(CeedQFunctionReturnCeed(pointwise->qf), &context));
  CHECK_OK(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, bytes, (void *)data));
  CHECK_OK(CeedQFunctionSetContext(pointwise->qf, context));
  CeedQFunctionContext borrowed = context;
  CHECK_OK(CeedQFunctionContextDestroy(&context));
  return borrowed;
}

int pointwise_apply(const Pointwise *pointwise) {
  CeedVector        in = pointwise->in, out = pointwise->out;
  const CeedScalar *values;
  CeedCall(CeedQFunctionApply(pointwise->qf, NUM_POINTS, &in, &out));
  CeedCall(CeedVectorGetArrayRead(out, CEED_MEM_HOST, &values));
  memcpy(pointwise->v, values, sizeof *values * pointwise->size * NUM_POINTS);
  return CeedVectorRestoreArrayRead(out, &values);
}

void pointwise_check(const Pointwise *pointwise, CeedQFunctionUser truth, void *context) {
  CeedScalar       *expected = test_allocate((size_t)pointwise->size * NUM_POINTS, sizeof *expected);
  const CeedScalar *u        = pointwise->u;
  CHECK_OK(pointwise_apply(pointwise));
  CHECK(truth(context, NUM_POINTS, &u, &expected) == 0);
  for (int i = 0; i < pointwise->size * NUM_POINTS; i++) {
    test_note("component %d of point %d", i / NUM_POINTS, i % NUM_POINTS);
    CHECK_NEAR(pointwise->v[i], expected[i], TEST_TOLERANCE);
  }
}

void pointwise_destroy(Pointwise *pointwise) {
  CHECK_OK(CeedQFunctionDestroy(&pointwise->qf));
  CHECK_OK(CeedVectorDestroy(&pointwise->in));
  CHECK_OK(CeedVectorDestroy(&pointwise->out));
}
