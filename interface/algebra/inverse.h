// Matrices too large for the extended precision of matrix.h, which no processor has vector instructions for. They are stored by rows.
#pragma once

#include "interface/core/object.h"

// to += factor * from, with no overlap.
static inline void row_add(CeedSize count, double factor, const double *from, double *to) {
#pragma omp        simd
  for (CeedSize i = 0; i < count; i++) to[i] += factor * from[i];
}

// Replaces a regular square matrix by its inverse.
int square_invert(Ceed ceed, CeedSize size, double *a);
