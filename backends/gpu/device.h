// An open device, which all Ceeds on it share, and what each Ceed holds of its own.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "backends/gpu/formulas.h"
#include "backends/gpu/gpu.h"
#include "backends/gpu/staged/staged.h"

typedef struct GpuDevice {
  struct GpuDevice *next;
  const Runtime    *runtime;
  int               index, num_users;  // the index is -1 on a client's own handles
  Capabilities      capabilities;
  RuntimeDevice    *handle;
  pthread_mutex_t   lock;  // guards `modules`, the search for their kernels, and each Ceed's `captured`
  pthread_cond_t    module_built;
  GpuModule        *modules;       // most recently asked for first
  atomic_ullong     num_frees;     // of memory and modules, any of which a recording may have used
  atomic_bool       was_captured;  // a client's graph may hold any of the modules
} GpuDevice;

// What a client's graphs may use of a Ceed's memory. Both are arrays of pointers.
typedef struct {
  Text used;  // the allocations that captured work has named
  Text kept;  // those of them that have since been released
} CapturedMemory;

// A Ceed's `backend_data`.
typedef struct {
  GpuDevice     *device;
  RuntimeQueue  *queue;
  StagedState    staged;
  FormulaKernels formulas;
  CapturedMemory captured;
  NativeHandles  client_handles;  // from SumfactInitNative
  bool           owns_client_handles;
} GpuCeed;

static inline GpuCeed       *gpu_of(Ceed ceed) { return ceed->backend_data; }
static inline const Runtime *gpu_runtime(Ceed ceed) { return gpu_of(ceed)->device->runtime; }
static inline int            gpu_raise(Ceed ceed, const Fault *fault) { return CeedError(ceed, CEED_ERROR_BACKEND, "%s", fault->text); }

// Unloads every module, when the device closes.
void gpu_modules_unload(GpuDevice *device);
