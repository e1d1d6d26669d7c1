// The SIMD kernels of operators at points, with a piece in each lane.
//
// Arrays are of packs, which have one scalar for each lane. A row has a pack for each round, as a component of a QFunction's field does.
#pragma once

#include <ceed/types.h>
#include <stdbool.h>

// The most nodes in a direction, and the most Chebyshev polynomials.
enum { POINTS_MAX_SIDE = 32 };
enum { POINTS_MAX_LANES = 16 };

// The entries of a vector that each lane has, for its nodes or its points. Item i of component c is at indices[lane][i] * scale +
// c * comp_stride there, and at [c][i] among the packs.
typedef struct {
  const CeedInt *indices[POINTS_MAX_LANES];
  int            count, num_comp;
  CeedSize       scale, comp_stride;
} LaneEntries;

// A tensor basis's 1D functions at the points: rows [direction][values, slopes][node], always for three directions. A direction that
// the basis lacks has one function, which is 1.
typedef struct {
  CeedScalar *rows;
  int         dim, side, num_rounds;
} Factors1d;

// One component of a group, between its nodes and its rows at the points.
typedef struct {
  CeedScalar *nodal;
  CeedScalar *values, *slopes;  // either may be NULL
  int         slope_stride;     // in packs, from one direction to the next
} Component;

typedef struct {
  void (*gather)(const LaneEntries *entries, const CeedScalar *vector, CeedScalar *packs);
  void (*scatter)(const LaneEntries *entries, const CeedScalar *packs, bool adds, CeedScalar *vector);
  // Fills the factors from the rows of the coordinates and the [order][side] Chebyshev coefficients.
  void (*tabulate)(const CeedScalar *coordinates, const CeedScalar *chebyshev, int order, const Factors1d *factors);
  void (*evaluate)(const Factors1d *factors, const Component *component);
  // The transpose, which adds to the nodes.
  void (*integrate)(const Factors1d *factors, const Component *component);
  // Sets `count` rows of `out` to those of `rows` times the one row `factor`, or adds that.
  void (*multiply)(const CeedScalar *rows, const CeedScalar *factor, int count, int num_rounds, bool adds, CeedScalar *out);
} PointKernels;

extern const PointKernels baseline_point_kernels, avx2_point_kernels, avx512_point_kernels;  // the last two on x86-64 only
