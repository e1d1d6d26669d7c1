// The whole text of a program. It needs no device, so any compiler can be tried on it.
#pragma once

#include "backends/gpu/gpu.h"

// `dialect` is as in Runtime. Fails if the QFunction's file, its name or one of the Ceed's defines is at fault, or if `flat->has_failed`.
bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault);
