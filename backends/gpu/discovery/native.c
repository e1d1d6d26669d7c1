// The vendor's handles behind a Ceed, and a Ceed on the client's handles.
#include "backends/backends.h"
#include "backends/gpu/device.h"
#include "interface/core/ceed.h"

int SumfactGetNativeHandles(Ceed ceed, const char **runtime, void **context, void **device, void **queue) {
  REQUIRE(ceed);
  CeedCheck(ceed->backend == &gpu_backend, ceed, CEED_ERROR_UNSUPPORTED, "%s runs on the host, and has no native handles", ceed->resource);
  const GpuCeed *gpu = gpu_of(ceed);
  NativeHandles  handles;
  gpu->device->runtime->native_handles(gpu->queue, &handles);
  if (runtime) *runtime = gpu->device->runtime->name;
  if (context) *context = handles.context;
  if (device) *device = handles.device;
  if (queue) *queue = handles.queue;
  return CEED_ERROR_SUCCESS;
}

int SumfactInitNative(const char *resource, void *context, void *device, void *queue, CeedCopyMode ownership, Ceed *ceed) {
  const NativeHandles handles = {context, device, queue};
  REQUIRE_ON(NULL, resource, ceed);
  *ceed = NULL;
  CeedCheck(ownership == CEED_USE_POINTER || ownership == CEED_OWN_POINTER, NULL, CEED_ERROR_MINOR,
            "The ownership of native handles is %d, and must be CEED_USE_POINTER or CEED_OWN_POINTER", (int)ownership);
  CeedCall(ceed_create(resource, &handles, ceed));
  (*ceed)->policy.native = NULL;
  if ((*ceed)->backend != &gpu_backend) {
    CeedDestroy(ceed);
    return CeedError(NULL, CEED_ERROR_UNSUPPORTED, "%s runs on the host, and takes no native handles", resource);
  }
  gpu_of(*ceed)->owns_client_handles = ownership == CEED_OWN_POINTER;
  return CEED_ERROR_SUCCESS;
}
