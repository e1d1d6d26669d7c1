// The input and output vectors of a restriction's or basis's Apply, locked and released together.
#pragma once

#include "interface/vector/vector.h"

typedef struct {
  CeedVector in, out;  // `in` is NULL if nothing is read
  bool       adds;     // to `out`, which must then have data
  CeedSize   count;    // otherwise, the entries of `out` that will be written; the rest keep their values, or are zero if it had none

  // Set by the lock, in the memory of the Ceed's backend.
  const CeedScalar *in_array;
  CeedScalar       *out_array;
} VectorPair;

// Raises an error, calling the vector `name`, if it is a sentinel or `ceed` has a device and the vector's Ceed is not on its queue.
int vector_check_usable(Ceed ceed, CeedVector vector, const char *name);

// Takes both locks or neither.
int vector_pair_lock(Ceed ceed, VectorPair *pair);
// Returns `error`, or else its own.
int vector_pair_unlock(VectorPair *pair, int error);
