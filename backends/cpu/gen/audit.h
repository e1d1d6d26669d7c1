// Whether a QFunction that we compile is sure to compute what the client's own does. We have its text, but not the client's macros,
// language or variables. So the text is compiled once with nothing optimised away, and the compiler's log and symbols are read.
#pragma once

#include "backends/jit/jit.h"

enum { DOUBT_SIZE = 256 };

// Reads a library that the host's compiler made with no target, and its log. Leaves `doubt` empty if there is none, and otherwise ends
// the sentence "It is called through its pointer, as". `is_clients` tells that the pointer was compiled by the client, and not by us.
void audit_read(const Text *library, const Text *log, bool is_clients, char doubt[DOUBT_SIZE]);
