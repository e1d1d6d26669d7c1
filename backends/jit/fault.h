// How code below the Ceed objects reports a failure: it returns false and describes the cause in a Fault.
#pragma once

#include <stdbool.h>

typedef struct {
  char text[1024];
  bool may_pass;          // the state of the machine is to blame and not the input, so another try may succeed
  bool is_out_of_memory;  // on the host, which is one such state
} Fault;

// Formats the cause, cut to fit, and returns false.
bool fault_set(Fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));
// The same when the host has run out of memory.
bool fault_no_memory(Fault *fault);

// Whether a message of the system or of a compiler tells of a shortage or an accident, such as a full disk.
bool message_blames_machine(const char *message);
