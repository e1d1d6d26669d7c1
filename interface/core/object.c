// Reference counting, and the calls that every public object shares.
#include "interface/core/object.h"

#include <stdlib.h>
#include <string.h>

int object_create(Ceed ceed, const ObjectKind *kind, size_t size, void *handle) {
  CeedObject object;

  CeedCall(host_allocate(ceed, 1, size, &object));
  object->ceed = object_reference(ceed);
  object->kind = kind;
  atomic_init(&object->ref_count, 1);
  memcpy(handle, &object, sizeof object);
  return CEED_ERROR_SUCCESS;
}

void *object_reference(void *pointer) {
  CeedObject object = pointer;

  if (object && object->kind) atomic_fetch_add_explicit(&object->ref_count, 1, memory_order_relaxed);
  return object;
}

int object_destroy(void *handle) {
  CeedObject object;

  REQUIRE_ON(NULL, handle);
  memcpy(&object, handle, sizeof object);
  const bool is_counted = object && object->kind;

  if (is_counted && object->kind->check_unused && object->ref_count == 1) CeedCall(object->kind->check_unused(object));
  memcpy(handle, &(CeedObject){NULL}, sizeof object);
  if (!is_counted || atomic_fetch_sub(&object->ref_count, 1) > 1) return CEED_ERROR_SUCCESS;

  Ceed ceed = (void *)object->ceed == object ? NULL : object->ceed;

  if (object->kind->release) object->kind->release(object);
  free(object);
  return ceed ? object_destroy(&ceed) : CEED_ERROR_SUCCESS;
}

int object_deliver(void *object, int error, void *handle) {
  if (error)
    object_destroy(&object);
  else
    memcpy(handle, &object, sizeof object);
  return error;
}

int object_reference_copy(void *object, void *handle) {
  REQUIRE(object, handle);
  object_reference(object);
  return object_deliver(object, object_destroy(handle), handle);
}

int CeedObjectView(CeedObject obj, FILE *stream) {
  REQUIRE(obj, stream);
  CeedCheck(obj->kind, NULL, CEED_ERROR_MINOR, "Cannot view a sentinel such as CEED_VECTOR_NONE as a CeedObject");
  return obj->kind->view(obj, stream);
}

int CeedObjectSetNumViewTabs(CeedObject obj, CeedInt n) {
  REQUIRE(obj);
  CeedCheck(n >= 0, obj->ceed, CEED_ERROR_MINOR, "Number of view tabs must be non-negative, not %" CeedInt_FMT, n);
  if (obj->kind) obj->num_view_tabs = n;
  return CEED_ERROR_SUCCESS;
}

int CeedObjectGetNumViewTabs(CeedObject obj, CeedInt *n) {
  REQUIRE(obj, n);
  *n = obj->num_view_tabs;
  return CEED_ERROR_SUCCESS;
}

int CeedObjectGetCeed(CeedObject obj, Ceed *ceed) {
  REQUIRE(obj, ceed);
  *ceed = object_reference(obj->ceed);
  return CEED_ERROR_SUCCESS;
}

Ceed CeedObjectReturnCeed(CeedObject obj) { return object_ceed(obj); }

int CeedObjectDestroy(CeedObject *obj) { return object_destroy(obj); }

void object_print(const void *object, FILE *stream, const char *format, ...) {
  va_list args;

  for (CeedInt i = 0; i < ((const struct CeedObject_private *)object)->num_view_tabs; i++) fprintf(stream, "%*s", CEED_TAB_WIDTH, "");
  va_start(args, format);
  vfprintf(stream, format, args);
  va_end(args);
}
