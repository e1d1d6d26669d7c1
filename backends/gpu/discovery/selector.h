// ONEAPI_DEVICE_SELECTOR, as oneAPI defines it: terms such as "level_zero:0,1" or "*:gpu" between semicolons. A term that starts with "!"
// discards what it matches. If there are no other terms, the rest is accepted.
// "0.1" is a part of a device, and "0.1.2" a part of that. Only a term that names parts accepts them, and one that discards a device
// discards its parts too.
#pragma once

#include "backends/jit/fault.h"

enum { SELECTOR_MAX_DEPTH = 2 };

typedef struct {
  const char *runtime;  // as in Runtime
  int         index;    // among all of the runtime's devices
  bool        is_gpu;
  int         depth;  // 0 for a whole device
  int         parts[SELECTOR_MAX_DEPTH];
} SelectorDevice;

// `selector` may be any text, or NULL. Fails, whatever the device, if it is malformed.
bool selector_accepts(const char *selector, const SelectorDevice *device, bool *is_accepted, Fault *fault);
