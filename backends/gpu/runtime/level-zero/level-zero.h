// What the parts of the Level Zero runtime share.
#pragma once

#include <level_zero/ze_api.h>

#include "backends/gpu/runtime/level-zero/spirv.h"
#include "backends/gpu/runtime/library.h"
#include "backends/gpu/runtime/runtime.h"

// clang-format off
#define LEVEL_ZERO_FUNCTIONS(X)                                                                                                    \
  X(zeInit) X(zeDriverGet) X(zeDriverGetProperties) X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties)        \
  X(zeDeviceGetModuleProperties) X(zeDeviceGetMemoryProperties) X(zeDeviceGetCommandQueueGroupProperties) X(zeContextCreate)       \
  X(zeContextDestroy) X(zeMemAllocDevice) X(zeMemFree) X(zeCommandListCreateImmediate) X(zeCommandListDestroy)                     \
  X(zeCommandListAppendBarrier) X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendMemoryFill)                                  \
  X(zeCommandListAppendLaunchKernel) X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate) X(zeEventDestroy)                 \
  X(zeEventHostSynchronize) X(zeEventHostReset) X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleGetNativeBinary)                    \
  X(zeModuleBuildLogGetString) X(zeModuleBuildLogDestroy) X(zeKernelCreate) X(zeKernelDestroy) X(zeKernelGetProperties)            \
  X(zeKernelSetGroupSize) X(zeKernelSetArgumentValue) X(zeDeviceGetSubDevices)
// clang-format on

typedef struct {
  LEVEL_ZERO_FUNCTIONS(LIBRARY_POINTER)
} LevelZeroFunctions;

// The loader's functions, once devices have been counted.
extern LevelZeroFunctions ze;

// Calls the loader, and turns a failure into a fault.
#define ZE_CALL(fault, function, ...) level_zero_check(ze.function(__VA_ARGS__), #function, fault)
bool level_zero_check(ze_result_t result, const char *action, Fault *fault);

struct RuntimeDevice {
  ze_device_handle_t  handle;
  ze_context_handle_t context;
  bool                owns_context;
  uint32_t            compute_group;  // of queues
  uint64_t            max_allocation_bytes;
  const char         *build_flags;
  SpirvTarget         target;
  char                identity[96];  // of the native code that it takes
};

struct RuntimeKernel {
  RuntimeKernel     *next;
  RuntimeModule     *module;
  ze_kernel_handle_t handle;
  KernelUsage        usage;
  char               name[];
};

// The members of Runtime with these names.
bool level_zero_open_queue(RuntimeDevice *device, RuntimeQueue **queue, Fault *fault);
void level_zero_close_queue(RuntimeQueue *queue);
bool level_zero_set_stream(RuntimeQueue *queue, void *handle, Fault *fault);
void level_zero_native_handles(RuntimeQueue *queue, NativeHandles *handles);
bool level_zero_wait_event(RuntimeQueue *queue, void *event, Fault *fault);
bool level_zero_record_event(RuntimeQueue *queue, void **event, Fault *fault);
bool level_zero_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault);
void level_zero_release(RuntimeQueue *queue, void *pointer);
bool level_zero_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault);
bool level_zero_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault);
bool level_zero_wait(RuntimeQueue *queue, Fault *fault);
bool level_zero_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault);

const Compiler *level_zero_compiler(RuntimeDevice *device, const void **target);
bool            level_zero_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault);
void            level_zero_unload_module(RuntimeModule *module);
bool            level_zero_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault);
bool            level_zero_adopt_kernel(RuntimeDevice *device, void *handle, Launch *launch, RuntimeModule **module, RuntimeKernel **kernel,
                                        Fault *fault);

// Keeps the module from being destroyed until a matching `level_zero_unload_module`.
void level_zero_hold_module(RuntimeModule *module);
// Sets the kernel's arguments and appends it to `list`, as one step among threads.
bool level_zero_append_kernel(ze_command_list_handle_t list, RuntimeKernel *kernel, const Launch *launch, Fault *fault);
