// The HIP runtime, for ROCm 5 to 7. HIP has no contexts: each call makes our device current, and then restores the client's.
// A RuntimeKernel is a hipFunction_t.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/runtime/hip/hip.h"

#define FILE_OF_RELEASE(major) "libamdhip64.so." #major
#define FILE_OF(major)         FILE_OF_RELEASE(major)

enum { MAX_ARGUMENTS = 512, UNIFIED_UNIT_REGISTERS = 4 * 512 * 64 };

HipFunctions hip;

// ROCm 6 changed hipDeviceProp_t. Its header renames the function, and its library keeps the old layout under the old name.
static const char *const hip_files[] = {FILE_OF(HIP_VERSION_MAJOR), SUMFACT_ROCM_DIR "/lib/libamdhip64.so", "libamdhip64.so.7",
                                        "libamdhip64.so.6", NULL};
static const char *const hip_names[] = {HIP_FUNCTIONS(LIBRARY_NAME) NULL};
static Library           hip_library = {
              "ROCm's hip-runtime-amd, or Debian's libamdhip64-5", hip_files, hip_names, &hip, PTHREAD_MUTEX_INITIALIZER, NULL};

struct RuntimeDevice {
  int          ordinal;
  HiprtcTarget target;
};

struct RuntimeModule {
  int         ordinal;
  hipModule_t handle;
};

bool hip_check(hipError_t result, const char *action, Fault *fault) {
  if (result == hipSuccess) return true;
  // HIP would otherwise hand this error to the client's next check.
  (void)hip.hipGetLastError();
  return fault_set(fault, "HIP could not %s: %s%s", action, hip.hipGetErrorName(result),
                   result == hipErrorOutOfMemory ? " (out of memory)" : "");
}

static int hip_current_device(void) {
  int ordinal = 0;
  return hip.hipGetDevice(&ordinal) == hipSuccess ? ordinal : 0;
}

int hip_enter(int ordinal) {
  const int current = hip_current_device();
  return current != ordinal && hip.hipSetDevice(ordinal) == hipSuccess ? current : -1;
}

bool hip_leave(int previous, hipError_t result, const char *action, Fault *fault) {
  if (previous >= 0) (void)hip.hipSetDevice(previous);
  return hip_check(result, action, fault);
}

static bool hip_count_devices(int *count, Fault *fault) {
  *count = 0;
  if (!library_open(&hip_library, fault)) return false;
  const hipError_t result = hip.hipGetDeviceCount(count);
  if (result == hipSuccess) return true;
  *count = 0;
  // Without the kernel's driver, ROCm 5 gives the second.
  return hip_check(result, "count devices", fault) || result == hipErrorNoDevice || result == hipErrorInvalidDevice;
}

// CDNA 2 and later, which add doubles atomically, and whose accumulation registers serve as ordinary ones.
static bool is_recent_cdna(const char *architecture) {
  return strncmp(architecture, "gfx90a", 6) == 0 || strncmp(architecture, "gfx94", 5) == 0 || strncmp(architecture, "gfx95", 5) == 0;
}

// An AMD GPU counts a grid's threads, not its blocks, in 32 bits.
static uint64_t grid_limit(const hipDeviceProp_t *properties) {
  const uint64_t by_threads = UINT32_MAX / (uint64_t)properties->maxThreadsPerBlock, by_blocks = (uint64_t)properties->maxGridSize[0];
  return by_blocks < by_threads ? by_blocks : by_threads;
}

static bool hip_describe(int index, Capabilities *capabilities, Fault *fault) {
  hipDeviceProp_t properties = {0};
  if (!hip_check(hip.hipGetDeviceProperties(&properties, index), "describe the device", fault)) return false;
  *capabilities = (Capabilities){
      .is_gpu                = true,
      .compute_units         = properties.multiProcessorCount,
      .subgroup_width        = properties.warpSize,
      .max_block_threads     = properties.maxThreadsPerBlock,
      .max_grid_blocks       = grid_limit(&properties),
      .max_shared_bytes      = properties.sharedMemPerBlock,
      .unit_shared_bytes     = properties.sharedMemPerBlock,
      .unit_registers        = is_recent_cdna(properties.gcnArchName) ? UNIFIED_UNIT_REGISTERS : properties.regsPerBlock,
      .global_bytes          = properties.totalGlobalMem,
      .has_fp64              = properties.arch.hasDoubles,
      .has_atomic_add        = true,
      .has_native_atomic_add = is_recent_cdna(properties.gcnArchName),
  };
  snprintf(capabilities->name, sizeof capabilities->name, "%.180s (%.64s)", properties.name, properties.gcnArchName);
  return true;
}

static bool hip_open(int index, RuntimeDevice **result, Fault *fault) {
  hipDeviceProp_t properties = {0};
  RuntimeDevice   device     = {.ordinal = index};
  if (!hip_check(hip.hipGetDeviceProperties(&properties, index), "describe the device", fault) ||
      !hip_check(hip.hipRuntimeGetVersion(&device.target.release), "tell its version", fault)) {
    return false;
  }
  device.target.wavefront_width = properties.warpSize;
  snprintf(device.target.architecture, sizeof device.target.architecture, "%.255s", properties.gcnArchName);
  if (!(*result = malloc(sizeof **result))) return fault_no_memory(fault);
  **result = device;
  return true;
}

