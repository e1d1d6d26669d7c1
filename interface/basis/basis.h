// Bases: their tables, and their staged evaluation, written once on the backend's contraction.
#pragma once

#include "interface/basis/tables.h"
#include "interface/core/mirror.h"

struct CeedBasis_private {
  struct CeedObject_private object;
  CeedElemTopology          topology;
  CeedInt                   num_comp;
  BasisTables               tables;
  const CeedScalar         *q_ref;
  Mirror                    data;  // `interp`, `deriv`, `weights`, `q_ref`, and the number 1
  CeedScalar               *collocated_grad;
  bool                      has_sought_factors;
  // Made from a tensor basis's tables when first needed.
  Mirror full_interp, full_grad, full_weights, chebyshev;
};

// The tables `interp`, `deriv` and `weights` in the backend's memory, valid for the basis's life.
typedef struct {
  const CeedScalar *interp, *deriv, *weights;
  const CeedScalar *one;  // the number 1
} BasisArrays;

int basis_arrays(CeedBasis basis, BasisArrays *arrays);

// One evaluation on arrays in the backend's memory. Row k of component c counts as component k * num_comp + c of `point_layout`.
typedef struct {
  CeedInt           num_elem, num_comp;  // `num_comp` need not be the basis's own
  CeedEvalMode      mode;                // WEIGHT writes one component, and reads nothing
  CeedTransposeMode direction;
  bool              add;
  Strides           node_layout, point_layout;
  // At points: reference coordinates, `dim` components of `num_points` points in each element. NULL for the quadrature points.
  const CeedScalar *coordinates;
  Strides           coordinate_layout;
  CeedInt           num_points;
} BasisEvaluation;

// Takes `in` from nodes to points, or back. Temporaries come from the Ceed's scratch, and grow in proportion to `num_elem`.
// Counts are positive. A transpose at points sums over all `num_points`, so the caller zeroes the padding of `in`.
int basis_evaluate(CeedBasis basis, const BasisEvaluation *evaluation, const CeedScalar *in, CeedScalar *out);
// An upper bound on the scalars of scratch that one element takes.
CeedSize basis_scratch_per_element(CeedBasis basis, const BasisEvaluation *evaluation);

// K of the mode, the values per component at a point: 1 for NONE and WEIGHT.
CeedInt basis_rows(CeedBasis basis, CeedEvalMode mode);
// GRAD, DIV or CURL, as the space has.
CeedEvalMode basis_derivative_mode(CeedBasis basis);
// Raises an error for the sentinel; for a basis that is not tensor; for a mode that the basis lacks, NONE included.
int basis_check_real(CeedBasis basis);
int basis_check_tensor(CeedBasis basis);
int basis_check_mode(CeedBasis basis, CeedEvalMode mode);

// The whole element's [K][Q][P] matrix of a mode, or its [Q] weights, on one side; valid for the basis's life.
int basis_full_table(CeedBasis basis, CeedEvalMode mode, CeedMemType type, const CeedScalar **table);
// A tensor basis's [Q_1d][P_1d] matrix from nodal values to Chebyshev coefficients, likewise.
int basis_chebyshev_table(CeedBasis basis, CeedMemType type, const CeedScalar **table);
// Sets `is_collocated`, `is_symmetric` and `collocated_grad` of a new tensor basis.
int basis_measure(CeedBasis basis);
// Raises an error unless a basis can have P^power nodes and Q^power points.
int basis_check_sizes(Ceed ceed, CeedInt power, CeedInt num_comp, CeedInt P, CeedInt Q);
int basis_view(CeedObject object, FILE *stream);
