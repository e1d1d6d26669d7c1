// Fortran's requests, strings and arrays, and the errors of arguments that lead to no Ceed.
#include <string.h>

#include "interface/fortran/fortran.h"

// A call that is given a request has finished when it returns, so one handle serves for all. No object has this one.
enum { FINISHED_REQUEST = 0 };

int fortran_error(const char *subroutine, const char *format, ...) {
  va_list args;

  va_start(args, format);
  error_handler_from_environment(false)(NULL, __FILE__, __LINE__, subroutine, CEED_ERROR_MINOR, format, &args);
  va_end(args);
  return CEED_ERROR_MINOR;
}

static bool request_is_constant(int request) { return request == FORTRAN_REQUEST_IMMEDIATE || request == FORTRAN_REQUEST_ORDERED; }

CeedRequest *request_from_fortran(const int *request, CeedRequest *storage) {
  if (!request_is_constant(*request)) return storage;
  return *request == FORTRAN_REQUEST_IMMEDIATE ? CEED_REQUEST_IMMEDIATE : CEED_REQUEST_ORDERED;
}

void request_to_fortran(int *request) {
  if (!request_is_constant(*request)) *request = FINISHED_REQUEST;
}

SUBROUTINE ceedrequestwait_(int *request, int *err) {
  *err = CEED_ERROR_SUCCESS;
  if (*request == FINISHED_REQUEST) {
    *request = FORTRAN_NULL;
  } else if (*request != FORTRAN_NULL && !request_is_constant(*request)) {
    *err = fortran_error(__func__, "Argument 'request' is %d, which no call has stored", *request);
  }
}

int string_from_fortran(Ceed ceed, const char *text, size_t length, char **copy) {
  length = strnlen(text, length);
  while (length && text[length - 1] == ' ') length--;
  return string_copy_start(ceed, text, length, copy);
}

int array_check_alignment(Ceed ceed, const void *array) {
  CeedCheck((uintptr_t)array % sizeof(CeedScalar) == 0, ceed, CEED_ERROR_MINOR,
            "The array at %p is not aligned to the %zu bytes of a scalar, so no offset from it reaches the data", array,
            sizeof(CeedScalar));
  return CEED_ERROR_SUCCESS;
}