static bool hip_adopt(const NativeHandles *handles, Capabilities *capabilities, RuntimeDevice **device, Fault *fault) {
  const intptr_t ordinal = (intptr_t)handles->device;
  int            count;
  if (!hip_count_devices(&count, fault)) return false;
  if (handles->context) return fault_set(fault, "HIP has no contexts, so the context must be NULL");
  if (ordinal < 0 || ordinal >= count) return fault_set(fault, "the device is %lld, but HIP has %d devices", (long long)ordinal, count);
  return hip_describe((int)ordinal, capabilities, fault) && hip_open((int)ordinal, device, fault);
}

static void hip_close(RuntimeDevice *device) { free(device); }

static void hip_destroy_handles(const NativeHandles *handles) {
  if (handles->queue) hip_check(hip.hipStreamDestroy(handles->queue), "destroy a stream", &(Fault){0});
}

static const Compiler *hip_compiler(RuntimeDevice *device, const void **target) {
  *target = &device->target;
  return &hiprtc_compiler;
}

static bool hip_open_queue(RuntimeDevice *device, RuntimeQueue **queue, Fault *fault) {
  if (!(*queue = calloc(1, sizeof **queue))) return fault_no_memory(fault);
  (*queue)->ordinal = device->ordinal;
  return true;
}

static void hip_close_queue(RuntimeQueue *queue) { free(queue); }

static bool hip_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **result, Fault *fault) {
  // HIP may read the code object again at the first launch, so the module keeps a copy after itself.
  RuntimeModule *module = malloc(sizeof *module + bytes);
  if (!module) return fault_no_memory(fault);
  module->ordinal    = device->ordinal;
  const int previous = hip_enter(device->ordinal);
  if (!hip_leave(previous, hip.hipModuleLoadData(&module->handle, memcpy(module + 1, binary, bytes)), "load a module", fault)) {
    free(module);
    return false;
  }
  *result = module;
  return true;
}

static void hip_unload_module(RuntimeModule *module) {
  const int previous = hip_enter(module->ordinal);
  (void)hip.hipDeviceSynchronize();  // any stream may still be running its kernels
  hip_leave(previous, hip.hipModuleUnload(module->handle), "unload a module", &(Fault){0});
  free(module);
}

static int function_attribute(hipFunction_t function, hipFunction_attribute which) {
  int value;
  return hip.hipFuncGetAttribute(&value, which, function) == hipSuccess ? value : -1;
}

static bool hip_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault) {
  const int        previous = hip_enter(module->ordinal);
  hipFunction_t    function = NULL;
  const hipError_t result   = hip.hipModuleGetFunction(&function, module->handle, name);
  if (result == hipSuccess) {
    *kernel = (RuntimeKernel *)function;
    *usage  = (KernelUsage){.registers         = function_attribute(function, HIP_FUNC_ATTRIBUTE_NUM_REGS),
                            .spilled_bytes     = function_attribute(function, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                            .max_block_threads = function_attribute(function, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
  }
  return hip_leave(previous, result, "find a kernel", fault);
}

static bool hip_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault) {
  if (launch->num_arguments > MAX_ARGUMENTS || launch->num_blocks > UINT32_MAX / (unsigned)launch->block_threads) {
    return fault_set(fault, "HIP cannot launch %zu blocks of %d threads with %d arguments", launch->num_blocks, launch->block_threads,
                     launch->num_arguments);
  }
  void *arguments[MAX_ARGUMENTS];
  for (int i = 0; i < launch->num_arguments; i++) arguments[i] = (void *)launch->arguments[i].value;
  const int        previous = hip_enter(queue->ordinal);
  const hipError_t result   = hip.hipModuleLaunchKernel((hipFunction_t)kernel, (unsigned)launch->num_blocks, 1, 1,
                                                        (unsigned)launch->block_threads, 1, 1, 0, queue->stream, arguments, NULL);
  return hip_leave(previous, result, "launch a kernel", fault);
}

const Runtime hip_runtime = {
    .name             = "hip",
    .dialect          = "jit-source/dialect/hip.h",
    .count_devices    = hip_count_devices,
    .describe         = hip_describe,
    .current_device   = hip_current_device,
    .open             = hip_open,
    .adopt            = hip_adopt,
    .close            = hip_close,
    .destroy_handles  = hip_destroy_handles,
    .compiler         = hip_compiler,
    .open_queue       = hip_open_queue,
    .close_queue      = hip_close_queue,
    .set_stream       = hip_set_stream,
    .native_handles   = hip_native_handles,
    .wait_event       = hip_wait_event,
    .record_event     = hip_record_event,
    .allocate         = hip_allocate,
    .release          = hip_release,
    .copy             = hip_copy,
    .zero             = hip_zero,
    .wait             = hip_wait,
    .is_captured      = hip_is_captured,
    .allocation_start = hip_allocation_start,
    .graph_begin      = hip_graph_begin,
    .graph_end        = hip_graph_end,
    .graph_launch     = hip_graph_launch,
    .graph_release    = hip_graph_release,
    .load_module      = hip_load_module,
    .unload_module    = hip_unload_module,
    .find_kernel      = hip_find_kernel,
    .launch           = hip_launch,
};
