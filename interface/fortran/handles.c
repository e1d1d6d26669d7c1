// The integers that stand for objects in Fortran. A number is not given again until all have been used, so that a stale handle is noticed.
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "interface/fortran/fortran.h"

typedef struct {
  int        handle;
  CeedObject object;  // a reference
} Entry;

// The mutex guards the tree of entries, and the newest number. Numbers start at 1, so that a variable which was never set is refused.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void           *entries;
static int             newest;

static int entries_compare(const void *a, const void *b) {
  const int first = ((const Entry *)a)->handle, second = ((const Entry *)b)->handle;

  return (first > second) - (first < second);
}

// Returns the object's new handle, or FORTRAN_NULL if memory has run out.
static int entry_add(CeedObject object) {
  Entry *entry = malloc(sizeof *entry);

  if (!entry) return FORTRAN_NULL;
  pthread_mutex_lock(&mutex);
  do {
    newest = newest % INT_MAX + 1;
    *entry = (Entry){newest, object};
  } while (tfind(entry, &entries, entries_compare));
  const int handle = tsearch(entry, &entries, entries_compare) ? newest : FORTRAN_NULL;

  pthread_mutex_unlock(&mutex);
  if (handle == FORTRAN_NULL) free(entry);
  return handle;
}

static CeedObject entry_object(int handle) {
  pthread_mutex_lock(&mutex);
  Entry *const *found  = tfind(&(Entry){.handle = handle}, &entries, entries_compare);
  CeedObject    object = found ? (*found)->object : NULL;

  pthread_mutex_unlock(&mutex);
  return object;
}

static void entry_remove(int handle) {
  const Entry key = {.handle = handle};

  pthread_mutex_lock(&mutex);
  Entry *const *found = tfind(&key, &entries, entries_compare);
  Entry        *entry = found ? *found : NULL;

  tdelete(&key, &entries, entries_compare);
  pthread_mutex_unlock(&mutex);
  free(entry);
}

// The object that a handle or a sentinel's constant stands for, and its type; or NULL.
static void *handle_object(int handle, const char **type) {
  const struct {
    int         constant;
    void       *object;
    const char *type;
  } sentinels[] = {
      {FORTRAN_VECTOR_ACTIVE, CEED_VECTOR_ACTIVE, "CeedVector"},
      {FORTRAN_VECTOR_NONE, CEED_VECTOR_NONE, "CeedVector"},
      {FORTRAN_RESTRICTION_NONE, CEED_ELEMRESTRICTION_NONE, "CeedElemRestriction"},
      {FORTRAN_BASIS_NONE, CEED_BASIS_NONE, "CeedBasis"},
      {FORTRAN_QFUNCTION_NONE, CEED_QFUNCTION_NONE, "CeedQFunction"},
  };

  for (size_t i = 0; i < sizeof sentinels / sizeof *sentinels; i++) {
    if (sentinels[i].constant != handle) continue;
    *type = sentinels[i].type;
    return sentinels[i].object;
  }
  CeedObject object = entry_object(handle);

  if (object) *type = object->kind->name;
  return object;
}

int handle_find(const Argument *argument, int handle, void *object) {
  const char *type  = argument->type;
  void       *found = handle_object(handle, &type);

  memcpy(object, &found, sizeof found);
  if (handle == FORTRAN_NULL && !argument->is_optional) {
    return fortran_error(argument->subroutine, "Argument '%s' must be a %s, not ceed_null", argument->name, argument->type);
  }
  if (handle != FORTRAN_NULL && !found) {
    return fortran_error(argument->subroutine, "Argument '%s' is %d, the handle of no %s: it was destroyed, or never created",
                         argument->name, handle, argument->type);
  }
  if (strcmp(type, argument->type) != 0) {
    return fortran_error(argument->subroutine, "Argument '%s' is %d, the handle of a %s, but must be that of a %s", argument->name, handle,
                         type, argument->type);
  }
  return CEED_ERROR_SUCCESS;
}

int handles_create(int count, void *const *objects, int *const *handles) {
  CeedObject made[MAX_NEW_HANDLES];
  int        numbers[MAX_NEW_HANDLES];
  bool       has_all = true;

  for (int i = 0; i < count; i++) {
    memcpy(&made[i], objects[i], sizeof made[i]);
    numbers[i] = entry_add(made[i]);
    if (numbers[i] == FORTRAN_NULL) has_all = false;
  }
  if (has_all) {
    for (int i = 0; i < count; i++) *handles[i] = numbers[i];
    return CEED_ERROR_SUCCESS;
  }
  const int error = CeedError(object_ceed(made[0]), CEED_ERROR_MAJOR, "Out of host memory: cannot make a Fortran handle");

  for (int i = 0; i < count; i++) {
    entry_remove(numbers[i]);
    object_destroy(objects[i]);
  }
  return error;
}

int handle_create(void *object, int *handle) { return handles_create(1, &object, &handle); }

int handle_destroy(const Argument *argument, int *handle) {
  CeedObject object;

  // The argument may be the constant itself, which lies in read-only memory.
  if (*handle == FORTRAN_NULL) return CEED_ERROR_SUCCESS;
  CeedCall(handle_find(argument, *handle, &object));
  CeedCall(object_destroy(&object));
  entry_remove(*handle);
  *handle = FORTRAN_NULL;
  return CEED_ERROR_SUCCESS;
}

int handle_view(const Argument *argument, int handle) {
  CeedObject object;

  CeedCall(handle_find(argument, handle, &object));
  const int error = CeedObjectView(object, stdout);

  // Fortran has a buffer of its own for standard output.
  fflush(stdout);
  return error;
}

int handle_set_tabs(const Argument *argument, int handle, int num_tabs) {
  CeedObject object;

  CeedCall(handle_find(argument, handle, &object));
  return CeedObjectSetNumViewTabs(object, num_tabs);
}
