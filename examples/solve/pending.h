/// @file
/// The operators that compute the set-up's vectors. They wait in one composite, so that a device compiles their kernels side by side.
#ifndef SOLVE_PENDING_H
#define SOLVE_PENDING_H

#include <ceed.h>

/// Adds an operator whose fields are all passive, and takes it over. `*pending` starts as NULL.
void pending_add(CeedOperator *pending, CeedOperator op);
/// Applies the operators, in order, and destroys them.
void pending_run(CeedOperator *pending);

#endif
