// A row is one of the values that a component has at a point: an entry of its value, or of its gradient, divergence or curl. It is a
// [point][node] matrix, which for a tensor basis is the product of one 1D table in each direction.
#pragma once

#include "interface/plan/plan.h"

enum { GROUP_MAX_ROWS = 6 };  // values and curls in 3D

typedef struct {
  const BasisTables *basis;  // NULL for the identity
  bool               is_derivative;
  int                index;  // among the basis's rows of that kind; the direction of a tensor basis's derivative
} Row;

// Row `number` of a group, below its `num_rows`.
static inline Row group_row(const Shape *shape, const GroupShape *group, int number) {
  const bool is_derivative = number >= group->num_value_rows;

  return (Row){shape_basis(shape, group->basis), is_derivative, is_derivative ? number - group->num_value_rows : number};
}

// The [point][node] matrix of a row of a basis that is dense, or has one dimension.
static inline const CeedScalar *row_table(Row row) {
  return (row.is_derivative ? row.basis->deriv : row.basis->interp) + (size_t)row.index * row.basis->num_points * row.basis->num_nodes;
}

// Whether a row of a tensor basis has the derivative's table in this direction.
static inline bool row_differentiates(Row row, int direction) { return row.is_derivative && row.index == direction; }

// An entry of a tensor basis's 1D table. Where that is the identity to rounding, or `basis` is NULL, it is so exactly.
static inline CeedScalar tables_entry_1d(const BasisTables *basis, bool is_derivative, int point, int node) {
  if (!basis || (basis->is_collocated && !is_derivative)) return point == node;
  return (is_derivative ? basis->deriv : basis->interp)[point * basis->num_nodes_1d + node];
}
