// Small helpers that the tests of operators and of assembly share.
#pragma once

#include "tests/harness/harness.h"

// A new vector with a copy of `values`, or with no data if that is NULL.
static inline CeedVector vector_of(Ceed ceed, CeedSize length, const CeedScalar *values) {
  CeedVector vector;

  CHECK_OK(CeedVectorCreate(ceed, length, &vector));
  if (values) CHECK_OK(CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedScalar *)values));
  return vector;
}

static inline void vector_read(CeedVector vector, CeedScalar *values) {
  const CeedScalar *array;
  CeedSize          length;

  CHECK_OK(CeedVectorGetLength(vector, &length));
  CHECK_OK(CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &array));
  if (length) memcpy(values, array, length * sizeof *values);
  CHECK_OK(CeedVectorRestoreArrayRead(vector, &array));
}

static inline bool resource_fuses(void) { return !strstr(test_resource(), "/ref") && !strstr(test_resource(), "/memcheck"); }

// An OpenCL CPU device counts: it has its own memory, though it tells clients to prefer the host's.
static inline bool resource_is_device(void) { return !strstr(test_resource(), "/cpu/self"); }

static inline bool resource_compiles(void) { return resource_is_device() || strstr(test_resource(), "/gen"); }
