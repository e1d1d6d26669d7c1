// The numbers that define a basis, as plain constant host data: all that a kernel generator knows of one.
#pragma once

#include <ceed/backend.h>

typedef struct TensorFactors TensorFactors;

typedef struct {
  CeedFESpace space;
  bool        is_tensor;
  CeedInt     dim;
  CeedInt     num_nodes, num_points;        // of an element
  CeedInt     num_nodes_1d, num_points_1d;  // tensor only
  CeedInt     interp_rows, deriv_rows;      // K, the values per component at a point, for INTERP and for GRAD, DIV or CURL
  // Tensor: [Q_1d][P_1d], [Q_1d][P_1d] and [Q_1d]. Otherwise [interp_rows][Q][P], [deriv_rows][Q][P] and [Q].
  const CeedScalar *interp, *deriv, *weights;

  // What a fast kernel may exploit in a tensor basis; each is measured on the tables, to rounding, and never assumed.
  bool is_collocated;  // `interp` is the identity
  // [Q_1d][Q_1d] with collocated_grad * interp = deriv to rounding and entries of moderate size, or NULL if there is none.
  const CeedScalar *collocated_grad;
  // Reversing rows and columns leaves `interp` as it is, and negates `deriv` and `collocated_grad`: the even-odd split applies.
  bool is_symmetric;

  // For evaluation at points, once basis_chebyshev_table has been called: the [chebyshev_order][P_1d] coefficients of the 1D functions in
  // Chebyshev polynomials. Of the Q_1d degrees, the highest are left out if they are zero to rounding, as with more points than nodes.
  const CeedScalar *chebyshev;
  CeedInt           chebyshev_order;

  // Of a dense basis that a plan uses, if it has any (interface/plan/factors.h).
  TensorFactors *factors;
} BasisTables;

static inline CeedScalar tables_weight(const BasisTables *tables, CeedInt point) {
  CeedScalar weight = 1;

  if (!tables->is_tensor) return tables->weights[point];
  for (CeedInt d = 0; d < tables->dim; d++, point /= tables->num_points_1d) weight *= tables->weights[point % tables->num_points_1d];
  return weight;
}
