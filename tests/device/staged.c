// The staged kernels at the sizes and overlaps where their launches change.
#include "tests/device/device.h"

static CeedVector vector_of(Ceed ceed, CeedSize length, CeedScalar *values) {
  CeedVector vector;
  CHECK_OK(CeedVectorCreate(ceed, length, &vector));
  CHECK_OK(CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, values));
  return vector;
}

TEST(norms_cover_partial_blocks_and_several_passes) {
  device_require();
  const CeedSize lengths[] = {1, 1023, 1025, 1024 * 1024 + 77};
  for (int k = 0; k < 4; k++) {
    CeedScalar *values = test_allocate(lengths[k], sizeof *values), norm;
    for (CeedSize i = 0; i < lengths[k]; i++) values[i] = i + 1 < lengths[k] ? 0.5 : -1.5;
    CeedVector vector = vector_of(ceed, lengths[k], values);
    CHECK_OK(CeedVectorScale(vector, 2));
    CHECK(CeedVectorNorm(vector, CEED_NORM_1, &norm) == 0 && norm == lengths[k] + 2);
    CHECK(CeedVectorNorm(vector, CEED_NORM_MAX, &norm) == 0 && norm == 3);
    CHECK_OK(CeedVectorNorm(vector, CEED_NORM_2, &norm));
    CHECK_NEAR(norm, sqrt(lengths[k] + 8.0), TEST_TOLERANCE);
    CHECK_OK(CeedVectorDestroy(&vector));
  }
}

enum { NUM_ELEM = 37, SIZE = 9, NUM_COMP = 3, NUM_ENTRIES = NUM_ELEM * SIZE * NUM_COMP, L_SIZE = 2 * NUM_ENTRIES };

// `places` has the L index of each entry, as [comp][elem][node]. Whole numbers make the sum exact in any order.
static void transpose_check(Ceed ceed, CeedElemRestriction restriction, const CeedInt *places) {
  CeedScalar        entries[NUM_ENTRIES], expected[L_SIZE] = {0};
  const CeedScalar *result;
  for (int i = 0; i < NUM_ENTRIES; i++) entries[i] = test_random_int(1, 99);
  CeedVector e = vector_of(ceed, NUM_ENTRIES, entries), l = vector_of(ceed, L_SIZE, expected);
  for (int i = 0; i < NUM_ENTRIES; i++) expected[places[i]] += entries[i];
  CHECK_OK(CeedElemRestrictionApply(restriction, CEED_TRANSPOSE, e, l, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedVectorGetArrayRead(l, CEED_MEM_HOST, &result));
  for (int i = 0; i < L_SIZE; i++) CHECK_NEAR(result[i], expected[i], 0);
  CHECK_OK(CeedVectorRestoreArrayRead(l, &result));
  CHECK_OK(CeedVectorDestroy(&e));
  CHECK_OK(CeedVectorDestroy(&l));
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
}

TEST(a_transpose_adds_components_that_overlap) {
  device_require();
  for (CeedInt comp_stride = 1; comp_stride <= 100; comp_stride *= 10) {
    CeedInt             places[NUM_ENTRIES];
    CeedElemRestriction restriction;
    for (int i = 0; i < NUM_ENTRIES; i++)
      places[i] = i < NUM_ELEM * SIZE ? test_random_int(0, 40) : places[i - NUM_ELEM * SIZE] + comp_stride;
    CHECK_OK(CeedElemRestrictionCreate(ceed, NUM_ELEM, SIZE, NUM_COMP, comp_stride, L_SIZE, CEED_MEM_HOST, CEED_COPY_VALUES, places,
                                       &restriction));
    transpose_check(ceed, restriction, places);
  }
}

TEST(a_transpose_adds_strides_that_overlap) {
  device_require();
  const CeedInt cases[][3] = {{1, 400, SIZE - 1}, {1, 1, 1}, {2, 3, 5}, {1, SIZE, 0}, {0, 0, 2}, {NUM_COMP, 1, SIZE * NUM_COMP}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    const CeedInt      *strides = cases[k];
    CeedInt             places[NUM_ENTRIES];
    CeedElemRestriction restriction;
    test_note("strides %d, %d, %d", strides[0], strides[1], strides[2]);
    for (int i = 0; i < NUM_ENTRIES; i++)
      places[i] = i % SIZE * strides[0] + i / (NUM_ELEM * SIZE) * strides[1] + i / SIZE % NUM_ELEM * strides[2];
    CHECK_OK(CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, SIZE, NUM_COMP, L_SIZE, strides, &restriction));
    transpose_check(ceed, restriction, places);
  }
}
