// The OpenCL runtime: devices, queues and memory, through the ICD loader. Memory is coarse SVM, since clients offset its pointers.
#include "backends/gpu/runtime/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 128, VENDOR_NVIDIA = 0x10de, ALIGNMENT = 128 };

OpenclFunctions opencl;

static const char *const loader_files[] = {"libOpenCL.so.1", NULL};
static const char *const loader_names[] = {OPENCL_FUNCTIONS(LIBRARY_NAME) NULL};
static Library loader = {"an OpenCL loader (ocl-icd-libopencl1)", loader_files, loader_names, &opencl, PTHREAD_MUTEX_INITIALIZER, NULL};

// The devices of all platforms, in the loader's order.
static cl_device_id devices[MAX_DEVICES];
static cl_uint      num_devices;

bool opencl_check(cl_int result, const char *action, Fault *fault) {
  if (result == CL_SUCCESS) return true;
  const bool is_exhausted = result == CL_OUT_OF_RESOURCES || result == CL_OUT_OF_HOST_MEMORY || result == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return fault_set(fault, "OpenCL could not %s: error %d%s", action, result, is_exhausted ? " (out of memory or resources)" : "");
}

static void devices_list(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint        num_platforms = 0;
  if (opencl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &num_platforms) != CL_SUCCESS) return;
  for (cl_uint i = 0; i < num_platforms && i < MAX_PLATFORMS && num_devices < MAX_DEVICES; i++) {
    const cl_uint room  = MAX_DEVICES - num_devices;
    cl_uint       count = 0;
    if (opencl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + num_devices, &count) != CL_SUCCESS) continue;
    num_devices += count < room ? count : room;
  }
}

static bool opencl_count_devices(int *count, Fault *fault) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  *count                     = 0;
  if (!library_open(&loader, fault)) return false;
  pthread_once(&once, devices_list);
  *count = (int)num_devices;
  return true;
}

