// A restriction's getters, arrays, views and references, and the mistakes that it refuses.
#include "tests/vector/samples.h"

static const CeedInt chain[] = {0, 1, 1, 2, 2, 3};

static int create_chain(Ceed ceed, CeedInt num_comp, CeedInt comp_stride, CeedSize l_size, CeedElemRestriction *rstr) {
  return CeedElemRestrictionCreate(ceed, 3, 2, num_comp, comp_stride, l_size, CEED_MEM_HOST, CEED_COPY_VALUES, chain, rstr);
}

TEST(a_restriction_describes_itself) {
  CeedElemRestriction rstr, copy = NULL;
  CeedInt             layout[3];
  Ceed                owner;
  CHECK_OK(create_chain(ceed, 2, 4, 9, &rstr));
  CHECK_GET(CeedInt, 3, CeedElemRestrictionGetNumElements, rstr);
  CHECK_GET(CeedInt, 2, CeedElemRestrictionGetElementSize, rstr);
  CHECK_GET(CeedInt, 2, CeedElemRestrictionGetNumComponents, rstr);
  CHECK_GET(CeedInt, 4, CeedElemRestrictionGetCompStride, rstr);
  CHECK_GET(CeedInt, 3, CeedElemRestrictionGetNumBlocks, rstr);
  CHECK_GET(CeedInt, 1, CeedElemRestrictionGetBlockSize, rstr);
  CHECK_GET(CeedSize, 9, CeedElemRestrictionGetLVectorSize, rstr);
  CHECK_GET(CeedSize, 12, CeedElemRestrictionGetFlopsEstimate, rstr, CEED_TRANSPOSE);
  CHECK_GET(bool, false, CeedElemRestrictionIsStrided, rstr);
  CHECK_OK(CeedElemRestrictionGetELayout(rstr, layout));
  CHECK(!memcmp(layout, resource_has_device() ? (CeedInt[]){1, 6, 2} : (CeedInt[]){1, 2, 4}, sizeof layout));
  CHECK_ERROR(CeedElemRestrictionGetLLayout(rstr, layout), CEED_ERROR_MINOR, "strided");
  CHECK_ERROR(CeedElemRestrictionGetNumPoints(rstr, layout), CEED_ERROR_INCOMPATIBLE, "AtPoints");
  CHECK_OK(CeedElemRestrictionGetCeed(rstr, &owner));
  CHECK(owner == ceed && CeedElemRestrictionReturnCeed(rstr) == ceed);
  CHECK_OK(CeedDestroy(&owner));

  CHECK_OK(CeedElemRestrictionReferenceCopy(rstr, &copy));
  CHECK_OK(CeedElemRestrictionSetNumViewTabs(rstr, 1));
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_GET(CeedInt, 1, CeedElemRestrictionGetNumViewTabs, copy);
  CHECK_VIEW(CeedElemRestrictionView(copy, stdout),
             "  CeedElemRestriction from (9, 2) to 3 elements with 2 nodes each and component stride 4\n");
  CHECK_OK(CeedElemRestrictionReference(copy));
  rstr = copy;
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_OK(CeedElemRestrictionDestroy(&copy));
}

// MFEM's cache hands such a restriction to coefficients that it has laid out itself.
TEST(backend_strides_of_one_component_put_the_node_fastest) {
  CeedElemRestriction restriction;
  CeedInt             layout[3];
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, 1000, 4, 1, 4000, CEED_STRIDES_BACKEND, &restriction));
  CHECK_OK(CeedElemRestrictionGetLLayout(restriction, layout));
  CHECK(layout[0] == 1 && layout[2] == 4);
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
}

