// The pool of work vectors.
#include "tests/vector/vectors.h"

static long pool_entries(Ceed ceed) {
  CeedScalar megabytes;

  CHECK_OK(CeedGetWorkVectorMemoryUsage(ceed, &megabytes));
  return lround(megabytes * 1e6 / sizeof(CeedScalar));
}

TEST(the_first_idle_vector_that_fits_is_lent_again) {
  CeedVector small, large, again;

  CHECK(pool_entries(ceed) == 0);
  CHECK_OK(CeedGetWorkVector(ceed, 20, &small));
  CHECK_OK(CeedGetWorkVector(ceed, 30, &large));
  CHECK_OK(CeedVectorSetValue(small, 1));
  const CeedVector first = small, second = large;

  CHECK_OK(CeedRestoreWorkVector(ceed, &large));
  CHECK_OK(CeedRestoreWorkVector(ceed, &small));
  CHECK_OK(CeedGetWorkVector(ceed, 5, &again));
  CHECK(!small && again == first);
  CHECK_OK(CeedGetWorkVector(ceed, 5, &large));
  CHECK(large == second && pool_entries(ceed) == 50);
  CHECK_OK(CeedRestoreWorkVector(ceed, &large));
  CHECK_OK(CeedClearWorkVectors(ceed, 30));
  CHECK(pool_entries(ceed) == 50);
  CHECK_OK(CeedRestoreWorkVector(ceed, &again));
  CHECK_OK(CeedClearWorkVectors(ceed, 30));
  CHECK(pool_entries(ceed) == 30);
}

TEST(only_a_lent_and_unlocked_vector_can_be_restored) {
  CeedVector  plain = VECTOR(ceed, 1), work;
  CeedScalar *array;

  CHECK_ERROR(CeedRestoreWorkVector(ceed, &plain), CEED_ERROR_MAJOR, "not lent");
  CHECK_ERROR(CeedGetWorkVector(ceed, -2, &work), CEED_ERROR_UNSUPPORTED, "not -2");
  CHECK_OK(CeedGetWorkVector(ceed, 1, &work));
  CHECK_OK(CeedVectorGetArrayWrite(work, CEED_MEM_HOST, &array));
  CHECK_ERROR(CeedRestoreWorkVector(ceed, &work), CEED_ERROR_ACCESS, "lock");
  CHECK_OK(CeedVectorRestoreArray(work, &array));
  CHECK_OK(CeedRestoreWorkVector(ceed, &work));
  CHECK_ERROR(CeedRestoreWorkVector(ceed, &work), CEED_ERROR_MINOR, "NULL");
  DESTROY_VECTORS(plain);
}

TEST(the_pool_forgets_borrowed_arrays_and_vectors_that_leave_it) {
  CeedScalar array[1] = {3};
  CeedVector work, kept = NULL;

  CHECK_OK(CeedGetWorkVector(ceed, 1, &work));
  CHECK_OK(CeedVectorSetArray(work, CEED_MEM_HOST, CEED_USE_POINTER, array));
  CHECK_OK(CeedRestoreWorkVector(ceed, &work));
  CHECK_OK(CeedGetWorkVector(ceed, 1, &work));
  CHECK_OK(CeedVectorSetValue(work, 8));
  CHECK_OK(CeedVectorReferenceCopy(work, &kept));
  CHECK_OK(CeedRestoreWorkVector(ceed, &work));
  CHECK_VECTOR(kept, 8);
  CHECK(array[0] == 3 && pool_entries(ceed) == 0);
  CHECK_OK(CeedGetWorkVector(ceed, 1, &work));
  DESTROY_VECTORS(work, kept);
  CHECK(pool_entries(ceed) == 0);
}
