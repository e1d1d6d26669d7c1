// The Fortran subroutines of QFunctions.
#include <stdlib.h>

#include "interface/fortran/adapter.h"
#include "interface/fortran/fortran.h"

SUBROUTINE ceedqfunctioncreateinterior_(const int *ceed, const int *vec_length, FortranQFunction *f, const char *source, int *qf, int *err,
                                        size_t source_length) {
  CeedQFunction     created;
  CeedQFunctionUser function;
  char             *locator;

  FIND(Ceed, c_ceed, ceed);
  TRY(adapter_get(c_ceed, f, &function));
  TRY(string_from_fortran(c_ceed, source, source_length, &locator));
  *err = CeedQFunctionCreateInterior(c_ceed, *vec_length, function, locator, &created);
  free(locator);
  if (!*err) *err = handle_create(&created, qf);
}

SUBROUTINE ceedqfunctioncreateinteriorbyname_(const int *ceed, const char *name, int *qf, int *err, size_t name_length) {
  CeedQFunction created;
  char         *c_name;

  FIND(Ceed, c_ceed, ceed);
  TRY(string_from_fortran(c_ceed, name, name_length, &c_name));
  *err = CeedQFunctionCreateInteriorByName(c_ceed, c_name, &created);
  free(c_name);
  if (!*err) *err = handle_create(&created, qf);
}

SUBROUTINE ceedqfunctioncreateidentity_(const int *ceed, const int *size, const int *in_mode, const int *out_mode, int *qf, int *err) {
  CeedQFunction created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedQFunctionCreateIdentity(c_ceed, *size, *in_mode, *out_mode, &created));
  *err = handle_create(&created, qf);
}

SUBROUTINE ceedqfunctionaddinput_(const int *qf, const char *name, const int *size, const int *eval_mode, int *err, size_t name_length) {
  char *c_name;

  FIND(CeedQFunction, c_qf, qf);
  TRY(string_from_fortran(object_ceed(c_qf), name, name_length, &c_name));
  *err = CeedQFunctionAddInput(c_qf, c_name, *size, *eval_mode);
  free(c_name);
}

SUBROUTINE ceedqfunctionaddoutput_(const int *qf, const char *name, const int *size, const int *eval_mode, int *err, size_t name_length) {
  char *c_name;

  FIND(CeedQFunction, c_qf, qf);
  TRY(string_from_fortran(object_ceed(c_qf), name, name_length, &c_name));
  *err = CeedQFunctionAddOutput(c_qf, c_name, *size, *eval_mode);
  free(c_name);
}

SUBROUTINE ceedqfunctionsetcontext_(const int *qf, const int *ctx, int *err) {
  FIND(CeedQFunction, c_qf, qf);
  FIND_OPTIONAL(CeedQFunctionContext, c_ctx, ctx);
  *err = CeedQFunctionSetContext(c_qf, c_ctx);
}

#define INPUT_HANDLE(i)  const int *u##i
#define OUTPUT_HANDLE(i) const int *v##i
#define INPUT(i)         u##i
#define OUTPUT(i)        v##i

// The handles past the function's fields are not read.
SUBROUTINE ceedqfunctionapply_(const int *qf, const int *num_points, EACH_FIELD(INPUT_HANDLE), EACH_FIELD(OUTPUT_HANDLE), int *err) {
  const int *const u[] = {EACH_FIELD(INPUT)};
  const int *const v[] = {EACH_FIELD(OUTPUT)};
  CeedVector       inputs[CEED_FIELD_MAX], outputs[CEED_FIELD_MAX];
  CeedInt          num_inputs, num_outputs;

  FIND(CeedQFunction, c_qf, qf);
  TRY(CeedQFunctionGetNumArgs(c_qf, &num_inputs, &num_outputs));
  for (CeedInt i = 0; i < num_inputs; i++) {
    const int *input_vector = u[i];

    FIND(CeedVector, input, input_vector);
    inputs[i] = input;
  }
  for (CeedInt i = 0; i < num_outputs; i++) {
    const int *output_vector = v[i];

    FIND(CeedVector, output, output_vector);
    outputs[i] = output;
  }
  *err = CeedQFunctionApply(c_qf, *num_points, inputs, outputs);
}

SUBROUTINE ceedqfunctionsetnumviewtabs_(const int *qf, const int *num_tabs, int *err) { SET_TABS(CeedQFunction, qf, num_tabs); }

SUBROUTINE ceedqfunctionview_(const int *qf, int *err) { VIEW(CeedQFunction, qf); }

SUBROUTINE ceedqfunctiondestroy_(int *qf, int *err) { DESTROY(CeedQFunction, qf); }
