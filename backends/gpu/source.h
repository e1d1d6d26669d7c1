// The whole text of a program. It needs no device, so any compiler can be tried on it.
#pragma once

#include "backends/gpu/gpu.h"

// `dialect` is as in Runtime. Fails if the QFunction's file, its name or one of the Ceed's defines is at fault, or if `flat->has_failed`.
bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault);
// A small program that needs of a compiler what real ones do: the dialect, the standard names, a QFunction and its context.
bool gpu_probe_write(const char *dialect, const Capabilities *capabilities, Text *flat, Fault *fault);
