// The transpose of a linear operator: its active fields with their sides exchanged, around the stored matrices of its QFunction.
#include "jit-source/solver/transpose.h"

#include <sumfact-solvers.h>

#include "interface/assembly/linearize.h"

// The sizes of the transpose's active fields, by its own Side. The matrices are its last input.
typedef struct {
  CeedInt counts[2], sizes[2][CEED_FIELD_MAX];
  CeedInt stride;  // the sum of the inputs' sizes
} TransposeSizes;

// What the making of a plain transpose holds a reference to.
typedef struct {
  CeedVector          matrices;
  CeedElemRestriction layout;
  CeedQFunction       qf;
} TransposeParts;

static Side side_opposite(Side side) { return side == SIDE_IN ? SIDE_OUT : SIDE_IN; }

// The component of the matrices at which the part for this pair of fields starts.
static CeedInt part_start(const TransposeSizes *sizes, int input, int output) {
  CeedInt start = 0;

  for (int k = 0; k < output; k++) start += sizes->sizes[SIDE_OUT][k] * sizes->stride;
  for (int k = 0; k < input; k++) start += sizes->sizes[SIDE_IN][k];
  return start;
}

static int transpose_evaluate(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const TransposeSizes *sizes    = context;
  const CeedScalar     *matrices = in[sizes->counts[SIDE_IN]];

  for (int o = 0; o < sizes->counts[SIDE_OUT]; o++) {
    for (int i = 0; i < sizes->counts[SIDE_IN]; i++) {
      sf_transpose_part(Q, matrices + (CeedSize)part_start(sizes, i, o) * Q, sizes->stride, in[i], sizes->sizes[SIDE_IN][i], out[o],
                        sizes->sizes[SIDE_OUT][o], i > 0);
    }
  }
  return CEED_ERROR_SUCCESS;
}

// The same function as text, with its sizes as literals so that a device keeps the fields in registers.
static int source_write(Ceed ceed, const TransposeSizes *sizes, char **source) {
  enum { LINE_SIZE = 128, SOURCE_SIZE = LINE_SIZE * (CEED_FIELD_MAX * CEED_FIELD_MAX + 3) };

  CeedCall(ALLOCATE(ceed, SOURCE_SIZE, source));
  char *end = *source;

  end += sprintf(end, "#include <jit-source/solver/transpose.h>\n");
  end += sprintf(end, "CEED_QFUNCTION(Transpose)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n");
  for (int o = 0; o < sizes->counts[SIDE_OUT]; o++) {
    for (int i = 0; i < sizes->counts[SIDE_IN]; i++) {
      end += sprintf(end, "  sf_transpose_part(Q, in[%d] + %d * Q, %d, in[%d], %d, out[%d], %d, %d);\n", sizes->counts[SIDE_IN],
                     part_start(sizes, i, o), sizes->stride, i, sizes->sizes[SIDE_IN][i], o, sizes->sizes[SIDE_OUT][o], i > 0);
    }
  }
  sprintf(end, "  return 0;\n}\n");
  return CEED_ERROR_SUCCESS;
}

// A name that the matrices' field cannot share with a field of the operator.
static void matrices_name(CeedOperator op, char name[32]) {
  Side side;
  int  number = 0;

  do snprintf(name, 32, "matrices %d", number++);
  while (fields_find(op, name, &side));
}

static int function_create(CeedOperator op, const char *name, TransposeParts *parts) {
  Ceed           ceed  = op->object.ceed;
  TransposeSizes sizes = {0};

  CeedCall(CeedQFunctionCreateInterior(ceed, 1, transpose_evaluate, "generated:Transpose", &parts->qf));
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    const FieldList *fields = &op->fields[side_opposite(side)];

    for (CeedInt i = 0; i < fields->count; i++) {
      CeedQFunctionField declared = fields->items[i]->declared;

      if (!field_is_active(fields->items[i])) continue;
      CeedCall(
          (side == SIDE_IN ? CeedQFunctionAddInput : CeedQFunctionAddOutput)(parts->qf, declared->name, declared->size, declared->mode));
      sizes.sizes[side][sizes.counts[side]++] = declared->size;
      if (side == SIDE_IN) sizes.stride += declared->size;
    }
  }
  CeedCall(CeedQFunctionAddInput(parts->qf, name, parts->layout->num_comp, CEED_EVAL_NONE));
  CeedCall(source_write(ceed, &sizes, &parts->qf->source_text));
  CeedCall(qfunction_create_context(parts->qf, sizeof sizes, &sizes));
  return CeedQFunctionSetContextWritable(parts->qf, false);
}

static int plain_build(CeedOperator op, TransposeParts *parts, CeedOperator *transpose) {
  char name[32];

  CeedCall(linearization_create(op, &parts->matrices, &parts->layout));
  matrices_name(op, name);
  CeedCall(function_create(op, name, parts));
  CeedCall((op->is_at_points ? CeedOperatorCreateAtPoints : CeedOperatorCreate)(op->object.ceed, parts->qf, NULL, NULL, transpose));
  if (op->is_at_points) CeedCall(CeedOperatorAtPointsSetPoints(*transpose, op->points, op->coordinates));
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (CeedInt i = 0; i < op->fields[side].count; i++) {
      CeedOperatorField field = op->fields[side].items[i];

      if (field_is_active(field))
        CeedCall(CeedOperatorSetField(*transpose, field->declared->name, field->restriction, field->basis, CEED_VECTOR_ACTIVE));
    }
  }
  return CeedOperatorSetField(*transpose, name, parts->layout, CEED_BASIS_NONE, parts->matrices);
}

static int composite_build(CeedOperator op, CeedOperator *transpose) {
  CeedCheck(!op->is_sequential, op->object.ceed, CEED_ERROR_UNSUPPORTED, "Cannot transpose a sequential composite operator");
  CeedCall(CeedOperatorCreateComposite(op->object.ceed, transpose));
  for (CeedInt i = 0; i < op->num_subs; i++) {
    CeedOperator sub;

    CeedCall(SumfactOperatorCreateTranspose(op->subs[i], &sub));
    const int error = CeedOperatorCompositeAddSub(*transpose, sub);

    object_destroy(&sub);
    CeedCall(error);
  }
  return CEED_ERROR_SUCCESS;
}

int SumfactOperatorCreateTranspose(CeedOperator op, CeedOperator *transpose) {
  TransposeParts parts   = {0};
  CeedOperator   created = NULL;

  REQUIRE(op, transpose);
  const int error = op->is_composite ? composite_build(op, &created) : plain_build(op, &parts, &created);

  object_destroy(&parts.matrices);
  object_destroy(&parts.layout);
  object_destroy(&parts.qf);
  return object_deliver(created, error, transpose);
}
