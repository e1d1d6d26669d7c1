// How code below the Ceed objects reports a failure: it returns false and describes the cause in a Fault.
#pragma once

#include <stdbool.h>

typedef struct {
  char text[1024];
  bool is_out_of_memory;  // on the host, so the input is not to blame and another try may succeed
} Fault;

// Formats the cause, cut to fit, and returns false.
bool fault_set(Fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));
// The same when the host has run out of memory.
bool fault_no_memory(Fault *fault);
