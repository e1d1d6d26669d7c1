// The GPU backend's table, its devices, and memory and queues on them.
#include "backends/gpu/device.h"

#include <stdlib.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/gpu/discovery/discovery.h"

static int fault_raise(Ceed ceed, const Fault *fault) { return CeedError(ceed, CEED_ERROR_BACKEND, "%s", fault->text); }

static bool queue_open(GpuCeed *gpu, Fault *fault) {
  const Runtime *runtime = gpu->device->runtime;
  if (!runtime->open_queue(gpu->device->handle, &gpu->queue, fault)) return false;
  if (!gpu->client_handles.queue || runtime->set_stream(gpu->queue, gpu->client_handles.queue, fault)) return true;
  runtime->close_queue(gpu->queue);
  return false;
}

static int gpu_open(Ceed ceed) {
  Fault    fault;
  GpuCeed *gpu;
  CeedCall(ALLOCATE(ceed, 1, &gpu));
  if (ceed->policy.native) gpu->client_handles = *(const NativeHandles *)ceed->policy.native;
  gpu->device = device_select(&ceed->policy, &fault);
  if (!gpu->device || !queue_open(gpu, &fault)) {
    if (gpu->device) device_release(gpu->device);
    free(gpu);
    return fault_raise(ceed, &fault);
  }
  ceed->backend_data = gpu;
  CeedDebug(ceed, "Device: %s, through %s", gpu->device->capabilities.name, gpu->device->runtime->name);
  return CEED_ERROR_SUCCESS;
}

static void gpu_close(Ceed ceed) {
  GpuCeed       *gpu     = gpu_of(ceed);
  const Runtime *runtime = gpu->device->runtime;
  staged_release(ceed);
  runtime->close_queue(gpu->queue);
  device_release(gpu->device);
  if (gpu->owns_client_handles) runtime->destroy_handles(&gpu->client_handles);
  free(gpu);
}

static const Runtime *runtime_of(Ceed ceed) { return gpu_of(ceed)->device->runtime; }

const Capabilities *gpu_capabilities(Ceed ceed) { return &gpu_of(ceed)->device->capabilities; }

static int gpu_allocate(Ceed ceed, size_t bytes, void **pointer) {
  Fault fault;
  if (runtime_of(ceed)->allocate(gpu_of(ceed)->queue, bytes ? bytes : 1, pointer, &fault)) return CEED_ERROR_SUCCESS;
  *pointer = NULL;
  return CeedError(ceed, CEED_ERROR_MAJOR, "Cannot allocate %zu bytes on %s: %s", bytes, gpu_capabilities(ceed)->name, fault.text);
}

static void gpu_release(Ceed ceed, void *pointer) {
  if (pointer) runtime_of(ceed)->release(gpu_of(ceed)->queue, pointer);
}

static int gpu_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes) {
  const CopyDirection direction = from_type == CEED_MEM_HOST ? COPY_TO_DEVICE : to_type == CEED_MEM_HOST ? COPY_TO_HOST : COPY_ON_DEVICE;
  Fault               fault;
  if (!bytes || (to == from && to_type == from_type)) return CEED_ERROR_SUCCESS;
  return runtime_of(ceed)->copy(gpu_of(ceed)->queue, direction, to, from, bytes, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
}

static int gpu_wait(Ceed ceed) {
  Fault fault;
  return runtime_of(ceed)->wait(gpu_of(ceed)->queue, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
}

static int gpu_set_stream(Ceed ceed, void *handle) {
  Fault fault;
  // There libCEED's clients pass a pointer to a sycl::queue, which C cannot look into.
  CeedCheck(!ceed->policy.runtime || strcmp(ceed->policy.runtime, "sycl") != 0, ceed, CEED_ERROR_UNSUPPORTED,
            "%s takes no sycl::queue; give the queue's native handles to SumfactInitNative", ceed->resource);
  return runtime_of(ceed)->set_stream(gpu_of(ceed)->queue, handle, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
}

static bool gpu_shares_queue(Ceed ceed, Ceed other) {
  NativeHandles own, others;
  if (gpu_of(ceed)->device != gpu_of(other)->device) return false;
  runtime_of(ceed)->native_handles(gpu_of(ceed)->queue, &own);
  runtime_of(other)->native_handles(gpu_of(other)->queue, &others);
  return own.queue == others.queue;
}

int gpu_upload(Ceed ceed, const void *host, size_t bytes, void *device) {
  void *copy;
  if (!bytes) return CEED_ERROR_SUCCESS;
  CeedCall(memory_allocate(ceed, CEED_MEM_DEVICE, bytes, &copy));
  memcpy(device, &copy, sizeof copy);
  return memory_copy(ceed, copy, CEED_MEM_DEVICE, host, CEED_MEM_HOST, bytes);
}

int gpu_zero(Ceed ceed, void *pointer, size_t bytes) {
  Fault fault;
  return !bytes || runtime_of(ceed)->zero(gpu_of(ceed)->queue, pointer, bytes, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
}

int gpu_launch(Ceed ceed, RuntimeKernel *kernel, const Launch *launch) {
  Fault fault;
  if (!launch->num_blocks) return CEED_ERROR_SUCCESS;
  return runtime_of(ceed)->launch(gpu_of(ceed)->queue, kernel, launch, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
}

const Backend gpu_backend = {
    .mem_type          = CEED_MEM_DEVICE,
    .open              = gpu_open,
    .close             = gpu_close,
    .allocate          = gpu_allocate,
    .release           = gpu_release,
    .copy              = gpu_copy,
    .wait              = gpu_wait,
    .set_stream        = gpu_set_stream,
    .shares_queue      = gpu_shares_queue,
    .vector_update     = staged_vector_update,
    .vector_norm       = staged_vector_norm,
    .gather            = staged_gather,
    .scatter_add       = staged_scatter_add,
    .orient            = staged_orient,
    .pad               = staged_pad,
    .contract          = staged_contract,
    .chebyshev         = staged_chebyshev,
    .qfunction_prepare = staged_qfunction_prepare,
    .qfunction_apply   = staged_qfunction_apply,
    .fuse              = gpu_fuse,
    .run               = gpu_run,
    .unfuse            = gpu_unfuse,
};
