// Counts what the library takes from the host's allocator and from a device's runtime, and makes one of those calls fail.
#pragma once

#include <stdatomic.h>

#include "tests/harness/harness.h"

// Most of a device program's allocations go to putting its kernels' sources together, and are the same for every kernel. They are a kind
// of their own, so that not every program has to go through them.
typedef enum { FAULT_HOST_ALLOCATION, FAULT_RUNTIME_CALL, FAULT_MODULE_ALLOCATION } FaultKind;

// Makes the `n`th call of that kind from now on fail, on this thread. With 0, none fails.
void fault_arm(FaultKind kind, int n);
// Whether the call that was to fail is still to come.
bool fault_is_pending(void);

// Repeats a call that the fault has failed.
#define RETRY(call)               \
  do {                            \
    if (call) {                   \
      CHECK(!fault_is_pending()); \
      CHECK_OK(call);             \
    }                             \
  } while (0)

// Of the host and the watched device together, in bytes. A test may reset the peak.
extern atomic_long bytes_held, peak_bytes_held;
extern int         num_device_blocks;

// Puts a counting, failing runtime between a Ceed's device and the real one, or takes it away. No Ceed may be made on the device in
// between. On the host these do nothing.
void device_watch(Ceed ceed);
void device_unwatch(Ceed ceed);
// Unloads the device's modules, none of which may be in use, so that the next program loads them again.
void device_forget_modules(Ceed ceed);
