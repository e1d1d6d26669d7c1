// Host allocation, the scratch pool, and running out of memory at every step of a program.
#include "interface/core/ceed.h"
#include "tests/harness/harness.h"

// The linker sends the library's allocations here. The one that brings this to zero fails.
static _Thread_local int allocations_left;

static bool allocation_fails(void) { return allocations_left > 0 && --allocations_left == 0; }

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_calloc(size_t count, size_t unit);
void *__real_realloc(void *block, size_t bytes);
int   __real_posix_memalign(void **block, size_t alignment, size_t bytes);

void *__wrap_calloc(size_t count, size_t unit) { return allocation_fails() ? NULL : __real_calloc(count, unit); }
void *__wrap_realloc(void *block, size_t bytes) { return allocation_fails() ? NULL : __real_realloc(block, bytes); }
int   __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    return allocation_fails() ? 1 : __real_posix_memalign(block, alignment, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

#define RETRY(call)                 \
  do {                              \
    if (call) {                     \
      CHECK(allocations_left == 0); \
      CHECK_OK(call);               \
    }                               \
  } while (0)

static CeedScalar program_run(void) {
  CeedScalar    values[4] = {1, 2, 3, 4}, sum, *scratch;
  Ceed          ceed;
  CeedVector    u, v;
  CeedQFunction qf;

  RETRY(CeedInit("/cpu/self/ref", &ceed));
  CHECK_OK(CeedSetErrorHandler(ceed, CeedErrorReturn));
  RETRY(CeedAddJitDefine(ceed, "A"));
  RETRY(scratch_take(ceed, 10, &scratch));
  scratch_return(ceed, scratch);
  RETRY(CeedVectorCreate(ceed, 4, &u));
  RETRY(CeedGetWorkVector(ceed, 4, &v));
  RETRY(CeedVectorSetArray(u, CEED_MEM_HOST, CEED_COPY_VALUES, values));
  RETRY(CeedQFunctionCreateIdentity(ceed, 2, CEED_EVAL_NONE, CEED_EVAL_NONE, &qf));
  RETRY(CeedQFunctionApply(qf, 2, &u, &v));
  RETRY(CeedVectorNorm(v, CEED_NORM_1, &sum));
  CHECK_OK(CeedRestoreWorkVector(ceed, &v));
  CHECK_OK(CeedVectorDestroy(&u));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  CHECK(ceed->object.ref_count == 1);
  CHECK_OK(CeedDestroy(&ceed));
  return sum;
}

TEST_ONCE(a_call_that_ran_out_of_memory_can_be_repeated) {
  int n = 0;

  do {
    test_note("allocation %d fails", ++n);
    allocations_left = n;
    CHECK(program_run() == 10);
  } while (allocations_left == 0);
  allocations_left = 0;
  CHECK(n > 15);
}

TEST_ONCE(host_blocks_are_aligned_zeroed_and_resized) {
  int  *aligned, *zeroed;
  char *text;

  CHECK_OK(CeedMalloc(3, &aligned));
  CHECK_OK(CeedCalloc(3, &zeroed));
  CHECK((uintptr_t)aligned % CEED_ALIGN == 0 && zeroed[2] == 0);
  zeroed[2] = 7;
  CHECK_OK(CeedRealloc(2000000, &zeroed));
  CHECK_ERROR(CeedRealloc(SIZE_MAX / 2, &zeroed), CEED_ERROR_MAJOR, "");
  CHECK_ERROR(CeedMalloc((size_t)1 << 50, &aligned), CEED_ERROR_MAJOR, "");
  CHECK_OK(CeedStringAllocCopy("text", &text));
  CHECK(zeroed[2] == 7 && !strcmp(text, "text"));
  CHECK_OK(CeedFree(&text));
  CHECK(!text);
  free(aligned);
  free(zeroed);
}

TEST(scratch_blocks_are_distinct_and_reused) {
  CeedScalar *small, *large, *again;

  CHECK_OK(scratch_take(ceed, 1000, &large));
  CHECK_OK(scratch_take(ceed, 10, &small));
  CHECK(small != large);
  scratch_return(ceed, small);
  scratch_return(ceed, large);
  CHECK_OK(scratch_take(ceed, 5, &again));
  CHECK(again == small);
  CHECK_OK(scratch_take(ceed, 5, &again));
  CHECK(again == large);
  CHECK_ERROR(scratch_take(ceed, PTRDIFF_MAX, &again), CEED_ERROR_MAJOR, "Out of memory");
  scratch_return(ceed, small);
  scratch_return(ceed, large);
}
