// The vendor's handles behind a Ceed, and the client's own handles, events and kernels.
#include "backends/backends.h"
#include "backends/gpu/queue/queue.h"
#include "interface/qfunction/qfunction.h"

static int ceed_check_device(Ceed ceed) {
  CeedCheck(ceed->backend == &gpu_backend, ceed, CEED_ERROR_UNSUPPORTED, "%s runs on the host, and has no native handles", ceed->resource);
  return CEED_ERROR_SUCCESS;
}

int SumfactGetNativeHandles(Ceed ceed, const char **runtime, void **context, void **device, void **queue) {
  REQUIRE(ceed);
  CeedCall(ceed_check_device(ceed));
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

int SumfactWaitNativeEvent(Ceed ceed, void *event) {
  Fault fault;
  REQUIRE(ceed, event);
  CeedCall(ceed_check_device(ceed));
  recordings_spoil();
  return gpu_runtime(ceed)->wait_event(gpu_of(ceed)->queue, event, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
}

int SumfactRecordNativeEvent(Ceed ceed, void **event) {
  Fault fault;
  REQUIRE(ceed, event);
  CeedCall(ceed_check_device(ceed));
  recordings_spoil();
  return gpu_runtime(ceed)->record_event(gpu_of(ceed)->queue, event, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
}

int SumfactQFunctionSetNativeKernel(CeedQFunction qf, void *kernel) {
  CeedCall(qfunction_check_real(qf));
  CeedCall(ceed_check_device(object_ceed(qf)));
  qf->user_kernel = kernel;
  qf->num_user_kernels++;
  return CEED_ERROR_SUCCESS;
}
