// Small vectors written as lists, for the tests of vectors and QFunctions.
#pragma once

#include "tests/core/view.h"

#define LIST(...) \
  sizeof((CeedScalar[]){__VA_ARGS__}) / sizeof(CeedScalar), (CeedScalar[]) { __VA_ARGS__ }
#define VECTOR(ceed, ...)      vector_from(ceed, LIST(__VA_ARGS__))
#define CHECK_VECTOR(vec, ...) vector_check(__FILE__, __LINE__, vec, LIST(__VA_ARGS__))
#define DESTROY_VECTORS(...)   vectors_destroy((CeedVector[]){__VA_ARGS__, NULL})

// With `values` NULL the vector has no data.
static inline CeedVector vector_from(Ceed ceed, CeedSize length, CeedScalar *values) {
  CeedVector vec;

  CHECK_OK(CeedVectorCreate(ceed, length, &vec));
  if (values) CHECK_OK(CeedVectorSetArray(vec, CEED_MEM_HOST, CEED_COPY_VALUES, values));
  return vec;
}

static inline void vector_check(const char *file, int line, CeedVector vec, CeedSize count, const CeedScalar *expected) {
  const CeedScalar *values;
  CeedSize          length;

  CHECK_OK(CeedVectorGetLength(vec, &length));
  CHECK(length == count);
  CHECK_OK(CeedVectorGetArrayRead(vec, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < count; i++) {
    if (values[i] != expected[i]) test_fail(file, line, "entry %td is %.17g and not %.17g", i, values[i], expected[i]);
  }
  CHECK_OK(CeedVectorRestoreArrayRead(vec, &values));
}

static inline void vectors_destroy(CeedVector *vectors) {
  for (; *vectors; vectors++) CHECK_OK(CeedVectorDestroy(vectors));
}

static inline bool resource_has_device(void) { return !strstr(test_resource(), "/cpu/self"); }

static inline bool resource_is_memcheck(void) { return strstr(test_resource(), "memcheck"); }
