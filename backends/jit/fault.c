// Failure reports below the Ceed objects.
#include "backends/jit/fault.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fault_set(Fault *fault, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault->text, sizeof fault->text, format, arguments);
  va_end(arguments);
  fault->may_pass         = false;
  fault->is_out_of_memory = false;
  return false;
}

bool fault_no_memory(Fault *fault) {
  *fault = (Fault){.text = "out of memory", .may_pass = true, .is_out_of_memory = true};
  return false;
}

bool message_blames_machine(const char *message) {
  static const int numbers[] = {ENOSPC, EDQUOT, EFBIG, EROFS, EIO, ESTALE, ENOMEM, EAGAIN, EMFILE, ENFILE};
  // How gcc, clang, LLVM and our own code tell of a program that was ended, or that found no memory or no folder for its files.
  static const char *const phrases[] = {"signal terminated", "terminated with signal", "due to signal",    "ended by signal",
                                        "out of memory",     "OUT_OF_MEMORY",          "memory exhausted", "temporary file"};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    if (strstr(message, strerror(numbers[i]))) return true;
  }
  for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++) {
    if (strstr(message, phrases[i])) return true;
  }
  return false;
}
