// A vector's storage, validity and locks.
#include "tests/vector/vectors.h"

static bool is_valid(CeedVector vec) {
  bool answer;

  CHECK_OK(CeedVectorHasValidArray(vec, &answer));
  return answer;
}

static bool has_borrowed(CeedVector vec, CeedMemType type) {
  bool answer;

  CHECK_OK(CeedVectorHasBorrowedArrayOfType(vec, type, &answer));
  return answer;
}

static uint64_t state_of(CeedVector vec) {
  uint64_t state;

  CHECK_OK(CeedVectorGetState(vec, &state));
  return state;
}

TEST(a_new_vector_cannot_be_read) {
  CeedVector        x = vector_from(ceed, 2, NULL);
  const CeedScalar *read;
  CeedScalar       *write, norm;

  CHECK(!is_valid(x) && state_of(x) == 0);
  CHECK_ERROR(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &read), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorGetArray(x, CEED_MEM_HOST, &write), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorSyncArray(x, CEED_MEM_HOST), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorNorm(x, CEED_NORM_2, &norm), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorScale(x, 2), CEED_ERROR_BACKEND, "no valid data");
  CHECK_OK(CeedVectorGetArrayWrite(x, CEED_MEM_HOST, &write));
  CHECK(state_of(x) == 1 && (resource_is_memcheck() ? isnan(write[1]) : write[1] == 0));
  write[0] = 3, write[1] = 4;
  CHECK_OK(CeedVectorRestoreArray(x, &write));
  CHECK(!write && is_valid(x) && state_of(x) == 2);
  CHECK_VECTOR(x, 3, 4);
  DESTROY_VECTORS(x);
}

TEST(a_borrowed_array_is_the_storage_until_it_is_taken) {
  CeedScalar array[3] = {1, 2, 3}, *got;
  CeedVector x        = vector_from(ceed, 3, NULL);

  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, array));
  CHECK_OK(CeedVectorGetArray(x, CEED_MEM_HOST, &got));
  CHECK(got == array && has_borrowed(x, CEED_MEM_HOST) && !has_borrowed(x, CEED_MEM_DEVICE));
  CHECK_OK(CeedVectorRestoreArray(x, &got));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedScalar[]){4, 5, 6}));
  CHECK(array[2] == 6);
  CHECK_OK(CeedVectorScale(x, 2));
  CHECK_OK(CeedVectorSyncArray(x, CEED_MEM_HOST));
  CHECK(array[2] == 12);
  CHECK_OK(CeedVectorScale(x, 2));
  CHECK_OK(CeedVectorTakeArray(x, CEED_MEM_HOST, &got));
  CHECK(got == array && array[2] == 24 && !has_borrowed(x, CEED_MEM_HOST) && is_valid(x) == resource_has_device());
  CHECK_OK(CeedVectorSetValue(x, 7));
  CHECK_VECTOR(x, 7, 7, 7);
  CHECK(array[2] == 24);
  CHECK_ERROR(CeedVectorTakeArray(x, CEED_MEM_HOST, NULL), CEED_ERROR_BACKEND, "No borrowed host array");
  DESTROY_VECTORS(x);
}

TEST(a_lent_input_is_never_written) {
  static const CeedScalar constant[2] = {3, 4};
  CeedVector              x           = vector_from(ceed, 2, NULL);
  CeedScalar              norm;

  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, (CeedScalar *)constant));
  CHECK_OK(CeedVectorNorm(x, CEED_NORM_1, &norm));
  CHECK_OK(CeedVectorTakeArray(x, CEED_MEM_HOST, NULL));
  CHECK(norm == 7);
  DESTROY_VECTORS(x);
}

TEST(an_owned_array_replaces_a_borrowed_one) {
  CeedScalar borrowed[2] = {1, 1}, *owned = calloc(2, sizeof *owned);
  CeedVector x = vector_from(ceed, 2, NULL);

  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, NULL));
  CHECK_VECTOR(x, 0, 0);
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, borrowed));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_OWN_POINTER, owned));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_OWN_POINTER, owned));
  CHECK_OK(CeedVectorSetValue(x, 5));
  CHECK_VECTOR(x, 5, 5);
  CHECK(owned[1] == 5 && borrowed[1] == 1 && !has_borrowed(x, CEED_MEM_HOST));
  DESTROY_VECTORS(x);
}

