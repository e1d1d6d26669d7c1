// The backends that the registry chooses among.
#pragma once

#include "interface/backend.h"

extern const Backend ref_backend;  // plain loops
extern const Backend cpu_backend;  // SIMD and threads
extern const Backend gpu_backend;  // every device runtime

// Whether the device that `policy` asks for could be opened here. If not, `reason` says why; if so, `*runtime` names its runtime.
bool gpu_backend_is_usable(const Policy *policy, const char **runtime, char reason[REASON_SIZE]);
