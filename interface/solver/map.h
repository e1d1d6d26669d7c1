// A linear map between raw arrays: an operator, its twin in single precision, or a sparse matrix.
#pragma once

#include "interface/solver/single.h"
#include "interface/solver/sparse.h"

// Zeroed, it is empty. A matrix takes the place of the operator, if there are both.
typedef struct {
  CeedOperator    op;
  CeedVector      in, out;  // these lend the arrays of a call to the operator
  SingleOperator *single;
  Sparse          matrix;
} LinearMap;

// Gives the length of a ready operator's active input, which must be that of its output. `role` names it in errors.
int operator_square_length(CeedOperator op, const char *role, CeedSize *length);

// Checks that the operator is ready, works on the Ceed and has these sizes. Release the map also after a failure.
int  map_create(Ceed ceed, CeedOperator op, CeedSize num_rows, CeedSize num_columns, const char *role, LinearMap *map);
void map_release(Ceed ceed, LinearMap *map);

// Tells a map's operator that it is about to be applied many times, so that it studies its stored data at the first and not later.
int map_expect_repeats(const LinearMap *map);
// out = A in, or out += A in. In single precision the map must have its twin, or its matrix uploaded in that precision.
int map_apply(Ceed ceed, const LinearMap *map, bool is_single, const void *in, void *out, bool adds);
