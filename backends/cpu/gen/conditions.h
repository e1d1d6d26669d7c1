// Finds the conditionals of a source that the client's compiler may have decided otherwise than ours will.
#pragma once

#include "backends/jit/text.h"

// The compiled library has a symbol of this name and that of the first macro in doubt.
#define CONDITION_MARK "sumfact_doubt_"

// Appends `flat`, with code that defines that symbol if a macro decides what is compiled, and neither the source, the Ceed nor a standard
// header has defined it. Whether a conditional is reached, and what is defined there, is left to the compiler.
void conditions_mark(const char *flat, Text *marked);
