// Opens vendors' libraries.
#include "backends/gpu/runtime/library.h"

#include <dlfcn.h>
#include <string.h>

// Keeps the first cause, which is about the likeliest file, unless a later file exists and is too old.
static void file_try(Library *library, const char *file, Fault *cause) {
  void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    if (!cause->text[0]) fault_set(cause, "%s", dlerror());
    return;
  }
  for (size_t i = 0; library->names[i]; i++) {
    void *function = dlsym(handle, library->names[i]);
    if (!function) {
      fault_set(cause, "%s lacks %s", file, library->names[i]);
      dlclose(handle);
      return;
    }
    memcpy((char *)library->table + i * sizeof function, &function, sizeof function);
  }
  library->handle = handle;
}

bool library_open_preferring(Library *library, const char *first, Fault *fault) {
  Fault cause = {0};
  pthread_mutex_lock(&library->lock);
  if (first && !library->handle) file_try(library, first, &cause);
  for (size_t i = 0; !library->handle && library->files[i]; i++) file_try(library, library->files[i], &cause);
  const bool is_open = library->handle;
  pthread_mutex_unlock(&library->lock);
  return is_open || fault_set(fault, "%s; install %s", cause.text, library->package);
}

bool library_open(Library *library, Fault *fault) { return library_open_preferring(library, NULL, fault); }