TEST(device_arrays_can_be_lent_and_copied) {
  CeedVector  x = VECTOR(ceed, 1, 2), y = vector_from(ceed, 2, NULL);
  CeedScalar *array, host[2];

  if (!resource_has_device()) {
    CHECK_ERROR(CeedVectorGetArray(x, CEED_MEM_DEVICE, &array), CEED_ERROR_BACKEND, "Can only provide HOST memory for this backend");
    CHECK_ERROR(CeedVectorSetArray(x, CEED_MEM_DEVICE, CEED_USE_POINTER, host), CEED_ERROR_BACKEND,
                "Can only set HOST memory for this backend");
    CHECK_VECTOR(x, 1, 2);
  } else {
    CHECK_OK(CeedVectorSetArray(y, CEED_MEM_DEVICE, CEED_COPY_VALUES, NULL));
    CHECK_VECTOR(y, 0, 0);
    CHECK_OK(CeedVectorGetArray(x, CEED_MEM_DEVICE, &array));
    CHECK_OK(CeedVectorSetArray(y, CEED_MEM_DEVICE, CEED_COPY_VALUES, array));
    CHECK_VECTOR(y, 1, 2);
    CHECK_OK(CeedVectorSetArray(y, CEED_MEM_DEVICE, CEED_USE_POINTER, array));
    CHECK_OK(CeedVectorSetArray(y, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedScalar[]){8, 9}));
    CHECK_OK(CeedVectorTakeArray(y, CEED_MEM_DEVICE, NULL));
    CHECK_OK(CeedVectorRestoreArray(x, &array));
    CHECK_VECTOR(x, 8, 9);
  }
  DESTROY_VECTORS(x, y);
}

static void check_writes_are_refused(CeedVector x) {
  static const char phrase[] = "Cannot grant CeedVector array access";
  CeedScalar       *array;

  CHECK_ERROR(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, NULL), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorSetValue(x, 0), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorSetValueStrided(x, 0, -1, 2, 0), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorGetArray(x, CEED_MEM_HOST, &array), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorGetArrayWrite(x, CEED_MEM_HOST, &array), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorTakeArray(x, CEED_MEM_HOST, &array), CEED_ERROR_ACCESS, phrase);
  CHECK_ERROR(CeedVectorDestroy(&x), CEED_ERROR_ACCESS, "Cannot destroy CeedVector");
  CHECK(x);
}

TEST(there_is_one_writer_or_many_readers) {
  CeedVector vectors[] = {VECTOR(ceed, 1, 2), vector_from(ceed, 0, NULL)};

  for (int i = 0; i < 2; i++) {
    CeedVector        x = vectors[i];
    const CeedScalar *first, *second;
    CeedScalar       *array;

    CHECK_OK(CeedVectorGetArray(x, CEED_MEM_HOST, &array));
    check_writes_are_refused(x);
    CHECK_ERROR(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &first), CEED_ERROR_ACCESS,
                "Cannot grant CeedVector read-only array access, the access lock is already in use");
    CHECK_ERROR(CeedVectorSyncArray(x, CEED_MEM_HOST), CEED_ERROR_ACCESS, "Cannot sync CeedVector, the access lock is already in use");
    CHECK_ERROR(CeedVectorDestroy(&x), CEED_ERROR_ACCESS, "Cannot destroy CeedVector, the writable access lock is in use");
    CHECK_OK(CeedVectorRestoreArray(x, &array));
    CHECK_ERROR(CeedVectorRestoreArray(x, &array), CEED_ERROR_ACCESS, "Cannot restore CeedVector array access, access was not granted");
    CHECK_OK(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &first));
    CHECK_OK(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &second));
    CHECK_OK(CeedVectorSyncArray(x, CEED_MEM_HOST));
    CHECK_OK(CeedVectorRestoreArrayRead(x, &first));
    check_writes_are_refused(x);
    CHECK_OK(CeedVectorRestoreArrayRead(x, &second));
    CHECK_ERROR(CeedVectorRestoreArrayRead(x, &second), CEED_ERROR_ACCESS, "access was not granted");
  }
  CHECK_VECTOR(vectors[0], 1, 2);
  DESTROY_VECTORS(vectors[0], vectors[1]);
}

TEST(an_empty_vector_takes_every_call) {
  CeedVector x = vector_from(ceed, 0, NULL), y = vector_from(ceed, 0, NULL);
  CeedScalar norm = 1, *array = &norm;

  CHECK(is_valid(x));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, NULL));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_DEVICE, CEED_USE_POINTER, NULL));
  CHECK_OK(CeedVectorTakeArray(x, CEED_MEM_HOST, &array));
  CHECK_OK(CeedVectorSetValue(x, 1));
  CHECK_OK(CeedVectorSetValueStrided(x, 2, 5, 1, 1));
  CHECK_OK(CeedVectorCopy(x, y));
  CHECK_OK(CeedVectorCopyStrided(x, 2, 5, 1, y));
  CHECK_OK(CeedVectorAXPY(y, 2, x));
  CHECK_OK(CeedVectorPointwiseMult(y, x, y));
  CHECK_OK(CeedVectorReciprocal(x));
  CHECK_OK(CeedVectorNorm(x, CEED_NORM_MAX, &norm));
  CHECK(!array && norm == 0);
  DESTROY_VECTORS(x, y);
}

