// Files and environment variables for the tests of the JIT and of devices.
#pragma once

#include <stdio.h>
#include <sys/stat.h>

#include "tests/harness/harness.h"

// A path in the test's folder, valid until the test ends.
static inline char *file_path(const char *name) {
  const size_t size = strlen(test_folder()) + strlen(name) + 2;
  char        *path = test_allocate(size, 1);
  snprintf(path, size, "%s/%s", test_folder(), name);
  return path;
}

// Creates the folders on the way, and returns the path.
static inline char *file_write(const char *name, const char *text) {
  char *path = file_path(name);
  for (char *slash = path + strlen(test_folder()); (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  FILE *file = fopen(path, "w");
  CHECK(file);
  fputs(text, file);
  CHECK(fclose(file) == 0);
  return path;
}

// Sets a variable, or unsets it for NULL. Returns the value that restores it.
static inline const char *variable_swap(const char *name, const char *value) {
  const char *old  = getenv(name);
  char       *copy = old ? memcpy(test_allocate(strlen(old) + 1, 1), old, strlen(old)) : NULL;
  CHECK((value ? setenv(name, value, 1) : unsetenv(name)) == 0);
  return copy;
}
