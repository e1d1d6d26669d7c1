// Failure reports below the Ceed objects.
#include "backends/jit/fault.h"

#include <stdarg.h>
#include <stdio.h>

bool fault_set(Fault *fault, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault->text, sizeof fault->text, format, arguments);
  va_end(arguments);
  return false;
}
