// Runs an area's tests in a worker process, and starts another after a crash. Prints "ok", "not ok" or "skip" for each test.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/runner.h"

enum { MAX_TESTS = 2048, SECONDS_PER_TEST = 600 };

Progress *progress;

static Test        tests[MAX_TESTS];
static int         num_tests;
static const char *area, *resource;
static FILE       *results;

void test_register(const char *name, const char *file, int line, void (*each)(Ceed), void (*once)(void)) {
  if (num_tests == MAX_TESTS) abort();
  tests[num_tests++] = (Test){name, file, line, each, once};
}

const char *test_build_folder(void) { return TEST_BUILD; }

static int test_compare(const void *left, const void *right) {
  const Test *a = left, *b = right;
  const int   by_file = strcmp(a->file, b->file);

  return by_file ? by_file : a->line - b->line;
}

static void tests_select(bool wants_each, bool wants_once, const char *substring) {
  int kept = 0;

  for (int i = 0; i < num_tests; i++) {
    if ((tests[i].each ? wants_each : wants_once) && strstr(tests[i].name, substring)) tests[kept++] = tests[i];
  }
  num_tests = kept;
  qsort(tests, num_tests, sizeof *tests, test_compare);
}

static void detail_print(const char *text) {
  while (*text) {
    const size_t length = strcspn(text, "\n");

    fprintf(results, "#   %.*s\n", (int)length, text);
    text += length + (text[length] != '\0');
  }
}

static void outcome_print(const Test *test, Outcome outcome) {
  static const char *const words[] = {"ok", "not ok", "skip"};
  const char              *output  = test_output();

  if (*output && outcome == OUTCOME_PASSED) {
    outcome = OUTCOME_FAILED;
    strcpy(progress->reason, "it printed:");
  }
  fprintf(results, "%s %s/%s%s%s", words[outcome], area, test->name, test->each ? " on " : "", test->each ? resource : "");
  fprintf(results, "%s%s\n", outcome == OUTCOME_SKIPPED ? ": " : "", outcome == OUTCOME_SKIPPED ? progress->reason : "");
  if (outcome == OUTCOME_FAILED) {
    progress->num_failed++;
    detail_print(progress->note);
    detail_print(progress->reason);
    detail_print(output);
  }
  fflush(results);
}

static void worker_run(void) {
  // Opening a device can take a second, so one Ceed keeps it open between the tests.
  Ceed keeper = NULL;

  for (; progress->next_test < num_tests; progress->next_test++) {
    const Test *test = &tests[progress->next_test];

    alarm(SECONDS_PER_TEST);
    if (test->each && !keeper && CeedInit(resource, &keeper)) keeper = NULL;
    outcome_print(test, test_run(test, resource));
  }
  if (keeper) CeedDestroy(&keeper);
  *progress->note = '\0';
}

static void worker_supervise(void) {
  const pid_t worker = fork();
  int         status = -1;

  if (!worker) {
    worker_run();
    exit(0);
  }
  if (worker > 0) waitpid(worker, &status, 0);
  if (!status && progress->next_test == num_tests) return;

  if (WIFSIGNALED(status))
    snprintf(progress->reason, sizeof progress->reason, "the process died: %s", strsignal(WTERMSIG(status)));
  else
    snprintf(progress->reason, sizeof progress->reason, "the process exited with status %d", WEXITSTATUS(status));
  // A sanitizer reports leaks after the last test.
  const Test at_exit = {.name = "exits_cleanly", .each = tests[0].each};

  outcome_print(progress->next_test < num_tests ? &tests[progress->next_test] : &at_exit, OUTCOME_FAILED);
  progress->next_test++;
}

// Keeps the real stdout for results, and sends stdout and stderr to a file that test_output reads.
static bool output_capture(void) {
  FILE *capture = tmpfile();

  results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  if (!capture || !results || fcntl(fileno(capture), F_SETFL, O_APPEND)) return false;
  return dup2(fileno(capture), STDOUT_FILENO) >= 0 && dup2(fileno(capture), STDERR_FILENO) >= 0 && !fclose(capture);
}

int main(int argc, char **argv) {
  const bool only_each = argc > 2 && !strcmp(argv[1], "--each");
  const int  first     = only_each ? 2 : 1;

  if (argc < 2 || (argv[first][0] != '/' && strcmp(argv[first], "--once") != 0)) {
    fprintf(stderr, "usage: %s [--each] RESOURCE [SUBSTRING]\n       %s --once [SUBSTRING]\n", argv[0], argv[0]);
    return 2;
  }
  area     = basename(argv[0]);
  resource = argv[first];
  tests_select(*resource == '/', !only_each, argc > first + 1 ? argv[first + 1] : "");

  // Errors that have no Ceed return their code.
  setenv("CEED_ERROR_HANDLER", "return", 1);
  setenv("CEED_JIT_ERROR_ON_FAILURE", "true", 0);
  progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED || chdir(TEST_SOURCE_ROOT) || !output_capture()) {
    perror(argv[0]);
    return 2;
  }
  while (progress->next_test < num_tests) worker_supervise();
  return progress->num_failed > 0;
}
