// Creating a Ceed, its properties, and waiting for its queue.
#include "interface/core/ceed.h"

#include <string.h>

#include "interface/vector/vector.h"

static CeedRequest request_immediate, request_ordered;

CeedRequest *const CEED_REQUEST_IMMEDIATE = &request_immediate;
CeedRequest *const CEED_REQUEST_ORDERED   = &request_ordered;

static int ceed_view(CeedObject object, FILE *stream) { return CeedView((Ceed)object, stream); }

static void ceed_release(CeedObject object) {
  Ceed ceed = (Ceed)object;

  work_pool_trim(ceed, PTRDIFF_MAX);
  scratch_trim(ceed);
  if (ceed->is_open && ceed->backend->close) ceed->backend->close(ceed);
  jit_settings_release(ceed);
  settings_release(ceed);
  pthread_mutex_destroy(&ceed->scratch_mutex);
}

static const ObjectKind ceed_kind = {.name = "Ceed", .view = ceed_view, .release = ceed_release};

static int ceed_open(const char *resource, const void *native, Ceed ceed) {
  ceed->error_handler = error_handler_from_environment(false);
  ceed->is_debug      = CeedDebugFlagEnv();
  ceed->policy.native = native;
  CeedCall(registry_select(resource, ceed));
  CeedCall(settings_create(ceed));
  CeedCall(jit_settings_create(ceed));
  if (ceed->backend->open) CeedCall(ceed->backend->open(ceed));
  ceed->is_open       = true;
  ceed->error_handler = error_handler_from_environment(true);
  CeedDebug(ceed, "Sumfact: resource '%s' selects %s", resource, ceed->resource);
  return CEED_ERROR_SUCCESS;
}

int ceed_create(const char *resource, const void *native, Ceed *ceed) {
  Ceed created;

  REQUIRE_ON(NULL, resource, ceed);
  CeedCall(object_create(NULL, &ceed_kind, sizeof *created, &created));
  created->object.ceed = created;
  pthread_mutex_init(&created->scratch_mutex, NULL);
  const int error = ceed_open(resource, native, created);

  if (error) object_destroy(&created);
  *ceed = created;
  return error;
}

int CeedInit(const char *resource, Ceed *ceed) { return ceed_create(resource, NULL, ceed); }

int CeedDestroy(Ceed *ceed) { return object_destroy(ceed); }

int CeedReference(Ceed ceed) {
  REQUIRE(ceed);
  object_reference(ceed);
  return CEED_ERROR_SUCCESS;
}

int CeedReferenceCopy(Ceed ceed, Ceed *ceed_copy) { return object_reference_copy(ceed, ceed_copy); }

int CeedGetParent(Ceed ceed, Ceed *parent) { return CeedObjectGetCeed((CeedObject)ceed, parent); }

int CeedGetResource(Ceed ceed, const char **resource) {
  REQUIRE(ceed, resource);
  *resource = ceed->resource;
  return CEED_ERROR_SUCCESS;
}

int CeedGetResourceRoot(Ceed ceed, const char *resource, const char *delineator, char **resource_root) {
  REQUIRE(ceed, resource, delineator, resource_root);
  const char *end = strstr(resource, delineator);

  return string_copy_start(ceed, resource, end ? (size_t)(end - resource) : strlen(resource), resource_root);
}

int CeedIsDeterministic(Ceed ceed, bool *is_deterministic) {
  REQUIRE(ceed, is_deterministic);
  *is_deterministic = ceed->policy.is_deterministic;
  return CEED_ERROR_SUCCESS;
}

static CeedMemType ceed_preferred_type(Ceed ceed) { return ceed->policy.wants_cpu_device ? CEED_MEM_HOST : ceed->backend->mem_type; }

int CeedGetPreferredMemType(Ceed ceed, CeedMemType *type) {
  REQUIRE(ceed, type);
  *type = ceed_preferred_type(ceed);
  return CEED_ERROR_SUCCESS;
}

Strides ceed_element_layout(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp) {
  if (ceed_has_device(ceed)) return (Strides){.node = 1, .comp = (CeedSize)num_elem * elem_size, .elem = elem_size};
  return (Strides){.node = 1, .comp = elem_size, .elem = (CeedSize)elem_size * num_comp};
}

int CeedSetNumViewTabs(Ceed ceed, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)ceed, n); }

int CeedGetNumViewTabs(Ceed ceed, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)ceed, n); }

int CeedView(Ceed ceed, FILE *stream) {
  REQUIRE(ceed, stream);
  object_print(ceed, stream, "Ceed\n");
  object_print(ceed, stream, "  Ceed Resource: %s\n", ceed->resource);
  object_print(ceed, stream, "  Preferred MemType: %s\n", CeedMemTypes[ceed_preferred_type(ceed)]);
  return CEED_ERROR_SUCCESS;
}

int CeedSetStream(Ceed ceed, void *handle) {
  REQUIRE(ceed);
  CeedCheck(handle, ceed, CEED_ERROR_INCOMPATIBLE, "Stream handle must not be NULL");
  CeedCheck(ceed->backend->set_stream, ceed, CEED_ERROR_UNSUPPORTED, "Backend does not implement CeedSetStream: %s runs on the host",
            ceed->resource);
  return ceed->backend->set_stream(ceed, handle);
}

int request_finish(Ceed ceed, CeedRequest *request) {
  if (!request || request == CEED_REQUEST_IMMEDIATE || request == CEED_REQUEST_ORDERED) return CEED_ERROR_SUCCESS;
  *request = NULL;
  return ceed->backend->wait ? ceed->backend->wait(ceed) : CEED_ERROR_SUCCESS;
}

int CeedRequestWait(CeedRequest *req) {
  REQUIRE_ON(NULL, req);
  CeedCheck(!*req, NULL, CEED_ERROR_UNSUPPORTED, "Cannot wait for a request that no call has stored");
  return CEED_ERROR_SUCCESS;
}
