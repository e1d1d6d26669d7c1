// Checks one component of stored data against its compact form, with a thread for each value, and keeps each element's number.
// Neighbouring threads take neighbouring values.
#include "grid.h"

SF_STAGED_KERNEL sf_cells(CeedSize elem_stride, CeedSize point_stride, int num_elem, int num_points, int pivot, int has_cells,
                          CeedScalar tolerance, int too_large, const SF_GLOBAL CeedScalar *values, const SF_GLOBAL CeedScalar *pattern,
                          SF_GLOBAL CeedScalar *cells, SF_GLOBAL unsigned *misfit) {
  const bool     is_elem_fastest = elem_stride < point_stride;
  const CeedSize slow            = sf_quotient(sf_grid_index(), is_elem_fastest ? num_elem : num_points);
  const CeedSize fast            = sf_grid_index() - slow * (is_elem_fastest ? num_elem : num_points);
  const CeedSize elem            = is_elem_fastest ? fast : slow;
  const CeedSize point           = is_elem_fastest ? slow : fast;

  if (elem >= num_elem || point >= num_points) return;
  const CeedScalar value = values[elem * elem_stride + point * point_stride];
  const CeedScalar cell  = values[elem * elem_stride + pivot * point_stride];
  const CeedScalar error = value - cell * pattern[point];

  if (has_cells && point == pivot) cells[elem] = cell;
  // An infinite value leaves an error that is infinite or NaN, and the quotient NaN.
  if (error != 0 && !(fabs(error / value) <= tolerance)) sf_count_raise(misfit, (unsigned)too_large);
}
