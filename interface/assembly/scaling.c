// Building a scaling operator from the gallery.
#include "interface/assembly/scaling.h"

static CeedEvalMode side_mode(ScalingSide side) { return side.basis == CEED_BASIS_NONE ? CEED_EVAL_NONE : CEED_EVAL_INTERP; }

static int function_create(Ceed ceed, ScalingSide in, ScalingSide out, CeedInt scale_size, CeedQFunctionContext *context,
                           CeedQFunction *qf) {
  CeedInt size = in.restriction->num_comp;

  CeedCall(CeedQFunctionContextCreate(ceed, context));
  CeedCall(CeedQFunctionContextSetData(*context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof size, &size));
  CeedCall(CeedQFunctionCreateInteriorByName(ceed, scale_size == 1 ? "Scale (scalar)" : "Scale", qf));
  CeedCall(CeedQFunctionSetContext(*qf, *context));
  CeedCall(CeedQFunctionSetContextWritable(*qf, false));
  CeedCall(CeedQFunctionSetUserFlopsEstimate(*qf, size));
  CeedCall(CeedQFunctionAddInput(*qf, "input", size, side_mode(in)));
  CeedCall(CeedQFunctionAddInput(*qf, "scale", scale_size, CEED_EVAL_NONE));
  return CeedQFunctionAddOutput(*qf, "output", size, side_mode(out));
}

int scaling_create(Ceed ceed, ScalingSide in, ScalingSide out, CeedElemRestriction scale_restriction, CeedVector scale, CeedOperator *op) {
  CeedQFunctionContext context = NULL;
  CeedQFunction        qf      = NULL;
  int                  error   = function_create(ceed, in, out, scale_restriction->num_comp, &context, &qf);

  if (!error) error = CeedOperatorCreate(ceed, qf, NULL, NULL, op);
  object_destroy(&context);
  object_destroy(&qf);
  CeedCall(error);
  CeedCall(CeedOperatorSetField(*op, "input", in.restriction, in.basis, CEED_VECTOR_ACTIVE));
  CeedCall(CeedOperatorSetField(*op, "scale", scale_restriction, CEED_BASIS_NONE, scale));
  return CeedOperatorSetField(*op, "output", out.restriction, out.basis, CEED_VECTOR_ACTIVE);
}
