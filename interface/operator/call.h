// One call on an operator: it checks and locks every vector once, runs the plain operators in order, and unlocks.
#pragma once

#include "interface/operator/lowering.h"

// Evaluates leaf `index` of the call, which has points. On success it has finished every target, as `overwrite` asks.
typedef int (*LeafAction)(CeedOperator leaf, int index, Bindings *bindings, void *data);

typedef struct {
  CeedOperator  op;
  const Leaves *leaves;   // with current lowerings
  CeedVector    in, out;  // NULL where there is none; their lengths have been checked
  bool          overwrites_active, overwrites_passive;
  // An assembly reads no active input, and each leaf has `out` as its only target.
  bool       is_assembly;
  bool       takes_linearizations;  // a leaf whose linearization is kept then needs neither its passive inputs nor its context
  LeafAction action;
  void      *data;
} Call;

// A refusal changes nothing. Arrays that overlap are untangled through copies, so that the Bindings hold what they promise.
int call_run(const Call *call);

// Checks a vector argument against the length that the operator needs. `role` names it, as "input".
int call_check_vector(CeedOperator op, CeedVector vector, CeedSize length, const char *role);

// Zeroes a target that is to be overwritten, after which it is one to add to.
int target_clear(Ceed ceed, Target *target);
