// The runtimes and their devices: which there are, which work, and which one a resource string means.
#pragma once

#include "backends/gpu/device.h"

typedef struct {
  const char    *name;     // as in Runtime
  const char    *title;    // as its vendor spells it
  const Runtime *runtime;  // NULL if this build lacks it
  const char    *needs;    // what a build needs to have it
} RuntimeEntry;

enum { NUM_RUNTIMES = 4 };

// In order of preference.
extern const RuntimeEntry runtime_entries[NUM_RUNTIMES];

// Fails unless the runtime is built, its library loads, and it has a device.
bool                      runtime_count_devices(const RuntimeEntry *entry, int *count, Fault *fault);
static inline DeviceRange runtime_sub_devices(const Runtime *runtime, int index) {
  return runtime->sub_devices ? runtime->sub_devices(index) : (DeviceRange){0};
}
// Fails if the description is enough to show that the device is unusable. `capabilities` is filled in as far as is known.
bool device_describe(const Runtime *runtime, int index, Capabilities *capabilities, Fault *fault);

// These return a reference to an open device that compiles kernels, or NULL with a fault.
GpuDevice *device_acquire(const Runtime *runtime, int index, const Capabilities *capabilities, Fault *fault);
GpuDevice *device_adopt(const Runtime *runtime, const NativeHandles *handles, Fault *fault);
GpuDevice *device_select(const Policy *policy, Fault *fault);

void device_release(GpuDevice *device);
