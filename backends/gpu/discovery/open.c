// The open devices. All Ceeds on one device share its context and modules, but for those on a client's own handles.
#include <stdlib.h>

#include "backends/gpu/discovery/discovery.h"
#include "backends/gpu/source.h"

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static GpuDevice      *devices;

static bool precision_check(const Capabilities *capabilities, Fault *fault) {
  return sizeof(CeedScalar) < sizeof(double) || capabilities->has_fp64 ||
         fault_set(fault, "%s has no FP64, and this build is in double precision", capabilities->name);
}

bool device_describe(const Runtime *runtime, int index, Capabilities *capabilities, Fault *fault) {
  *capabilities = (Capabilities){.is_gpu = true};
  if (!runtime->describe(index, capabilities, fault)) return false;
  if (!capabilities->is_gpu && !capabilities->is_cpu) return fault_set(fault, "%s is neither a GPU nor a CPU", capabilities->name);
  return precision_check(capabilities, fault);
}

// With a warm cache this reads one small file. With a cold one it starts the compiler, which the first real kernel would have to do.
static bool device_probe(const GpuDevice *device, Fault *fault) {
  const void     *target;
  const Compiler *compiler = device->runtime->compiler(device->handle, &target);
  Text            source = {0}, binary = {0}, log = {0};
  Fault           cause;
  const bool      is_ok = gpu_probe_write(device->runtime->dialect, &device->capabilities, &source, &cause) &&
                     jit_build(compiler, target, source.data, &binary, &log, &cause);
  if (!is_ok) {
    fault_set(fault, "%s cannot compile a trivial kernel: %s%s%s", device->capabilities.name, cause.text, log.length ? "\n" : "",
              text_string(&log));
    fault->may_pass         = cause.may_pass;
    fault->is_out_of_memory = cause.is_out_of_memory;
  }
  text_release(&source);
  text_release(&binary);
  text_release(&log);
  return is_ok;
}

// Lists a copy of `opened` if it works, and otherwise closes it. The caller holds the lock.
static GpuDevice *device_add(const GpuDevice *opened, Fault *fault) {
  GpuDevice *device = malloc(sizeof *device);
  if (!device) fault_no_memory(fault);
  if (!device || !precision_check(&opened->capabilities, fault) || !device_probe(opened, fault)) {
    opened->runtime->close(opened->handle);
    free(device);
    return NULL;
  }
  *device           = *opened;
  device->next      = devices;
  device->num_users = 1;
  pthread_mutex_init(&device->lock, NULL);
  pthread_cond_init(&device->module_built, NULL);
  return devices = device;
}

GpuDevice *device_acquire(const Runtime *runtime, int index, const Capabilities *capabilities, Fault *fault) {
  GpuDevice opened = {.runtime = runtime, .index = index, .capabilities = *capabilities};
  pthread_mutex_lock(&devices_lock);
  GpuDevice *device = devices;
  while (device && (device->runtime != runtime || device->index != index)) device = device->next;
  if (device) {
    device->num_users++;
  } else if (runtime->open(index, &opened.handle, fault)) {
    device = device_add(&opened, fault);
  }
  pthread_mutex_unlock(&devices_lock);
  return device;
}

GpuDevice *device_adopt(const Runtime *runtime, const NativeHandles *handles, Fault *fault) {
  GpuDevice opened = {.runtime = runtime, .index = -1};
  if (!runtime->adopt(handles, &opened.capabilities, &opened.handle, fault)) return NULL;
  pthread_mutex_lock(&devices_lock);
  GpuDevice *device = device_add(&opened, fault);
  pthread_mutex_unlock(&devices_lock);
  return device;
}

void device_release(GpuDevice *device) {
  pthread_mutex_lock(&devices_lock);
  if (--device->num_users == 0) {
    GpuDevice **link = &devices;
    while (*link != device) link = &(*link)->next;
    *link = device->next;
    gpu_modules_unload(device);
    device->runtime->close(device->handle);
    pthread_cond_destroy(&device->module_built);
    pthread_mutex_destroy(&device->lock);
    free(device);
  }
  pthread_mutex_unlock(&devices_lock);
}
