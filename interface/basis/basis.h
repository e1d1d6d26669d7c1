// Bases: their tables, and their staged evaluation, written once on the backend's contraction.
#pragma once

#include "interface/basis/tables.h"
#include "interface/core/mirror.h"

struct CeedBasis_private {
  struct CeedObject_private object;
  CeedElemTopology          topology;
  CeedInt                   num_comp;
  BasisTables               tables;
  Attachment                attachment;
};

// The tables `interp`, `deriv` and `weights` in the backend's memory, valid for the basis's life.
typedef struct {
  const CeedScalar *interp, *deriv, *weights;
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
// A transpose at points sums over all `num_points`, so the caller zeroes the padding of `in`.
int basis_evaluate(CeedBasis basis, const BasisEvaluation *evaluation, const CeedScalar *in, CeedScalar *out);
// An upper bound on the scalars of scratch that one element takes.
CeedSize basis_scratch_per_element(CeedBasis basis, const BasisEvaluation *evaluation);
