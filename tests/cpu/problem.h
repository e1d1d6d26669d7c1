// Operators with random data, which are the same on every Ceed.
#pragma once

#include "tests/harness/dense-tensor.h"

typedef enum { PLAIN, SIGNED, TRIDIAGONAL } Turning;
typedef enum { APPLY, DIAGONAL, POINT_BLOCKS, MATRIX } Work;

typedef struct {
  CeedInt           dim, P, Q;  // a tensor basis, or with dim 0 a dense H(curl) one
  CeedQuadMode      rule;
  CeedInt           num_comp, num_elem;
  unsigned          modes;  // of the active fields
  Turning           turning;
  bool              is_blocked, is_shuffled;  // components apart; no two elements numbered alike
  CeedQFunctionUser function;                 // Mix, unless this and the source are set
  const char       *source;
  CeedInt           vector_length, failure;
  CeedInt           band, grain;  // if set, runs start within `band` nodes of their element's share, at multiples of `grain`
  bool              has_huddles;  // runs of 2, 3 and 3 nodes, where the first runs of four elements overlap on three nodes of their own
  // If set, a tensor element of order P in this space, given densely.
  CeedFESpace dense_space;
  NodeScaling scaling;
  bool        has_uniform_data;    // one value for all the points of an element
  bool        has_patterned_data;  // the first component is a number of the element times a pattern, to rounding
} Problem;

typedef struct {
  CeedScalar *values;
  CeedSize    length;
} Result;

CeedOperator problem_create(Ceed ceed, Problem problem);
// Does the work with a fixed input times `scale`, into a vector that holds rubbish.
Result operator_result(CeedOperator op, Work work, CeedScalar scale);
Result problem_result(Ceed ceed, Problem problem, Work work);
void   results_check_near(Result result, Result truth);
// Checks that the operator is fused, and returns its description.
const SumfactOperatorInfo *operator_fused_info(CeedOperator op);
