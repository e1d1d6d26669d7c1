// What the tests of device resources share.
#pragma once

#include "tests/jit/files.h"

enum { NUM_POINTS = 150, NUM_INPUTS = 2 };

static inline void device_require(void) {
  if (strstr(test_resource(), "/cpu/self")) SKIP("it is about device resources");
}

static inline bool resource_compiles_cpp(void) { return strstr(test_resource(), "cuda") || strstr(test_resource(), "hip"); }

// Stands for a host function that must not run.
static inline int host_refuse(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) { return 1; }

// A QFunction with one input of NUM_INPUTS components and one output, and random inputs in (-1, 1) for it.
typedef struct {
  CeedQFunction qf;
  CeedVector    in, out;
  CeedScalar   *u, *v;  // `v` holds the last result
  CeedInt       size;
} Pointwise;

Pointwise pointwise_create(Ceed ceed, CeedQFunctionUser function, const char *source, CeedInt size);
// Gives the function a copy of the data as its context. The caller gets no reference.
CeedQFunctionContext pointwise_set_context(const Pointwise *pointwise, const void *data, size_t bytes);
int                  pointwise_apply(const Pointwise *pointwise);
// Applies it, and compares with `truth` on the host.
void pointwise_check(const Pointwise *pointwise, CeedQFunctionUser truth, void *context);
void pointwise_destroy(Pointwise *pointwise);
