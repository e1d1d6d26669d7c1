// The backend's own threads, and the caller's.
#include <dirent.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "tests/cpu/problem.h"
#include "tests/cpu/qfunctions.h"

static const Problem problems[] = {
    {3, 3, 4, CEED_GAUSS, 3, 61, CEED_EVAL_GRAD, .is_blocked = false},
    {3, 6, 6, CEED_GAUSS_LOBATTO, 1, 17, CEED_EVAL_INTERP | CEED_EVAL_GRAD, .is_blocked = false},
    {2, 2, 3, CEED_GAUSS, 2, 300, CEED_EVAL_INTERP, SIGNED, .is_blocked = true, .is_shuffled = true},
    {0, 20, 14, CEED_GAUSS, 1, 45, CEED_EVAL_INTERP | CEED_EVAL_CURL, TRIDIAGONAL, .is_blocked = false},
};

static void threads_require(void) {
#ifndef _OPENMP
  SKIP("the build has no OpenMP");
#endif
}

TEST_ONCE(threads_match_one_thread_and_repeat_bit_for_bit) {
  threads_require();
  Ceed serial = test_ceed("/cpu/self");
  for (int threads = 2; threads <= 5; threads += 3) {
    Ceed ceed = test_ceed(threads == 2 ? "/cpu/self:threads=2" : "/cpu/self:threads=5");
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
      for (Work work = APPLY; work <= MATRIX; work++) {
        test_note("%d threads, problem %zu, work %d", threads, i, work);
        CeedOperator op    = problem_create(ceed, problems[i]);
        const Result first = operator_result(op, work, 1);
        CHECK(operator_fused_info(op)->block_threads == threads);
        results_check_near(first, problem_result(serial, problems[i], work));
        CHECK(!memcmp(first.values, operator_result(op, work, 1).values, first.length * sizeof *first.values));
        CHECK(!memcmp(first.values, problem_result(ceed, problems[i], work).values, first.length * sizeof *first.values));
        CHECK_OK(CeedOperatorDestroy(&op));
      }
    }
  }
}

// With teams turned off, one thread takes the other workers' parts from their ends.
static Result result_of_one_thread(CeedOperator op) {
  Result result = {0};
#ifdef _OPENMP
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
  result = operator_result(op, APPLY, 1);
  omp_set_max_active_levels(levels);
#endif
  (void)op;
  return result;
}

// The parts meet all others, or only their neighbours, in runs that are single, aligned or staggered.
TEST_ONCE(the_result_is_the_same_whichever_thread_takes_a_part) {
  threads_require();
  for (int kind = 0; kind < 10; kind++) {
    Problem problem     = {3, 2, 5, CEED_GAUSS, 1 + kind / 5 * 2, 2001, CEED_EVAL_INTERP, .band = kind % 5 ? 40 : 0};
    problem.is_shuffled = kind % 5 == 1;
    problem.grain       = kind % 5 < 3 ? 1 : 6;
    problem.has_huddles = kind % 5 == 4;
    test_note("kind %d", kind);
    CeedOperator op    = problem_create(test_ceed(kind % 3 ? "/cpu/self:threads=2" : "/cpu/self:threads=3"), problem);
    const Result first = result_of_one_thread(op);
    results_check_near(first, problem_result(test_ceed("/cpu/self"), problem, APPLY));
    for (int i = 0; i < 10; i++) CHECK(!memcmp(first.values, operator_result(op, APPLY, 1).values, first.length * sizeof *first.values));
    CHECK_OK(CeedOperatorDestroy(&op));
  }
}

