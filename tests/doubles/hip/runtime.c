// The HIP double's devices, streams, memory and modules. Streams never wait for each other unasked.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/jit/program.h"
#include "tests/doubles/hip/graph.h"

enum { MAX_STREAMS = 64, MAX_FUNCTIONS = 64, SHARED_BYTES = 64 << 10 };

struct ihipStream_t {
  Queue                queue;
  hipGraph_t           capture;  // where its work goes, or NULL
  hipStreamCaptureMode mode;
};

struct ihipEvent_t {
  Queue *queue;
  size_t count;
};

struct ihipModuleSymbol_t {
  Function    function;
  hipModule_t module;
};

struct ihipModule_t {
  int                       device, num_functions;
  void                     *library;
  struct ihipModuleSymbol_t functions[MAX_FUNCTIONS];
};

static _Thread_local int                  current_device;
static _Thread_local hipStreamCaptureMode thread_mode;
static Queue                              default_queues[SIMULATOR_MAX_DEVICES];
static hipStream_t                        streams[MAX_STREAMS];

static bool   is_device(int device) { return device >= 0 && device < (int)strlen(simulator_devices()); }
static Queue *queue_of(hipStream_t stream) { return stream ? handle_check(stream, "stream") : &default_queues[current_device]; }

static hipGraph_t capture_of(hipStream_t stream) { return stream ? ((hipStream_t)handle_check(stream, "stream"))->capture : NULL; }

static void captures_forbid(const char *action) {
  for (int i = 0; i < MAX_STREAMS && thread_mode != hipStreamCaptureModeRelaxed; i++) {
    const bool is_strict = streams[i] && streams[i]->capture && streams[i]->mode != hipStreamCaptureModeRelaxed;
    simulator_require(!is_strict, "%s during a capture", action);
  }
}

static void work_submit(hipStream_t stream, const Work *work) {
  if (capture_of(stream))
    graph_add(capture_of(stream), work);
  else
    work_queue(queue_of(stream), work);
}

static void device_run(void) {
  queue_run(queue_of(NULL), SIZE_MAX);
  for (int i = 0; i < MAX_STREAMS; i++) {
    if (streams[i]) queue_run(queue_of(streams[i]), SIZE_MAX);
  }
}

const char *hipGetErrorName(hipError_t error) {
  switch (error) {
    case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
    case hipErrorLaunchFailure: return "hipErrorLaunchFailure";
    case hipErrorNoDevice: return "hipErrorNoDevice";
    case hipErrorNotFound: return "hipErrorNotFound";
    default: return "hipErrorInvalidValue";
  }
}

hipError_t hipGetLastError(void) { return hipSuccess; }

hipError_t hipRuntimeGetVersion(int *version) {
  // No real release, so that a cache never confuses the two.
  *version = 69999999;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  *count = (int)strlen(simulator_devices());
  return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  if (!is_device(device)) return hipErrorInvalidDevice;
  *properties = (hipDeviceProp_t){.totalGlobalMem      = SIMULATOR_MEMORY_BYTES,
                                  .sharedMemPerBlock   = SHARED_BYTES,
                                  .regsPerBlock        = 64 << 10,
                                  .warpSize            = 64,
                                  .maxThreadsPerBlock  = SIMULATOR_MAX_THREADS,
                                  .maxGridSize         = {INT32_MAX, INT32_MAX, INT32_MAX},
                                  .multiProcessorCount = SIMULATOR_UNITS,
                                  .arch.hasDoubles     = simulator_devices()[device] != 'f'};
  snprintf(properties->name, sizeof properties->name, "Simulated GPU %d", device);
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", simulator_devices()[device] == 'b' ? "gfx000" : HIP_GOOD_TARGET);
  return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
  *device = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (!is_device(device)) return hipErrorInvalidDevice;
  current_device = device;
  return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) {
  SIMULATOR_LOCK();
  captures_forbid("a wait for the device");
  device_run();
  return queue_wait(queue_of(NULL), SIZE_MAX) ? hipSuccess : hipErrorLaunchFailure;
}

