/// @file
/// A list of operators as nested composites, since one composite has room for only 16.
#include "examples/solve/pending.h"

void pending_add(CeedOperator *pending, CeedOperator op) {
  CeedOperator both;

  CeedOperatorCreateComposite(CeedOperatorReturnCeed(op), &both);
  CeedOperatorCompositeSetSequential(both, true);
  if (*pending) CeedOperatorCompositeAddSub(both, *pending);
  CeedOperatorCompositeAddSub(both, op);
  CeedOperatorDestroy(&op);
  CeedOperatorDestroy(pending);
  *pending = both;
}

void pending_run(CeedOperator *pending) {
  CeedOperatorApply(*pending, CEED_VECTOR_NONE, CEED_VECTOR_NONE, CEED_REQUEST_ORDERED);
  CeedOperatorDestroy(pending);
}
