// The solvers work on raw arrays in the backend's memory, of CeedScalar or of float.
#pragma once

#include "interface/core/ceed.h"
#include "interface/solver/formula.h"

static inline size_t real_size(bool is_single) { return is_single ? sizeof(float) : sizeof(CeedScalar); }

// The count may be 0.
int formula_run(Ceed ceed, Formula formula);
// Runs a summing formula, and waits for its sum.
int formula_sum(Ceed ceed, Formula formula, CeedScalar *sum);
// w = a x + b y, where `w` may be either.
int formula_combine(Ceed ceed, bool is_single, CeedSize count, void *w, double a, const void *x, double b, const void *y);

// Checks that a vector argument can be used on the Ceed, and has exactly this length. `name` is the argument's.
int vector_check_length(Ceed ceed, CeedVector vector, CeedSize length, const char *name);
