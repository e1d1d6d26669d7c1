// The whole text of a program. It needs no device, so any compiler can be tried on it.
#pragma once

#include "backends/gpu/gpu.h"

// A program whose text has been read, but not yet joined and translated.
typedef struct {
  const char       *dialect;
  const GpuProgram *program;
  Text              user;
  LazySource        lazy;
} GpuSource;

// Fails as gpu_source_write does. Release the source either way.
bool gpu_source_read(const char *dialect, const GpuProgram *program, GpuSource *source, Fault *fault);
void gpu_source_release(GpuSource *source);

// `dialect` is as in Runtime. Fails if the QFunction's file, its name or one of the Ceed's defines is at fault, or if `flat->has_failed`.
bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault);
// A small program that needs of a compiler what real ones do: the dialect, the standard names, a QFunction and its context.
bool gpu_probe_write(const char *dialect, const Capabilities *capabilities, Text *flat, Fault *fault);
