// Host allocation and the scratch pool.
#include "interface/core/ceed.h"
#include "tests/harness/harness.h"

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
