// Which runtime and device a resource string means.
#pragma once

#include "backends/gpu/runtime/runtime.h"
#include "interface/backend.h"

typedef struct {
  const Runtime *runtime;
  int            index;  // among the runtime's devices
  Capabilities   capabilities;
} Selection;

// Opens no device.
bool device_select(const Policy *policy, Selection *selection, Fault *fault);
