// Labelled context fields, reached through an operator.
#include <string.h>

#include "interface/core/field-types.h"
#include "interface/operator/operator.h"

// The context fields that a label stands for.
typedef struct {
  int                   count, num_nested;  // the second is the operator's
  CeedQFunctionContext  contexts[OPERATOR_MAX_NESTED];
  CeedContextFieldLabel labels[OPERATOR_MAX_NESTED];
} LabelledFields;

static int fields_named(CeedOperator op, const char *name, LabelledFields *fields) {
  Leaves leaves;

  CeedCall(operator_leaves(op, &leaves));
  fields->count      = 0;
  fields->num_nested = leaves.num_nested;
  for (int i = 0; i < leaves.count; i++) {
    CeedQFunctionContext  context = leaves.items[i]->qf->context;
    CeedContextFieldLabel label   = NULL;

    if (context) CeedCall(CeedQFunctionContextGetFieldLabel(context, name, &label));
    if (!label) continue;
    fields->contexts[fields->count] = context;
    fields->labels[fields->count++] = label;

    CeedContextFieldLabel first = fields->labels[0];

    CeedCheck(label->type == first->type && label->count == first->count, op->object.ceed, CEED_ERROR_INCOMPATIBLE,
              "Context field \"%s\" is %zu of type %s in one sub-operator, but %zu of type %s in another", name, first->count,
              CeedContextFieldTypes[first->type], label->count, CeedContextFieldTypes[label->type]);
  }
  return CEED_ERROR_SUCCESS;
}

static bool labels_agree(CeedContextFieldLabel a, CeedContextFieldLabel b) {
  return a->num_nested == b->num_nested && a->type == b->type && a->count == b->count && !strcmp(a->name, b->name);
}

// Finds or makes the composite's own label for these fields.
static int composite_label(CeedOperator op, const LabelledFields *fields, CeedContextFieldLabel *label) {
  struct CeedContextFieldLabel_private model = *fields->labels[0];
  CeedInt                              index = 0;

  model.num_nested = fields->num_nested;
  while (index < op->labels.count && !labels_agree(op->labels.items[index], &model)) index++;
  if (index == op->labels.count) CeedCall(labels_append(op->object.ceed, &op->labels, model));
  *label = op->labels.items[index];
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetContextFieldLabel(CeedOperator op, const char *name, CeedContextFieldLabel *label) {
  LabelledFields fields;

  REQUIRE(op, name, label);
  CeedCall(fields_named(op, name, &fields));
  if (fields.count && op->is_composite) return composite_label(op, &fields, label);
  *label = fields.count ? fields.labels[0] : NULL;
  return CEED_ERROR_SUCCESS;
}

// Finds at least one field for a label that this operator gave out.
static int label_resolve(CeedOperator op, CeedContextFieldLabel label, LabelledFields *fields) {
  Ceed ceed   = op->object.ceed;
  bool is_own = false;

  CeedCheck(label, ceed, CEED_ERROR_UNSUPPORTED, "Invalid field label: it is NULL");
  CeedCall(fields_named(op, label->name, fields));
  for (CeedInt i = 0; i < op->labels.count; i++) is_own |= op->labels.items[i] == label;
  CeedCheck(fields->count && (op->is_composite ? is_own : fields->labels[0] == label), ceed, CEED_ERROR_UNSUPPORTED,
            "The label of context field \"%s\" belongs to another operator", label->name);
  CeedCheck(label->num_nested == fields->num_nested, ceed, CEED_ERROR_UNSUPPORTED,
            "The composite has grown since the label of context field \"%s\" was obtained: get it again", label->name);
  return CEED_ERROR_SUCCESS;
}

static int label_set(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, const void *values) {
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &fields));
  for (int i = 0; i < fields.count; i++) CeedCall(context_field_check(fields.contexts[i], fields.labels[i], type, ACCESS_UPDATE));
  for (int i = 0; i < fields.count; i++) CeedCall(context_field_set(fields.contexts[i], fields.labels[i], type, values));
  return CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op, true);
}

static int label_get(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, size_t *count, void *values) {
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &fields));
  return context_field_get(fields.contexts[0], fields.labels[0], type, count, values);
}

static int label_restore(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, void *values) {
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &fields));
  return context_field_restore(fields.contexts[0], fields.labels[0], type, values);
}

#define DEFINE_FUNCTIONS(T, type, kind, text)                                                                         \
  int CeedOperatorSetContext##T(CeedOperator op, CeedContextFieldLabel label, type *values) {                         \
    REQUIRE(op, values);                                                                                              \
    return label_set(op, label, CEED_CONTEXT_FIELD_##kind, values);                                                   \
  }                                                                                                                   \
  int CeedOperatorGetContext##T##Read(CeedOperator op, CeedContextFieldLabel label, size_t *n, const type **values) { \
    REQUIRE(op, n, values);                                                                                           \
    return label_get(op, label, CEED_CONTEXT_FIELD_##kind, n, values);                                                \
  }                                                                                                                   \
  int CeedOperatorRestoreContext##T##Read(CeedOperator op, CeedContextFieldLabel label, const type **values) {        \
    REQUIRE(op, values);                                                                                              \
    return label_restore(op, label, CEED_CONTEXT_FIELD_##kind, values);                                               \
  }

CONTEXT_FIELDS(DEFINE_FUNCTIONS)
