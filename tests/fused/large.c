// Fields with more than 2^31 entries.
#include "tests/harness/harness.h"

enum { SIDE = 10, POINTS = SIDE * SIDE * SIDE, NUM_COMP = 3, NUM_ELEM = 720000, LENGTH = NUM_COMP * NUM_ELEM };
// Room for the driver and the small vectors.
enum { SPARE_ENTRIES = 1 << 28 };

// The memory of a CUDA Ceed's device, as its driver reports it.
static CeedSize device_bytes(Ceed ceed) {
  const SumfactPlatformInfo *const *platforms;
  CeedInt                           num_platforms;
  void                             *ordinal;

  CHECK_OK(SumfactGetNativeHandles(ceed, NULL, NULL, &ordinal, NULL));
  CHECK_OK(SumfactGetPlatforms(&num_platforms, &platforms));
  for (CeedInt i = 0; i < num_platforms; i++) {
    if (!strcmp(platforms[i]->runtime, "cuda")) return platforms[i]->devices[(intptr_t)ordinal]->global_bytes;
  }
  FAIL("CUDA is not among the platforms");
}

static void identity_apply(Ceed ceed, CeedElemRestriction nodes, CeedBasis basis, CeedElemRestriction points, bool is_transposed,
                           CeedVector in, CeedVector out) {
  CeedQFunction qf;
  CeedOperator  op;

  CHECK_OK(CeedQFunctionCreateIdentity(ceed, NUM_COMP, is_transposed ? CEED_EVAL_NONE : CEED_EVAL_INTERP,
                                       is_transposed ? CEED_EVAL_INTERP : CEED_EVAL_NONE, &qf));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, is_transposed ? "output" : "input", nodes, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, is_transposed ? "input" : "output", points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

// A constant on each element is copied to its points, and those are summed again.
TEST_ONCE(a_field_beyond_32_bits_is_written_and_read) {
  const Ceed          ceed = test_ceed("/gpu/cuda");
  const CeedSize      size = (CeedSize)LENGTH * POINTS;
  CeedScalar          ones[SIDE], *constants = test_allocate(LENGTH, sizeof *constants), *array;
  CeedElemRestriction nodes, points;
  CeedBasis           basis;
  CeedVector          u, field;

  CHECK(size > INT32_MAX);
  if (device_bytes(ceed) < (size + SPARE_ENTRIES) * (CeedSize)sizeof(CeedScalar)) SKIP("it needs a GPU with 20 GB of memory");
  CHECK_OK(CeedVectorCreate(ceed, size, &field));
  CHECK_OK(CeedVectorSetValue(field, NAN));
  for (int i = 0; i < SIDE; i++) ones[i] = 1;
  for (int i = 0; i < LENGTH; i++) constants[i] = (CeedScalar)(i % 1009);
  CHECK_OK(CeedBasisCreateTensorH1(ceed, 3, NUM_COMP, 1, SIDE, ones, NULL, NULL, NULL, &basis));
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, 1, NUM_COMP, LENGTH, CEED_STRIDES_BACKEND, &nodes));
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, POINTS, NUM_COMP, size, CEED_STRIDES_BACKEND, &points));
  CHECK_OK(CeedVectorCreate(ceed, LENGTH, &u));
  CHECK_OK(CeedVectorSetArray(u, CEED_MEM_HOST, CEED_COPY_VALUES, constants));
  identity_apply(ceed, nodes, basis, points, false, u, field);
  identity_apply(ceed, nodes, basis, points, true, field, u);
  CHECK_OK(CeedVectorGetArray(u, CEED_MEM_HOST, &array));
  for (int i = 0; i < LENGTH; i++) CHECK(array[i] == POINTS * constants[i]);
  CHECK_OK(CeedVectorRestoreArray(u, &array));
  CHECK_OK(CeedVectorDestroy(&u));
  CHECK_OK(CeedVectorDestroy(&field));
  CHECK_OK(CeedElemRestrictionDestroy(&nodes));
  CHECK_OK(CeedElemRestrictionDestroy(&points));
  CHECK_OK(CeedBasisDestroy(&basis));
}
