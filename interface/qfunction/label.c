// Named, typed fields within a context's data.
#include <stdlib.h>
#include <string.h>

#include "interface/core/field-types.h"
#include "interface/qfunction/context.h"

#define TYPE_SIZE(T, type, kind, text) [CEED_CONTEXT_FIELD_##kind] = sizeof(type),

static const size_t type_sizes[] = {CONTEXT_FIELDS(TYPE_SIZE)};

int labels_append(Ceed ceed, LabelList *list, struct CeedContextFieldLabel_private label) {
  const size_t          name_size = strlen(label.name) + 1;
  CeedContextFieldLabel copy;

  CeedCall(host_reallocate(ceed, list->count + 1, sizeof copy, &list->items));
  // The texts follow the record, in one block.
  CeedCall(host_allocate(ceed, 1, sizeof *copy + name_size + strlen(label.description) + 1, &copy));
  *copy                      = label;
  copy->name                 = strcpy((char *)(copy + 1), label.name);
  copy->description          = strcpy((char *)(copy + 1) + name_size, label.description);
  list->items[list->count++] = copy;
  return CEED_ERROR_SUCCESS;
}

void labels_release(LabelList *list) {
  for (CeedInt i = 0; i < list->count; i++) free(list->items[i]);
  free(list->items);
}

static int context_register(CeedQFunctionContext ctx, const char *name, size_t offset, size_t count, const char *description,
                            CeedContextFieldType type) {
  CeedContextFieldLabel label;

  CeedCall(CeedQFunctionContextGetFieldLabel(ctx, name, &label));
  Ceed ceed = ctx->object.ceed;

  CeedCheck(!label, ceed, CEED_ERROR_UNSUPPORTED, "CeedQFunctionContext field '%s' is already registered", name);
  return labels_append(ceed, &ctx->labels,
                       (struct CeedContextFieldLabel_private){name, description ? description : "", type, offset, .count = count});
}

int CeedQFunctionContextGetFieldLabel(CeedQFunctionContext ctx, const char *name, CeedContextFieldLabel *label) {
  REQUIRE(ctx, name, label);
  *label = NULL;
  for (CeedInt i = 0; i < ctx->labels.count; i++) {
    if (!strcmp(ctx->labels.items[i]->name, name)) *label = ctx->labels.items[i];
  }
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextGetAllFieldLabels(CeedQFunctionContext ctx, const CeedContextFieldLabel **field_labels, CeedInt *num_fields) {
  REQUIRE(ctx, field_labels, num_fields);
  *field_labels = ctx->labels.items;
  *num_fields   = ctx->labels.count;
  return CEED_ERROR_SUCCESS;
}

int CeedContextFieldLabelGetDescription(CeedContextFieldLabel label, const char **name, size_t *offset, size_t *n, const char **descr,
                                        CeedContextFieldType *type) {
  REQUIRE_ON(NULL, label);
  if (name) *name = label->name;
  if (offset) *offset = label->offset;
  if (n) *n = label->count;
  if (descr) *descr = label->description;
  if (type) *type = label->type;
  return CEED_ERROR_SUCCESS;
}

static int label_check_type(CeedQFunctionContext ctx, CeedContextFieldLabel label, CeedContextFieldType type) {
  CeedCheck(label, ctx->object.ceed, CEED_ERROR_UNSUPPORTED, "Invalid field label: it is NULL, as for a name that was never registered");
  CeedCheck(label->type == type, ctx->object.ceed, CEED_ERROR_UNSUPPORTED, "Context field '%s' is registered as %s, not as %s", label->name,
            CeedContextFieldTypes[label->type], CeedContextFieldTypes[type]);
  return CEED_ERROR_SUCCESS;
}

int context_field_check(CeedQFunctionContext ctx, CeedContextFieldLabel label, CeedContextFieldType type, Access access) {
  CeedCall(label_check_type(ctx, label, type));
  CeedCall(context_check_access(ctx, access));
  const size_t bytes = ctx->data.bytes;
  const bool   fits  = label->offset <= bytes && label->count <= (bytes - label->offset) / type_sizes[type];

  CeedCheck(fits, ctx->object.ceed, CEED_ERROR_DIMENSION,
            "Context field '%s' of %zu %s values at offset %zu is past the end of the data, which has %zu bytes", label->name, label->count,
            CeedContextFieldTypes[type], label->offset, bytes);
  return CEED_ERROR_SUCCESS;
}

int context_field_set(CeedQFunctionContext ctx, CeedContextFieldLabel label, CeedContextFieldType type, const void *values) {
  char *data;

  REQUIRE(ctx, values);
  CeedCall(context_field_check(ctx, label, type, ACCESS_UPDATE));
  CeedCall(CeedQFunctionContextGetData(ctx, CEED_MEM_HOST, &data));
  if (label->count) memmove(data + label->offset, values, label->count * type_sizes[type]);
  return CeedQFunctionContextRestoreData(ctx, &data);
}

int context_field_get(CeedQFunctionContext ctx, CeedContextFieldLabel label, CeedContextFieldType type, size_t *count, void *values) {
  const char *data;

  REQUIRE(ctx, count, values);
  CeedCall(context_field_check(ctx, label, type, ACCESS_READ));
  CeedCall(CeedQFunctionContextGetDataRead(ctx, CEED_MEM_HOST, &data));
  if (data) data += label->offset;
  memcpy(values, &data, sizeof data);
  *count = label->count;
  return CEED_ERROR_SUCCESS;
}

int context_field_restore(CeedQFunctionContext ctx, CeedContextFieldLabel label, CeedContextFieldType type, void *values) {
  REQUIRE(ctx, values);
  CeedCall(label_check_type(ctx, label, type));
  return CeedQFunctionContextRestoreDataRead(ctx, values);
}

#define DEFINE_FUNCTIONS(T, type, kind, text)                                                                                   \
  int CeedQFunctionContextRegister##T(CeedQFunctionContext ctx, const char *name, size_t offset, size_t n, const char *descr) { \
    return context_register(ctx, name, offset, n, descr, CEED_CONTEXT_FIELD_##kind);                                            \
  }                                                                                                                             \
  int CeedQFunctionContextSet##T(CeedQFunctionContext ctx, CeedContextFieldLabel label, type *values) {                         \
    return context_field_set(ctx, label, CEED_CONTEXT_FIELD_##kind, values);                                                    \
  }                                                                                                                             \
  int CeedQFunctionContextGet##T##Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, size_t *n, const type **values) { \
    return context_field_get(ctx, label, CEED_CONTEXT_FIELD_##kind, n, values);                                                 \
  }                                                                                                                             \
  int CeedQFunctionContextRestore##T##Read(CeedQFunctionContext ctx, CeedContextFieldLabel label, const type **values) {        \
    return context_field_restore(ctx, label, CEED_CONTEXT_FIELD_##kind, values);                                                \
  }

CONTEXT_FIELDS(DEFINE_FUNCTIONS)
