// A plan in single precision has floats in every array, and agrees with the plan in double precision to a float's digits.
#include "interface/operator/lowering.h"
#include "tests/fused/cases.h"
#include "tests/operator/fixture.h"

static float *floats_upload(Ceed ceed, CeedVector vector) {
  CeedScalar *values = test_allocate(vector->length, sizeof *values);
  float      *floats = test_allocate(vector->length, sizeof *floats), *copy = NULL;

  vector_read(vector, values);
  for (CeedSize i = 0; i < vector->length; i++) floats[i] = (float)values[i];
  CHECK_OK(array_upload(ceed, floats, vector->length, sizeof *floats, &copy));
  return copy;
}

static void single_check(Ceed ceed, const Case *c) {
  CeedOperator op = case_operator(ceed, c);
  CeedSize     length;
  Bindings     bindings = {0};

  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, &length, NULL));
  CeedVector  in = vector_of(ceed, length, test_random_array(length)), out = vector_of(ceed, length, NULL);
  CeedScalar *expected = test_allocate(length, sizeof *expected), largest = 0;
  float      *found = test_allocate(length, sizeof *found);

  CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
  vector_read(out, expected);
  Plan  plan  = op->lowering->plan;
  Offer offer = {.plan = &plan, .task = TASK_APPLY};

  plan.shape.is_single = true;
  for (int i = 0; i < plan.shape.in.num_vectors; i++) {
    bindings.in[i] = (CeedScalar *)floats_upload(ceed, plan.in_vectors[i] == CEED_VECTOR_ACTIVE ? in : plan.in_vectors[i]);
  }
  bindings.out[0] = (Target){(CeedScalar *)floats_upload(ceed, in), length, .overwrite = true};
  CHECK_OK(offer_update(&offer));
  if (!offer.answer.route) FAIL("%s", offer.answer.reason);
  CHECK_OK(offer_run(&offer, &bindings));
  CHECK_OK(memory_copy(ceed, found, CEED_MEM_HOST, bindings.out[0].values, CEED_MEM_DEVICE, length * sizeof *found));
  for (CeedSize i = 0; i < length; i++) largest = fmax(largest, fabs(expected[i]));
  for (CeedSize i = 0; i < length; i++) CHECK_NEAR(found[i] / largest, expected[i] / largest, 1e-5);

  offer_release(&offer);
  for (int i = 0; i < plan.shape.in.num_vectors; i++) memory_release(ceed, CEED_MEM_DEVICE, (void *)bindings.in[i]);
  memory_release(ceed, CEED_MEM_DEVICE, bindings.out[0].values);
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST(every_family_runs_in_single_precision) {
  const Case cases[] = {{"Poisson3DApply", 3, 1, 6, 4, 4, CEED_GAUSS, .num_elem = 9},
                        {"Vector3Poisson2DApply", 2, 3, 3, 15, 17, CEED_GAUSS, .is_blocked = true, .num_elem = 3},
                        {NULL, 3, 1, 6, 6, 4, CEED_GAUSS, .is_dense = true},
                        {NULL, 3, 1, 6, 45, 23, CEED_GAUSS, .is_dense = true}};

  if (!resource_fuses_on_device() || sizeof(CeedScalar) == sizeof(float)) SKIP("it is about fused device kernels in a double build");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) single_check(ceed, &cases[i]);
  ceed->policy.is_deterministic = true;
  single_check(ceed, &cases[0]);
}
