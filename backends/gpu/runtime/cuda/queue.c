// What goes on a CUDA stream besides kernels: copies, clears, waits and graphs. A RuntimeGraph is a CUgraphExec.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/runtime/cuda/driver.h"

enum { SMALL_COPY_BYTES = 8192 };

// The default stream cannot be captured. A capture that has failed still counts until the client ends it.
static bool stream_is_captured(const RuntimeDevice *device, CUstream stream) {
  if (!stream || stream == CU_STREAM_LEGACY) return false;
  CUstreamCaptureStatus status   = CU_STREAM_CAPTURE_STATUS_NONE;
  CUcontext             previous = cuda_enter(device);
  cuda.cuStreamIsCapturing(stream, &status);
  cuda_leave(previous);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool cuda_is_captured(RuntimeQueue *queue) { return stream_is_captured(queue->device, queue->stream); }

bool cuda_set_stream(RuntimeQueue *queue, void *handle, Fault *fault) {
  if (handle == queue->stream) return true;
  if (stream_is_captured(queue->device, handle) && !cuda_is_captured(queue)) return fault_set(fault, STREAM_IS_CAPTURED);
  void *event = NULL;
  if (!cuda_record_event(queue, &event, fault)) return false;
  const bool is_ordered = cuda_wait_event(&(RuntimeQueue){queue->device, handle}, event, fault);
  cuda.cuEventDestroy(event);
  if (is_ordered) queue->stream = handle;
  return is_ordered;
}

void cuda_native_handles(RuntimeQueue *queue, NativeHandles *handles) {
  *handles = (NativeHandles){.context = queue->device->context, .device = (void *)(intptr_t)queue->device->handle, .queue = queue->stream};
}

bool cuda_wait_event(RuntimeQueue *queue, void *event, Fault *fault) {
  CUcontext      previous = cuda_enter(queue->device);
  const CUresult result   = cuda.cuStreamWaitEvent(queue->stream, event, 0);
  cuda_leave(previous);
  return cuda_check(result, "wait for the event", fault);
}

bool cuda_record_event(RuntimeQueue *queue, void **given, Fault *fault) {
  CUcontext previous = cuda_enter(queue->device);
  CUevent   event    = *given;
  CUresult  result   = event ? CUDA_SUCCESS : cuda.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
  if (result == CUDA_SUCCESS) result = cuda.cuEventRecord(event, queue->stream);
  if (result == CUDA_SUCCESS)
    *given = event;
  else if (event && !*given)
    cuda.cuEventDestroy(event);
  cuda_leave(previous);
  return cuda_check(result, "record an event", fault);
}

bool cuda_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  CUcontext      previous = cuda_enter(queue->device);
  CUdeviceptr    address  = 0;
  const CUresult result   = cuda.cuMemAlloc(&address, bytes);
  cuda_leave(previous);
  *pointer = (void *)(uintptr_t)address;
  return cuda_check(result, "allocate", fault);
}

// In a stricter mode, freeing would make a capture that the client has begun fail.
void cuda_release(RuntimeQueue *queue, void *pointer) {
  CUcontext           previous = cuda_enter(queue->device);
  CUstreamCaptureMode mode     = CU_STREAM_CAPTURE_MODE_RELAXED;
  cuda.cuThreadExchangeStreamCaptureMode(&mode);
  cuda.cuMemFree((uintptr_t)pointer);
  cuda.cuThreadExchangeStreamCaptureMode(&mode);
  cuda_leave(previous);
}

static CUresult copy_enqueue(CUstream stream, CopyDirection direction, void *to, const void *from, size_t bytes) {
  if (direction == COPY_ON_DEVICE) return cuda.cuMemcpyDtoDAsync((uintptr_t)to, (uintptr_t)from, bytes, stream);
  if (direction == COPY_TO_DEVICE && bytes <= SMALL_COPY_BYTES) {
    // The driver has read pageable memory by the time it returns, so a context goes up without a wait. The client's array may be pinned.
    char pageable[SMALL_COPY_BYTES];
    memcpy(pageable, from, bytes);
    return cuda.cuMemcpyHtoDAsync((uintptr_t)to, pageable, bytes, stream);
  }
  const CUresult result = direction == COPY_TO_DEVICE ? cuda.cuMemcpyHtoDAsync((uintptr_t)to, from, bytes, stream)
                                                      : cuda.cuMemcpyDtoHAsync(to, (uintptr_t)from, bytes, stream);
  return result == CUDA_SUCCESS ? cuda.cuStreamSynchronize(stream) : result;
}