TEST_ONCE(a_forked_child_and_its_parent_both_go_on_with_threads) {
  enum { PATIENCE_SECONDS = 60 };
  threads_require();
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
  SKIP("ThreadSanitizer allows no threads in a forked child");
#endif
#endif
  CeedOperator op    = problem_create(test_ceed("/cpu/self:threads=2"), problems[0]);
  const Result first = operator_result(op, APPLY, 1);
  const size_t bytes = first.length * sizeof *first.values;
  const pid_t  child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(PATIENCE_SECONDS);
    _exit(memcmp(first.values, operator_result(op, APPLY, 1).values, bytes) != 0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(!memcmp(first.values, operator_result(op, APPLY, 1).values, bytes));
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST_ONCE(a_failed_qfunction_fails_the_call_and_leaves_no_trace) {
  Problem problem         = problems[0];
  Ceed    ceed            = test_ceed("/cpu/self:threads=3");
  problem.failure         = 7;
  CeedOperator         op = problem_create(ceed, problem);
  CeedVector           in, out;
  CeedSize             length;
  CeedQFunctionContext context;
  Mixing              *mixing;
  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, &length, &length));
  CHECK_OK(CeedVectorCreate(ceed, length, &in));
  CHECK_OK(CeedVectorCreate(ceed, length, &out));
  CHECK_OK(CeedVectorSetValue(in, 1));
  CHECK_ERROR(CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE), CEED_ERROR_BACKEND, "returned the error 7");
  CHECK_ERROR(CeedOperatorLinearAssembleDiagonal(op, out, CEED_REQUEST_IMMEDIATE), CEED_ERROR_BACKEND, "returned the error 7");
  CHECK_OK(CeedOperatorGetContext(op, &context));
  CHECK_OK(CeedQFunctionContextGetData(context, CEED_MEM_HOST, &mixing));
  mixing->failure = 0;
  CHECK_OK(CeedQFunctionContextRestoreData(context, &mixing));
  CHECK_OK(CeedQFunctionContextDestroy(&context));
  results_check_near(operator_result(op, APPLY, 1), problem_result(test_ceed("/cpu/self/ref"), problems[0], APPLY));
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
  CHECK_OK(CeedOperatorDestroy(&op));
}

TEST_ONCE(callers_threads_add_into_one_array) {
  enum { CALLERS = 4, ROUNDS = 200 };
  threads_require();
  CeedOperator ops[CALLERS];
  CeedVector   ins[CALLERS], outs[CALLERS];
  CeedSize     length;
  Result       sum = {0}, once = {0};
  int          errors = 0;
  for (int i = 0; i < CALLERS; i++) {
    Ceed ceed = test_ceed(i % 2 ? "/cpu/self" : "/cpu/self:threads=2");
    ops[i]    = problem_create(ceed, (Problem){2, 3, 3, CEED_GAUSS, 2, 33, CEED_EVAL_INTERP, .is_blocked = false});
    CHECK_OK(CeedOperatorGetActiveVectorLengths(ops[i], &length, &length));
    if (!i)
      sum = (Result){test_allocate(length, sizeof(CeedScalar)), length}, once = (Result){test_allocate(length, sizeof(CeedScalar)), length};
    CHECK_OK(CeedVectorCreate(ceed, length, &ins[i]));
    CHECK_OK(CeedVectorSetValue(ins[i], 1));
    CHECK_OK(CeedVectorCreate(ceed, length, &outs[i]));
    CHECK_OK(CeedVectorSetArray(outs[i], CEED_MEM_HOST, CEED_USE_POINTER, once.values));
    CHECK_OK(CeedOperatorApply(ops[i], ins[i], outs[i], CEED_REQUEST_IMMEDIATE));
    CHECK_OK(CeedVectorSetArray(outs[i], CEED_MEM_HOST, CEED_USE_POINTER, sum.values));
  }
  CeedPragmaOMP(parallel for num_threads(CALLERS) reduction(| : errors))
  for (int i = 0; i < CALLERS; i++) {
    for (int round = 0; round < ROUNDS; round++) errors |= CeedOperatorApplyAdd(ops[i], ins[i], outs[i], CEED_REQUEST_IMMEDIATE);
  }
  CHECK_OK(errors);
  for (CeedSize i = 0; i < length; i++) once.values[i] *= CALLERS * ROUNDS;
  results_check_near(sum, once);
  for (int i = 0; i < CALLERS; i++) {
    CHECK_OK(CeedVectorDestroy(&ins[i]));
    CHECK_OK(CeedVectorDestroy(&outs[i]));
    CHECK_OK(CeedOperatorDestroy(&ops[i]));
  }
}

