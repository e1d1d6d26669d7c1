// Arithmetic on vectors, and norms.
#include "tests/vector/vectors.h"

static CeedScalar norm_of(CeedVector vec, CeedNormType type) {
  CeedScalar norm;

  CHECK_OK(CeedVectorNorm(vec, type, &norm));
  return norm;
}

TEST(entrywise_operations_are_exact) {
  CeedVector x = VECTOR(ceed, 1, -2, 0, 4), y = VECTOR(ceed, 10, 20, 30, 40);

  CHECK_OK(CeedVectorAXPY(y, 2, x));
  CHECK_VECTOR(y, 12, 16, 30, 48);
  CHECK_OK(CeedVectorAXPBY(y, -1, 0.5, x));
  CHECK_VECTOR(y, 5, 10, 15, 20);
  CHECK_OK(CeedVectorScale(y, -2));
  CHECK_OK(CeedVectorFilter(y, 20));
  CHECK_VECTOR(y, 0, 0, -30, -40);
  CHECK_OK(CeedVectorReciprocal(x));
  CHECK_VECTOR(x, 1, -0.5, 0, 0.25);
  DESTROY_VECTORS(x, y);
}

TEST(a_product_allows_any_aliasing_and_longer_factors) {
  CeedVector w = vector_from(ceed, 2, NULL), x = VECTOR(ceed, 2, 3, 9), y = VECTOR(ceed, 5, -1);

  CHECK_ERROR(CeedVectorPointwiseMult(w, w, y), CEED_ERROR_BACKEND, "no valid data");
  CHECK_OK(CeedVectorPointwiseMult(w, x, y));
  CHECK_VECTOR(w, 10, -3);
  CHECK_OK(CeedVectorPointwiseMult(w, w, y));
  CHECK_OK(CeedVectorPointwiseMult(w, x, w));
  CHECK_VECTOR(w, 100, 9);
  CHECK_OK(CeedVectorPointwiseMult(w, w, w));
  CHECK_VECTOR(w, 10000, 81);
  CHECK_OK(CeedVectorPointwiseMult(w, x, x));
  CHECK_VECTOR(w, 4, 9);
  CHECK_ERROR(CeedVectorPointwiseMult(x, w, y), CEED_ERROR_UNSUPPORTED, "lengths 2 and 2 into one of length 3");
  DESTROY_VECTORS(w, x, y);
}

TEST(strided_writes_keep_the_other_entries) {
  CeedVector x = vector_from(ceed, 5, NULL), y = VECTOR(ceed, 1, 2, 3, 4);

  CHECK_OK(CeedVectorSetValueStrided(x, 1, -1, 3, 9));
  CHECK_VECTOR(x, 0, 9, 0, 0, 9);
  CHECK_OK(CeedVectorCopyStrided(y, 0, -1, 2, x));
  CHECK_VECTOR(x, 1, 9, 3, 0, 9);
  CHECK_OK(CeedVectorSetValueStrided(x, 2, 4, 1, 7));
  CHECK_OK(CeedVectorSetValueStrided(x, 0, 5, PTRDIFF_MAX, 6));
  CHECK_ERROR(CeedVectorSetValueStrided(x, 0, 6, 1, 0), CEED_ERROR_ACCESS, "length 5: start 0, stop 6, step 1");
  CHECK_ERROR(CeedVectorSetValueStrided(x, -1, 2, 1, 0), CEED_ERROR_ACCESS, "start -1");
  CHECK_ERROR(CeedVectorCopyStrided(y, 0, -1, 0, x), CEED_ERROR_ACCESS, "step 0");
  CHECK_ERROR(CeedVectorCopyStrided(y, 0, 5, 1, x), CEED_ERROR_ACCESS, "length 4");
  CHECK_ERROR(CeedVectorCopyStrided(y, 3, 2, 1, x), CEED_ERROR_ACCESS, "start 3");
  CHECK_VECTOR(x, 6, 9, 7, 7, 9);
  DESTROY_VECTORS(x, y);
}

