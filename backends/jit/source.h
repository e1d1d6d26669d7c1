// Finds and reads the file that an include names.
#pragma once

#include "backends/jit/jit.h"

enum { SOURCE_MAX_BYTES = 64 << 20 };

typedef struct {
  Text path;      // as diagnostics show it
  Text identity;  // the same for every spelling of the file
  Text text;      // normalised
  bool is_embedded;
} SourceFile;

typedef enum { SOURCE_FOUND, SOURCE_SYSTEM, SOURCE_MISSING, SOURCE_UNREADABLE } SourceResult;

// Looks for `name` beside `includer` (in the working folder if that has no path; not at all if it is NULL), among the embedded files, and
// under the roots. SOURCE_SYSTEM stands for a header of the C or C++ library, which is not read. SOURCE_UNREADABLE fills in the fault.
// The caller zeroes `file`, and releases it whatever the result.
SourceResult source_find(const char *name, const SourceFile *includer, const IncludePath *path, SourceFile *file, Fault *fault);
void         source_release(SourceFile *file);
