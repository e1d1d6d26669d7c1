// The QFunction's matrix D at each point, a chunk of elements at a time: evaluated on unit inputs, or read from the cache.
#pragma once

#include "interface/assembly/assembly.h"
#include "interface/operator/call.h"
#include "interface/operator/stage.h"

typedef struct {
  Stage       stage;            // at points, its coordinates are those of the current chunk
  CeedInt     num_in, num_out;  // the active components
  CeedScalar *values;           // D(b, a) is component a * num_out + b, in the stage's layout, and zero in the padding
} Derivative;

// Runs `consumer` on each chunk, with `derivative` filled in for it. One with no arrays of its own needs no `lay_out`.
int linearize_chunks(CeedOperator op, const Bindings *bindings, bool from_cache, Derivative *derivative, const ChunkWork *consumer);

// As CeedOperatorLinearAssembleQFunction for a plain operator, but an active field at points need have no basis.
int linearization_create(CeedOperator op, CeedVector *values, CeedElemRestriction *restriction);
// Brings the cache, which exists, up to date.
int linearization_update(CeedOperator op);

// Refuses active fields with no basis in an operator at points.
int linearization_check_points(CeedOperator op);
