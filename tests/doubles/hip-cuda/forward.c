// A libamdhip64 for tests that forwards to CUDA, so that the HIP runtime and dialect run on a real GPU with real concurrency.
#include <cuda.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

enum { MAX_DEVICES = 16, STATIC_SHARED_BYTES = 48 << 10 };

// What the HIP dialect takes from AMD's compiler. The launch bound that counts wavefronts is dropped.
static const char prelude[] =
    "#define __builtin_nontemporal_load __ldcs\n"
    "#define __builtin_nontemporal_store(value, address) __stcs(address, value)\n"
    "#undef __launch_bounds__\n"
    "#define __launch_bounds__(threads, ...) __attribute__((launch_bounds(threads)))\n";

static _Thread_local int current_device;

// HIP numbers its errors as CUDA's driver does.
#define FORWARD(call) (context_bind(), (hipError_t)(call))

static void context_bind(void) {
  static CUcontext _Atomic contexts[MAX_DEVICES];
  CUcontext                context = contexts[current_device];
  if (!context && cuDevicePrimaryCtxRetain(&context, current_device) == CUDA_SUCCESS) contexts[current_device] = context;
  cuCtxSetCurrent(context);
}

static int attribute(int device, CUdevice_attribute which) {
  int value = 0;
  cuDeviceGetAttribute(&value, which, device);
  return value;
}

const char *hipGetErrorName(hipError_t error) {
  const char *name = "unknown";
  cuGetErrorName((CUresult)error, &name);
  return name;
}

hipError_t hipGetLastError(void) { return hipSuccess; }

hipError_t hipRuntimeGetVersion(int *version) {
  *version = 69999998;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) { return (hipError_t)(cuInit(0) ? CUDA_ERROR_NO_DEVICE : cuDeviceGetCount(count)); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  *properties = (hipDeviceProp_t){.sharedMemPerBlock   = STATIC_SHARED_BYTES,
                                  .regsPerBlock        = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
                                  .warpSize            = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE),
                                  .maxThreadsPerBlock  = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                                  .maxGridSize         = {attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)},
                                  .multiProcessorCount = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                                  .arch.hasDoubles     = 1};
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d",
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  cuDeviceGetName(properties->name, sizeof properties->name, device);
  return (hipError_t)cuDeviceTotalMem(&properties->totalGlobalMem, device);
}

hipError_t hipGetDevice(int *device) {
  *device = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (device < 0 || device >= MAX_DEVICES) return hipErrorInvalidDevice;
  current_device = device;
  return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) { return FORWARD(cuCtxSynchronize()); }
hipError_t hipMalloc(void **pointer, size_t bytes) { return FORWARD(cuMemAlloc((CUdeviceptr *)pointer, bytes)); }
hipError_t hipFree(void *pointer) { return FORWARD(cuMemFree((uintptr_t)pointer)); }

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  (void)kind;
  return FORWARD(cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, bytes, (CUstream)stream));
}

hipError_t hipMemsetAsync(void *to, int value, size_t bytes, hipStream_t stream) {
  return FORWARD(cuMemsetD8Async((uintptr_t)to, (unsigned char)value, bytes, (CUstream)stream));
}

hipError_t hipStreamCreate(hipStream_t *stream) { return FORWARD(cuStreamCreate((CUstream *)stream, CU_STREAM_NON_BLOCKING)); }
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) { return FORWARD(cuStreamCreate((CUstream *)stream, flags)); }
hipError_t hipStreamDestroy(hipStream_t stream) { return FORWARD(cuStreamDestroy((CUstream)stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return FORWARD(cuStreamSynchronize((CUstream)stream)); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return FORWARD(cuStreamWaitEvent((CUstream)stream, (CUevent)event, flags));
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t address) {
  return FORWARD(cuMemGetAddressRange((CUdeviceptr *)start, bytes, (uintptr_t)address));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return FORWARD(cuStreamIsCapturing((CUstream)stream, (CUstreamCaptureStatus *)status));
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return FORWARD(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return FORWARD(cuStreamBeginCapture((CUstream)stream, (CUstreamCaptureMode)mode));
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  return FORWARD(cuStreamEndCapture((CUstream)stream, (CUgraph *)graph));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  return FORWARD(cuGraphInstantiateWithFlags((CUgraphExec *)executable, (CUgraph)graph, flags));
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) { return FORWARD(cuGraphLaunch((CUgraphExec)graph, (CUstream)stream)); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return FORWARD(cuGraphDestroy((CUgraph)graph)); }
hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return FORWARD(cuGraphExecDestroy((CUgraphExec)graph)); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) { return FORWARD(cuEventCreate((CUevent *)event, flags)); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return FORWARD(cuEventRecord((CUevent)event, (CUstream)stream)); }
hipError_t hipEventDestroy(hipEvent_t event) { return FORWARD(cuEventDestroy((CUevent)event)); }
hipError_t hipModuleLoadData(hipModule_t *module, const void *image) { return FORWARD(cuModuleLoadData((CUmodule *)module, image)); }
hipError_t hipModuleUnload(hipModule_t module) { return FORWARD(cuModuleUnload((CUmodule)module)); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return FORWARD(cuModuleGetFunction((CUfunction *)function, (CUmodule)module, name));
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute which, hipFunction_t function) {
  return FORWARD(cuFuncGetAttribute(value, (CUfunction_attribute)which, (CUfunction)function));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                                 unsigned threads_y, unsigned threads_z, unsigned shared_bytes, hipStream_t stream, void **arguments,
                                 void **extra) {
  return FORWARD(cuLaunchKernel((CUfunction)function, blocks, blocks_y, blocks_z, threads, threads_y, threads_z, shared_bytes,
                                (CUstream)stream, arguments, extra));
}

const char *hiprtcGetErrorString(hiprtcResult result) { return nvrtcGetErrorString((nvrtcResult)result); }

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int num_headers, const char **headers,
                                 const char **header_names) {
  char *text;
  if (asprintf(&text, "%s%s", prelude, source) < 0) return HIPRTC_ERROR_OUT_OF_MEMORY;
  const nvrtcResult result = nvrtcCreateProgram((nvrtcProgram *)program, text, name, num_headers, headers, header_names);
  free(text);
  return (hiprtcResult)result;
}

// The first option names the target, and a second is the wavefront's width. Both compilers know their spellings.
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int num_options, const char **options) {
  if (num_options < 1) return HIPRTC_ERROR_INVALID_OPTION;
  const char *const translated[] = {options[0], "-default-device", "-std=c++20", "-w", num_options > 1 ? options[1] : NULL};
  const int         count        = (int)(sizeof translated / sizeof *translated) - (num_options == 1);
  return (hiprtcResult)nvrtcCompileProgram((nvrtcProgram)program, count, translated);
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  return (hiprtcResult)nvrtcGetProgramLogSize((nvrtcProgram)program, size);
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) { return (hiprtcResult)nvrtcGetProgramLog((nvrtcProgram)program, log); }
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) { return (hiprtcResult)nvrtcGetCUBINSize((nvrtcProgram)program, size); }
hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) { return (hiprtcResult)nvrtcGetCUBIN((nvrtcProgram)program, code); }
hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) { return (hiprtcResult)nvrtcDestroyProgram((nvrtcProgram *)program); }
