// The unknowns that a Dirichlet condition fixes.
#pragma once

#include "interface/solver/arrays.h"

// Zeroed, it is an empty set.
typedef struct {
  CeedSize count;
  CeedInt *indices;  // on the host, rising
  CeedInt *array;    // the same in the backend's memory
} Constraints;

// Checks the indices against `length`, and sorts a copy. Release the set also after a failure.
int  constraints_create(Ceed ceed, CeedSize length, CeedSize count, const CeedInt *indices, Constraints *constraints);
void constraints_release(Ceed ceed, Constraints *constraints);

// The set of the coarse unknowns that `restriction` reaches from a fine set. Release it also after a failure.
int constraints_coarsen(Ceed ceed, const Constraints *fine, CeedOperator restriction, Constraints *coarse);

// Zeroes the constrained entries of an array.
int constraints_clear(Ceed ceed, const Constraints *constraints, CeedScalar *array);
// A host array for free(), of `length` flags that are set at the constrained unknowns.
int constraints_flag(Ceed ceed, const Constraints *constraints, CeedSize length, bool **flags);