bool cuda_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  CUcontext previous = cuda_enter(queue->device);
  CUresult  result;
  if (!cuda_try_long_copy(queue, direction, to, from, bytes, &result)) result = copy_enqueue(queue->stream, direction, to, from, bytes);
  cuda_leave(previous);
  return cuda_check(result, "copy", fault);
}

bool cuda_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  CUcontext      previous = cuda_enter(queue->device);
  const CUresult result   = cuda.cuMemsetD8Async((uintptr_t)pointer, 0, bytes, queue->stream);
  cuda_leave(previous);
  return cuda_check(result, "clear memory", fault);
}

bool cuda_wait(RuntimeQueue *queue, Fault *fault) {
  CUcontext      previous = cuda_enter(queue->device);
  const CUresult result   = cuda.cuStreamSynchronize(queue->stream);
  cuda_leave(previous);
  return cuda_check(result, "finish its work", fault);
}

void *cuda_allocation_start(RuntimeQueue *queue, const void *address) {
  CUcontext      previous = cuda_enter(queue->device);
  CUdeviceptr    start    = 0;
  size_t         bytes;
  const CUresult result = cuda.cuMemGetAddressRange(&start, &bytes, (uintptr_t)address);
  cuda_leave(previous);
  return result == CUDA_SUCCESS ? (void *)(uintptr_t)start : NULL;
}

// The recorder is a stream of its own, since the queue may be the default stream. A relaxed capture forbids nothing to other threads.
bool cuda_graph_begin(RuntimeQueue *queue, RuntimeQueue **result, Fault *fault) {
  RuntimeQueue *recorder = calloc(1, sizeof *recorder);
  if (!recorder) return fault_no_memory(fault);
  recorder->device   = queue->device;
  CUcontext previous = cuda_enter(queue->device);
  CUresult  status   = cuda.cuStreamCreate(&recorder->stream, CU_STREAM_NON_BLOCKING);
  if (status == CUDA_SUCCESS) status = cuda.cuStreamBeginCapture(recorder->stream, CU_STREAM_CAPTURE_MODE_RELAXED);
  if (status == CUDA_SUCCESS) {
    *result = recorder;
  } else {
    if (recorder->stream) cuda.cuStreamDestroy(recorder->stream);
    free(recorder);
  }
  cuda_leave(previous);
  return cuda_check(status, "start a graph", fault);
}

bool cuda_graph_end(RuntimeQueue *recorder, RuntimeGraph **graph, Fault *fault) {
  CUcontext   previous   = cuda_enter(recorder->device);
  CUgraph     nodes      = NULL;
  CUgraphExec executable = NULL;
  CUresult    result     = cuda.cuStreamEndCapture(recorder->stream, &nodes);
  if (result == CUDA_SUCCESS) result = cuda.cuGraphInstantiateWithFlags(&executable, nodes, 0);
  if (result == CUDA_SUCCESS) *graph = (RuntimeGraph *)executable;
  if (nodes) cuda.cuGraphDestroy(nodes);
  cuda.cuStreamDestroy(recorder->stream);
  cuda_leave(previous);
  free(recorder);
  return cuda_check(result, "build a graph", fault);
}

bool cuda_graph_launch(RuntimeQueue *queue, RuntimeGraph *graph, Fault *fault) {
  CUcontext      previous = cuda_enter(queue->device);
  const CUresult result   = cuda.cuGraphLaunch((CUgraphExec)graph, queue->stream);
  cuda_leave(previous);
  return cuda_check(result, "launch a graph", fault);
}

void cuda_graph_release(RuntimeQueue *queue, RuntimeGraph *graph) {
  CUcontext previous = cuda_enter(queue->device);
  cuda.cuGraphExecDestroy((CUgraphExec)graph);
  cuda_leave(previous);
}
