/// @file
/// Turns the errors of PETSc and of the library into plain messages.
#include "examples/petsc-solve/errors.h"

static const char *blamed_mesh;

void errors_blame_mesh(const char *path) { blamed_mesh = path; }

static void message_print(PetscErrorCode code, const char *message) {
  const char *generic = "";

  if (!message || strlen(message) < 2) message = PetscErrorMessage(code, &generic, NULL) || !generic ? "unknown error" : generic;
  fflush(stdout);
  if (!blamed_mesh || code == PETSC_ERR_USER)
    fprintf(stderr, "petsc-solve: %s\n", message);
  else
    fprintf(stderr, "petsc-solve: cannot load the mesh %s: %s\n", blamed_mesh, message);
}

static PetscErrorCode errors_report(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode code,
                                    PetscErrorType type, const char *message, void *context) {
  PetscMPIInt rank, size;

  (void)line, (void)function, (void)file, (void)context;
  if (type != PETSC_ERROR_INITIAL) return code;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  if (rank == 0) message_print(code, message);
  if (code == PETSC_ERR_USER || size == 1) return code;
  // The other ranks may not know of this error, and would wait for ever. The pause lets the message out first.
  if (rank != 0) (void)!PetscSleep(5);
  MPI_Abort(PETSC_COMM_WORLD, 1);
  return code;
}

PetscErrorCode errors_install(void) {
  PetscBool aborts, debugs;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsHasName(NULL, NULL, "-on_error_abort", &aborts));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-on_error_attach_debugger", &debugs));
  if (!aborts && !debugs) PetscCall(PetscPushErrorHandler(errors_report, NULL));
  PetscFunctionReturn(0);
}

PetscErrorCode errors_warn(const char *format, ...) {
  char    message[2048];
  va_list arguments;

  PetscFunctionBeginUser;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  PetscCall(PetscFPrintf(PETSC_COMM_WORLD, stderr, "petsc-solve: warning: %s\n", message));
  PetscFunctionReturn(0);
}

int errors_report_ceed(Ceed ceed, const char *file, int line, const char *function, int code, const char *format, va_list *args) {
  char message[2048];

  (void)ceed;
  vsnprintf(message, sizeof message, format, *args);
  (void)!PetscError(PETSC_COMM_SELF, line, function, file, PETSC_ERR_LIB, PETSC_ERROR_INITIAL, "%s: %s", function, message);
  return code;
}
