// From a resource string to a backend and its policy, and the list of resources that work on this machine.
#include <stdlib.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/resource.h"
#include "interface/core/ceed.h"

static const Backend *const backends[] = {[ENGINE_REF] = &ref_backend, [ENGINE_CPU] = &cpu_backend, [ENGINE_GPU] = &gpu_backend};

static bool resources_share_device(const Resource *a, const Resource *b) {
  return a->engine == b->engine && !strcmp(a->policy.runtime, b->policy.runtime) &&
         a->policy.wants_cpu_device == b->policy.wants_cpu_device;
}

// Fills arrays of `num_resources` entries, and returns how many it used. `priorities` may be NULL.
static size_t registry_list_usable(char **names, CeedInt *priorities) {
  size_t count     = 0;
  bool   is_usable = true;

  for (const Resource *resource = resources; resource < resources + num_resources; resource++) {
    if (resource->engine != ENGINE_GPU) {
      is_usable = true;
    } else if (!resources_share_device(resource, resource - 1)) {
      Policy      policy = resource->policy;
      const char *runtime;
      char        reason[REASON_SIZE];

      policy.device_id = -1;
      is_usable        = gpu_backend_is_usable(&policy, &runtime, reason);
    }
    if (!is_usable) continue;
    if (priorities) priorities[count] = resource->priority;
    names[count++] = (char *)resource->name;
  }
  return count;
}

int CeedRegistryGetList(size_t *n, char ***const resources_out, CeedInt **array) {
  char   **names;
  CeedInt *priorities = NULL;

  REQUIRE_ON(NULL, n, resources_out);
  CeedCall(ALLOCATE(NULL, num_resources, &names));
  const int error = array ? ALLOCATE(NULL, num_resources, &priorities) : CEED_ERROR_SUCCESS;

  if (error) {
    free(names);
    return error;
  }
  *n             = registry_list_usable(names, priorities);
  *resources_out = names;
  if (array) *array = priorities;
  return CEED_ERROR_SUCCESS;
}

static int registry_print_help(void) {
  size_t count;
  char **names;

  CeedCall(CeedRegistryGetList(&count, &names, NULL));
  fprintf(stderr, "libCEED version: %d.%d.%d (Sumfact %d.%d.%d)\n", CEED_VERSION_MAJOR, CEED_VERSION_MINOR, CEED_VERSION_PATCH,
          SUMFACT_VERSION_MAJOR, SUMFACT_VERSION_MINOR, SUMFACT_VERSION_PATCH);
  fprintf(stderr, "Available backend resources:\n");
  for (size_t i = 0; i < count; i++) fprintf(stderr, "  %s\n", names[i]);
  free(names);
  return CEED_ERROR_SUCCESS;
}

// The best name of the first usable GPU, or NULL and the reason.
static const Resource *registry_find_gpu(int device_id, const void *native, char reason[REASON_SIZE]) {
  const Policy policy = {.device_id = device_id, .native = native};
  const char  *runtime;
  char         stem[64];

  if (!gpu_backend_is_usable(&policy, &runtime, reason)) return NULL;
  snprintf(stem, sizeof stem, "/gpu/%s", runtime);
  return resource_find(stem, strlen(stem));
}

// The value of a variable, or NULL if it is unset or empty.
static const char *variable_get(const char *name) {
  const char *value = getenv(name);

  return value && *value ? value : NULL;
}

static int request_take_default_threads(ResourceRequest *request) {
  const char *value = variable_get("SUMFACT_THREADS");

  if (!value || request->names_threads) return CEED_ERROR_SUCCESS;
  CeedCheck(resource_parse_threads(value, strlen(value), &request->num_threads), NULL, CEED_ERROR_MAJOR,
            "SUMFACT_THREADS is '%s', and must be 'all' or a number from 1 to %d", value, RESOURCE_MAX_THREADS);
  return CEED_ERROR_SUCCESS;
}

int registry_select(const char *asked, Ceed ceed) {
  const void *native = ceed->policy.native;
  // A client's own handles belong to the runtime that it names.
  const char     *replacement = native ? NULL : variable_get("SUMFACT_RESOURCE");
  const char     *text        = replacement ? replacement : asked;
  const char     *origin      = replacement ? "\nThe resource comes from SUMFACT_RESOURCE" : "";
  ResourceRequest request;
  char            reason[REASON_SIZE] = "";
  const bool      is_valid            = resource_parse(text, &request, reason);

  if (request.wants_help) CeedCall(registry_print_help());
  CeedCheck(is_valid, NULL, CEED_ERROR_MAJOR, "%s%s", reason, origin);
  const Resource *resource = request.wants_any_gpu ? registry_find_gpu(request.device_id, native, reason) : NULL;

  if (!resource) resource = request.resource;
  CeedCheck(resource, NULL, CEED_ERROR_MAJOR, "No suitable backend: %s\nNo GPU is usable: %s%s", text, reason, origin);
  if (resource->engine == ENGINE_CPU) CeedCall(request_take_default_threads(&request));
  ceed->backend            = backends[resource->engine];
  ceed->resource           = resource->name;
  ceed->policy             = resource->policy;
  ceed->policy.device_id   = request.device_id;
  ceed->policy.num_threads = request.num_threads;
  ceed->policy.native      = native;
  return CEED_ERROR_SUCCESS;
}

int CeedRegisterAll(void) { return CEED_ERROR_SUCCESS; }

int CeedRegister(const char *prefix, int (*init)(const char *, Ceed), unsigned int priority) {
  (void)prefix, (void)init, (void)priority;
  return CEED_ERROR_UNSUPPORTED;
}
