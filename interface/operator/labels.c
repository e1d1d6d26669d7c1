// Labelled context fields, reached through an operator.
#include <stdlib.h>
#include <string.h>

#include "interface/core/field-types.h"
#include "interface/operator/operator.h"
#include "interface/qfunction/context.h"

// Stands for the fields of one name in all sub-operators.
struct CompositeLabel {
  struct CeedContextFieldLabel_private label;
  int                                  num_nested;  // of the composite when the label was made
  CompositeLabel                      *next;
};

// The context fields that a label stands for.
typedef struct {
  int                   count;
  CeedQFunctionContext  contexts[OPERATOR_MAX_NESTED];
  CeedContextFieldLabel labels[OPERATOR_MAX_NESTED];
} LabelledFields;

static void label_destroy(CompositeLabel *label) {
  free(label->label.name);
  free(label->label.description);
  free(label);
}

void labels_release(CeedOperator op) {
  while (op->labels) {
    CompositeLabel *label = op->labels;

    op->labels = label->next;
    label_destroy(label);
  }
}

static int fields_named(Ceed ceed, const Leaves *leaves, const char *name, LabelledFields *fields) {
  fields->count = 0;
  for (int i = 0; i < leaves->count; i++) {
    CeedQFunctionContext  context = leaves->items[i]->qf->context;
    CeedContextFieldLabel label   = NULL;

    if (context) CeedCall(CeedQFunctionContextGetFieldLabel(context, name, &label));
    if (!label) continue;
    fields->contexts[fields->count] = context;
    fields->labels[fields->count++] = label;

    CeedContextFieldLabel first = fields->labels[0];

    CeedCheck(label->type == first->type && label->count == first->count, ceed, CEED_ERROR_INCOMPATIBLE,
              "Context field \"%s\" is %zu of type %s in one sub-operator, but %zu of type %s in another", name, first->count,
              CeedContextFieldTypes[first->type], label->count, CeedContextFieldTypes[label->type]);
  }
  return CEED_ERROR_SUCCESS;
}

static int composite_label(CeedOperator op, int num_nested, CeedContextFieldLabel model, CeedContextFieldLabel *label) {
  Ceed            ceed = op->object.ceed;
  CompositeLabel *own;

  for (own = op->labels; own; own = own->next) {
    if (own->num_nested != num_nested || strcmp(own->label.name, model->name)) continue;
    if (own->label.type != model->type || own->label.count != model->count) continue;
    *label = &own->label;
    return CEED_ERROR_SUCCESS;
  }
  CeedCall(ALLOCATE(ceed, 1, &own));
  *own = (CompositeLabel){{.type = model->type, .offset = model->offset, .count = model->count}, num_nested, op->labels};

  int error = string_copy(ceed, model->name, &own->label.name);

  if (!error && model->description) error = string_copy(ceed, model->description, &own->label.description);
  if (error) {
    label_destroy(own);
    return error;
  }
  op->labels = own;
  *label     = &own->label;
  return CEED_ERROR_SUCCESS;
}

int CeedOperatorGetContextFieldLabel(CeedOperator op, const char *name, CeedContextFieldLabel *label) {
  Leaves         leaves;
  LabelledFields fields;

  REQUIRE(op, name, label);
  CeedCall(operator_leaves(op, &leaves));
  CeedCall(fields_named(op->object.ceed, &leaves, name, &fields));
  if (fields.count && op->is_composite) return composite_label(op, leaves.num_nested, fields.labels[0], label);
  *label = fields.count ? fields.labels[0] : NULL;
  return CEED_ERROR_SUCCESS;
}

// Finds at least one field for a label that this operator gave out.
static int label_resolve(CeedOperator op, CeedContextFieldLabel label, Leaves *leaves, LabelledFields *fields) {
  Ceed            ceed = op->object.ceed;
  CompositeLabel *own  = op->labels;

  CeedCheck(label, ceed, CEED_ERROR_UNSUPPORTED, "Invalid field label: it is NULL");
  CeedCall(operator_leaves(op, leaves));
  CeedCall(fields_named(ceed, leaves, label->name, fields));
  while (own && &own->label != label) own = own->next;
  CeedCheck(fields->count && (op->is_composite ? own != NULL : fields->labels[0] == label), ceed, CEED_ERROR_UNSUPPORTED,
            "The label of context field \"%s\" belongs to another operator", label->name);
  CeedCheck(!own || own->num_nested == leaves->num_nested, ceed, CEED_ERROR_UNSUPPORTED,
            "The composite has grown since the label of context field \"%s\" was obtained: get it again", label->name);
  return CEED_ERROR_SUCCESS;
}

static int label_set(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, const void *values) {
  Leaves         leaves;
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &leaves, &fields));
  for (int i = 0; i < fields.count; i++) CeedCall(context_field_check(fields.contexts[i], fields.labels[i], type, ACCESS_UPDATE));
  for (int i = 0; i < fields.count; i++) CeedCall(context_field_set(fields.contexts[i], fields.labels[i], type, values));
  return CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op, true);
}

static int label_get(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, size_t *count, void *values) {
  Leaves         leaves;
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &leaves, &fields));
  return context_field_get(fields.contexts[0], fields.labels[0], type, count, values);
}

static int label_restore(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, void *values) {
  Leaves         leaves;
  LabelledFields fields;

  CeedCall(label_resolve(op, label, &leaves, &fields));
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
