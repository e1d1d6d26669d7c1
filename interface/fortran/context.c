// The Fortran subroutines of contexts, whose data is an array of scalars.
#include "interface/fortran/fortran.h"

SUBROUTINE ceedqfunctioncontextcreate_(const int *ceed, int *ctx, int *err) {
  CeedQFunctionContext created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedQFunctionContextCreate(c_ceed, &created));
  *err = handle_create(&created, ctx);
}

static int context_set_scalars(CeedQFunctionContext ctx, CeedMemType type, CeedCopyMode mode, int count, CeedScalar *values) {
  CeedCheck(count >= 0, object_ceed(ctx), CEED_ERROR_DIMENSION, "A context cannot hold %d scalars", count);
  return CeedQFunctionContextSetData(ctx, type, mode, count * sizeof *values, values);
}

SUBROUTINE ceedqfunctioncontextsetdata_(const int *ctx, const int *mem_type, const int *copy_mode, const int *n, CeedScalar *data,
                                        const int64_t *offset, int *err) {
  FIND(CeedQFunctionContext, c_ctx, ctx);
  *err = context_set_scalars(c_ctx, *mem_type, *copy_mode, *n, array_from_fortran(data, offset));
}

SUBROUTINE ceedqfunctioncontextgetdata_(const int *ctx, const int *mem_type, const CeedScalar *data, int64_t *offset, int *err) {
  CeedScalar *values;

  FIND(CeedQFunctionContext, c_ctx, ctx);
  TRY(array_check_alignment(object_ceed(c_ctx), data));
  TRY(CeedQFunctionContextGetData(c_ctx, *mem_type, &values));
  *offset = array_offset(data, values);
}

SUBROUTINE ceedqfunctioncontextrestoredata_(const int *ctx, const CeedScalar *data, int64_t *offset, int *err) {
  CeedScalar *values = array_from_fortran(data, offset);

  FIND(CeedQFunctionContext, c_ctx, ctx);
  TRY(CeedQFunctionContextRestoreData(c_ctx, &values));
  *offset = 0;
}

SUBROUTINE ceedqfunctioncontextsetnumviewtabs_(const int *ctx, const int *num_tabs, int *err) {
  SET_TABS(CeedQFunctionContext, ctx, num_tabs);
}

SUBROUTINE ceedqfunctioncontextview_(const int *ctx, int *err) { VIEW(CeedQFunctionContext, ctx); }

SUBROUTINE ceedqfunctioncontextdestroy_(int *ctx, int *err) { DESTROY(CeedQFunctionContext, ctx); }
