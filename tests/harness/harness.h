// What a test file uses. The files of one folder under tests/ link into one program, which runs in the repository's root.
//
// A test fails on its first failed check, if it crashes, or if anything was printed that it did not take with test_output.
// A failed check leaves the test by longjmp, so helpers may hold checks, but other threads may not.
#pragma once

#include <ceed.h>
#include <ceed/backend.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sumfact.h>

// TEST(name) { ... } runs on every resource, with a fresh `Ceed ceed` that stores its errors.
#define TEST(name)                       \
  static void test_##name(Ceed);         \
  TEST_REGISTER(name, test_##name, NULL) \
  static void test_##name(CEED_UNUSED Ceed ceed)

// TEST_ONCE(name) { ... } runs once, with no Ceed.
#define TEST_ONCE(name)                  \
  static void test_##name(void);         \
  TEST_REGISTER(name, NULL, test_##name) \
  static void test_##name(void)

#define FAIL(...)     test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(...)    ((__VA_ARGS__) ? (void)0 : FAIL("%s is false", #__VA_ARGS__))
#define CHECK_OK(...) test_check_code(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__), CEED_ERROR_SUCCESS, "")
// The call returns `code`, and the test's Ceed stores a message with `phrase` in it. An error that has no Ceed stores nothing: pass "".
#define CHECK_ERROR(call, code, phrase) test_check_code(__FILE__, __LINE__, #call, (call), code, phrase)
// |a - b| <= tolerance * max(1, |a|, |b|), which no NaN satisfies.
#define CHECK_NEAR(a, b, tolerance)  test_check_near(__FILE__, __LINE__, #a, #b, (a), (b), (tolerance))
#define CHECK_CONTAINS(text, phrase) test_check_contains(__FILE__, __LINE__, (text), (phrase))

// For a test that does not apply to this resource or build, or that needs a GPU.
#define SKIP(why) test_skip(why)
// For a test that needs something which `make deps` installs. With CI=true it fails.
#define SKIP_MISSING(what) test_skip_missing(what)

// Rounding error that a short computation stays under: 1e-12 in double precision, 1e-4 in single.
#define TEST_TOLERANCE (CEED_SCALAR_TYPE == CEED_SCALAR_FP64 ? 1e-12 : 1e-4)

// The resource string of a TEST, with its options.
const char *test_resource(void);
// Makes another Ceed, which stores its errors and is destroyed after the test. The checks read the newest one's messages.
// If the resource is absent, the test is skipped as a TEST on it would be.
Ceed test_ceed(const char *resource);
// What has been printed to stdout and stderr since the test began or last asked. Valid until the next call.
const char *test_output(void);
// Says what the test is doing, such as its random sizes. The last note is shown if the test fails or crashes.
void test_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Zeroed memory that is freed after the test.
void *test_allocate(size_t count, size_t unit);
// An empty folder, the same one throughout the test, which is removed after it.
const char *test_folder(void);
// The folder of the build's outputs, such as "build".
const char *test_build_folder(void);

// Each test starts from the same seed. Reals are uniform in [-1, 1), and integers in [low, high].
void        test_seed(uint64_t seed);
CeedScalar  test_random(void);
CeedScalar *test_random_array(size_t count);  // freed after the test
CeedInt     test_random_int(CeedInt low, CeedInt high);

// What the macros expand to.
#define TEST_REGISTER(name, each, once) \
  __attribute__((constructor)) static void register_##name(void) { test_register(#name, __FILE__, __LINE__, each, once); }
void           test_register(const char *name, const char *file, int line, void (*each)(Ceed), void (*once)(void));
_Noreturn void test_fail(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
_Noreturn void test_skip(const char *why);
_Noreturn void test_skip_missing(const char *what);
void           test_check_code(const char *file, int line, const char *call, int code, int expected, const char *phrase);
void           test_check_near(const char *file, int line, const char *a_text, const char *b_text, double a, double b, double tolerance);
void           test_check_contains(const char *file, int line, const char *text, const char *phrase);
