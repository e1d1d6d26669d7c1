// Running out of memory at every step of programs that use no operator.
#include "interface/core/ceed.h"
#include "tests/robustness/watch.h"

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
    fault_arm(FAULT_HOST_ALLOCATION, n);
    CHECK(program_run() == 10);
  } while (!fault_is_pending());
  fault_arm(FAULT_HOST_ALLOCATION, 0);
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
    fault_arm(FAULT_HOST_ALLOCATION, n);
    CHECK_NEAR(bases_run(ceed), 8 + 1 / 6.0, TEST_TOLERANCE);
    CHECK(ceed->object.ref_count == 1);
  } while (!fault_is_pending());
  fault_arm(FAULT_HOST_ALLOCATION, 0);
  CHECK(n > 30);
}

TEST(a_start_that_ran_out_of_memory_can_be_repeated) {
  int n = 0;

  do {
    Ceed own;

    test_note("allocation %d fails", ++n);
    fault_arm(FAULT_HOST_ALLOCATION, n);
    RETRY(CeedInit(test_resource(), &own));
    CHECK_OK(CeedDestroy(&own));
  } while (!fault_is_pending());
  fault_arm(FAULT_HOST_ALLOCATION, 0);
  CHECK(n > 2);
}
