// Makes a QFunction that is written in C compile as OpenCL C.
#pragma once

#include "constants.h"
#include "opencl-math.h"
#include "opencl-names.h"

// The marks of backends/jit/idioms.h.
#define SF_TABLE         __constant
#define SF_LITERAL(type) (type)
#define SF_LOCAL_STATIC
#define SF_ARRAY_STATIC       static
#define SF_STRUCT_NAME(name)  typedef struct name name;
#define SF_FROM_VOID(pointer) pointer

// In C, a function that is `inline` alone has no definition to link against.
#undef inline
#define inline
#define register
#define constexpr const
#define nullptr NULL
#define static_assert _Static_assert

SF_INLINE void *sf_user_memcpy(void *to, const void *from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

SF_INLINE void *sf_user_memset(void *to, int value, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = (char)value;
  return to;
}

#define memcpy sf_user_memcpy
#define memset sf_user_memset
