// The host's C and C++ compilers, as a Compiler that makes a shared library.
#pragma once

#include "backends/jit/jit.h"

// Its target is a list of instruction-set options that ends with NULL. A source that is not C is compiled as C++.
// With no target it makes a library to examine and not to load, whose symbols show all that the exported functions use.
extern const Compiler host_compiler;

// Loads a library that the compiler made, for dlclose.
bool host_library_load(const Text *binary, void **library, Fault *fault);
