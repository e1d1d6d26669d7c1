// The GPU backend's table, its devices, and memory and queues on them.
#include "backends/gpu/device.h"

#include <stdlib.h>

#include "backends/backends.h"
#include "backends/gpu/select.h"

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static GpuDevice      *devices;

static GpuDevice *device_create(const Selection *selection, Fault *fault) {
  GpuDevice *device = malloc(sizeof *device);
  if (!device) {
    fault_set(fault, "out of memory");
    return NULL;
  }
  *device = (GpuDevice){.next = devices, .runtime = selection->runtime, .index = selection->index, .capabilities = selection->capabilities};
  if (!device->runtime->open(device->index, &device->handle, fault)) {
    free(device);
    return NULL;
  }
  pthread_mutex_init(&device->lock, NULL);
  return devices = device;
}

static GpuDevice *device_acquire(const Selection *selection, Fault *fault) {
  pthread_mutex_lock(&devices_lock);
  GpuDevice *device = devices;
  while (device && (device->runtime != selection->runtime || device->index != selection->index)) device = device->next;
  if (!device) device = device_create(selection, fault);
  if (device) device->num_users++;
  pthread_mutex_unlock(&devices_lock);
  return device;
}

static void device_release(GpuDevice *device) {
  pthread_mutex_lock(&devices_lock);
  if (--device->num_users == 0) {
    GpuDevice **link = &devices;
    while (*link != device) link = &(*link)->next;
    *link = device->next;
    gpu_modules_unload(device);
    device->runtime->close(device->handle);
    pthread_mutex_destroy(&device->lock);
    free(device);
  }
  pthread_mutex_unlock(&devices_lock);
}

static int fault_raise(Ceed ceed, const Fault *fault) { return CeedError(ceed, CEED_ERROR_BACKEND, "%s", fault->text); }

static int gpu_open(Ceed ceed) {
  Selection selection;
  Fault     fault;
  GpuCeed  *gpu;
  if (!device_select(&ceed->policy, &selection, &fault)) return fault_raise(ceed, &fault);
  CeedCall(ALLOCATE(ceed, 1, &gpu));
  gpu->device = device_acquire(&selection, &fault);
  if (!gpu->device || !selection.runtime->open_queue(gpu->device->handle, &gpu->queue, &fault)) {
    if (gpu->device) device_release(gpu->device);
    free(gpu);
    return fault_raise(ceed, &fault);
  }
  ceed->backend_data = gpu;
  CeedDebug(ceed, "Device: %s, through %s", selection.capabilities.name, selection.runtime->name);
  return CEED_ERROR_SUCCESS;
}

static void gpu_close(Ceed ceed) {
  GpuCeed *gpu = gpu_of(ceed);
  staged_release(ceed);
  gpu->device->runtime->close_queue(gpu->queue);
  device_release(gpu->device);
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
  return runtime_of(ceed)->set_stream(gpu_of(ceed)->queue, handle, &fault) ? CEED_ERROR_SUCCESS : fault_raise(ceed, &fault);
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
    .vector_update     = staged_vector_update,
    .vector_norm       = staged_vector_norm,
    .gather            = staged_gather,
    .scatter_add       = staged_scatter_add,
    .orient            = staged_orient,
    .contract          = staged_contract,
    .chebyshev         = staged_chebyshev,
    .qfunction_prepare = staged_qfunction_prepare,
    .qfunction_apply   = staged_qfunction_apply,
};
