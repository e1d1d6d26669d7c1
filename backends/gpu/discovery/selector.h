// ONEAPI_DEVICE_SELECTOR, as oneAPI defines it: terms such as "level_zero:0,1" or "*:gpu" between semicolons. A term that starts with "!"
// discards what it matches. If there are no other terms, the rest is accepted.
#pragma once

#include "backends/jit/fault.h"

typedef struct {
  const char *runtime;  // as in Runtime
  int         index;    // among all of the runtime's devices
  bool        is_gpu;
} SelectorDevice;

// `selector` may be any text, or NULL. Fails, whatever the device, if it is malformed or asks for sub-devices.
bool selector_accepts(const char *selector, const SelectorDevice *device, bool *is_accepted, Fault *fault);
