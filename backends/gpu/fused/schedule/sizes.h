// The sizes of a request that its schedule depends on.
#pragma once

#include "backends/gpu/fused/schedule/request.h"

// Counts at a point are those of the larger side, since outputs take the place of inputs.
typedef struct {
  bool     has_tensor, has_dense;  // a basis that is taken by its factors counts as a tensor basis
  bool     has_factors;
  int      dim, points_1d;   // of the tensor bases; 0 unless every basis is one, and they agree
  int      max_side;         // the most nodes or points in a direction of a tensor basis
  bool     has_inner_nodes;  // some tensor basis has more than two nodes in a direction
  bool     is_collocated;    // every tensor basis is
  bool     has_derivatives;  // some field is a gradient, divergence or curl
  bool     mixes_nodes;      // some group with a basis has a tridiagonal orientation
  bool     is_elem_fastest;  // some stored data has the element as its fastest index
  int      num_comp;         // the most in a group with a basis
  int      point_values;     // at a point, in groups with a basis
  int      held_values;      // those of them that FAMILY_LINES holds for a whole line
  int      stored_values;    // at a point, in groups with no basis, that are read from memory for that point alone
  int      cell_values;      // and those that are read once for an element
  int      field_values;     // at a point, in all fields
  CeedSize nodal_values;     // of an element, in all groups with a basis
  CeedSize dense_entries;    // in all the dense tables
  CeedSize dense_products;   // multiplications by them, for an element
} Sizes;

// Returns false, with the reason, for an operator that is past the limits of the fused route.
bool sizes_measure(const Request *request, Sizes *sizes, char reason[REASON_SIZE]);

// A line of two nodes, as the vertices of a mesh have, takes fewer registers than its points would.
enum { HELD_NODES = 3 };
static inline bool basis_is_held(const BasisTables *basis) { return basis->num_nodes_1d >= HELD_NODES || basis->num_points_1d <= 2; }

static inline bool sizes_allow_slabs(const Sizes *sizes) { return sizes->dim == 3 && !sizes->mixes_nodes && !sizes->has_factors; }

static inline int ceil_div(int a, int b) { return (a + b - 1) / b; }
static inline int ceil_multiple(int a, int b) { return ceil_div(a, b) * b; }

// Returns false.
static inline bool decline(char reason[REASON_SIZE], const char *text) {
  snprintf(reason, REASON_SIZE, "%s", text);
  return false;
}
