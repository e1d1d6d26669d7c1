// The table of the types that a labelled field of a context can have. ceed/ceed.h explains its columns.
#pragma once

#include <ceed.h>

#define FIRST_CONTEXT_FIELDS(X)       \
  X(Double, double, DOUBLE, "double") \
  X(Int32, int32_t, INT32, "int32")   \
  X(Boolean, bool, BOOL, "bool")

#define CONTEXT_FIELDS(X) FIRST_CONTEXT_FIELDS(X) SUMFACT_FURTHER_CONTEXT_FIELDS(X)
