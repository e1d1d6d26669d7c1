// Between the process that supervises the tests and the code that runs one.
#pragma once

#include "tests/harness/harness.h"

typedef struct {
  const char *name, *file;
  int         line;
  void (*each)(Ceed);
  void (*once)(void);
} Test;

typedef enum { OUTCOME_PASSED, OUTCOME_FAILED, OUTCOME_SKIPPED } Outcome;

// In memory that is shared with the supervisor, so that it outlives a crash.
typedef struct {
  int  next_test, num_failed;
  char note[1024], reason[4096];
} Progress;

extern Progress *progress;

// Runs a test on `resource`, leaving the reason for a failure or a skip in `progress`.
Outcome test_run(const Test *test, const char *resource);
