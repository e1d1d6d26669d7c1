// Host allocation, the scratch pool, and running out of memory at every step of a program.
#include "interface/core/ceed.h"
#include "tests/core/allocations.h"

_Thread_local int allocations_left;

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

// Gives the volume of a hexahedron and a tetrahedron, by way of every table that a basis makes late.
static CeedScalar bases_run(Ceed ceed) {
  CeedScalar          a[] = {2, 1, 1, 2}, tau[2], x[4], volume;
  const CeedScalar   *weights;
  const CeedInt      *offsets;
  CeedElemRestriction rstr, copy;
  CeedBasis           hex, tet, projection;
  CeedVector          l, e;

  RETRY(CeedSimultaneousDiagonalization(ceed, a, a, x, tau, 2));
  RETRY(CeedQRFactorization(ceed, a, tau, 2, 2));
  RETRY(CeedElemRestrictionCreateBlocked(ceed, 1, 4, 2, 1, 1, 8, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){0, 1, 2, 3}, &rstr));
  RETRY(CeedElemRestrictionCreateUnsignedCopy(rstr, &copy));
  RETRY(CeedElemRestrictionCreateVector(copy, &l, &e));
  RETRY(CeedElemRestrictionGetMultiplicity(copy, l));
  RETRY(CeedElemRestrictionGetOffsets(copy, CEED_MEM_HOST, &offsets));
  CHECK_OK(CeedElemRestrictionRestoreOffsets(copy, &offsets));
  RETRY(CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, 2, 2, CEED_GAUSS, &hex));
  RETRY(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 1, 1, 3, &tet));
  RETRY(CeedBasisCreateProjection(hex, tet, &projection));
  RETRY(CeedBasisApplyAtPoints(hex, 1, (CeedInt[]){2}, CEED_NOTRANSPOSE, CEED_EVAL_GRAD, l, l, e));
  RETRY(CeedBasisApply(hex, 1, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, CEED_VECTOR_NONE, e));
  CHECK_OK(CeedVectorNorm(e, CEED_NORM_1, &volume));
  CHECK_OK(CeedBasisGetQWeights(tet, &weights));
  for (int i = 0; i < 8; i++) volume += weights[i];
  void *const handles[] = {&rstr, &copy, &hex, &tet, &projection, &l, &e};
  for (int i = 0; i < 7; i++) CHECK_OK(CeedObjectDestroy(handles[i]));
  return volume;
}

TEST_ONCE(restrictions_and_bases_survive_running_out_of_memory) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  int        n    = 0;

  do {
    test_note("allocation %d fails", ++n);
    scratch_trim(ceed);
    allocations_left = n;
    CHECK_NEAR(bases_run(ceed), 8 + 1 / 6.0, TEST_TOLERANCE);
    CHECK(ceed->object.ref_count == 1);
  } while (allocations_left == 0);
  allocations_left = 0;
  CHECK(n > 30);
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
