// What goes on a HIP stream besides kernels: copies, clears, waits and graphs. A RuntimeGraph is a hipGraphExec_t.
#include <stdlib.h>

#include "backends/gpu/runtime/hip/hip.h"

// The first release that we trust to capture a module's kernel. One that ran it instead would do the work twice.
enum { FIRST_GRAPH_RELEASE = 6 * RELEASE_MAJOR_UNIT };

// The default stream cannot be captured. A capture that has failed still counts until the client ends it.
static bool stream_is_captured(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  if (stream) hip_check(hip.hipStreamIsCapturing(stream, &status), "ask about a capture", &(Fault){0});
  return status != hipStreamCaptureStatusNone;
}

bool hip_is_captured(RuntimeQueue *queue) { return stream_is_captured(queue->stream); }

bool hip_set_stream(RuntimeQueue *queue, void *handle, Fault *fault) {
  // Clients cannot pass NULL, so they name the default stream by hipStreamLegacy, which older releases would read as a pointer.
  enum { LEGACY_STREAM = 1 };
  if ((uintptr_t)handle == LEGACY_STREAM) handle = NULL;
  if (handle == queue->stream) return true;
  if (stream_is_captured(handle) && !hip_is_captured(queue)) return fault_set(fault, STREAM_IS_CAPTURED);
  void *event = NULL;
  if (!hip_record_event(queue, &event, fault)) return false;
  const bool is_ordered = hip_wait_event(&(RuntimeQueue){queue->ordinal, handle}, event, fault);
  (void)hip.hipEventDestroy(event);
  if (is_ordered) queue->stream = handle;
  return is_ordered;
}

void hip_native_handles(RuntimeQueue *queue, NativeHandles *handles) {
  *handles = (NativeHandles){.device = (void *)(intptr_t)queue->ordinal, .queue = queue->stream};
}

bool hip_wait_event(RuntimeQueue *queue, void *event, Fault *fault) {
  const int previous = hip_enter(queue->ordinal);
  return hip_leave(previous, hip.hipStreamWaitEvent(queue->stream, event, 0), "wait for the event", fault);
}

bool hip_record_event(RuntimeQueue *queue, void **given, Fault *fault) {
  const int  previous = hip_enter(queue->ordinal);
  hipEvent_t event    = *given;
  hipError_t result   = event ? hipSuccess : hip.hipEventCreateWithFlags(&event, hipEventDisableTiming);
  if (result == hipSuccess) result = hip.hipEventRecord(event, queue->stream);
  if (result == hipSuccess)
    *given = event;
  else if (event && !*given)
    (void)hip.hipEventDestroy(event);
  return hip_leave(previous, result, "record an event", fault);
}

bool hip_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  const int previous = hip_enter(queue->ordinal);
  return hip_leave(previous, hip.hipMalloc(pointer, bytes), "allocate", fault);
}

// In a stricter mode, freeing would make a capture that the client has begun fail.
void hip_release(RuntimeQueue *queue, void *pointer) {
  const int            previous = hip_enter(queue->ordinal);
  hipStreamCaptureMode mode     = hipStreamCaptureModeRelaxed;
  (void)hip.hipThreadExchangeStreamCaptureMode(&mode);
  hip_leave(previous, hip.hipFree(pointer), "free memory", &(Fault){0});
  (void)hip.hipThreadExchangeStreamCaptureMode(&mode);
}

bool hip_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  static const hipMemcpyKind kinds[] = {
      [COPY_TO_DEVICE] = hipMemcpyHostToDevice, [COPY_TO_HOST] = hipMemcpyDeviceToHost, [COPY_ON_DEVICE] = hipMemcpyDeviceToDevice};
  const int  previous = hip_enter(queue->ordinal);
  hipError_t result   = hip.hipMemcpyAsync(to, from, bytes, kinds[direction], queue->stream);
  if (result == hipSuccess && direction != COPY_ON_DEVICE) result = hip.hipStreamSynchronize(queue->stream);
  return hip_leave(previous, result, "copy", fault);
}

bool hip_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  const int previous = hip_enter(queue->ordinal);
  return hip_leave(previous, hip.hipMemsetAsync(pointer, 0, bytes, queue->stream), "clear memory", fault);
}

bool hip_wait(RuntimeQueue *queue, Fault *fault) {
  const int previous = hip_enter(queue->ordinal);
  return hip_leave(previous, hip.hipStreamSynchronize(queue->stream), "finish its work", fault);
}

void *hip_allocation_start(RuntimeQueue *queue, const void *address) {
  const int        previous = hip_enter(queue->ordinal);
  hipDeviceptr_t   start    = NULL;
  size_t           bytes;
  const hipError_t result = hip.hipMemGetAddressRange(&start, &bytes, (hipDeviceptr_t)address);
  return hip_leave(previous, result, "find an allocation", &(Fault){0}) ? start : NULL;
}

// The recorder is a stream of its own, since the queue may be the default stream. A relaxed capture forbids nothing to other threads.
bool hip_graph_begin(RuntimeQueue *queue, RuntimeQueue **result, Fault *fault) {
  int release = 0;
  if (!hip_check(hip.hipRuntimeGetVersion(&release), "tell its version", fault)) return false;
  if (release < FIRST_GRAPH_RELEASE) return fault_set(fault, "graphs need ROCm 6");
  RuntimeQueue *recorder = calloc(1, sizeof *recorder);
  if (!recorder) return fault_no_memory(fault);
  recorder->ordinal   = queue->ordinal;
  const int  previous = hip_enter(queue->ordinal);
  hipError_t status   = hip.hipStreamCreateWithFlags(&recorder->stream, hipStreamNonBlocking);
  if (status == hipSuccess) status = hip.hipStreamBeginCapture(recorder->stream, hipStreamCaptureModeRelaxed);
  if (status == hipSuccess) {
    *result = recorder;
  } else {
    if (recorder->stream) (void)hip.hipStreamDestroy(recorder->stream);
    free(recorder);
  }
  return hip_leave(previous, status, "start a graph", fault);
}

bool hip_graph_end(RuntimeQueue *recorder, RuntimeGraph **graph, Fault *fault) {
  const int      previous   = hip_enter(recorder->ordinal);
  hipGraph_t     nodes      = NULL;
  hipGraphExec_t executable = NULL;
  hipError_t     result     = hip.hipStreamEndCapture(recorder->stream, &nodes);
  if (result == hipSuccess) result = hip.hipGraphInstantiateWithFlags(&executable, nodes, 0);
  if (result == hipSuccess) *graph = (RuntimeGraph *)executable;
  if (nodes) (void)hip.hipGraphDestroy(nodes);
  (void)hip.hipStreamDestroy(recorder->stream);
  free(recorder);
  return hip_leave(previous, result, "build a graph", fault);
}

bool hip_graph_launch(RuntimeQueue *queue, RuntimeGraph *graph, Fault *fault) {
  const int previous = hip_enter(queue->ordinal);
  return hip_leave(previous, hip.hipGraphLaunch((hipGraphExec_t)graph, queue->stream), "launch a graph", fault);
}

// Unlike CUDA, HIP does not promise to keep a graph until it has run.
void hip_graph_release(RuntimeQueue *queue, RuntimeGraph *graph) {
  const int previous = hip_enter(queue->ordinal);
  if (!hip_is_captured(queue)) (void)hip.hipStreamSynchronize(queue->stream);
  hip_leave(previous, hip.hipGraphExecDestroy((hipGraphExec_t)graph), "destroy a graph", &(Fault){0});
}