TEST(copies_cross_ceeds_and_land_in_borrowed_arrays) {
  CeedScalar array[3];
  CeedVector x = VECTOR(ceed, 1, 2, 3), y = vector_from(ceed, 3, NULL), other = vector_from(test_ceed("/cpu/self/ref"), 3, NULL);

  CHECK_OK(CeedVectorScale(x, 2));
  CHECK_OK(CeedVectorCopyStrided(x, 1, -1, 1, other));
  CHECK_VECTOR(other, 0, 4, 6);
  CHECK_OK(CeedVectorCopy(other, x));
  CHECK_OK(CeedVectorCopy(x, x));
  CHECK_OK(CeedVectorSetArray(y, CEED_MEM_HOST, CEED_USE_POINTER, array));
  CHECK_OK(CeedVectorCopy(x, y));
  CHECK_OK(CeedVectorTakeArray(y, CEED_MEM_HOST, NULL));
  CHECK(array[0] == 0 && array[2] == 6);
  CHECK_ERROR(CeedVectorAXPY(other, 1, x), CEED_ERROR_INCOMPATIBLE, "same Ceed");
  CHECK_ERROR(CeedVectorPointwiseMult(other, x, x), CEED_ERROR_INCOMPATIBLE, "same Ceed");
  DESTROY_VECTORS(x, y, other);
}

TEST(a_refused_operation_changes_and_locks_nothing) {
  CeedVector  x = VECTOR(ceed, 1, 2), y = VECTOR(ceed, 3, 4), unset = vector_from(ceed, 2, NULL), longer = VECTOR(ceed, 1, 2, 3);
  CeedScalar *array, norm;

  CHECK_ERROR(CeedVectorAXPY(y, 1, y), CEED_ERROR_UNSUPPORTED, "same vector");
  CHECK_ERROR(CeedVectorAXPY(y, 1, longer), CEED_ERROR_UNSUPPORTED, "x has 3 entries and y has 2");
  CHECK_ERROR(CeedVectorAXPY(y, 1, NULL), CEED_ERROR_MINOR, "'x'");
  CHECK_ERROR(CeedVectorCopy(longer, y), CEED_ERROR_INCOMPATIBLE, "length 3 to one of length 2");
  CHECK_ERROR(CeedVectorCopy(unset, y), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorPointwiseMult(y, x, unset), CEED_ERROR_BACKEND, "no valid data");
  CHECK_ERROR(CeedVectorNorm(x, (CeedNormType)3, &norm), CEED_ERROR_MINOR, "CeedNormType 3");
  CHECK_OK(CeedVectorGetArray(x, CEED_MEM_HOST, &array));
  CHECK_ERROR(CeedVectorAXPY(y, 1, x), CEED_ERROR_ACCESS, "lock");
  CHECK_OK(CeedVectorRestoreArray(x, &array));
  CHECK_OK(CeedVectorAXPY(y, 1, x));
  CHECK_VECTOR(y, 4, 6);
  DESTROY_VECTORS(x, y, unset, longer);
}

TEST(norms_of_a_long_vector_are_accurate) {
  const CeedSize   length    = 1000003;
  const CeedScalar value     = (CeedScalar)-0.1;
  const double     tolerance = 100 * CEED_EPSILON;
  CeedVector       x         = vector_from(ceed, length, NULL);

  CHECK_OK(CeedVectorSetValue(x, value));
  CHECK_NEAR(norm_of(x, CEED_NORM_1), -(double)value * length, tolerance);
  CHECK_NEAR(norm_of(x, CEED_NORM_2), -(double)value * sqrt(length), tolerance);
  CHECK_OK(CeedVectorSetValueStrided(x, length - 1, -1, 1, -5));
  CHECK(norm_of(x, CEED_NORM_MAX) == 5);
  DESTROY_VECTORS(x);
}

TEST(norms_survive_extreme_values_and_show_a_nan) {
  const CeedScalar large = (CeedScalar)(sizeof(CeedScalar) == 8 ? 1e200 : 1e25);
  CeedVector       x = VECTOR(ceed, 3 * large, -4 * large), y = VECTOR(ceed, 3 / large, -4 / large), z = VECTOR(ceed, 1, NAN, 2);

  CHECK_NEAR(norm_of(x, CEED_NORM_2) / large, 5, TEST_TOLERANCE);
  CHECK_NEAR(norm_of(y, CEED_NORM_2) * large, 5, TEST_TOLERANCE);
  CHECK(isnan(norm_of(z, CEED_NORM_1)) && isnan(norm_of(z, CEED_NORM_2)) && isnan(norm_of(z, CEED_NORM_MAX)));
  CHECK_OK(CeedVectorSetValue(z, 0));
  CHECK(norm_of(z, CEED_NORM_2) == 0);
  DESTROY_VECTORS(x, y, z);
}
