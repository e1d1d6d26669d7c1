// Makes a QFunction that is written in C compile as OpenCL C.
#pragma once

// NVIDIA's are not constants, and so cannot stand in a table.
#undef INFINITY
#undef NAN
#undef HUGE_VAL
#define HUGE_VAL ((CeedScalar)INFINITY)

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

// Those of backends/jit/translate.h. Anything but a pointer fits.
#define SF_SECOND_LONG
#define SF_LONG_LONG(as_written, as_long) as_long
#define SF_POINTEE(pointer) \
  *__builtin_choose_expr(__builtin_classify_type(pointer) == __builtin_classify_type((char *)0), pointer, (char *)0)
#define SF_CONTEXT_CHECK(pointer)                                                                            \
  enum { sf_context_fits = SF_CONTEXT_FITS(sizeof(SF_POINTEE(pointer)), __alignof__(SF_POINTEE(pointer))) }; \
  _Static_assert(sf_context_fits, SF_CONTEXT_MISFIT)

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
