// A Fortran QFunction as a C one.
#pragma once

#include "interface/core/ceed.h"

// The list X(0), X(1), ... with an item for each field that one side of a QFunction can have.
#define EACH_FIELD(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
_Static_assert(CEED_FIELD_MAX == 16, "a Fortran QFunction has 16 inputs and 16 outputs");

#define INPUT_ARRAY(i)  const CeedScalar *u##i
#define OUTPUT_ARRAY(i) CeedScalar *v##i
typedef void FortranQFunction(void *context, const CeedInt *count, EACH_FIELD(INPUT_ARRAY), EACH_FIELD(OUTPUT_ARRAY), int *status);

// A C function that calls the subroutine, and stays valid until the process ends.
int adapter_get(Ceed ceed, FortranQFunction *subroutine, CeedQFunctionUser *function);
