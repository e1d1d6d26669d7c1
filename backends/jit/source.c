// The search for included files, on disk and in the library.
#include "backends/jit/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/jit/embedded.h"
#include "backends/jit/scan.h"

static bool is_system_header(const char *name) {
  static const char *const headers[] = {
      "assert.h",  "complex.h", "ctype.h",     "errno.h",     "fenv.h",    "float.h",        "inttypes.h",
      "limits.h",  "math.h",    "stdalign.h",  "stdarg.h",    "stdbool.h", "stddef.h",       "stdint.h",
      "stdio.h",   "stdlib.h",  "string.h",    "sys/types.h", "tgmath.h",  "time.h",         "unistd.h",
      "algorithm", "array",     "cassert",     "cfloat",      "cinttypes", "climits",        "cmath",
      "cstdbool",  "cstddef",   "cstdint",     "cstdio",      "cstdlib",   "cstring",        "initializer_list",
      "iostream",  "limits",    "type_traits", "utility",     "cuda.h",    "cuda_runtime.h", "hip/hip_runtime.h"};
  for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
    if (strcmp(name, headers[i]) == 0) return true;
  }
  return false;
}

// Removes "." and ".." by their spelling alone, which is right only where there are no symbolic links.
static void path_simplify(Text *path) {
  char *to = path->data;
  for (const char *from = to; *from;) {
    const size_t length = strcspn(from, "/"), step = length + (from[length] == '/');
    if (length == 2 && strncmp(from, "..", 2) == 0 && to > path->data) {
      for (to--; to > path->data && to[-1] != '/';) to--;
    } else if (length != 1 || *from != '.') {
      memmove(to, from, step);
      to += step;
    }
    from += step;
  }
  text_truncate(path, (size_t)(to - path->data));
}

static SourceResult embedded_read(SourceFile *file) {
  path_simplify(&file->path);
  for (size_t i = 0; jit_embedded[i].name; i++) {
    if (strcmp(jit_embedded[i].name, file->path.data) != 0) continue;
    text_append(&file->identity, file->path.data, file->path.length);
    text_append(&file->text, jit_embedded[i].text, strlen(jit_embedded[i].text));
    return SOURCE_FOUND;
  }
  return SOURCE_MISSING;
}

static SourceResult disk_read(SourceFile *file, Fault *fault) {
  const char *path = file->path.data;
  char        identity[PATH_MAX];
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return SOURCE_MISSING;
  const int  descriptor = realpath(path, identity) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  const bool is_read    = descriptor >= 0 && text_read(&file->text, descriptor, SOURCE_MAX_BYTES);
  const int  cause      = errno;
  if (descriptor >= 0) close(descriptor);
  if (is_read && strlen(file->text.data) == file->text.length) {
    text_append(&file->identity, identity, strlen(identity));
    return SOURCE_FOUND;
  }
  fault_set(fault, "cannot read %s: %s", path, is_read ? "it holds a NUL byte, as UTF-16 does; save it as UTF-8" : strerror(cause));
  fault->may_pass = !is_read && cause != EFBIG && message_blames_machine(strerror(cause));
  return SOURCE_UNREADABLE;
}

// The first `length` bytes of `folder` come before the name.
static SourceResult source_try(const char *folder, size_t length, const char *name, bool is_embedded, SourceFile *file, Fault *fault) {
  text_truncate(&file->path, 0);
  text_printf(&file->path, "%.*s%s%s", (int)length, folder, length && folder[length - 1] != '/' ? "/" : "", name);
  file->is_embedded = is_embedded;
  if (!file->path.has_failed) {
    const SourceResult result = is_embedded ? embedded_read(file) : disk_read(file, fault);
    if (result == SOURCE_FOUND) scan_normalize(&file->text);
    if (!file->text.has_failed && !file->identity.has_failed) return result;
  }
  fault_no_memory(fault);
  return SOURCE_UNREADABLE;
}

static SourceResult source_try_beside(const Text *other, const char *name, bool is_embedded, SourceFile *file, Fault *fault) {
  const char *path = text_string(other), *slash = strrchr(path, '/');
  return source_try(path, slash ? (size_t)(slash + 1 - path) : 0, name, is_embedded, file, fault);
}

SourceResult source_find(const char *name, const SourceFile *includer, const IncludePath *path, SourceFile *file, Fault *fault) {
  SourceResult result = SOURCE_MISSING;
  if (name[0] == '/') return source_try("", 0, name, false, file, fault);
  if (includer) result = source_try_beside(&includer->path, name, includer->is_embedded, file, fault);
  // The includer may be a symbolic link into the folder that holds its neighbours.
  if (includer && result == SOURCE_MISSING) result = source_try_beside(&includer->identity, name, includer->is_embedded, file, fault);
  if (result == SOURCE_MISSING) result = source_try("", 0, name, true, file, fault);
  // Before the roots, since one of them may be the system's include folder.
  if (result == SOURCE_MISSING && is_system_header(name)) return SOURCE_SYSTEM;
  for (int i = 0; path && i < path->num_roots && result == SOURCE_MISSING; i++) {
    result = source_try(path->roots[i], strlen(path->roots[i]), name, false, file, fault);
  }
  return result;
}

void source_release(SourceFile *file) {
  text_release(&file->path);
  text_release(&file->identity);
  text_release(&file->text);
}