hipError_t hipMalloc(void **pointer, size_t bytes) {
  HIP_ENTER();
  captures_forbid("an allocation");
  *pointer = memory_allocate(bytes, NULL);
  return *pointer ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipFree(void *pointer) {
  SIMULATOR_LOCK();
  captures_forbid("a free");
  device_run();
  if (pointer) memory_free(pointer);
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t address) {
  SIMULATOR_LOCK();
  *start = memory_start(address);
  *bytes = 0;
  return *start ? hipSuccess : hipErrorNotFound;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  HIP_ENTER();
  const bool is_on_device = memory_start(to) && memory_start(from);
  simulator_require((kind == hipMemcpyDeviceToDevice) == is_on_device, "a copy has the wrong kind");
  simulator_require(is_on_device || !capture_of(stream), "a graph would keep an address of the host");
  work_submit(stream, &(Work){.to = to, .from = from, .bytes = bytes});
  return hipSuccess;
}

hipError_t hipMemsetAsync(void *to, int value, size_t bytes, hipStream_t stream) {
  HIP_ENTER();
  simulator_require(value == 0, "this HIP fills only with zeros");
  work_submit(stream, &(Work){.to = to, .bytes = bytes});
  return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t *stream) {
  HIP_ENTER();
  int slot = 0;
  while (slot < MAX_STREAMS && streams[slot]) slot++;
  if (slot == MAX_STREAMS) return hipErrorOutOfMemory;
  *stream = streams[slot] = handle_create("stream", sizeof **stream, NULL);
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return flags == hipStreamNonBlocking ? hipStreamCreate(stream) : hipErrorInvalidValue;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  SIMULATOR_LOCK();
  *status = capture_of(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  const hipStreamCaptureMode previous = thread_mode;
  thread_mode                         = *mode;
  *mode                               = previous;
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  HIP_ENTER();
  simulator_require(stream && !capture_of(stream), "a capture of the default stream, or a second one");
  stream->capture = graph_create();
  stream->mode    = mode;
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  SIMULATOR_LOCK();
  simulator_require(capture_of(stream), "the end of a capture that did not begin");
  *graph          = stream->capture;
  stream->capture = NULL;
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) {
  HIP_ENTER();
  simulator_require(!capture_of(stream), "a graph is launched during a capture");
  graph_queue(queue_of(stream), graph);
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  SIMULATOR_LOCK();
  device_run();
  for (int i = 0; i < MAX_STREAMS; i++) streams[i] = streams[i] == stream ? NULL : streams[i];
  handle_destroy(stream, "stream");
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  SIMULATOR_LOCK();
  simulator_require(!capture_of(stream), "a wait for a stream that is being captured");
  return queue_wait(queue_of(stream), SIZE_MAX) ? hipSuccess : hipErrorLaunchFailure;
}

static void event_await(const Command *command) { queue_run(command->subject, command->count); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  HIP_ENTER();
  simulator_require(handle_check(event, "event") && event->queue && !flags, "a stream waits for an event that was never recorded");
  simulator_require(!capture_of(stream), "a captured stream waits for work outside its graph");
  queue_push(queue_of(stream), &(Command){.run = event_await, .subject = event->queue, .count = event->count});
  return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  HIP_ENTER();
  if (flags != hipEventDisableTiming) return hipErrorInvalidValue;
  *event = handle_create("event", sizeof **event, NULL);
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  HIP_ENTER();
  handle_check(event, "event");
  event->queue = queue_of(stream);
  event->count = event->queue->num_pushed;
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  SIMULATOR_LOCK();
  handle_destroy(event, "event");
  return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  HIP_ENTER();
  Workspace workspace;
  Fault     fault;
  char      path[PROGRAM_PATH_SIZE];
  size_t    bytes;
  memcpy(&bytes, image, sizeof bytes);
  simulator_require(
      workspace_create(&workspace, &fault) && workspace_write(&workspace, "module.so", (const char *)image + sizeof bytes, bytes, &fault),
      "%s", fault.text);
  void *library = dlopen(workspace_path(&workspace, "module.so", path), RTLD_NOW);
  workspace_remove(&workspace);
  if (!library) return hipErrorInvalidImage;
  *module            = handle_create("module", sizeof **module, NULL);
  (*module)->device  = current_device;
  (*module)->library = library;
  simulator_control.num_modules++;
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  SIMULATOR_LOCK();
  void *library = ((hipModule_t)handle_check(module, "module"))->library;
  handle_destroy(module, "module");
  dlclose(library);
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  HIP_ENTER();
  char symbol[256];
  handle_check(module, "module");
  snprintf(symbol, sizeof symbol, "%s_entry", name);
  const KernelEntry *entry = dlsym(module->library, symbol);
  if (!entry) return hipErrorNotFound;
  int slot = 0;
  while (slot < module->num_functions && module->functions[slot].function.entry != entry) slot++;
  simulator_require(slot < MAX_FUNCTIONS, "a module has too many kernels");
  module->num_functions += slot == module->num_functions;
  module->functions[slot] = (struct ihipModuleSymbol_t){{entry, dlsym(module->library, "hip_grid")}, module};
  *function               = &module->functions[slot];
  return hipSuccess;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute which, hipFunction_t function) {
  *value = function->function.entry->max_threads;
  return which == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                                 unsigned threads_y, unsigned threads_z, unsigned shared_bytes, hipStream_t stream, void **arguments,
                                 void **extra) {
  HIP_ENTER();
  const KernelEntry *entry = function->function.entry;
  simulator_require(blocks_y * blocks_z * threads_y * threads_z == 1 && !shared_bytes && !extra,
                    "this HIP launches only plain lines of threads");
  simulator_require(function->module->device == current_device, "a kernel of device %d runs on device %d", function->module->device,
                    current_device);
  if (!blocks || !threads || threads > SIMULATOR_MAX_THREADS || (int)threads > entry->max_threads) return hipErrorInvalidValue;

  Work work = {.launch = {grid_run, function->module, &function->function, blocks, (int)threads, 0, {0}}};
  for (int i = 0; i < entry->num_parameters; i++) {
    // A struct is taken for a row of pointers, which is what a QFunction's native kernel gets.
    const int bytes = abs(entry->sizes[i]), num_words = (bytes + 7) / 8;
    simulator_require(work.launch.num_arguments + num_words <= SIMULATOR_MAX_ARGUMENTS, "a kernel has too many parameters");
    memcpy(&work.launch.arguments[work.launch.num_arguments], arguments[i], (size_t)bytes);
    for (int k = 0; k < num_words; k++) work.parameters[work.launch.num_arguments++].is_pointer = entry->sizes[i] < 0 || num_words > 1;
  }
  work_submit(stream, &work);
  return hipSuccess;
}
