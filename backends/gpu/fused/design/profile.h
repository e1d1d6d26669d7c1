// The sizes of an operator that the choice of a schedule depends on.
#pragma once

#include "backends/gpu/fused/design/design.h"

// Counts at a point are those of the larger side, since outputs take the place of inputs.
typedef struct {
  bool     has_tensor, has_dense;
  int      dim, points_1d;   // of the tensor bases; 0 unless every basis is one, and they agree
  int      max_side;         // the most nodes or points in a direction of a tensor basis
  bool     is_collocated;    // every tensor basis is
  bool     has_derivatives;  // some field is a gradient, divergence or curl
  bool     mixes_nodes;      // some group with a basis has a tridiagonal orientation
  bool     is_elem_fastest;  // some stored data has the element as its fastest index
  int      num_comp;         // the most in a group with a basis
  int      point_values;     // at a point, in groups with a basis
  int      held_values;      // those of them that MIDDLE_LINES holds for a whole line
  int      stored_values;    // at a point, in groups with no basis
  int      field_values;     // at a point, in all fields
  CeedSize nodal_values;     // of an element, in all groups with a basis
  CeedSize dense_entries;    // in all the dense tables
  CeedSize dense_products;   // multiplications by them, for an element
} Profile;

// Returns false, with the reason, for an operator that is past the limits of the fused route.
bool profile_take(const Request *request, Profile *profile, char reason[REASON_SIZE]);
