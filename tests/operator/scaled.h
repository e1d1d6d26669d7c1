// A mass operator whose context can be changed.
#pragma once

#include "tests/operator/box.h"
#include "tests/operator/scaled-qf.h"

// The context borrows `data`.
static inline CeedQFunction new_scaled_mass(Ceed ceed, ScaledContext *data) {
  CeedQFunctionContext context;
  CeedQFunction        qf;

  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(keep(context), CEED_MEM_HOST, CEED_USE_POINTER, sizeof *data, data));
  CHECK_OK(CeedQFunctionContextRegisterDouble(context, "factor", offsetof(ScaledContext, factor), 1, "scales the result"));
  CHECK_OK(CeedQFunctionContextRegisterInt32(context, "fails", offsetof(ScaledContext, fails), 1, "the code to return"));
  CHECK_OK(CeedQFunctionContextRegisterBoolean(context, "negates", offsetof(ScaledContext, negates), 1, "flips the sign"));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, scaled_mass, scaled_mass_loc, &qf));
  CHECK_OK(CeedQFunctionSetContext(keep(qf), context));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "qdata", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));
  return qf;
}

static inline CeedOperator box_scaled_mass(const Box *box, double factor) {
  ScaledContext *data = test_allocate(1, sizeof *data);

  data->factor = factor;
  return box_operator(box, new_scaled_mass(box->ceed, data), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
}
