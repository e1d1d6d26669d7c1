// What the restriction kernels share. Entry e * size + n is node n of element e; element `first` is at the start of an element array.
#pragma once

#include "grid.h"

// `point_stride` is 0, or for a restriction at points its number of components.
#define SF_RESTRICTION_PARAMETERS                                                                                               \
  int first, int num_elem, int size, int orientation, int point_stride, int has_links, CeedSize num_comp, CeedSize comp_stride, \
      CeedSize e_node, CeedSize e_comp, CeedSize e_elem, SF_GLOBAL const CeedInt *SF_RESTRICT offsets,                          \
      SF_GLOBAL const CeedInt8 *SF_RESTRICT orients, SF_GLOBAL const unsigned *SF_RESTRICT links,                               \
      SF_GLOBAL const CeedScalar *SF_RESTRICT in, SF_GLOBAL CeedScalar *SF_RESTRICT out

// The coefficient in the row of `entry` of its neighbour -1, 0 or 1.
SF_INLINE CeedScalar sf_coefficient(int orientation, SF_GLOBAL const CeedInt8 *orients, CeedSize entry, int neighbour) {
  const int value = orients[3 * entry + 1 + neighbour];
  return orientation == SF_UNSIGNED_TRIDIAGONAL && value < 0 ? -value : value;
}

// Node n of T^T u, where `u` points at node n.
SF_INLINE CeedScalar sf_oriented_transpose(int orientation, SF_GLOBAL const CeedInt8 *orients, CeedSize entry, int n, int size,
                                           SF_GLOBAL const CeedScalar *u, CeedSize stride) {
  if (orientation == SF_UNORIENTED) return *u;
  if (orientation == SF_SIGNS) return orients[entry] ? -*u : *u;
  CeedScalar sum = sf_coefficient(orientation, orients, entry, 0) * *u;
  if (n > 0) sum += sf_coefficient(orientation, orients, entry - 1, 1) * u[-stride];
  if (n < size - 1) sum += sf_coefficient(orientation, orients, entry + 1, -1) * u[stride];
  return sum;
}
