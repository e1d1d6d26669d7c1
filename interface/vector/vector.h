// Vectors: a mirror with locks. Other objects reach the data through the public Get and Restore calls.
#pragma once

#include "interface/core/mirror.h"

struct CeedVector_private {
  struct CeedObject_private object;
  CeedSize                  length;
  Mirror                    data;
  uint64_t                  state;  // odd while write-locked
  atomic_int                num_readers;
};

// Raises the error, if any, that taking this access now would raise for a lock or for missing data. Changes nothing.
int vector_check_access(CeedVector vector, Access access);
