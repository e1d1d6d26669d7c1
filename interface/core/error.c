// Raising errors, the standard handlers, and debugging output.
#include <stdlib.h>
#include <string.h>

#include "interface/core/ceed.h"

static _Thread_local bool is_muted;
static _Thread_local char trial_reason[ERROR_MESSAGE_SIZE];

bool errors_mute(bool mutes) {
  const bool was_muted = is_muted;

  is_muted = mutes;
  return was_muted;
}

int SumfactTryInit(const char *resource, Ceed *ceed, const char **reason) {
  const bool was_muted = errors_mute(true);

  trial_reason[0] = '\0';
  const int error = CeedInit(resource, ceed);

  errors_mute(was_muted);
  if (reason) *reason = error ? trial_reason : "";
  return error;
}

static int error_keep_reason(Ceed ceed, const char *filename, int line_no, const char *func, int code, const char *format, va_list *args) {
  (void)ceed, (void)filename, (void)line_no, (void)func;
  vsnprintf(trial_reason, sizeof trial_reason, format, *args);
  return code;
}

CeedErrorHandler error_handler_from_environment(bool has_ceed) {
  const char *name = getenv("CEED_ERROR_HANDLER");

  if (!name) return CeedErrorAbort;
  if (!strcmp(name, "exit")) return CeedErrorExit;
  if (!strcmp(name, "store")) return CeedErrorStore;
  return !has_ceed && !strcmp(name, "return") ? CeedErrorReturn : CeedErrorAbort;
}

int CeedErrorImpl(Ceed ceed, const char *filename, int lineno, const char *func, int ecode, const char *format, ...) {
  CeedErrorHandler handler = ceed ? ceed->error_handler : error_handler_from_environment(false);
  va_list          args;

  if (!ceed && handler != CeedErrorReturn) handler = CeedErrorAbort;
  if (is_muted) handler = error_keep_reason;
  va_start(args, format);
  const int result = handler(ceed, filename, lineno, func, ecode, format, &args);

  va_end(args);
  return result;
}

void argument_raise_null(Ceed ceed, const char *file, int line, const char *function, const char *names, size_t index) {
  for (; index > 0 && strchr(names, ','); index--) names = strchr(names, ',') + 1;
  names += strspn(names, " ");
  CeedErrorImpl(ceed, file, line, function, CEED_ERROR_MINOR, "Argument '%.*s' must not be NULL", (int)strcspn(names, ","), names);
}

static void error_print(const char *filename, int line_no, const char *func, const char *format, va_list *args) {
  fprintf(stderr, "%s:%d in %s(): ", filename, line_no, func);
  vfprintf(stderr, format, *args);
  fputc('\n', stderr);
}

int CeedErrorReturn(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format, va_list *args) {
  (void)ceed, (void)filename, (void)line_no, (void)func, (void)format, (void)args;
  return err_code;
}

int CeedErrorStore(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format, va_list *args) {
  // The arguments may quote the message that is stored now.
  char message[ERROR_MESSAGE_SIZE];

  if (!ceed) return err_code;
  const int length = snprintf(message, sizeof message, "%s:%d in %s(): ", filename, line_no, func);

  if (length < ERROR_MESSAGE_SIZE) vsnprintf(message + length, sizeof message - length, format, *args);
  strcpy(ceed->error_message, message);
  return err_code;
}

// No header declares this. The Julia package calls it from its error handler.
CEED_EXTERN const char *CeedErrorFormat(Ceed ceed, const char *format, va_list *args);

const char *CeedErrorFormat(Ceed ceed, const char *format, va_list *args) {
  // The arguments may quote the message that is stored now.
  char message[ERROR_MESSAGE_SIZE];

  if (!ceed || !format || !args) return format;
  vsnprintf(message, sizeof message, format, *args);
  return strcpy(ceed->error_message, message);
}

int CeedErrorAbort(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format, va_list *args) {
  (void)ceed, (void)err_code;
  error_print(filename, line_no, func, format, args);
  abort();
}

int CeedErrorExit(Ceed ceed, const char *filename, int line_no, const char *func, int err_code, const char *format, va_list *args) {
  (void)ceed;
  error_print(filename, line_no, func, format, args);
  exit(err_code);
}

int CeedSetErrorHandler(Ceed ceed, CeedErrorHandler handler) {
  REQUIRE(ceed);
  CeedCheck(handler, ceed, CEED_ERROR_MINOR, "Argument 'handler' must not be NULL");
  ceed->error_handler = handler;
  return CEED_ERROR_SUCCESS;
}

int CeedGetErrorMessage(Ceed ceed, const char **err_msg) {
  REQUIRE(ceed, err_msg);
  *err_msg = ceed->error_message[0] ? ceed->error_message : "No error message stored";
  return CEED_ERROR_SUCCESS;
}

int CeedResetErrorMessage(Ceed ceed, const char **err_msg) {
  REQUIRE(ceed, err_msg);
  ceed->error_message[0] = '\0';
  *err_msg               = NULL;
  return CEED_ERROR_SUCCESS;
}

bool CeedDebugFlagEnv(void) { return getenv("CEED_DEBUG") || getenv("DEBUG") || getenv("DBG"); }

bool CeedDebugFlag(const Ceed ceed) { return ceed && ceed->is_debug; }

int CeedIsDebug(Ceed ceed, bool *is_debug) {
  REQUIRE(ceed, is_debug);
  *is_debug = ceed->is_debug;
  return CEED_ERROR_SUCCESS;
}

void CeedDebugImpl256(const unsigned char color, const char *format, ...) {
  va_list args;

  if (!format) return;
  if (color != CEED_DEBUG_COLOR_NONE) printf("\033[38;5;%dm", color);
  va_start(args, format);
  vprintf(format, args);
  va_end(args);
  puts(color != CEED_DEBUG_COLOR_NONE ? "\033[m" : "");
  fflush(stdout);
}
