/// @file
/// How `petsc-solve` fails: with one plain message and a non-zero status. Functions return PETSc's error codes.
#ifndef PETSC_SOLVE_ERRORS_H
#define PETSC_SOLVE_ERRORS_H

#include <ceed.h>
#include <petscsys.h>

/// Refuses the user's input. All ranks must agree on `condition`.
#define Require(condition, ...) PetscCheck(condition, PETSC_COMM_WORLD, PETSC_ERR_USER, __VA_ARGS__)

/// Passes on an error of the library, whose handler has reported it.
#define CeedTry(call) PetscCall((call) ? PETSC_ERR_LIB : 0)

/// Replaces PETSc's traceback by the message alone, unless one of its `-on_error_` options is given.
PetscErrorCode errors_install(void);
/// Names the file to blame for PETSc's errors, or none if `path` is NULL. The string is borrowed.
void errors_blame_mesh(const char *path);
/// Prints a warning, once for all ranks.
__attribute__((format(printf, 1, 2))) PetscErrorCode errors_warn(const char *format, ...);
/// The library's error handler.
int errors_report_ceed(Ceed ceed, const char *file, int line, const char *function, int code, const char *format, va_list *args);

#endif
