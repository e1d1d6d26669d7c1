// The OpenCL runtime: queues, events and memory. Memory is coarse SVM, since clients offset its pointers.
#include <stdlib.h>

#include "backends/gpu/runtime/opencl/opencl.h"

enum { ALIGNMENT = 128 };

bool opencl_open_queue(RuntimeDevice *device, RuntimeQueue **result, Fault *fault) {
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

void opencl_close_queue(RuntimeQueue *queue) {
  opencl.clFinish(queue->handle);
  opencl.clReleaseCommandQueue(queue->handle);
  free(queue);
}

bool opencl_wait_event(RuntimeQueue *queue, void *handle, Fault *fault) {
  cl_event     event  = handle;
  const cl_int status = opencl.clEnqueueBarrierWithWaitList(queue->handle, 1, &event, NULL);
  if (status == CL_INVALID_CONTEXT) return fault_set(fault, "the OpenCL event belongs to another context than the Ceed's");
  return opencl_check(status, "wait for the event", fault);
}

// Another queue may wait only for an event whose own has been flushed.
bool opencl_record_event(RuntimeQueue *queue, void **result, Fault *fault) {
  if (*result) return fault_set(fault, "OpenCL cannot record an event that exists, so *event must be NULL");
  cl_event event  = NULL;
  cl_int   status = opencl.clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event);
  if (status == CL_SUCCESS) status = opencl.clFlush(queue->handle);
  if (status == CL_SUCCESS)
    *result = event;
  else if (event)
    opencl.clReleaseEvent(event);
  return opencl_check(status, "record an event", fault);
}

bool opencl_set_stream(RuntimeQueue *queue, void *handle, Fault *fault) {
  cl_context                  context    = NULL;
  cl_device_id                device     = NULL;
  cl_command_queue_properties properties = 0;
  cl_int                      status     = opencl.clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  if (status == CL_SUCCESS) status = opencl.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (status == CL_SUCCESS) status = opencl.clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
  if (!opencl_check(status, "read the queue's properties", fault)) return false;
  if (context != queue->device->context) return fault_set(fault, "the OpenCL queue belongs to another context than the Ceed's");
  if (device != queue->device->handle) return fault_set(fault, "the OpenCL queue belongs to another device than the Ceed's");
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) return fault_set(fault, "the OpenCL queue must run its commands in order");

  void *event = NULL;
  if (!opencl_record_event(queue, &event, fault)) return false;
  const bool is_ordered = opencl_wait_event(&(RuntimeQueue){queue->device, handle}, event, fault);
  opencl.clReleaseEvent(event);
  if (!is_ordered || !opencl_check(opencl.clRetainCommandQueue(handle), "change the queue", fault)) return false;
  opencl.clReleaseCommandQueue(queue->handle);
  queue->handle = handle;
  return true;
}

void opencl_native_handles(RuntimeQueue *queue, NativeHandles *handles) {
  *handles = (NativeHandles){.context = queue->device->context, .device = queue->device->handle, .queue = queue->handle};
}

// NVIDIA's driver can refuse a small allocation while other threads allocate and free.
static pthread_mutex_t allocation_lock = PTHREAD_MUTEX_INITIALIZER;

bool opencl_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  pthread_mutex_lock(&allocation_lock);
  *pointer = opencl.clSVMAlloc(queue->device->context, CL_MEM_READ_WRITE, bytes, ALIGNMENT);
  pthread_mutex_unlock(&allocation_lock);
  return *pointer || fault_set(fault, "OpenCL could not allocate: out of memory, or above the device's limit of %llu bytes in one array",
                               (unsigned long long)opencl_property(queue->device->handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
}

void opencl_release(RuntimeQueue *queue, void *pointer) {
  opencl.clFinish(queue->handle);
  pthread_mutex_lock(&allocation_lock);
  opencl.clSVMFree(queue->device->context, pointer);
  pthread_mutex_unlock(&allocation_lock);
}

bool opencl_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  return opencl_check(opencl.clEnqueueSVMMemcpy(queue->handle, direction != COPY_ON_DEVICE, to, from, bytes, 0, NULL, NULL), "copy", fault);
}

bool opencl_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  static const uint64_t zero;
  size_t                width = sizeof zero;
  while (((uintptr_t)pointer | bytes) % width) width /= 2;
  return opencl_check(opencl.clEnqueueSVMMemFill(queue->handle, pointer, &zero, width, bytes, 0, NULL, NULL), "clear memory", fault);
}

bool opencl_wait(RuntimeQueue *queue, Fault *fault) { return opencl_check(opencl.clFinish(queue->handle), "finish its work", fault); }