TEST(impossible_lengths_and_arguments_are_errors) {
  const CeedSize huge = (CeedSize)1 << 50;
  CeedVector     x;
  CeedScalar    *array;
  CeedSize       length;

  CHECK_ERROR(CeedVectorCreate(ceed, -1, &x), CEED_ERROR_UNSUPPORTED, "not -1");
  CHECK_ERROR(CeedVectorCreate(ceed, PTRDIFF_MAX, &x), CEED_ERROR_MAJOR, "larger than any memory");
  CHECK_ERROR(CeedVectorCreate(ceed, 1, NULL), CEED_ERROR_MINOR, "'vec'");
  x = vector_from(ceed, huge, NULL);
  CHECK_OK(CeedVectorGetLength(x, &length));
  CHECK_ERROR(CeedVectorGetArrayWrite(x, CEED_MEM_HOST, &array), CEED_ERROR_MAJOR, "Out of host memory");
  CHECK(CeedVectorSetValue(x, 0) != CEED_ERROR_SUCCESS);
  CHECK_ERROR(CeedVectorSetArray(x, (CeedMemType)7, CEED_COPY_VALUES, NULL), CEED_ERROR_MINOR, "CeedMemType 7");
  CHECK_ERROR(CeedVectorSetArray(x, CEED_MEM_HOST, (CeedCopyMode)9, NULL), CEED_ERROR_MINOR, "CeedCopyMode 9");
  CHECK_ERROR(CeedVectorGetArrayRead(x, CEED_MEM_HOST, NULL), CEED_ERROR_MINOR, "'array'");
  CHECK_ERROR(CeedVectorSetValue(NULL, 0), CEED_ERROR_MINOR, "");
  CHECK(length == huge && !is_valid(x) && state_of(x) == 0);
  DESTROY_VECTORS(x);
}

TEST(references_and_sentinels_are_shared) {
  CeedVector x = VECTOR(ceed, 6), copy = CEED_VECTOR_ACTIVE;
  CeedSize   length;
  Ceed       owner;

  CHECK_OK(CeedVectorReferenceCopy(x, &copy));
  CHECK_OK(CeedVectorReference(x));
  DESTROY_VECTORS(x, x);
  CHECK_VECTOR(copy, 6);
  CHECK_OK(CeedVectorGetCeed(copy, &owner));
  CHECK(owner == ceed && CeedVectorReturnCeed(copy) == ceed);
  CHECK_OK(CeedDestroy(&owner));
  CHECK_OK(CeedVectorReferenceCopy(CEED_VECTOR_NONE, &copy));
  CHECK_OK(CeedVectorGetLength(copy, &length));
  CHECK_OK(CeedVectorSetValue(copy, 1));
  CHECK(copy == CEED_VECTOR_NONE && copy != CEED_VECTOR_ACTIVE && length == 0 && state_of(copy) == 0);
  CHECK_OK(CeedVectorDestroy(&copy));
  CHECK(!copy);
}

TEST_ONCE(memcheck_reports_a_write_through_read_access) {
  CeedVector        x = VECTOR(test_ceed("/cpu/self/memcheck"), 1, 2);
  const CeedScalar *array;

  CHECK_OK(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &array));
  ((CeedScalar *)array)[1] = 3;
  CHECK_ERROR(CeedVectorRestoreArrayRead(x, &array), CEED_ERROR_BACKEND, "changed while accessed in read-only mode");
  DESTROY_VECTORS(x);
}

TEST(a_vector_prints_any_range) {
  CeedVector x = VECTOR(ceed, 1, 2.5, 3);
  CeedInt    tabs;

  CHECK_VIEW(CeedVectorView(x, NULL, stdout), "CeedVector length 3\n  1\n  2.5\n  3\n");
  CHECK_VIEW(CeedVectorViewRange(x, 0, -1, 2, "%.1f%%", stdout),
             "CeedVector length 3\n  start: 0\n  stop:  -1\n  step:  2\n  1.0%\n  3.0%\n");
  CHECK_VIEW(CeedVectorViewRange(x, 2, 0, -1, "%g", stdout),
             "CeedVector length 3\n  start: 2\n  stop:  0\n  step:  -1\n  3\n  2.5\n  ...\n");
  CHECK_OK(CeedVectorSetNumViewTabs(x, 1));
  CHECK_OK(CeedVectorGetNumViewTabs(x, &tabs));
  CHECK(tabs == 1);
  CHECK_VIEW(CeedObjectView((CeedObject)x, stdout), "  CeedVector length 3\n      1.00000000\n      2.50000000\n      3.00000000\n");
  CHECK_ERROR(CeedVectorViewRange(x, 0, 3, 0, NULL, stdout), CEED_ERROR_MINOR, "'step'");
  CHECK_ERROR(CeedVectorViewRange(x, 3, 0, -1, NULL, stdout), CEED_ERROR_MINOR, "outside the length 3");
  CHECK_ERROR(CeedVectorView(x, "%s", stdout), CEED_ERROR_MINOR, "'%s'");
  CHECK_ERROR(CeedVectorView(x, "%g %g", stdout), CEED_ERROR_MINOR, "one floating-point number");
  DESTROY_VECTORS(x);
}
