// A QFunction's named inputs and outputs.
#include <string.h>

#include "interface/qfunction/qfunction.h"

static bool fields_have_name(CeedInt count, const CeedQFunctionField *fields, const char *name) {
  for (CeedInt i = 0; i < count; i++) {
    if (!strcmp(fields[i]->name, name)) return true;
  }
  return false;
}

static bool mode_is_valid(CeedEvalMode mode) { return (unsigned)mode <= CEED_EVAL_WEIGHT && CeedEvalModes[mode]; }

static int qfunction_add_field(CeedQFunction qf, bool is_input, const char *name, CeedInt size, CeedEvalMode mode) {
  CeedCall(qfunction_check_real(qf));
  REQUIRE(qf, name);
  Ceed               ceed  = qf->object.ceed;
  CeedInt           *count = is_input ? &qf->num_inputs : &qf->num_outputs;
  CeedQFunctionField field;

  CeedCheck(!qf->is_frozen, ceed, CEED_ERROR_MAJOR, "Cannot add field '%s': the QFunction is in use, and immutable", name);
  CeedCheck(mode_is_valid(mode), ceed, CEED_ERROR_MINOR, "Field '%s' has the invalid CeedEvalMode %d", name, (int)mode);
  CeedCheck(mode != CEED_EVAL_WEIGHT || is_input, ceed, CEED_ERROR_DIMENSION, "Output '%s' cannot have CEED_EVAL_WEIGHT", name);
  CeedCheck(mode != CEED_EVAL_WEIGHT || size == 1, ceed, CEED_ERROR_DIMENSION,
            "Field '%s' has CEED_EVAL_WEIGHT, so its size must be 1, not %" CeedInt_FMT, name, size);
  CeedCheck(!fields_have_name(qf->num_inputs, qf->inputs, name) && !fields_have_name(qf->num_outputs, qf->outputs, name), ceed,
            CEED_ERROR_MINOR, "CeedQFunction field names must be unique, but '%s' is taken", name);
  CeedCheck(*count < CEED_FIELD_MAX, ceed, CEED_ERROR_MINOR, "Cannot add field '%s': a QFunction has at most %d %s", name, CEED_FIELD_MAX,
            is_input ? "inputs" : "outputs");
  // The name follows the record, in one block.
  CeedCall(host_allocate(ceed, 1, sizeof *field + strlen(name) + 1, &field));
  *field = (struct CeedQFunctionField_private){.name = strcpy((char *)(field + 1), name), .size = size, .mode = mode};
  (is_input ? qf->inputs : qf->outputs)[(*count)++] = field;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionAddInput(CeedQFunction qf, const char *name, CeedInt size, CeedEvalMode eval_mode) {
  return qfunction_add_field(qf, true, name, size, eval_mode);
}

int CeedQFunctionAddOutput(CeedQFunction qf, const char *name, CeedInt size, CeedEvalMode eval_mode) {
  return qfunction_add_field(qf, false, name, size, eval_mode);
}

int CeedQFunctionGetNumArgs(CeedQFunction qf, CeedInt *num_input_fields, CeedInt *num_output_fields) {
  REQUIRE(qf);
  if (num_input_fields) *num_input_fields = qf->num_inputs;
  if (num_output_fields) *num_output_fields = qf->num_outputs;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetFields(CeedQFunction qf, CeedInt *num_input_fields, CeedQFunctionField **input_fields, CeedInt *num_output_fields,
                           CeedQFunctionField **output_fields) {
  CeedCall(CeedQFunctionGetNumArgs(qf, num_input_fields, num_output_fields));
  if (input_fields) *input_fields = qf->inputs;
  if (output_fields) *output_fields = qf->outputs;
  if (qf != CEED_QFUNCTION_NONE) qf->is_frozen = true;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionFieldGetData(CeedQFunctionField f, const char **name, CeedInt *size, CeedEvalMode *eval_mode) {
  REQUIRE_ON(NULL, f);
  if (name) *name = f->name;
  if (size) *size = f->size;
  if (eval_mode) *eval_mode = f->mode;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionFieldGetName(CeedQFunctionField f, const char **name) {
  REQUIRE_ON(NULL, f, name);
  return CeedQFunctionFieldGetData(f, name, NULL, NULL);
}

int CeedQFunctionFieldGetSize(CeedQFunctionField f, CeedInt *size) {
  REQUIRE_ON(NULL, f, size);
  return CeedQFunctionFieldGetData(f, NULL, size, NULL);
}

int CeedQFunctionFieldGetEvalMode(CeedQFunctionField f, CeedEvalMode *eval_mode) {
  REQUIRE_ON(NULL, f, eval_mode);
  return CeedQFunctionFieldGetData(f, NULL, NULL, eval_mode);
}
