// Quadrilaterals and hexahedra as dense tables, with their nodes shuffled, as MFEM and Palace hand them over.
#pragma once

#include "tests/harness/harness.h"

typedef enum { NODES_PLAIN, NODES_SIGNED, NODES_SCALED } NodeScaling;  // each node is multiplied by 1, by 1 or -1, or by any number

typedef struct {
  CeedFESpace space;  // H1 stands for L2 too, and has `order` + 1 nodes in each direction
  CeedInt     dim, order, num_points_1d, num_comp;
  NodeScaling scaling;
  bool        is_lopsided;  // the points are not symmetric
  CeedScalar  flaw;         // added to the last entry of the derivative's table
} DenseTensor;

// Draws from the test's random numbers.
CeedBasis dense_tensor_create(Ceed ceed, DenseTensor element);
