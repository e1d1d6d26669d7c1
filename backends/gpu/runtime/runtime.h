// What the GPU backend needs of a vendor's runtime. A runtime holds no policy and knows no Ceed object.
//
// A function that can fail returns false and fills in the Fault. Any thread may call, and another library may have switched the
// thread's current context since the last call.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "backends/jit/jit.h"

// What schedules and generators may know of a device.
typedef struct {
  char     name[256];
  char     platform[128];   // empty if the runtime has only one
  bool     is_gpu, is_cpu;  // an FPGA, or an emulator of one, is neither
  int      compute_units;
  int      subgroup_width;  // 1 if unknown
  int      max_block_threads;
  int      max_argument_bytes;  // of a kernel; 0 if unknown
  uint64_t max_grid_blocks;     // in one launch, even of the largest blocks
  size_t   max_shared_bytes;    // of one block
  size_t   unit_shared_bytes;   // of all the blocks on a compute unit
  int      unit_registers;      // 32-bit registers of a compute unit; 0 if unknown
  uint64_t global_bytes;
  size_t   cache_bytes;  // of the cache that all compute units share; 0 if unknown
  bool     has_fp64;
  bool     has_atomic_add;  // sf_atomic_add compiles, natively or by compare-exchange
  bool     has_native_atomic_add;
  bool     has_matrix_unit;  // sf_matrix_multiply_add: FP64 tensor cores
  bool     blocks_can_wait;  // every thread that has started makes progress, so it may be waited for through the dialect's flags
} Capabilities;

typedef struct RuntimeDevice RuntimeDevice;  // a device with its context; opened once and shared by all Ceeds on it
typedef struct RuntimeQueue  RuntimeQueue;   // in order; one for each Ceed
typedef struct RuntimeModule RuntimeModule;
typedef struct RuntimeKernel RuntimeKernel;  // owned by its module
typedef struct RuntimeGraph  RuntimeGraph;   // launches, clears and device copies that are queued with one call

typedef struct {
  int first, count;
} DeviceRange;

// The vendor's own handles.
typedef struct {
  void *context, *device, *queue;
} NativeHandles;

// A captured stream cannot wait for work that is outside its graph.
#define STREAM_IS_CAPTURED "the stream is being captured; give it to CeedSetStream before the capture begins"

typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE } CopyDirection;

typedef struct {
  const void *value;  // the address of the argument, for a pointer too
  size_t      size;
  bool        is_pointer;  // a device address, perhaps NULL, perhaps inside an allocation
} KernelArgument;

// A one-dimensional grid of one-dimensional blocks.
typedef struct {
  size_t                num_blocks;
  int                   block_threads;
  size_t                shared_bytes;  // of the kernel's SF_SHARED_ARRAY, for runtimes that size it at launch
  const KernelArgument *arguments;
  int                   num_arguments;
} Launch;

// Suits a launch to a client's kernel, which has this many parameters and these bounds on a block's threads, or 0 for none.
static inline bool launch_fit(Launch *launch, int num_parameters, int required_threads, int max_threads, Fault *fault) {
  if (max_threads > 0 && launch->block_threads > max_threads) launch->block_threads = max_threads;
  if (required_threads > 0) launch->block_threads = required_threads;
  return num_parameters == launch->num_arguments ||
         fault_set(fault, "it has %d parameters, and needs %d", num_parameters, launch->num_arguments);
}

// -1 where the runtime does not say.
typedef struct {
  int registers, spilled_bytes, max_block_threads;
} KernelUsage;

typedef struct {
  const char *name;
  const char *dialect;  // the embedded file that starts every source, as "jit-source/dialect/cuda.h"

  // Opens the vendor's library on first use. If that is missing, the fault names it and its package.
  bool (*count_devices)(int *count, Fault *fault);
  // Optional: the parts of a device, such as its tiles. They have indices of their own, beyond those that were counted.
  DeviceRange (*sub_devices)(int index);
  bool (*describe)(int index, Capabilities *capabilities, Fault *fault);
  // Optional: the device that the client has made current, or else 0.
  int (*current_device)(void);

  bool (*open)(int index, RuntimeDevice **device, Fault *fault);
  // The same on the client's context and device, which `close` leaves as they were. Devices need not have been counted.
  bool (*adopt)(const NativeHandles *handles, Capabilities *capabilities, RuntimeDevice **device, Fault *fault);
  void (*close)(RuntimeDevice *device);
  // Destroys the context and queue that a client has handed over, after `close`.
  void (*destroy_handles)(const NativeHandles *handles);
  // The compiler whose output `load_module` takes, and its target. Both live as long as the device.
  const Compiler *(*compiler)(RuntimeDevice *device, const void **target);

  // On CUDA and HIP a new queue is the default stream, and on OpenCL the device's one default queue.
  bool (*open_queue)(RuntimeDevice *device, RuntimeQueue **queue, Fault *fault);
  void (*close_queue)(RuntimeQueue *queue);
  // Later work goes to the client's stream or queue, ordered after earlier work with no device-wide wait.
  bool (*set_stream)(RuntimeQueue *queue, void *handle, Fault *fault);
  void (*native_handles)(RuntimeQueue *queue, NativeHandles *handles);
  // As SumfactWaitNativeEvent and SumfactRecordNativeEvent.
  bool (*wait_event)(RuntimeQueue *queue, void *event, Fault *fault);
  bool (*record_event)(RuntimeQueue *queue, void **event, Fault *fault);

  bool (*allocate)(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault);
  void (*release)(RuntimeQueue *queue, void *pointer);  // waits for the queue if the vendor's call does not
  // When a copy to or from the host returns, the host array may be used again.
  bool (*copy)(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault);
  bool (*zero)(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault);
  bool (*wait)(RuntimeQueue *queue, Fault *fault);

  // Optional, both or neither: for runtimes whose streams a client can capture into a graph of its own.
  bool (*is_captured)(RuntimeQueue *queue);
  void *(*allocation_start)(RuntimeQueue *queue, const void *address);  // NULL if the address is in no allocation

  // Optional, all four or none. What is put on `recorder` does not run, and becomes the graph. `graph_end` closes it, also on failure.
  bool (*graph_begin)(RuntimeQueue *queue, RuntimeQueue **recorder, Fault *fault);
  bool (*graph_end)(RuntimeQueue *recorder, RuntimeGraph **graph, Fault *fault);
  bool (*graph_launch)(RuntimeQueue *queue, RuntimeGraph *graph, Fault *fault);
  void (*graph_release)(RuntimeQueue *queue, RuntimeGraph *graph);  // safe while it is queued

  // Several threads may compile and load modules at once.
  bool (*load_module)(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault);
  void (*unload_module)(RuntimeModule *module);
  bool (*find_kernel)(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault);
  // Optional: wraps a client's kernel, with a module whose unloading leaves it as it was. It must take `launch->num_arguments`, and may
  // change `launch->block_threads`. Without this member, a client's handle is a RuntimeKernel as it is.
  bool (*adopt_kernel)(RuntimeDevice *device, void *handle, Launch *launch, RuntimeModule **module, RuntimeKernel **kernel, Fault *fault);
  // Several threads may launch one kernel at once, on their own queues.
  bool (*launch)(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault);
} Runtime;

extern const Runtime cuda_runtime, hip_runtime, opencl_runtime, level_zero_runtime;
