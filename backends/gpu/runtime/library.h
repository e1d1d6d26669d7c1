// Opens a vendor's library at run time, from one list of function names:
//
//   #define DRIVER_FUNCTIONS(X) X(cuInit) X(cuMemAlloc)
//   LIBRARY_DEFINE(driver, DRIVER_FUNCTIONS, "the NVIDIA driver", "libcuda.so.1");
//   if (!library_open(&driver_library, fault)) return false;
//   driver.cuInit(0);
//
// The pointers take their types from the vendor's header. A name that the header redefines, as cuMemAlloc_v2, is looked up as redefined.
#pragma once

#include <pthread.h>
#include <stddef.h>

#include "backends/jit/fault.h"

typedef struct {
  const char        *package;  // what to install
  const char *const *files;    // tried in order; ends with NULL
  const char *const *names;    // ends with NULL
  void              *table;    // a function pointer for each name
  pthread_mutex_t    lock;
  void              *handle;  // for dlsym, once open
} Library;

#define LIBRARY_POINTER(function) __typeof__(function) *function;
#define LIBRARY_QUOTE(function)   #function,
#define LIBRARY_NAME(function)    LIBRARY_QUOTE(function)

// Defines the table `name` and the Library `name_library`. The last arguments are the files to try.
#define LIBRARY_DEFINE(name, FUNCTIONS, package, ...)                       \
  static struct { FUNCTIONS(LIBRARY_POINTER) } name;                        \
  static const char *const name##_files[] = {__VA_ARGS__, NULL};            \
  static const char *const name##_names[] = {FUNCTIONS(LIBRARY_NAME) NULL}; \
  static Library           name##_library = {package, name##_files, name##_names, &name, PTHREAD_MUTEX_INITIALIZER, NULL}

// Opens the first file that has every function, unless one is open already. Any thread may call. The library is never closed.
bool library_open(Library *library, Fault *fault);
// The same, trying the file `first` before the list, unless it is NULL.
bool library_open_preferring(Library *library, const char *first, Fault *fault);
