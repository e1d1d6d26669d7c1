// What the subroutines of the Fortran interface share: handles, requests, strings and array offsets. docs/fortran.md has the conventions.
//
// Every argument comes by reference, and the last is the error code `err`. The length of a string follows it, by value.
#pragma once

#include "interface/core/ceed.h"

// The negative constants of ceed/fortran.h.
enum {
  FORTRAN_REQUEST_IMMEDIATE = -1,
  FORTRAN_REQUEST_ORDERED   = -2,
  FORTRAN_NULL              = -3,
  FORTRAN_STRIDES_BACKEND   = -4,
  FORTRAN_VECTOR_ACTIVE     = -5,
  FORTRAN_VECTOR_NONE       = -6,
  FORTRAN_RESTRICTION_NONE  = -7,
  FORTRAN_BASIS_NONE        = -8,
  FORTRAN_QFUNCTION_NONE    = -9,
};

#define SUBROUTINE CEED_EXTERN void

// Sets `err` to the call's code, and leaves the subroutine if that is an error.
#define TRY(...)          \
  do {                    \
    *err = (__VA_ARGS__); \
    if (*err) return;     \
  } while (0)

// Declares `object`, of the public type `Type`, as what the argument `handle` stands for. A handle that stands for no such object ends the
// subroutine with an error. The second form also takes ceed_null, as NULL.
#define FIND(Type, object, handle) \
  Type object;                     \
  TRY(handle_find(&(Argument){__func__, #handle, #Type, false}, *(handle), &object))
#define FIND_OPTIONAL(Type, object, handle) \
  Type object;                              \
  TRY(handle_find(&(Argument){__func__, #handle, #Type, true}, *(handle), &object))

// The bodies of the subroutines that every kind of object has.
#define DESTROY(Type, handle)        (*err = handle_destroy(&(Argument){__func__, #handle, #Type, true}, handle))
#define VIEW(Type, handle)           (*err = handle_view(&(Argument){__func__, #handle, #Type, false}, *(handle)))
#define SET_TABS(Type, handle, tabs) (*err = handle_set_tabs(&(Argument){__func__, #handle, #Type, false}, *(handle), *(tabs)))

// An argument that is a handle, as its error messages describe it.
typedef struct {
  const char *subroutine, *name;
  const char *type;  // as "CeedVector"
  bool        is_optional;
} Argument;

// Raises an error that has no Ceed. Fortran cannot set a handler, so this one goes to whichever the environment names.
int fortran_error(const char *subroutine, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Lends the object of a handle. `object` is the address of a C handle.
int handle_find(const Argument *argument, int handle, void *object);
int handle_destroy(const Argument *argument, int *handle);
int handle_view(const Argument *argument, int handle);
int handle_set_tabs(const Argument *argument, int handle, int num_tabs);

// These pass the references of new objects to new handles. On failure the objects are gone, and the handles are unchanged. An object is
// given as the address of its C handle.
enum { MAX_NEW_HANDLES = 3 };
int handles_create(int count, void *const *objects, int *const *handles);
int handle_create(void *object, int *handle);

// The request to give a C call. Once that has succeeded, request_to_fortran follows.
#define REQUEST(request) request_from_fortran(request, &(CeedRequest){NULL})
CeedRequest *request_from_fortran(const int *request, CeedRequest *storage);
void         request_to_fortran(int *request);

// A copy for free(), which ends at the first NUL and has no trailing blanks.
int string_from_fortran(Ceed ceed, const char *text, size_t length, char **copy);

// The address of array(offset + 1), which may lie far outside the array.
static inline CeedScalar *array_from_fortran(const CeedScalar *array, const int64_t *offset) {
  return (CeedScalar *)((uintptr_t)array + (uintptr_t)*offset * sizeof *array);
}

// Raises an error unless the caller's array is aligned as a scalar, since an offset counts whole scalars.
int array_check_alignment(Ceed ceed, const void *array);

// The offset at which `values` lie from the caller's array; 0 for NULL.
static inline int64_t array_offset(const CeedScalar *array, const CeedScalar *values) {
  return values ? (intptr_t)((uintptr_t)values - (uintptr_t)array) / (intptr_t)sizeof *array : 0;
}
