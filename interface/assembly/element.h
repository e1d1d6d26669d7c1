// Element matrices, B_out^T D B_in for a pair of active groups, written once on the backend's contraction.
#pragma once

#include "interface/assembly/linearize.h"

// An active group, as a stack of basis matrices.
typedef struct {
  Side                side;
  int                 index;  // among the side's active groups
  CeedElemRestriction restriction;
  CeedBasis           basis;  // NULL for the identity
  CeedInt             num_nodes, num_comp, num_rows;
  int                 num_fields;
  FieldShape          fields[CEED_FIELD_MAX];
  // In the backend's memory, for dense pairs: [Q][num_rows][P], or at points the map from nodes to Chebyshev coefficients.
  CeedScalar *table;
} Factor;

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
  CeedSize          first;  // of D's components, counted from that of the fields' first ones
  ComponentRun      runs[2];
  CeedSize          elem_stride;
  CeedScalar       *work, *out;
} BlockRequest;

void factor_init(CeedOperator op, Side side, int index, Factor *factor);
// Chooses the method for `in`, `out` and `is_diagonal`, and puts its tables in scratch, which the caller returns.
int pair_prepare(CeedOperator op, Pair *pair);
// The scalars of `work` that one element of `num_points` takes for this many blocks.
CeedSize pair_work_size(const Plan *plan, const Pair *pair, CeedSize num_blocks, CeedInt num_points);
int      pair_compute(const Pair *pair, const BlockRequest *request);

// For the methods.

// Copies a host array to scratch.
int  scratch_upload(Ceed ceed, const CeedScalar *values, CeedSize count, CeedScalar **block);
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
