// Checks what a View function prints to stdout, byte for byte.
#pragma once

#include "tests/harness/harness.h"

#define CHECK_VIEW(call, expected)                                                                  \
  do {                                                                                              \
    CHECK_OK(call);                                                                                 \
    const char *printed_ = test_output();                                                           \
    if (strcmp(printed_, expected)) FAIL("%s printed\n%s\nand not\n%s", #call, printed_, expected); \
  } while (0)
