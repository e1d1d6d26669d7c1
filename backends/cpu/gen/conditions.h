// Finds the conditionals of a source that the client's compiler may have decided otherwise than ours will.
#pragma once

#include "backends/jit/text.h"

// The compiler's log has this before the name of each macro in doubt.
#define CONDITION_MARK "sumfact_doubt "

// Appends `flat`, with a #warning for each macro that decides what is compiled, and that neither the source, the Ceed nor a standard
// header has defined. Whether a conditional is reached, and what is defined there, is left to the compiler.
void conditions_mark(const char *flat, Text *marked);
