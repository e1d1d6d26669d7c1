// Copies of a vector's values, which last until the test ends.
#pragma once

#include "tests/vector/vectors.h"

static inline CeedScalar *vector_values(CeedVector vec) {
  const CeedScalar *values;
  CeedSize          length;
  CHECK_OK(CeedVectorGetLength(vec, &length));
  CeedScalar *copy = test_allocate((size_t)length + 1, sizeof *copy);
  CHECK_OK(CeedVectorGetArrayRead(vec, CEED_MEM_HOST, &values));
  if (length) memcpy(copy, values, (size_t)length * sizeof *copy);
  CHECK_OK(CeedVectorRestoreArrayRead(vec, &values));
  return copy;
}

// A getter succeeds, and gives `expected` in its last argument.
#define CHECK_GET(type, expected, getter, ...) \
  do {                                         \
    type got_;                                 \
    CHECK_OK(getter(__VA_ARGS__, &got_));      \
    CHECK(got_ == (expected));                 \
  } while (0)
