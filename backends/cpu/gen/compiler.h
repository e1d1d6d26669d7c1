// The host's C and C++ compilers, as a Compiler that makes a shared library.
#pragma once

#include "backends/jit/jit.h"

typedef struct {
  // A list that ends with NULL. With none, the library is one to examine and not to load, whose symbols show all that the exported
  // functions use.
  const char *const *instruction_set;
  const char        *program;       // the client's C++ compiler, which then takes C too; NULL for cc and c++
  const char        *more_options;  // the client's, between blanks; may be NULL
} HostTarget;

// Its target is a HostTarget. A source that is not C is compiled as C++.
extern const Compiler host_compiler;

// Loads a library that the compiler made, for dlclose.
bool host_library_load(const Text *binary, void **library, Fault *fault);