TEST_ONCE(long_vectors_are_shared_among_threads) {
  enum { LENGTH = 100003 };
  Ceed        ceed = test_ceed("/cpu/self:threads=3");
  CeedScalar *x = test_allocate(LENGTH, sizeof *x), *y = test_allocate(LENGTH, sizeof *y), norm;
  CeedVector  x_vector, y_vector;
  double      sum = 0, squares = 0;
  for (int i = 0; i < LENGTH; i++) x[i] = (CeedScalar)(i % 11 - 5);
  x[LENGTH - 1] = -9;
  CHECK_OK(CeedVectorCreate(ceed, LENGTH, &x_vector));
  CHECK_OK(CeedVectorSetArray(x_vector, CEED_MEM_HOST, CEED_USE_POINTER, x));
  CHECK_OK(CeedVectorCreate(ceed, LENGTH, &y_vector));
  CHECK_OK(CeedVectorSetArray(y_vector, CEED_MEM_HOST, CEED_USE_POINTER, y));
  CHECK_OK(CeedVectorSetValue(y_vector, 1));
  CHECK_OK(CeedVectorSetValueStrided(y_vector, 1, -1, 2, 4));
  CHECK_OK(CeedVectorAXPY(y_vector, 2, x_vector));
  CHECK_OK(CeedVectorPointwiseMult(y_vector, y_vector, x_vector));
  for (int i = 0; i < LENGTH; i++) {
    CHECK(y[i] == ((i % 2 ? 4 : 1) + 2 * x[i]) * x[i]);
    sum += fabs(x[i]), squares += x[i] * x[i];
  }
  CHECK(!CeedVectorNorm(x_vector, CEED_NORM_1, &norm) && norm == sum);
  CHECK(!CeedVectorNorm(x_vector, CEED_NORM_MAX, &norm) && norm == 9);
  CHECK_OK(CeedVectorNorm(x_vector, CEED_NORM_2, &norm));
  CHECK_NEAR(norm, sqrt(squares), TEST_TOLERANCE);
  CHECK_OK(CeedVectorDestroy(&x_vector));
  CHECK_OK(CeedVectorDestroy(&y_vector));
}

static int threads_count(void) {
  DIR *folder = opendir("/proc/self/task");
  int  count  = 0;
  CHECK(folder);
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

// An odd vector length sends an operator down the staged route, whose contractions may go to OpenBLAS.
TEST_ONCE(staged_contractions_match_plain_loops_and_start_no_thread) {
  const Problem staged[] = {{0, 70, 66, CEED_GAUSS, 2, 69, CEED_EVAL_INTERP | CEED_EVAL_CURL, .vector_length = 7},
                            {3, 8, 9, CEED_GAUSS, 2, 5, CEED_EVAL_GRAD, .vector_length = 7}};
  for (int allows_blas = 0; allows_blas < 2; allows_blas++) {
    if (allows_blas) setenv("OPENBLAS_NUM_THREADS", "1", 1);
    for (size_t i = 0; i < sizeof staged / sizeof *staged; i++) {
      const Result truth  = problem_result(test_ceed("/cpu/self/ref"), staged[i], APPLY);
      const int    before = threads_count();
      results_check_near(problem_result(test_ceed("/cpu/self"), staged[i], APPLY), truth);
      CHECK(threads_count() <= before);
      results_check_near(problem_result(test_ceed("/cpu/self:threads=3"), staged[i], APPLY), truth);
    }
  }
}
