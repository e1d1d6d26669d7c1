// Context fields of every type, set and read through a context and through an operator.
#include "tests/operator/box.h"

// Two values of the type lie between two that must not change.
#define CHECK_FIELD(T, type, kind, text, first, second)                                                                              \
  {                                                                                                                                  \
    type                 block[4] = {1, 0, 0, 1};                                                                                    \
    const type          *values;                                                                                                     \
    size_t               count;                                                                                                      \
    CeedQFunctionContext context = new_context(ceed, sizeof block, block);                                                           \
    CHECK_OK(CeedQFunctionContextRegister##T(context, "pair", sizeof(type), 2, ""));                                                 \
    CeedOperator          op    = new_operator_with(ceed, context);                                                                  \
    CeedContextFieldLabel label = label_checked(op, CEED_CONTEXT_FIELD_##kind, text);                                                \
    CHECK_OK(CeedQFunctionContextSet##T(context, label, (type[]){first, second}));                                                   \
    CHECK_OK(CeedOperatorGetContext##T##Read(op, label, &count, &values));                                                           \
    CHECK(count == 2 && values[0] == (first) && values[1] == (second));                                                              \
    CHECK_OK(CeedOperatorRestoreContext##T##Read(op, label, &values));                                                               \
    CHECK_OK(CeedOperatorSetContext##T(op, label, (type[]){second, first}));                                                         \
    CHECK_OK(CeedQFunctionContextGet##T##Read(context, label, &count, &values));                                                     \
    CHECK(count == 2 && values == block + 1);                                                                                        \
    CHECK_OK(CeedQFunctionContextRestore##T##Read(context, label, &values));                                                         \
    CHECK(block[0] == 1 && block[1] == (second) && block[2] == (first) && block[3] == 1);                                            \
    CHECK_ERROR(CeedOperatorSetContextBoolean(op, label, (bool[]){true, true}), CEED_ERROR_UNSUPPORTED, "as " text ", not as bool"); \
  }

static CeedQFunctionContext new_context(Ceed ceed, size_t bytes, void *block) {
  CeedQFunctionContext context;

  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(keep(context), CEED_MEM_HOST, CEED_USE_POINTER, bytes, block));
  return context;
}

static CeedOperator new_operator_with(Ceed ceed, CeedQFunctionContext context) {
  CeedQFunction qf = new_gallery(ceed, "MassApply");

  CHECK_OK(CeedQFunctionSetContext(qf, context));
  return new_operator(ceed, qf);
}

static CeedContextFieldLabel label_checked(CeedOperator op, CeedContextFieldType expected, const char *text) {
  CeedContextFieldLabel label;
  CeedContextFieldType  type;

  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "pair", &label));
  CHECK_OK(CeedContextFieldLabelGetDescription(label, NULL, NULL, NULL, NULL, &type));
  CHECK(type == expected && !strcmp(CeedContextFieldTypes[type], text));
  return label;
}

BOX_TEST(fields_of_every_type_keep_their_values_and_their_neighbours) {
  CHECK_FIELD(Byte, char, BYTE, "byte", 'a', 'z')
  CHECK_FIELD(CeedInt8, CeedInt8, INT8, "CeedInt8", -128, 127)
  CHECK_FIELD(CeedInt, CeedInt, INT, "CeedInt", INT32_MIN, 7)
  CHECK_FIELD(Int64, int64_t, INT64, "int64", INT64_MAX, -3)
  CHECK_FIELD(CeedSize, CeedSize, SIZE, "CeedSize", PTRDIFF_MIN, 5)
  CHECK_FIELD(CeedScalar, CeedScalar, SCALAR, "CeedScalar", (CeedScalar)0.1, -2)
  CHECK_FIELD(Float, float, FLOAT, "float", 0.1f, -2)
}
