// Failure reports below the Ceed objects.
#include "backends/jit/fault.h"

#include <stdarg.h>
#include <stdio.h>

bool fault_set(Fault *fault, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault->text, sizeof fault->text, format, arguments);
  va_end(arguments);
  fault->is_out_of_memory = false;
  return false;
}

bool fault_no_memory(Fault *fault) {
  *fault = (Fault){.text = "out of memory", .is_out_of_memory = true};
  return false;
}
