// out = E in, with a thread for each node of each element.
#include "restriction.h"

// Padding repeats the element's last point, or the first of all if it has none.
SF_INLINE CeedInt sf_point(SF_GLOBAL const CeedInt *offsets, CeedSize elem, int n) {
  const CeedInt start = offsets[elem], count = offsets[elem + 1] - start;
  return offsets[count == 0 ? offsets[0] : start + (n < count ? n : count - 1)];
}

SF_STAGED_KERNEL sf_gather(SF_RESTRICTION_PARAMETERS) {
  const CeedSize i = sf_grid_index(), e = sf_quotient(i, size), entry = (CeedSize)first * size + i;
  if (e >= num_elem) return;
  const int      n    = (int)(i - e * size);
  const CeedSize node = point_stride ? (CeedSize)sf_point(offsets, first + e, n) * point_stride : offsets[entry];
  for (CeedSize c = 0; c < num_comp; c++) {
    SF_GLOBAL const CeedScalar *component = in + c * comp_stride;
    CeedScalar                  value     = component[node];
    if (orientation == SF_SIGNS) {
      if (orients[entry]) value = -value;
    } else if (orientation != SF_UNORIENTED) {
      value *= sf_coefficient(orientation, orients, entry, 0);
      if (n > 0) value += sf_coefficient(orientation, orients, entry, -1) * component[offsets[entry - 1]];
      if (n < size - 1) value += sf_coefficient(orientation, orients, entry, 1) * component[offsets[entry + 1]];
    }
    out[n * e_node + c * e_comp + e * e_elem] = value;
  }
}
