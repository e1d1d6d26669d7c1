// Moves a field's components at one point between its array, where they are `stride` apart, and a thread's own.
#pragma once

// Up to this size the loops unroll, so that the values can stay in registers.
#define SF_POINT_UNROLL 128

SF_INLINE void sf_point_load(int size, CeedSize stride, SF_GLOBAL const CeedScalar *from, CeedScalar *to) {
  if (size <= SF_POINT_UNROLL) {
    SF_FOR (j, size) to[j] = from[j * stride];
  } else {
    SF_LOOP (j, size) to[j] = from[j * stride];
  }
}

SF_INLINE void sf_point_store(int size, CeedSize stride, const CeedScalar *from, SF_GLOBAL CeedScalar *to) {
  if (size <= SF_POINT_UNROLL) {
    SF_FOR (j, size) to[j * stride] = from[j];
  } else {
    SF_LOOP (j, size) to[j * stride] = from[j];
  }
}
