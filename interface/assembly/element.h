// Element matrices, B_out^T D B_in for a pair of active groups, written once on the backend's contraction.
#pragma once

#include "interface/assembly/linearize.h"

typedef enum { PAIR_IDENTITY, PAIR_TENSOR, PAIR_DENSE } PairKind;

// In each direction a term differentiates the input (1), the output (2), both or neither.
enum { NUM_VARIANTS = 4 };

typedef struct {
  Factor  *in, *out;
  bool     is_diagonal;  // only the entries whose two nodes are the same
  PairKind kind;
  // Tensor pairs: the products of the 1D tables as [place][point][output node][input node], or [place][point][node].
  // The variants that the last direction needs have the first `num_last_variants` places.
  CeedInt     dim, points_1d, nodes_1d[2];
  int         places[NUM_VARIANTS], num_last_variants;
  CeedScalar *products;
} Pair;

// A run of components: its length, and its strides in D's components and in the result.
typedef struct {
  CeedSize count, from, to;
} ComponentRun;

// Which blocks to compute on a chunk, and where to. A block is [output node][input node], or [node] for a diagonal pair.
typedef struct {
  const Derivative *derivative;
  ElemRange         range;
  ComponentRun      runs[2];
  CeedSize          elem_stride;
  CeedScalar       *work, *out;
} BlockRequest;

// Chooses the method for `in`, `out` and `is_diagonal`, and readies its tables. The caller returns `products`, which is scratch.
int pair_prepare(CeedOperator op, Pair *pair);
// The scalars of `work` that one element of `num_points` takes for this many blocks.
CeedSize pair_work_size(const Plan *plan, const Pair *pair, CeedSize num_blocks, CeedInt num_points);
int      pair_compute(const Pair *pair, const BlockRequest *request);

// For the methods.

void contraction_add_axis(Contraction *contraction, CeedSize count, CeedSize a, CeedSize b, CeedSize out);
// Adds the axes over elements and blocks, from D in `b` to a packed array with `size` scalars a block, or from there to the result.
void contraction_add_first_axes(Contraction *contraction, const BlockRequest *request, CeedSize a_stride, CeedSize size);
void contraction_add_last_axes(Contraction *contraction, const BlockRequest *request, CeedSize a_stride, CeedSize size);
// The request's first block of D, for these active components.
const CeedScalar *request_values(const BlockRequest *request, CeedSize in, CeedSize out);

int      tensor_prepare(Ceed ceed, Pair *pair);
CeedSize tensor_work_size(const Pair *pair, CeedSize num_blocks);
int      tensor_compute(const Pair *pair, const BlockRequest *request);

int      dense_prepare(CeedOperator op, Factor *factor);
CeedSize dense_work_size(const Plan *plan, const Pair *pair, CeedSize num_blocks, CeedInt num_points);
int      dense_compute(const Pair *pair, const BlockRequest *request);
