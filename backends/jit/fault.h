// How code below the Ceed objects reports a failure: it returns false and describes the cause in a Fault.
#pragma once

#include <stdbool.h>

typedef struct {
  char text[1024];
} Fault;

// Formats the cause, cut to fit, and returns false.
bool fault_set(Fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));
