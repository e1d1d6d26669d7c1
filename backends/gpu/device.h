// An open device, which all Ceeds on it share, and what each Ceed holds of its own.
#pragma once

#include <pthread.h>

#include "backends/gpu/gpu.h"
#include "backends/gpu/staged/staged.h"

typedef struct GpuDevice {
  struct GpuDevice *next;
  const Runtime    *runtime;
  int               index, num_users;  // the index is -1 on a client's own handles
  Capabilities      capabilities;
  RuntimeDevice    *handle;
  pthread_mutex_t   lock;     // guards `modules`, and the runtime's calls on them
  GpuModule        *modules;  // most recently asked for first
} GpuDevice;

// A Ceed's `backend_data`.
typedef struct {
  GpuDevice    *device;
  RuntimeQueue *queue;
  StagedState   staged;
  NativeHandles client_handles;  // from SumfactInitNative
  bool          owns_client_handles;
} GpuCeed;

static inline GpuCeed *gpu_of(Ceed ceed) { return ceed->backend_data; }

// Unloads every module, when the device closes.
void gpu_modules_unload(GpuDevice *device);
