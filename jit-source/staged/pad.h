// Fills the padding of an array [row][cell][size] at points, with a thread for each place of each cell.
#include "grid.h"

SF_STAGED_KERNEL sf_pad(int first, int num_elem, int size, int is_zero, CeedSize num_rows, SF_GLOBAL const CeedInt *SF_RESTRICT offsets,
                        SF_GLOBAL CeedScalar *array) {
  const CeedSize i = sf_grid_index(), e = sf_quotient(i, size), row_size = (CeedSize)num_elem * size;
  if (e >= num_elem || i - e * size < offsets[first + e + 1] - offsets[first + e]) return;
  for (CeedSize row = 0; row < num_rows; row++) array[row * row_size + i] = is_zero ? 0 : array[row * row_size];
}
