// What the files of the HIP runtime share.
#pragma once

#include <hip/hip_runtime_api.h>

#include "backends/gpu/runtime/hip/hiprtc.h"
#include "backends/gpu/runtime/library.h"
#include "backends/gpu/runtime/runtime.h"

// clang-format off
#define HIP_FUNCTIONS(X)                                                                                                          \
  X(hipGetErrorName) X(hipGetLastError) X(hipRuntimeGetVersion) X(hipGetDeviceCount) X(hipGetDeviceProperties) X(hipGetDevice)    \
  X(hipSetDevice) X(hipDeviceSynchronize) X(hipMalloc) X(hipFree) X(hipMemcpyAsync) X(hipMemsetAsync) X(hipStreamSynchronize)     \
  X(hipStreamWaitEvent) X(hipStreamDestroy) X(hipEventCreateWithFlags) X(hipEventRecord) X(hipEventDestroy) X(hipModuleLoadData)  \
  X(hipModuleUnload) X(hipModuleGetFunction) X(hipFuncGetAttribute) X(hipModuleLaunchKernel) X(hipMemGetAddressRange)             \
  X(hipStreamCreateWithFlags) X(hipStreamIsCapturing) X(hipStreamBeginCapture) X(hipStreamEndCapture) X(hipGraphLaunch)           \
  X(hipGraphInstantiateWithFlags) X(hipGraphDestroy) X(hipGraphExecDestroy) X(hipThreadExchangeStreamCaptureMode)
// clang-format on

typedef struct {
  HIP_FUNCTIONS(LIBRARY_POINTER)
} HipFunctions;

// Filled in by the runtime's `count_devices`.
extern HipFunctions hip;

struct RuntimeQueue {
  int         ordinal;
  hipStream_t stream;
};

bool hip_check(hipError_t result, const char *action, Fault *fault);
// Makes the device current, and returns the one for `hip_leave` to restore, or -1. That also checks the result of the calls between.
int  hip_enter(int ordinal);
bool hip_leave(int previous, hipError_t result, const char *action, Fault *fault);

// In queue.c: the members of Runtime with these names.
bool  hip_set_stream(RuntimeQueue *queue, void *handle, Fault *fault);
void  hip_native_handles(RuntimeQueue *queue, NativeHandles *handles);
bool  hip_wait_event(RuntimeQueue *queue, void *event, Fault *fault);
bool  hip_record_event(RuntimeQueue *queue, void **event, Fault *fault);
bool  hip_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault);
void  hip_release(RuntimeQueue *queue, void *pointer);
bool  hip_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault);
bool  hip_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault);
bool  hip_wait(RuntimeQueue *queue, Fault *fault);
bool  hip_is_captured(RuntimeQueue *queue);
void *hip_allocation_start(RuntimeQueue *queue, const void *address);
bool  hip_graph_begin(RuntimeQueue *queue, RuntimeQueue **recorder, Fault *fault);
bool  hip_graph_end(RuntimeQueue *recorder, RuntimeGraph **graph, Fault *fault);
bool  hip_graph_launch(RuntimeQueue *queue, RuntimeGraph *graph, Fault *fault);
void  hip_graph_release(RuntimeQueue *queue, RuntimeGraph *graph);
