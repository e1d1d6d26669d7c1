// A QFunction's source, as the host's compiler and the devices' take it.
#pragma once

#include "backends/jit/jit.h"
#include "interface/qfunction/qfunction.h"

// Appends the Ceed's defines and the source with its includes. Fails if there is no source, or no function's name.
bool user_source_write(CeedQFunction qf, bool keeps_system_includes, Text *flat, Fault *fault);
