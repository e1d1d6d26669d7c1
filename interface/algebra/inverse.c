// Gauss-Jordan elimination in place, with partial pivoting.
#include "interface/algebra/inverse.h"

#include <math.h>
#include <stdlib.h>

static void lines_swap(CeedSize count, CeedSize stride, double *a, double *b) {
  for (CeedSize i = 0; i < count * stride; i += stride) {
    const double value = a[i];

    a[i] = b[i];
    b[i] = value;
  }
}

// Column k becomes that of the identity, so its place is free for the inverse's.
static void column_eliminate(CeedSize size, CeedSize k, double *a) {
  double *const pivot_row = a + k * size;
  const double  pivot     = pivot_row[k];

  pivot_row[k] = 1;
  for (CeedSize j = 0; j < size; j++) pivot_row[j] /= pivot;
  for (double *row = a; row < a + size * size; row += size) {
    const double factor = row[k];

    if (row == pivot_row) continue;
    row[k] = 0;
    row_add(size, -factor, pivot_row, row);
  }
}

int square_invert(Ceed ceed, CeedSize size, double *a) {
  CeedSize *pivots;

  CeedCall(ALLOCATE(ceed, size, &pivots));
  for (CeedSize k = 0; k < size; k++) {
    pivots[k] = k;
    for (CeedSize i = k + 1; i < size; i++) {
      if (fabs(a[i * size + k]) > fabs(a[pivots[k] * size + k])) pivots[k] = i;
    }
    lines_swap(size, 1, a + k * size, a + pivots[k] * size);
    column_eliminate(size, k, a);
  }
  for (CeedSize k = size - 1; k >= 0; k--) lines_swap(size, size, a + k, a + pivots[k]);
  free(pivots);
  return CEED_ERROR_SUCCESS;
}
