// Error handlers, debugging output and the string tables.
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/core/view.h"

TEST(a_stored_message_has_its_place_and_can_be_reset) {
  const char *message;

  CHECK_OK(CeedGetErrorMessage(ceed, &message));
  CHECK(!strcmp(message, "No error message stored"));
  CHECK(CeedErrorImpl(ceed, "file.c", 7, "caller", CEED_ERROR_DIMENSION, "%d is %s", 3, "odd") == CEED_ERROR_DIMENSION);
  CHECK_OK(CeedGetErrorMessage(ceed, &message));
  CHECK(!strcmp(message, "file.c:7 in caller(): 3 is odd"));
  CHECK_ERROR(CeedError(ceed, CEED_ERROR_MINOR, "after %s", message), CEED_ERROR_MINOR, "after file.c:7 in caller(): 3 is odd");
  CeedError(ceed, CEED_ERROR_MINOR, "%5000d", 1);
  CHECK_OK(CeedGetErrorMessage(ceed, &message));
  CHECK(strlen(message) == 1023);
  CHECK_OK(CeedResetErrorMessage(ceed, &message));
  CHECK(!message);
  CHECK_OK(CeedSetErrorHandler(ceed, CeedErrorReturn));
  CHECK(CeedSetNumViewTabs(ceed, -1) == CEED_ERROR_MINOR);
  CHECK_OK(CeedGetErrorMessage(ceed, &message));
  CHECK(!strcmp(message, "No error message stored"));
  CHECK_OK(CeedSetErrorHandler(ceed, CeedErrorStore));
  CHECK_ERROR(CeedSetErrorHandler(ceed, NULL), CEED_ERROR_MINOR, "'handler'");
}

// The wait status of a process that makes a mistake on this resource. It exits with 100 if the call returns.
static int status_after_mistake(const char *variable, CeedErrorHandler handler, const char *resource) {
  int status;

  fflush(NULL);
  const pid_t child = fork();

  if (!child) {
    Ceed ceed;

    signal(SIGABRT, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setenv("CEED_ERROR_HANDLER", variable, 1);
    if (CeedInit(resource, &ceed)) _exit(100);
    if (handler) CeedSetErrorHandler(ceed, handler);
    CeedSetStream(ceed, NULL);
    _exit(100);
  }
  CHECK(waitpid(child, &status, 0) == child);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

TEST_ONCE(the_environment_or_the_client_picks_the_handler) {
  static const struct {
    const char      *variable;
    CeedErrorHandler handler;
    const char      *resource;
    int              status;
    const char      *phrase;
  } cases[] = {
      {"", NULL, "/cpu/self/ref", -SIGABRT, "in CeedSetStream(): Stream handle must not be NULL\n"},
      {"exit", NULL, "/cpu/self/ref", CEED_ERROR_INCOMPATIBLE, "Stream handle"},
      {"store", NULL, "/cpu/self/ref", 100, NULL},
      {"store", CeedErrorAbort, "/cpu/self/ref", -SIGABRT, "Stream handle"},
      {"store", CeedErrorExit, "/cpu/self/ref", CEED_ERROR_INCOMPATIBLE, "Stream handle"},
      {"exit", NULL, "/cpu/sele", -SIGABRT, "No suitable backend: /cpu/sele\n"},
      {"return", NULL, "/cpu/sele", 100, NULL},
  };

  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    test_note("case %zu", i);
    CHECK(status_after_mistake(cases[i].variable, cases[i].handler, cases[i].resource) == cases[i].status);
    if (cases[i].phrase)
      CHECK_CONTAINS(test_output(), cases[i].phrase);
    else
      CHECK(!*test_output());
  }
}

TEST_ONCE(debugging_is_fixed_when_a_ceed_starts) {
  Ceed quiet = test_ceed("/cpu/self/ref");
  bool is_debug;

  setenv("CEED_DEBUG", "1", 1);
  const bool was_set = CeedDebugFlagEnv();
  Ceed       loud    = test_ceed("/cpu/self/ref");

  unsetenv("CEED_DEBUG");
  CHECK_CONTAINS(test_output(), "/cpu/self/ref/serial");
  CHECK(was_set && !CeedDebugFlagEnv() && !CeedDebugFlag(quiet));
  CHECK_OK(CeedIsDebug(loud, &is_debug));
  CHECK(is_debug);
  CHECK_VIEW((CeedDebug(quiet, "no"), CeedDebug(loud, "yes %d", 1), CeedDebugImpl256(9, "red"), 0), "yes 1\n\033[38;5;9mred\033[m\n");
}

TEST_ONCE(string_tables_are_indexed_by_value) {
  const char *const pairs[][2] = {
      {CeedErrorTypes[CEED_ERROR_UNSUPPORTED], "operation unsupported by backend"},
      {CeedErrorTypes[CEED_ERROR_SUCCESS], "success"},
      {CeedErrorTypes[CEED_ERROR_ACCESS], "access lock in use"},
      {CeedMemTypes[CEED_MEM_DEVICE], "device"},
      {CeedCopyModes[CEED_OWN_POINTER], "own pointer"},
      {CeedTransposeModes[CEED_NOTRANSPOSE], "no transpose"},
      {CeedEvalModes[CEED_EVAL_WEIGHT], "quadrature weights"},
      {CeedQuadModes[CEED_GAUSS_LOBATTO], "Gauss Lobatto"},
      {CeedElemTopologies[CEED_TOPOLOGY_PRISM], "prism"},
      {CeedContextFieldTypes[CEED_CONTEXT_FIELD_INT32], "int32"},
      {CeedFESpaces[CEED_FE_SPACE_HCURL], "H(curl) space"},
  };

  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) CHECK(!strcmp(pairs[i][0], pairs[i][1]));
}
