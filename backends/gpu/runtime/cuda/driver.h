// What the files of the CUDA runtime share.
#pragma once

#include <cuda.h>
#include <stdatomic.h>

#include "backends/gpu/runtime/cuda/nvrtc.h"
#include "backends/gpu/runtime/library.h"
#include "backends/gpu/runtime/runtime.h"

// clang-format off
#define CUDA_FUNCTIONS(X)                                                                                                         \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName)     \
  X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuCtxGetCurrent) X(cuMemGetAddressRange)              \
  X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxSynchronize) X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync)   \
  X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuEventCreate) X(cuEventRecord)           \
  X(cuEventDestroy) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute)      \
  X(cuLaunchKernel) X(cuDevicePrimaryCtxGetState) X(cuDevicePrimaryCtxRelease) X(cuCtxDestroy) X(cuStreamDestroy)                 \
  X(cuStreamCreate) X(cuStreamIsCapturing) X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags)           \
  X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy) X(cuThreadExchangeStreamCaptureMode) X(cuMemHostAlloc)                 \
  X(cuMemFreeHost) X(cuMemHostGetFlags)
// clang-format on

typedef struct {
  CUDA_FUNCTIONS(LIBRARY_POINTER)
} CudaFunctions;

// Filled in by the runtime's `count_devices`.
extern CudaFunctions cuda;

struct RuntimeDevice {
  CUdevice    handle;
  CUcontext   context;
  NvrtcTarget target;
  void       *copy_buffers;  // pinned, for long copies; NULL until the first
  atomic_bool is_copying;    // through them
};

struct RuntimeQueue {
  RuntimeDevice *device;
  CUstream       stream;
};

bool cuda_check(CUresult result, const char *action, Fault *fault);
// Makes the device's context current, and returns the one for `cuda_leave` to restore. A thread that had none keeps ours, as it would
// after a call to the CUDA runtime library. If the switch fails, so does the call that follows.
CUcontext cuda_enter(const RuntimeDevice *device);
void      cuda_leave(CUcontext previous);

// In long-copy.c: does the whole of a copy that gains from several threads, or else returns false. The device's context is current.
bool cuda_try_long_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, CUresult *result);

// In queue.c: the members of Runtime with these names.
bool  cuda_set_stream(RuntimeQueue *queue, void *handle, Fault *fault);
void  cuda_native_handles(RuntimeQueue *queue, NativeHandles *handles);
bool  cuda_wait_event(RuntimeQueue *queue, void *event, Fault *fault);
bool  cuda_record_event(RuntimeQueue *queue, void **event, Fault *fault);
bool  cuda_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault);
void  cuda_release(RuntimeQueue *queue, void *pointer);
bool  cuda_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault);
bool  cuda_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault);
bool  cuda_wait(RuntimeQueue *queue, Fault *fault);
bool  cuda_is_captured(RuntimeQueue *queue);
void *cuda_allocation_start(RuntimeQueue *queue, const void *address);
bool  cuda_graph_begin(RuntimeQueue *queue, RuntimeQueue **recorder, Fault *fault);
bool  cuda_graph_end(RuntimeQueue *recorder, RuntimeGraph **graph, Fault *fault);
bool  cuda_graph_launch(RuntimeQueue *queue, RuntimeGraph *graph, Fault *fault);
void  cuda_graph_release(RuntimeQueue *queue, RuntimeGraph *graph);
