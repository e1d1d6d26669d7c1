// Chebyshev polynomials of the first kind and their slopes, with a thread for each point.
#include "grid.h"

SF_STAGED_KERNEL sf_chebyshev(CeedSize count, int order, int has_slopes, SF_GLOBAL const CeedScalar *points, SF_GLOBAL CeedScalar *values,
                              SF_GLOBAL CeedScalar *slopes) {
  const CeedSize i = sf_grid_index();
  if (i >= count) return;
  // T_(-1) = T_1 starts the recurrence.
  const CeedScalar x     = points[i];
  CeedScalar       value = 1, slope = 0, last_value = x, last_slope = 1;
  SF_LOOP (k, order) {
    values[k * count + i] = value;
    if (has_slopes) slopes[k * count + i] = slope;
    const CeedScalar next_value = 2 * x * value - last_value, next_slope = 2 * value + 2 * x * slope - last_slope;
    last_value = value, last_slope = slope;
    value = next_value, slope = next_slope;
  }
}