// An integer property of 32 or 64 bits; 0 if the device lacks it.
static uint64_t property(cl_device_id device, cl_device_info which) {
  union {
    uint32_t narrow;
    uint64_t wide;
  } value     = {.wide = 0};
  size_t size = 0;
  if (opencl.clGetDeviceInfo(device, which, sizeof value, &value, &size) != CL_SUCCESS) return 0;
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

static bool has_extension(cl_device_id device, const char *name) {
  char extensions[16384] = "";
  opencl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
  return strstr(extensions, name);
}

// NVIDIA's own driver, whose compiler takes inline PTX, on a GPU that adds doubles atomically.
static bool takes_ptx(cl_device_id device) {
  return property(device, CL_DEVICE_VENDOR_ID) == VENDOR_NVIDIA && has_extension(device, "cl_nv_compiler_options") &&
         property(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 6;
}

static bool handle_describe(cl_device_id device, Capabilities *capabilities, Fault *fault) {
  const bool   is_nvidia = takes_ptx(device);
  const size_t local     = property(device, CL_DEVICE_LOCAL_MEM_SIZE);
  // NVIDIA's driver does not report the shared memory of a compute unit, so this is the least of each generation's compute GPUs.
  const uint64_t generation = is_nvidia ? property(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) : 0;
  const size_t   unit_kb    = generation == 9 || generation == 10 ? 228 : generation >= 8 ? 100 : 64;
  *capabilities             = (Capabilities){
                  .is_gpu                = !(property(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU),
                  .compute_units         = (int)property(device, CL_DEVICE_MAX_COMPUTE_UNITS),
                  .subgroup_width        = is_nvidia ? (int)property(device, CL_DEVICE_WARP_SIZE_NV) : 1,
                  .max_block_threads     = (int)property(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                  .max_shared_bytes      = local,
                  .unit_shared_bytes     = is_nvidia ? unit_kb << 10 : local,
                  .unit_registers        = is_nvidia ? (int)property(device, CL_DEVICE_REGISTERS_PER_BLOCK_NV) : 0,
                  .global_bytes          = property(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .has_fp64              = property(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                  .has_atomic_add        = is_nvidia || has_extension(device, "cl_khr_int64_base_atomics"),
                  .has_native_atomic_add = is_nvidia,
  };
  cl_platform_id platform = NULL;
  opencl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  opencl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof capabilities->platform - 1, capabilities->platform, NULL);
  opencl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof capabilities->name - 1, capabilities->name, NULL);
  return (property(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) ||
         fault_set(fault, "the OpenCL device %s has no shared virtual memory", capabilities->name);
}

static bool opencl_describe(int index, Capabilities *capabilities, Fault *fault) {
  return handle_describe(devices[index], capabilities, fault);
}

static void opencl_close(RuntimeDevice *device) {
  if (device->placeholder) opencl.clSVMFree(device->context, device->placeholder);
  if (device->default_queue) opencl.clReleaseCommandQueue(device->default_queue);
  if (device->context) opencl.clReleaseContext(device->context);
  free(device);
}

// Makes a context, unless the client has given one.
static bool handle_open(cl_device_id handle, cl_context context, RuntimeDevice **result, Fault *fault) {
  RuntimeDevice *device = calloc(1, sizeof *device);
  if (!device) return fault_no_memory(fault);
  device->handle = handle;
  // Without -w, PoCL prints a count of warnings to the process's stderr.
  if (takes_ptx(device->handle))
    device->options = "-cl-std=CL1.2 -w -DSF_HAS_PTX -DSF_HAS_FLAT_ADDRESSES";
  else if (property(device->handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
    device->options = "-cl-std=CL1.2 -w -DSF_HAS_FLAT_ADDRESSES";
  else
    device->options = "-cl-std=CL1.2 -w";

  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)property(device->handle, CL_DEVICE_PLATFORM), 0};
  cl_int                      status       = context ? opencl.clRetainContext(context) : CL_SUCCESS;
  device->context = context ? context : opencl.clCreateContext(properties, 1, &device->handle, NULL, NULL, &status);
  if (status != CL_SUCCESS) device->context = NULL;
  if (status == CL_SUCCESS) device->default_queue = opencl.clCreateCommandQueueWithProperties(device->context, handle, NULL, &status);
  if (status == CL_SUCCESS && !(device->placeholder = opencl.clSVMAlloc(device->context, CL_MEM_READ_WRITE, sizeof(double), 0))) {
    status = CL_OUT_OF_RESOURCES;
  }
  if (status == CL_SUCCESS)
    *result = device;
  else
    opencl_close(device);
  return opencl_check(status, "open the device", fault);
}

static bool opencl_open(int index, RuntimeDevice **device, Fault *fault) { return handle_open(devices[index], NULL, device, fault); }

static bool opencl_adopt(const NativeHandles *handles, Capabilities *capabilities, RuntimeDevice **device, Fault *fault) {
  if (!handles->context || !handles->device) return fault_set(fault, "OpenCL needs a context and a device, and one of them is NULL");
  return handle_describe(handles->device, capabilities, fault) && handle_open(handles->device, handles->context, device, fault);
}

static void opencl_destroy_handles(const NativeHandles *handles) {
  if (handles->queue) opencl.clReleaseCommandQueue(handles->queue);
  opencl.clReleaseContext(handles->context);
}

static bool opencl_open_queue(RuntimeDevice *device, RuntimeQueue **result, Fault *fault) {
  RuntimeQueue *queue = calloc(1, sizeof *queue);
  if (!queue) return fault_no_memory(fault);
  *queue              = (RuntimeQueue){device, device->default_queue};
  const cl_int status = opencl.clRetainCommandQueue(queue->handle);
  if (status == CL_SUCCESS)
    *result = queue;
  else
    free(queue);
  return opencl_check(status, "create a queue", fault);
}

static void opencl_close_queue(RuntimeQueue *queue) {
  opencl.clFinish(queue->handle);
  opencl.clReleaseCommandQueue(queue->handle);
  free(queue);
}

static bool opencl_set_stream(RuntimeQueue *queue, void *handle, Fault *fault) {
  cl_context                  context    = NULL;
  cl_command_queue_properties properties = 0;
  cl_int                      status     = opencl.clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  if (status == CL_SUCCESS) status = opencl.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (!opencl_check(status, "read the queue's properties", fault)) return false;
  if (context != queue->device->context) return fault_set(fault, "the OpenCL queue belongs to another context than the Ceed's");
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) return fault_set(fault, "the OpenCL queue must run its commands in order");

  cl_event event = NULL;
  status         = opencl.clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event);
  if (status == CL_SUCCESS) status = opencl.clFlush(queue->handle);
  if (status == CL_SUCCESS) status = opencl.clEnqueueBarrierWithWaitList(handle, 1, &event, NULL);
  if (status == CL_SUCCESS) status = opencl.clRetainCommandQueue(handle);
  if (event) opencl.clReleaseEvent(event);
  if (!opencl_check(status, "change the queue", fault)) return false;
  opencl.clReleaseCommandQueue(queue->handle);
  queue->handle = handle;
  return true;
}

static void opencl_native_handles(RuntimeQueue *queue, NativeHandles *handles) {
  *handles = (NativeHandles){.context = queue->device->context, .device = queue->device->handle, .queue = queue->handle};
}

// NVIDIA's driver can refuse a small allocation while other threads allocate and free.
static pthread_mutex_t allocation_lock = PTHREAD_MUTEX_INITIALIZER;

static bool opencl_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  pthread_mutex_lock(&allocation_lock);
  *pointer = opencl.clSVMAlloc(queue->device->context, CL_MEM_READ_WRITE, bytes, ALIGNMENT);
  pthread_mutex_unlock(&allocation_lock);
  return *pointer || fault_set(fault, "OpenCL could not allocate: out of memory, or above the device's limit of %llu bytes in one array",
                               (unsigned long long)property(queue->device->handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
}

static void opencl_release(RuntimeQueue *queue, void *pointer) {
  opencl.clFinish(queue->handle);
  pthread_mutex_lock(&allocation_lock);
  opencl.clSVMFree(queue->device->context, pointer);
  pthread_mutex_unlock(&allocation_lock);
}

static bool opencl_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  return opencl_check(opencl.clEnqueueSVMMemcpy(queue->handle, direction != COPY_ON_DEVICE, to, from, bytes, 0, NULL, NULL), "copy", fault);
}

static bool opencl_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  static const uint64_t zero;
  size_t                width = sizeof zero;
  while (((uintptr_t)pointer | bytes) % width) width /= 2;
  return opencl_check(opencl.clEnqueueSVMMemFill(queue->handle, pointer, &zero, width, bytes, 0, NULL, NULL), "clear memory", fault);
}

static bool opencl_wait(RuntimeQueue *queue, Fault *fault) {
  return opencl_check(opencl.clFinish(queue->handle), "finish its work", fault);
}

const Runtime opencl_runtime = {
    .name            = "opencl",
    .dialect         = "jit-source/dialect/opencl.h",
    .probe           = "__kernel void sf_probe(void) {}\n",
    .count_devices   = opencl_count_devices,
    .describe        = opencl_describe,
    .open            = opencl_open,
    .adopt           = opencl_adopt,
    .close           = opencl_close,
    .destroy_handles = opencl_destroy_handles,
    .compiler        = opencl_compiler,
    .open_queue      = opencl_open_queue,
    .close_queue     = opencl_close_queue,
    .set_stream      = opencl_set_stream,
    .native_handles  = opencl_native_handles,
    .allocate        = opencl_allocate,
    .release         = opencl_release,
    .copy            = opencl_copy,
    .zero            = opencl_zero,
    .wait            = opencl_wait,
    .load_module     = opencl_load_module,
    .unload_module   = opencl_unload_module,
    .find_kernel     = opencl_find_kernel,
    .launch          = opencl_launch,
};
