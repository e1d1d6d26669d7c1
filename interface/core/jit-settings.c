// A Ceed's source roots and macro definitions, and finding files under those roots.
#include <ceed/jit-tools.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interface/core/ceed.h"

static int list_append(Ceed ceed, StringList *list, const char *what, const char *text) {
  CeedCheck(!list->num_readers, ceed, CEED_ERROR_ACCESS, "Cannot add JiT %s '%s', read access has not been restored", what, text);
  CeedCall(host_reallocate(ceed, list->count + 1, sizeof *list->items, &list->items));
  CeedCall(string_copy(ceed, text, &list->items[list->count]));
  list->count++;
  return CEED_ERROR_SUCCESS;
}

static int list_lend(StringList *list, CeedInt *count, const char ***items) {
  *count = list->count;
  *items = (const char **)list->items;
  list->num_readers++;
  return CEED_ERROR_SUCCESS;
}

static int list_restore(Ceed ceed, StringList *list, const char *what, const char ***items) {
  CeedCheck(list->num_readers, ceed, CEED_ERROR_ACCESS, "Cannot restore the JiT %s, access was not granted", what);
  list->num_readers--;
  *items = NULL;
  return CEED_ERROR_SUCCESS;
}

static void list_release(StringList *list) {
  for (CeedInt i = 0; i < list->count; i++) free(list->items[i]);
  free(list->items);
}

// Finds the headers beside the library, so that an installed prefix can be moved. A static library has no place of its own.
static bool include_directory_find(char directory[PATH_MAX]) {
  static const char anchor = 0;
  char              prefix[PATH_MAX];
  Dl_info           library;

  if (!dladdr(&anchor, &library) || !realpath(library.dli_fname, prefix)) return false;
  for (int level = 0; level < 2 && strrchr(prefix, '/'); level++) *strrchr(prefix, '/') = '\0';
  if (snprintf(directory, PATH_MAX, "%s/include/sumfact.h", prefix) >= PATH_MAX || access(directory, R_OK)) return false;
  strrchr(directory, '/')[1] = '\0';
  return true;
}

int jit_settings_create(Ceed ceed) {
  char directory[PATH_MAX];

  return CeedAddJitSourceRoot(ceed, include_directory_find(directory) ? directory : SUMFACT_INCLUDE_DIR);
}

void jit_settings_release(Ceed ceed) {
  list_release(&ceed->jit_roots);
  list_release(&ceed->jit_defines);
}

int CeedAddJitSourceRoot(Ceed ceed, const char *jit_source_root) {
  REQUIRE(ceed, jit_source_root);
  return list_append(ceed, &ceed->jit_roots, "source root", jit_source_root);
}

int CeedGetJitSourceRoots(Ceed ceed, CeedInt *num_source_roots, const char ***jit_source_roots) {
  REQUIRE(ceed, num_source_roots, jit_source_roots);
  return list_lend(&ceed->jit_roots, num_source_roots, jit_source_roots);
}

int CeedRestoreJitSourceRoots(Ceed ceed, const char ***jit_source_roots) {
  REQUIRE(ceed, jit_source_roots);
  return list_restore(ceed, &ceed->jit_roots, "source roots", jit_source_roots);
}

int CeedAddJitDefine(Ceed ceed, const char *jit_define) {
  REQUIRE(ceed, jit_define);
  return list_append(ceed, &ceed->jit_defines, "define", jit_define);
}

int CeedGetJitDefines(Ceed ceed, CeedInt *num_defines, const char ***jit_defines) {
  REQUIRE(ceed, num_defines, jit_defines);
  return list_lend(&ceed->jit_defines, num_defines, jit_defines);
}

int CeedRestoreJitDefines(Ceed ceed, const char ***jit_defines) {
  REQUIRE(ceed, jit_defines);
  return list_restore(ceed, &ceed->jit_defines, "defines", jit_defines);
}

// Rust is never compiled for a device, so the folder has no use: such a function takes the host route.
int CeedAddRustSourceRoot(Ceed ceed, const char *rust_source_root) {
  REQUIRE(ceed, rust_source_root);
  return CeedSetIsClang(ceed, true);
}

// A colon starts the function's name, unless it is part of the path.
static bool source_is_readable(const char *source) {
  const char *colon = strrchr(source, ':');
  char        path[PATH_MAX];

  if (!access(source, R_OK)) return true;
  return colon && snprintf(path, sizeof path, "%.*s", (int)(colon - source), source) < PATH_MAX && !access(path, R_OK);
}

int CeedCheckFilePath(Ceed ceed, const char *source_file_path, bool *is_valid) {
  REQUIRE(ceed, source_file_path, is_valid);
  *is_valid = source_is_readable(source_file_path);
  return CEED_ERROR_SUCCESS;
}

int jit_find_under_roots(Ceed ceed, const char *file, char **path) {
  for (CeedInt i = 0; i < ceed->jit_roots.count; i++) {
    const char *root = ceed->jit_roots.items[i], *slash = strrchr(root, '/');
    char        joined[PATH_MAX];

    // A root counts up to its last slash, so that __FILE__ can be one; failing that, it is a folder.
    if (slash && snprintf(joined, sizeof joined, "%.*s/%s", (int)(slash - root), root, file) < PATH_MAX && source_is_readable(joined)) {
      return string_copy(ceed, joined, path);
    }
    if (snprintf(joined, sizeof joined, "%s/%s", root, file) < PATH_MAX && source_is_readable(joined))
      return string_copy(ceed, joined, path);
  }
  *path = NULL;
  return CEED_ERROR_SUCCESS;
}

int CeedGetJitAbsolutePath(Ceed ceed, const char *relative_file_path, const char **absolute_file_path) {
  char *path;

  REQUIRE(ceed, relative_file_path, absolute_file_path);
  CeedCall(jit_find_under_roots(ceed, relative_file_path, &path));
  CeedCheck(path, ceed, CEED_ERROR_MAJOR, "Couldn't find matching JiT source file: %s", relative_file_path);
  *absolute_file_path = path;
  return CEED_ERROR_SUCCESS;
}

int CeedGetJitRelativePath(const char *absolute_file_path, const char **relative_file_path) {
  REQUIRE_ON(NULL, absolute_file_path, relative_file_path);
  const char *start = strstr(absolute_file_path, "ceed/jit-source");

  CeedCheck(start, NULL, CEED_ERROR_MAJOR, "Couldn't find 'ceed/jit-source' in the path %s", absolute_file_path);
  *relative_file_path = start;
  return CEED_ERROR_SUCCESS;
}
