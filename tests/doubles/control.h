// What a test can read and set in a test double, through the symbol `simulator_control`.
#pragma once

#include <stdbool.h>

typedef struct {
  long num_handles;       // live: contexts, queues, events, modules, kernels, logs and allocations
  long num_contexts;      // ever created
  long num_modules;       // ever created
  long num_translations;  // of source or SPIR-V to native code
  long num_host_copies;   // to or from the device
  long num_waits;         // by the host
  long num_graph_launches;
  long calls_to_failure;   // if positive, counts down, and the call that makes it 0 is out of memory
  bool fails_next_kernel;  // when it runs; the next wait reports it
} SimulatorControl;
