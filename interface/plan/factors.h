// The tensor factors of a dense basis, by which a route may sum-factorise it.
//
// Clients hand over Nedelec, Raviart-Thomas and even Lagrange quadrilaterals and hexahedra as dense tables, with the nodes in their own
// order. The points must form a grid, numbered with one direction after another; direction 0 is the one that runs fastest. Where factors
// are found, every entry of the tables has been checked to equal, to rounding,
//
//   row r at point (q0, q1, q2) of node block.nodes[i] = block.scales[i] * block.rows[r].coefficient * T0[q0][i0] * T1[q1][i1] *
//   T2[q2][i2],
//
// where i = i0 + sizes[0] * (i1 + sizes[1] * i2), and Td is tables[block.rows[r].tables[d]]. The rows are those of `interp`, and then those
// of `deriv`. In two dimensions sizes[2] is 1, and there is no T2.
#pragma once

#include "interface/basis/tables.h"

enum {
  FACTORS_MAX_BLOCKS = 3,   // one for each row of `interp`
  FACTORS_MAX_ROWS   = 6,   // three values and three derivatives
  FACTORS_MAX_SIZE   = 24,  // nodes or points in a direction; the dense tables of a larger hexahedron take gigabytes
  FACTORS_MAX_TABLES = FACTORS_MAX_BLOCKS * FACTORS_MAX_ROWS * 3,
};

// A 1D table. Its largest entry is 1, and no other table is a multiple of it.
typedef struct {
  int        num_nodes;
  int        parity;  // 1 or -1 if reversing the rows and the columns keeps or negates it exactly (the even-odd split applies); else 0
  CeedScalar entries[FACTORS_MAX_SIZE * FACTORS_MAX_SIZE];  // [num_points_1d][num_nodes], packed
} FactorTable;

typedef struct {
  CeedScalar coefficient;  // 0 if the block adds nothing to this row, which then has no tables
  int        tables[3];    // for each direction
} FactorRow;

// The nodes whose values lie in one row of `interp`. Each node of the basis is in one block.
typedef struct {
  int               sizes[3], num_nodes;  // of the grid, and their product
  const int        *nodes;
  const CeedScalar *scales;
  FactorRow         rows[FACTORS_MAX_ROWS];
} FactorBlock;

struct TensorFactors {
  int         num_points_1d, num_blocks, num_tables;
  bool        has_unit_scales;  // every scale is 1 or -1
  FactorBlock blocks[FACTORS_MAX_BLOCKS];
  FactorTable tables[];
};

// Sets the `factors` of the basis's tables, if it is dense and has any. Only the first call searches.
int factors_find(CeedBasis basis);
