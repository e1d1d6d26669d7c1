// The OpenCL runtime: devices and their contexts, through the ICD loader.
#include "backends/gpu/runtime/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 128, VENDOR_NVIDIA = 0x10de };

OpenclFunctions opencl;

static const char *const loader_files[] = {"libOpenCL.so.1", NULL};
static const char *const loader_names[] = {OPENCL_FUNCTIONS(LIBRARY_NAME) NULL};
static Library loader = {"an OpenCL loader (ocl-icd-libopencl1)", loader_files, loader_names, &opencl, PTHREAD_MUTEX_INITIALIZER, NULL};

// The devices of all platforms, in the loader's order, and after them their parts.
static cl_device_id devices[MAX_DEVICES];
static DeviceRange  parts[MAX_DEVICES];
static cl_uint      num_devices;

bool opencl_check(cl_int result, const char *action, Fault *fault) {
  if (result == CL_SUCCESS) return true;
  const bool is_exhausted = result == CL_OUT_OF_RESOURCES || result == CL_OUT_OF_HOST_MEMORY || result == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return fault_set(fault, "OpenCL could not %s: error %d%s", action, result, is_exhausted ? " (out of memory or resources)" : "");
}

uint64_t opencl_property(cl_device_id device, cl_device_info which) {
  union {
    uint32_t narrow;
    uint64_t wide;
  } value     = {.wide = 0};
  size_t size = 0;
  if (opencl.clGetDeviceInfo(device, which, sizeof value, &value, &size) != CL_SUCCESS) return 0;
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

// Splits each device as SYCL does, and each part in turn.
static void parts_list(void) {
  static const cl_device_partition_property split[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
                                                       0};
  for (cl_uint i = 0, end = num_devices; i < end && end < MAX_DEVICES; i++) {
    cl_uint count = 0;
    if (!(opencl_property(devices[i], CL_DEVICE_PARTITION_AFFINITY_DOMAIN) & CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)) continue;
    if (opencl.clCreateSubDevices(devices[i], split, MAX_DEVICES - end, devices + end, &count) != CL_SUCCESS) continue;
    parts[i] = (DeviceRange){(int)end, (int)count};
    end += count;
  }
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
  parts_list();
}

static bool opencl_count_devices(int *count, Fault *fault) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  *count                     = 0;
  if (!library_open(&loader, fault)) return false;
  pthread_once(&once, devices_list);
  *count = (int)num_devices;
  return true;
}

static DeviceRange opencl_sub_devices(int index) { return parts[index]; }

static bool has_extension(cl_device_id device, const char *name) {
  char extensions[16384] = "";
  opencl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
  return strstr(extensions, name);
}

// NVIDIA's own driver, whose compiler takes inline PTX, on a GPU that adds doubles atomically.
static bool takes_ptx(cl_device_id device) {
  return opencl_property(device, CL_DEVICE_VENDOR_ID) == VENDOR_NVIDIA && has_extension(device, "cl_nv_compiler_options") &&
         opencl_property(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 6;
}

// OpenCL bounds only a grid's threads, by the device's size_t. NVIDIA's driver also has CUDA's bound on blocks.
static uint64_t grid_limit(cl_device_id device) {
  const uint64_t max_threads   = opencl_property(device, CL_DEVICE_ADDRESS_BITS) < 64 ? UINT32_MAX : INT64_MAX;
  const uint64_t block_threads = opencl_property(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return opencl_property(device, CL_DEVICE_VENDOR_ID) == VENDOR_NVIDIA ? INT32_MAX : max_threads / (block_threads ? block_threads : 1);
}

static bool handle_describe(cl_device_id device, Capabilities *capabilities, Fault *fault) {
  const bool   is_nvidia = takes_ptx(device);
  const size_t local     = opencl_property(device, CL_DEVICE_LOCAL_MEM_SIZE);
  // NVIDIA's driver does not report the shared memory of a compute unit, so this is the least of each generation's compute GPUs.
  const uint64_t generation = is_nvidia ? opencl_property(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) : 0;
  const size_t   unit_kb    = generation == 9 || generation == 10 ? 228 : generation >= 8 ? 100 : 64;
  *capabilities             = (Capabilities){
                  .is_gpu                = opencl_property(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU,
                  .is_cpu                = (opencl_property(device, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU,
                  .compute_units         = (int)opencl_property(device, CL_DEVICE_MAX_COMPUTE_UNITS),
                  .subgroup_width        = is_nvidia ? (int)opencl_property(device, CL_DEVICE_WARP_SIZE_NV) : 1,
                  .max_block_threads     = (int)opencl_property(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                  .max_grid_blocks       = grid_limit(device),
                  .max_shared_bytes      = local,
                  .unit_shared_bytes     = is_nvidia ? unit_kb << 10 : local,
                  .unit_registers        = is_nvidia ? (int)opencl_property(device, CL_DEVICE_REGISTERS_PER_BLOCK_NV) : 0,
                  .global_bytes          = opencl_property(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .has_fp64              = opencl_property(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                  .has_atomic_add        = is_nvidia || has_extension(device, "cl_khr_int64_base_atomics"),
                  .has_native_atomic_add = is_nvidia,
  };
  cl_platform_id platform = NULL;
  opencl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  opencl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof capabilities->platform - 1, capabilities->platform, NULL);
  opencl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof capabilities->name - 1, capabilities->name, NULL);
  return (opencl_property(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) ||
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

// Without -w, PoCL prints a count of warnings to the process's stderr. Intel's compiler refuses a literal such as 0.5 on a device with no
// FP64.
static void options_write(RuntimeDevice *device) {
  const bool has_ptx            = takes_ptx(device->handle);
  const bool has_flat_addresses = has_ptx || (opencl_property(device->handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU);
  const bool has_fp64           = opencl_property(device->handle, CL_DEVICE_DOUBLE_FP_CONFIG);
  snprintf(device->options, sizeof device->options, "-cl-std=CL1.2 -w%s%s%s", has_ptx ? " -DSF_HAS_PTX" : "",
           has_flat_addresses ? " -DSF_HAS_FLAT_ADDRESSES" : "", has_fp64 ? "" : " -cl-single-precision-constant");
}

// Makes a context, unless the client has given one.
static bool handle_open(cl_device_id handle, cl_context context, RuntimeDevice **result, Fault *fault) {
  RuntimeDevice *device = calloc(1, sizeof *device);
  if (!device) return fault_no_memory(fault);
  device->handle = handle;
  options_write(device);

  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)opencl_property(device->handle, CL_DEVICE_PLATFORM), 0};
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
  return library_open(&loader, fault) && handle_describe(handles->device, capabilities, fault) &&
         handle_open(handles->device, handles->context, device, fault);
}

static void opencl_destroy_handles(const NativeHandles *handles) {
  if (handles->queue) opencl.clReleaseCommandQueue(handles->queue);
  opencl.clReleaseContext(handles->context);
}

const Runtime opencl_runtime = {
    .name            = "opencl",
    .dialect         = "jit-source/dialect/opencl.h",
    .count_devices   = opencl_count_devices,
    .sub_devices     = opencl_sub_devices,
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
    .wait_event      = opencl_wait_event,
    .record_event    = opencl_record_event,
    .allocate        = opencl_allocate,
    .release         = opencl_release,
    .copy            = opencl_copy,
    .zero            = opencl_zero,
    .wait            = opencl_wait,
    .load_module     = opencl_load_module,
    .unload_module   = opencl_unload_module,
    .find_kernel     = opencl_find_kernel,
    .adopt_kernel    = opencl_adopt_kernel,
    .launch          = opencl_launch,
};
