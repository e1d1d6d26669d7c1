// A QFunction compiled again from its source, for a constant number of points.
//
// The function pointer is the truth. So the new one is made only if an audit finds nothing that the client may have compiled otherwise,
// and, since a locator may name another function, is used only once it has given the pointer's results on real data.
#pragma once

#include "backends/jit/jit.h"
#include "interface/qfunction/qfunction.h"

typedef struct {
  CeedQFunction     qf;
  CeedInt           num_points;
  void             *library;
  CeedQFunctionUser function;   // NULL if there is none, or it was dropped
  bool              may_pass;   // it could not be built for a reason that may pass, such as a full disk
  bool              is_proven;  // it has agreed with the pointer on results that were not all zero
} Recompiled;

// Compiles and loads `function` for the record's `qf` and `num_points`. With 0 points it takes any number, at any alignment.
bool recompiled_build(Recompiled *recompiled, Text *log, Fault *fault);
// A source that is missing or does not compile leaves `function` NULL and says why, or is an error if the Ceed's JIT must succeed.
// One that is in doubt does the first.
// The function wants its fields aligned to a vector of the Ceed's kernels.
int recompiled_open(Recompiled *recompiled, CeedQFunction qf, CeedInt num_points, char reason[REASON_SIZE]);
// Fills `out` through the pointer, and drops the function, saying why, unless it gives the same. Leaves the context as it was.
int  recompiled_compare(Recompiled *recompiled, void *context, const CeedScalar *const *in, CeedScalar *const *out,
                        char reason[REASON_SIZE]);
void recompiled_close(Recompiled *recompiled);
