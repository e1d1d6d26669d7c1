// Making one of the library's allocations fail.
#pragma once

#include "tests/harness/harness.h"

// The linker sends the library's allocations to memory.c. The one that brings this to zero fails.
extern _Thread_local int allocations_left;

#define RETRY(call)                 \
  do {                              \
    if (call) {                     \
      CHECK(allocations_left == 0); \
      CHECK_OK(call);               \
    }                               \
  } while (0)
