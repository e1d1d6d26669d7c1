// From source text to machine code: includes, compilers and the disk cache. Knows no Ceed object and no device.
#pragma once

#include "backends/jit/digest.h"
#include "backends/jit/fault.h"
#include "backends/jit/text.h"

// Text to bytes and a log. `target` is what the compiler needs to know of the machine, such as an architecture name.
typedef struct {
  const char *name;
  // Appends everything but the source that decides the output: version, target and options.
  bool (*identify)(const void *target, Text *identity, Fault *fault);
  // `source` has no includes left to resolve. If the source is at fault, the result is false and `log` holds the diagnostics.
  bool (*compile)(const void *target, const char *source, Text *binary, Text *log, Fault *fault);
} Compiler;

// Where includes are looked up, after the including file's folder and the embedded files.
typedef struct {
  const char *const *roots;
  int                num_roots;
  bool               keeps_system_includes;  // for a host compiler: an include that is not found stays in the text
} IncludePath;

// Appends `source` to `flat` with every include replaced by its text, and #line directives that name the user's files.
bool jit_flatten(const char *source, const IncludePath *path, Text *flat, Fault *fault);
// The same for a file, tried as given, then among the embedded files, then under each root. A missing file is a fault. With no
// `path` it is one of ours, which a file of that name in the working folder does not replace.
bool jit_flatten_file(const char *file, const IncludePath *path, Text *flat, Fault *fault);
// Appends the #define for "NAME" or "NAME=value".
bool jit_append_define(const char *define, Text *flat, Fault *fault);

// Gets the binary from the disk cache, or compiles and stores it. Dumps the source if SUMFACT_DUMP_DIR is set. Threads may call at once.
// A failure that the compiler does not lay on the source has `may_pass` set.
bool jit_build(const Compiler *compiler, const void *target, const char *flat, Text *binary, Text *log, Fault *fault);

// A source that takes longer to write than its binary takes to load.
typedef struct {
  Digest digest;  // of all that decides its text
  bool (*write)(const void *data, Text *flat, Fault *fault);
  const void *data;
} LazySource;

// The same for such a source, which is written only to be compiled or dumped.
bool jit_build_lazily(const Compiler *compiler, const void *target, const LazySource *source, Text *binary, Text *log, Fault *fault);
