// Contexts: a QFunction's block of bytes, its locks and its labelled fields.
#pragma once

#include "interface/core/mirror.h"

struct CeedContextFieldLabel_private {
  const char          *name, *description;
  CeedContextFieldType type;
  size_t               offset, count;  // in bytes, and in values
  int num_nested;  // in a composite's label, which stands for the fields of one name in all sub-operators: the composite's at that time
};

typedef struct {
  CeedContextFieldLabel *items;
  CeedInt                count;
} LabelList;

struct CeedQFunctionContext_private {
  struct CeedObject_private           object;
  Mirror                              data;
  uint64_t                            state;  // odd while write-locked
  atomic_int                          num_readers;
  uint64_t                            seal;      // memcheck: the checksum of the data under a read lock
  bool                                is_set;    // SetData has been called
  bool                                is_taken;  // by TakeData, so that it is no longer the callback's to destroy
  unsigned char                      *shadow;    // device resources: a borrowed host block as at the last sync, then as much workspace
  bool                                is_shadowed;
  CeedQFunctionContextDataDestroyUser destroy;
  CeedMemType                         destroy_type;
  LabelList                           labels;
};

// Raises the error, if any, that taking this access now would raise for a lock or for missing data. Changes nothing.
int context_check_access(CeedQFunctionContext context, Access access);
// On a memcheck resource, raises an error if the data has changed under its read lock since that was taken or last checked.
int context_check_unchanged(CeedQFunctionContext context);

// Appends a copy of the label and its texts.
int  labels_append(Ceed ceed, LabelList *list, struct CeedContextFieldLabel_private label);
void labels_release(LabelList *list);

// Raises the error, if any, that setting (ACCESS_UPDATE) or reading the field would raise: a NULL label, another type, a field past the
// end of the data, or a lock. Changes nothing.
int context_field_check(CeedQFunctionContext context, CeedContextFieldLabel label, CeedContextFieldType type, Access access);
// The bodies of CeedQFunctionContextSetDouble, GetDoubleRead and RestoreDoubleRead, for any type. In the last two, `values` is the address
// of a pointer.
int context_field_set(CeedQFunctionContext context, CeedContextFieldLabel label, CeedContextFieldType type, const void *values);
int context_field_get(CeedQFunctionContext context, CeedContextFieldLabel label, CeedContextFieldType type, size_t *count, void *values);
int context_field_restore(CeedQFunctionContext context, CeedContextFieldLabel label, CeedContextFieldType type, void *values);
