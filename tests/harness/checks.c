// Runs one test: its checks, and the things it borrows until it ends.
#include <ftw.h>
#include <setjmp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/harness/runner.h"

typedef struct Loan {
  struct Loan *earlier;
  Ceed         ceed;
  void        *memory;
} Loan;

static jmp_buf     test_end;
static Outcome     outcome;
static Loan       *loans;
static Ceed        newest_ceed;
static const char *current_resource;
static char        folder[PATH_MAX];
static uint64_t    random_state;

static _Noreturn void test_leave(Outcome how) {
  outcome = how;
  longjmp(test_end, 1);
}

void test_fail(const char *file, int line, const char *format, ...) {
  const int used = snprintf(progress->reason, sizeof progress->reason, "%s:%d: ", file, line);
  va_list   args;

  va_start(args, format);
  vsnprintf(progress->reason + used, sizeof progress->reason - used, format, args);
  va_end(args);
  test_leave(OUTCOME_FAILED);
}

void test_skip(const char *why) {
  snprintf(progress->reason, sizeof progress->reason, "%s", why);
  test_leave(OUTCOME_SKIPPED);
}

void test_skip_missing(const char *what) {
  const char *ci = getenv("CI");

  snprintf(progress->reason, sizeof progress->reason, "%s is missing; `make deps` installs it", what);
  test_leave(ci && !strcmp(ci, "true") ? OUTCOME_FAILED : OUTCOME_SKIPPED);
}

void test_note(const char *format, ...) {
  va_list args;

  va_start(args, format);
  vsnprintf(progress->note, sizeof progress->note, format, args);
  va_end(args);
}

void test_check_code(const char *file, int line, const char *call, int code, int expected, const char *phrase) {
  const char *message = "";

  if (!code && !expected) return;
  if (code && newest_ceed) CeedGetErrorMessage(newest_ceed, &message);
  if (code != expected) test_fail(file, line, "%s returned %d, not %d\n%s", call, code, expected, message);
  if (phrase) test_check_contains(file, line, message, phrase);
  if (newest_ceed) CeedResetErrorMessage(newest_ceed, &message);
}

void test_check_near(const char *file, int line, const char *a_text, const char *b_text, double a, double b, double tolerance) {
  if (a == b || (isfinite(a - b) && fabs(a - b) <= tolerance * fmax(1, fmax(fabs(a), fabs(b))))) return;
  test_fail(file, line, "%s is %.17g, but %s is %.17g (tolerance %g)", a_text, a, b_text, b, tolerance);
}

void test_check_contains(const char *file, int line, const char *text, const char *phrase) {
  if (!text || !strstr(text, phrase)) test_fail(file, line, "\"%s\" is not in:\n%s", phrase, text ? text : "(NULL)");
}

static Loan *loan_add(void) {
  Loan *loan = calloc(1, sizeof *loan);

  CHECK(loan);
  loan->earlier = loans;
  return loans  = loan;
}

const char *test_resource(void) { return current_resource; }

Ceed test_ceed(const char *resource) {
  Loan *loan = loan_add();

  if (CeedInit(resource, &loan->ceed)) {
    loan->ceed = NULL;
    if (!strncmp(resource, "/gpu", 4)) SKIP("no such GPU");
    if (!strncmp(resource, "/cpu/opencl", 11) || !strncmp(resource, "/cpu/sycl", 9)) SKIP_MISSING("an OpenCL CPU device");
    FAIL("CeedInit refused %s", resource);
  }
  CeedSetErrorHandler(loan->ceed, CeedErrorStore);
  return newest_ceed = loan->ceed;
}

void *test_allocate(size_t count, size_t unit) {
  Loan *loan = loan_add();

  loan->memory = calloc(count ? count : 1, unit);
  CHECK(loan->memory);
  return loan->memory;
}

// The supervisor has made stdout and stderr one file, opened for appending.
const char *test_output(void) {
  static char text[1 << 20];

  fflush(stdout);
  fflush(stderr);
  const ssize_t length = pread(STDOUT_FILENO, text, sizeof text - 1, 0);

  if (length < 0 || ftruncate(STDOUT_FILENO, 0)) return "the test's output could not be read";
  text[length] = '\0';
  return text;
}

const char *test_folder(void) {
  if (!*folder) {
    snprintf(folder, sizeof folder, "%s/sumfact-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    CHECK(mkdtemp(folder));
  }
  return folder;
}

static int entry_remove(const char *path, CEED_UNUSED const struct stat *status, CEED_UNUSED int type, CEED_UNUSED struct FTW *walk) {
  return remove(path);
}

void test_seed(uint64_t seed) { random_state = seed; }

// SplitMix64.
static uint64_t random_bits(void) {
  uint64_t bits = random_state += 0x9e3779b97f4a7c15;

  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

CeedScalar test_random(void) { return (CeedScalar)(ldexp((double)(random_bits() >> 11), -52) - 1); }

CeedScalar *test_random_array(size_t count) {
  CeedScalar *values = test_allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = test_random();
  return values;
}

CeedInt test_random_int(CeedInt low, CeedInt high) {
  return (CeedInt)(low + (int64_t)(random_bits() % (uint64_t)((int64_t)high - low + 1)));
}

static void loans_return(void) {
  while (loans) {
    Loan *loan = loans;

    if (loan->ceed && CeedDestroy(&loan->ceed) && outcome == OUTCOME_PASSED) {
      outcome = OUTCOME_FAILED;
      strcpy(progress->reason, "the test's Ceed could not be destroyed");
    }
    loans = loan->earlier;
    free(loan->memory);
    free(loan);
  }
  if (*folder) nftw(folder, entry_remove, 16, FTW_DEPTH | FTW_PHYS);
  *folder     = '\0';
  newest_ceed = NULL;
}

Outcome test_run(const Test *test, const char *resource) {
  current_resource = resource;
  outcome          = OUTCOME_PASSED;
  *progress->note = *progress->reason = '\0';
  test_seed(1);
  if (!setjmp(test_end)) {
    if (test->each)
      test->each(test_ceed(resource));
    else
      test->once();
  }
  loans_return();
  return outcome;
}
