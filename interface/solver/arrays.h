// The solvers work on raw arrays in the backend's memory, of CeedScalar or of float.
#pragma once

#include "interface/core/ceed.h"
#include "interface/solver/formula.h"

static inline size_t real_size(bool is_single) { return is_single ? sizeof(float) : sizeof(CeedScalar); }

// Allocates the array whose pointer is at `pointer`, unless it exists. Its entries are not initialised.
int array_provide(Ceed ceed, CeedSize count, size_t unit, void *pointer);
// The same, and copies host memory into it.
int array_upload(Ceed ceed, const void *host, CeedSize count, size_t unit, void *pointer);
// Frees that array, if it exists, and clears the pointer.
void array_release(Ceed ceed, void *pointer);
int  array_copy(Ceed ceed, void *to, const void *from, size_t bytes);
// Waits for the device.
int array_read(Ceed ceed, const CeedScalar *array, CeedSize count, CeedScalar *host);

// The count may be 0.
int formula_run(Ceed ceed, Formula formula);
// Runs a summing formula, and waits for its sum.
int formula_sum(Ceed ceed, Formula formula, CeedScalar *sum);
// w = a x + b y, where `w` may be either.
int formula_combine(Ceed ceed, bool is_single, CeedSize count, void *w, double a, const void *x, double b, const void *y);

// Checks that a vector argument can be used on the Ceed, and has exactly this length. `name` is the argument's.
int vector_check_length(Ceed ceed, CeedVector vector, CeedSize length, const char *name);
