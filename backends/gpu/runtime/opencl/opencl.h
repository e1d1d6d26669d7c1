// What the files of the OpenCL runtime share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "backends/gpu/runtime/library.h"
#include "backends/gpu/runtime/runtime.h"

// clang-format off
#define OPENCL_FUNCTIONS(X)                                                                                                       \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) X(clReleaseContext)            \
  X(clCreateCommandQueueWithProperties) X(clGetCommandQueueInfo) X(clRetainCommandQueue) X(clReleaseCommandQueue) X(clFlush)      \
  X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) X(clReleaseEvent) X(clSVMAlloc) X(clSVMFree)         \
  X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram)        \
  X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clReleaseProgram) X(clCreateKernel) X(clGetKernelWorkGroupInfo)                  \
  X(clReleaseKernel) X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clEnqueueNDRangeKernel) X(clRetainContext) \
  X(clCreateSubDevices) X(clGetKernelInfo)
// clang-format on

typedef struct {
  OPENCL_FUNCTIONS(LIBRARY_POINTER)
} OpenclFunctions;

// Filled in by the runtime's `count_devices`.
extern OpenclFunctions opencl;

struct RuntimeDevice {
  cl_device_id     handle;
  cl_context       context;
  cl_command_queue default_queue;  // where every Ceed starts, so that their objects can be mixed
  char             options[128];   // for the compiler
  void            *placeholder;    // goes to a kernel for NULL, which NVIDIA's driver takes as an argument that was not set
};

struct RuntimeQueue {
  RuntimeDevice   *device;
  cl_command_queue handle;
};

bool opencl_check(cl_int result, const char *action, Fault *fault);
// An integer property of 32 or 64 bits; 0 if the device lacks it.
uint64_t opencl_property(cl_device_id device, cl_device_info which);

// In queue.c: the members of Runtime with these names.
bool opencl_open_queue(RuntimeDevice *device, RuntimeQueue **result, Fault *fault);
void opencl_close_queue(RuntimeQueue *queue);
bool opencl_wait_event(RuntimeQueue *queue, void *handle, Fault *fault);
bool opencl_record_event(RuntimeQueue *queue, void **result, Fault *fault);
bool opencl_set_stream(RuntimeQueue *queue, void *handle, Fault *fault);
void opencl_native_handles(RuntimeQueue *queue, NativeHandles *handles);
bool opencl_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault);
void opencl_release(RuntimeQueue *queue, void *pointer);
bool opencl_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault);
bool opencl_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault);
bool opencl_wait(RuntimeQueue *queue, Fault *fault);

// In program.c: the members of Runtime with these names.
const Compiler *opencl_compiler(RuntimeDevice *device, const void **target);
bool            opencl_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault);
void            opencl_unload_module(RuntimeModule *module);
bool            opencl_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault);
bool opencl_adopt_kernel(RuntimeDevice *device, void *handle, Launch *launch, RuntimeModule **module, RuntimeKernel **kernel, Fault *fault);
bool opencl_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault);