TEST(counts_above_two_billion_are_exact) {
  const CeedSize      size = (CeedSize)2000000001 * 27 * 3;
  CeedElemRestriction rstr;
  CHECK_OK(CeedElemRestrictionCreateBlockedStrided(ceed, 2000000001, 27, 8, 3, size, (CeedInt[]){1, 27, 81}, &rstr));
  CHECK_GET(CeedSize, size + (CeedSize)7 * 81, CeedElemRestrictionGetEVectorSize, rstr);
  CHECK_VIEW(CeedElemRestrictionView(rstr, stdout),
             "Blocked CeedElemRestriction from (162000000081, 3) to 2000000001 elements with 27 nodes each and strides [1, 27, 81]\n");
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_OK(create_chain(ceed, 3, INT32_MAX, 2 * (CeedSize)INT32_MAX + 4, &rstr));
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_ERROR(create_chain(ceed, 3, INT32_MAX, 2 * (CeedSize)INT32_MAX + 3, &rstr), CEED_ERROR_DIMENSION, "offset 5 (3)");
}

TEST(arrays_are_lent_under_a_lock_in_blocked_order) {
  const bool          signs[] = {0, 1, 1, 0, 0, 1}, *orients;
  const CeedInt      *offsets;
  const CeedInt8     *none;
  CeedElemRestriction rstr;
  CHECK_OK(CeedElemRestrictionCreateBlockedOriented(ceed, 3, 2, 2, 1, 1, 4, CEED_MEM_HOST, CEED_USE_POINTER, chain, signs, &rstr));
  CHECK_GET(CeedSize, 16, CeedElemRestrictionGetFlopsEstimate, rstr, CEED_TRANSPOSE);
  CHECK_OK(CeedElemRestrictionGetOffsets(rstr, CEED_MEM_HOST, &offsets));
  CHECK_OK(CeedElemRestrictionGetOrientations(rstr, CEED_MEM_HOST, &orients));
  CHECK_OK(CeedElemRestrictionGetCurlOrientations(rstr, CEED_MEM_HOST, &none));
  CHECK(!memcmp(offsets, (CeedInt[]){0, 1, 1, 2, 2, 2, 3, 3}, 8 * sizeof *offsets));
  CHECK(!memcmp(orients, (bool[]){0, 1, 1, 0, 0, 0, 1, 1}, 8 * sizeof *orients) && !none);
  CHECK_OK(CeedElemRestrictionRestoreCurlOrientations(rstr, &none));
  CHECK_OK(CeedElemRestrictionRestoreOrientations(rstr, &orients));
  CHECK_ERROR(CeedElemRestrictionDestroy(&rstr), CEED_ERROR_ACCESS,
              "Cannot destroy CeedElemRestriction, a process has read access to the offset data");
  CHECK_OK(CeedElemRestrictionRestoreOffsets(rstr, &offsets));
  CHECK(!offsets && !orients);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(a_refused_owned_array_stays_with_the_client) {
  CeedInt            *offsets = memcpy(malloc(sizeof chain), chain, sizeof chain);
  CeedInt8           *triples = calloc(18, 1);
  CeedElemRestriction rstr;
  CHECK_ERROR(CeedElemRestrictionCreateCurlOriented(ceed, 3, 2, 1, 1, 3, CEED_MEM_HOST, CEED_OWN_POINTER, offsets, triples, &rstr),
              CEED_ERROR_DIMENSION, "offset 5 (3), node 1 of element 2");
  CHECK_OK(CeedElemRestrictionCreateCurlOriented(ceed, 3, 2, 1, 1, 4, CEED_MEM_HOST, CEED_OWN_POINTER, offsets, triples, &rstr));
  CHECK_GET(CeedSize, 30, CeedElemRestrictionGetFlopsEstimate, rstr, CEED_NOTRANSPOSE);
  const CeedInt8 *lent;
  CHECK_OK(CeedElemRestrictionGetCurlOrientations(rstr, CEED_MEM_HOST, &lent));
  CHECK(lent == triples);
  CHECK_OK(CeedElemRestrictionRestoreCurlOrientations(rstr, &lent));
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(offsets_on_a_device_are_checked_and_used) {
  CeedElemRestriction source, rstr;
  const CeedInt      *offsets;
  CHECK_OK(create_chain(ceed, 1, 1, 4, &source));
  if (resource_has_device()) {
    CeedVector mult = vector_from(ceed, 4, NULL);
    CHECK_OK(CeedElemRestrictionGetOffsets(source, CEED_MEM_DEVICE, &offsets));
    for (CeedCopyMode mode = CEED_COPY_VALUES; mode <= CEED_USE_POINTER; mode++) {
      CHECK_ERROR(CeedElemRestrictionCreate(ceed, 3, 2, 1, 1, 3, CEED_MEM_DEVICE, mode, offsets, &rstr), CEED_ERROR_DIMENSION, "5 (3)");
      CHECK_OK(CeedElemRestrictionCreate(ceed, 3, 2, 1, 1, 4, CEED_MEM_DEVICE, mode, offsets, &rstr));
      CHECK_OK(CeedElemRestrictionGetMultiplicity(rstr, mult));
      CHECK_VECTOR(mult, 1, 2, 2, 1);
      CHECK_OK(CeedElemRestrictionDestroy(&rstr));
    }
    CHECK_OK(CeedElemRestrictionRestoreOffsets(source, &offsets));
    DESTROY_VECTORS(mult);
  } else {
    CHECK_ERROR(CeedElemRestrictionGetOffsets(source, CEED_MEM_DEVICE, &offsets), CEED_ERROR_BACKEND, "Can only provide HOST memory");
    CHECK_ERROR(CeedElemRestrictionCreate(ceed, 3, 2, 1, 1, 4, CEED_MEM_DEVICE, CEED_USE_POINTER, chain, &rstr), CEED_ERROR_BACKEND,
                "Can only set HOST memory");
  }
  CHECK_OK(CeedElemRestrictionDestroy(&source));
}

TEST(one_bad_offset_among_many_is_found) {
  CeedInt            *offsets = test_allocate(1000, sizeof *offsets);
  CeedElemRestriction rstr;
  offsets[700] = -1;
  CHECK_ERROR(CeedElemRestrictionCreate(ceed, 125, 8, 1, 1, PTRDIFF_MAX, CEED_MEM_HOST, CEED_USE_POINTER, offsets, &rstr),
              CEED_ERROR_DIMENSION, "offset 700 (-1), node 4 of element 87");
}

TEST(impossible_sizes_and_strides_are_refused) {
  const CeedInt       dense[] = {1, 2, 2};
  CeedElemRestriction rstr    = NULL;
  CHECK_ERROR(create_chain(ceed, 0, 1, 4, &rstr), CEED_ERROR_DIMENSION, "components must be at least 1, not 0");
  CHECK_ERROR(create_chain(ceed, 2, 0, 8, &rstr), CEED_ERROR_DIMENSION, "stride must be at least 1");
  CHECK_ERROR(create_chain(ceed, 2, 9, 8, &rstr), CEED_ERROR_DIMENSION, "offset 0 (0)");
  CHECK_ERROR(create_chain(ceed, 1, 1, -4, &rstr), CEED_ERROR_DIMENSION, "is -4");
  CHECK_ERROR(create_chain(ceed, 1, 1, 4, NULL), CEED_ERROR_MINOR, "rstr");
  CHECK_ERROR(create_chain(NULL, 1, 1, 4, &rstr), CEED_ERROR_MINOR, "");
  CHECK_ERROR(CeedElemRestrictionCreate(ceed, 3, 2, 1, 1, 4, CEED_MEM_HOST, CEED_COPY_VALUES, NULL, &rstr), CEED_ERROR_MINOR, "offsets");
  CHECK_ERROR(CeedElemRestrictionCreateOriented(ceed, 3, 2, 1, 1, 4, CEED_MEM_HOST, CEED_COPY_VALUES, chain, NULL, &rstr), CEED_ERROR_MINOR,
              "orients");
  CHECK_ERROR(CeedElemRestrictionCreateStrided(ceed, -1, 2, 1, 6, dense, &rstr), CEED_ERROR_DIMENSION, "is -1");
  CHECK_ERROR(CeedElemRestrictionCreateStrided(ceed, 3, 0, 1, 6, dense, &rstr), CEED_ERROR_DIMENSION, "size must be at least 1, not 0");
  CHECK_ERROR(CeedElemRestrictionCreateStrided(ceed, 3, 2, 1, 5, dense, &rstr), CEED_ERROR_DIMENSION, "5 is less than the 6");
  CHECK_ERROR(CeedElemRestrictionCreateStrided(ceed, INT32_MAX, INT32_MAX, INT32_MAX, 6, dense, &rstr), CEED_ERROR_DIMENSION, "overflow");
  CHECK_ERROR(CeedElemRestrictionCreateBlockedStrided(ceed, 3, 2, 0, 1, 6, dense, &rstr), CEED_ERROR_DIMENSION, "Block size");
  CHECK(!rstr);
}

TEST(a_refused_apply_changes_nothing_and_holds_no_lock) {
  CeedElemRestriction rstr;
  CeedVector          l = VECTOR(ceed, 1, 2, 3, 4), e = VECTOR(ceed, 7, 7, 7, 7, 7, 7), unset = vector_from(ceed, 4, NULL);
  CeedRequest *const  now = CEED_REQUEST_IMMEDIATE;
  const CeedScalar   *held;
  CHECK_OK(create_chain(ceed, 1, 1, 4, &rstr));
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, e, l, now), CEED_ERROR_DIMENSION, "length 4, but the restriction needs");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, e, e, now), CEED_ERROR_ACCESS, "also the input");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, unset, e, now), CEED_ERROR_BACKEND, "valid");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_TRANSPOSE, e, unset, now), CEED_ERROR_BACKEND, "valid");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, CEED_VECTOR_NONE, e, now), CEED_ERROR_MINOR, "CEED_VECTOR_NONE");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, NULL, now), CEED_ERROR_MINOR, "ru");
  CHECK_ERROR(CeedElemRestrictionApply(rstr, (CeedTransposeMode)2, l, e, now), CEED_ERROR_MINOR, "CeedTransposeMode");
  CHECK_ERROR(CeedElemRestrictionApplyBlock(rstr, 3, CEED_NOTRANSPOSE, l, e, now), CEED_ERROR_DIMENSION, "no block 3");
  CHECK_ERROR(CeedElemRestrictionApplyBlock(rstr, 0, CEED_NOTRANSPOSE, l, e, now), CEED_ERROR_DIMENSION, "exactly 2");
  CHECK_OK(CeedVectorGetArrayRead(e, CEED_MEM_HOST, &held));
  CHECK_ERROR(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, e, now), CEED_ERROR_ACCESS, "Cannot grant CeedVector array access");
  CHECK_OK(CeedVectorRestoreArrayRead(e, &held));
  CHECK_VECTOR(e, 7, 7, 7, 7, 7, 7);
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, e, now));
  CHECK_VECTOR(e, 1, 2, 2, 3, 3, 4);
  DESTROY_VECTORS(l, e, unset);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST_ONCE(the_sentinel_answers_zeros_and_is_never_freed) {
  CeedElemRestriction copy = NULL;
  CeedVector          l;
  CHECK_OK(CeedElemRestrictionReferenceCopy(CEED_ELEMRESTRICTION_NONE, &copy));
  CHECK_GET(CeedInt, 0, CeedElemRestrictionGetNumBlocks, copy);
  CHECK_GET(CeedSize, 0, CeedElemRestrictionGetEVectorSize, copy);
  CHECK_GET(CeedSize, 0, CeedElemRestrictionGetFlopsEstimate, copy, CEED_TRANSPOSE);
  CHECK_ERROR(CeedElemRestrictionCreateVector(copy, &l, NULL), CEED_ERROR_MINOR, "");
  CHECK_OK(CeedElemRestrictionDestroy(&copy));
  CHECK(!copy);
}
