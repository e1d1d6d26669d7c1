// Restrictions at points, with empty, small and crowded elements.
#include "tests/vector/samples.h"

enum { NUM_COMP = 2 };

// The points are numbered backwards.
static CeedElemRestriction points_create(Ceed ceed, CeedInt num_elem, const CeedInt *counts, CeedInt *total) {
  *total = 0;
  for (CeedInt e = 0; e < num_elem; e++) *total += counts[e];
  CeedInt *offsets = test_allocate(num_elem + 1 + *total, sizeof *offsets);
  offsets[0]       = num_elem + 1;
  for (CeedInt e = 0; e < num_elem; e++) offsets[e + 1] = offsets[e] + counts[e];
  for (CeedInt i = 0; i < *total; i++) offsets[num_elem + 1 + i] = *total - 1 - i;

  CeedElemRestriction rstr;
  CHECK_OK(CeedElemRestrictionCreateAtPoints(ceed, num_elem, *total, NUM_COMP, (CeedSize)*total * NUM_COMP, CEED_MEM_HOST, CEED_COPY_VALUES,
                                             offsets, &rstr));
  return rstr;
}

static void check_points(Ceed ceed, CeedInt num_elem, const CeedInt *counts) {
  CeedInt             total, layout[3];
  CeedElemRestriction rstr = points_create(ceed, num_elem, counts, &total);
  CeedScalar         *u    = test_random_array((CeedSize)total * NUM_COMP);
  CeedVector          l    = vector_from(ceed, (CeedSize)total * NUM_COMP, u), all, sum;
  CHECK_OK(CeedElemRestrictionCreateVector(rstr, &sum, &all));
  CHECK_OK(CeedElemRestrictionGetELayout(rstr, layout));
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_NOTRANSPOSE, l, all, CEED_REQUEST_IMMEDIATE));
  CHECK_OK(CeedVectorSetValue(sum, 0));
  CHECK_OK(CeedElemRestrictionApply(rstr, CEED_TRANSPOSE, all, sum, CEED_REQUEST_IMMEDIATE));

  const CeedScalar *gathered = vector_values(all);
  for (CeedInt e = 0, number = total - 1; e < num_elem; number -= counts[e++]) {
    CeedVector one = vector_from(ceed, counts[e] * NUM_COMP + 1, NULL);
    CeedSize   start;
    CHECK_GET(CeedInt, counts[e], CeedElemRestrictionGetNumPointsInElement, rstr, e);
    CHECK_OK(CeedElemRestrictionGetAtPointsElementOffset(rstr, e, &start));
    CHECK_OK(CeedElemRestrictionApplyAtPointsInElement(rstr, e, CEED_NOTRANSPOSE, l, one, CEED_REQUEST_IMMEDIATE));
    CHECK_OK(CeedElemRestrictionApplyAtPointsInElement(rstr, e, CEED_TRANSPOSE, one, sum, CEED_REQUEST_IMMEDIATE));
    const CeedScalar *packed = vector_values(one);
    for (CeedInt i = 0; i < counts[e] * NUM_COMP; i++) {
      const CeedInt p = i % counts[e], c = i / counts[e];
      CHECK(packed[i] == u[(number - p) * NUM_COMP + c]);
      CHECK(packed[i] == gathered[start + p * layout[0] + c * (layout[1] ? layout[1] : counts[e])]);
    }
    DESTROY_VECTORS(one);
  }
  const CeedScalar *twice = vector_values(sum);
  for (CeedInt i = 0; i < total * NUM_COMP; i++) CHECK(twice[i] == 2 * u[i]);
  DESTROY_VECTORS(l, all, sum);
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
}

TEST(points_go_to_their_elements_and_back) {
  check_points(ceed, 5, (CeedInt[]){0, 3, 5000, 1, 0});
  check_points(ceed, 3, (CeedInt[]){2, 2, 2});
  check_points(ceed, 2, (CeedInt[]){0, 0});
  check_points(ceed, 0, NULL);
}

TEST(a_restriction_at_points_describes_itself) {
  CeedInt             total, least, most;
  CeedElemRestriction rstr  = points_create(ceed, 3, (CeedInt[]){1, 4, 2}, &total);
  CeedElemRestriction same  = points_create(ceed, 3, (CeedInt[]){1, 4, 2}, &total),
                      other = points_create(ceed, 3, (CeedInt[]){2, 4, 1}, &total);
  CHECK_GET(bool, true, CeedElemRestrictionIsAtPoints, rstr);
  CHECK_GET(CeedInt, 7, CeedElemRestrictionGetNumPoints, rstr);
  CHECK_GET(CeedInt, 1, CeedElemRestrictionGetMinPointsInElement, rstr);
  CHECK_GET(CeedInt, 4, CeedElemRestrictionGetMaxPointsInElement, rstr);
  CHECK_OK(CeedElemRestrictionGetMinMaxPointsInElement(rstr, &least, &most));
  CHECK(least == 1 && most == 4);
  CHECK_GET(CeedInt, 0, CeedElemRestrictionGetElementSize, rstr);
  CHECK_GET(CeedInt, 1, CeedElemRestrictionGetCompStride, rstr);
  CHECK_GET(CeedSize, resource_has_device() ? 24 : 18, CeedElemRestrictionGetEVectorSize, rstr);
  CHECK_GET(CeedSize, 0, CeedElemRestrictionGetFlopsEstimate, rstr, CEED_TRANSPOSE);
  CHECK_GET(bool, true, CeedElemRestrictionAtPointsAreCompatible, rstr, same);
  CHECK_GET(bool, false, CeedElemRestrictionAtPointsAreCompatible, rstr, other);
  CHECK_VIEW(CeedElemRestrictionView(rstr, stdout),
             "CeedElemRestriction at points from (14, 2) to 3 elements with a maximum of 4 points on an element\n");
  CHECK_ERROR(CeedElemRestrictionGetNumPointsInElement(rstr, 3, &total), CEED_ERROR_DIMENSION, "no element 3");
  CHECK_OK(CeedElemRestrictionDestroy(&rstr));
  CHECK_OK(CeedElemRestrictionDestroy(&same));
  CHECK_OK(CeedElemRestrictionDestroy(&other));
}

static int create_two_cells(Ceed ceed, CeedInt num_points, CeedSize l_size, const CeedInt *offsets) {
  CeedElemRestriction rstr;
  return CeedElemRestrictionCreateAtPoints(ceed, 2, num_points, NUM_COMP, l_size, CEED_MEM_HOST, CEED_USE_POINTER, offsets, &rstr);
}

TEST(malformed_lists_of_points_are_refused) {
  CHECK_ERROR(create_two_cells(ceed, 2, 4, (CeedInt[]){0, 1, 2, 0, 1}), CEED_ERROR_DIMENSION, "num_elem + 1 = 3, not 0");
  CHECK_ERROR(create_two_cells(ceed, 2, 4, (CeedInt[]){3, 5, 4, 0, 1}), CEED_ERROR_DIMENSION, "element 1 end at position 4");
  CHECK_ERROR(create_two_cells(ceed, 2, 4, (CeedInt[]){3, 4, 6, 0, 1}), CEED_ERROR_DIMENSION, "element 1 end at position 6");
  CHECK_ERROR(create_two_cells(ceed, 2, 4, (CeedInt[]){3, 4, 5, 0, 2}), CEED_ERROR_DIMENSION, "offset 4 (2)");
  CHECK_ERROR(create_two_cells(ceed, 2, 3, (CeedInt[]){3, 4, 5, 0, 1}), CEED_ERROR_DIMENSION, "size 3 is too small");
  CHECK_ERROR(create_two_cells(ceed, -1, 4, (CeedInt[]){3, 3, 3}), CEED_ERROR_DIMENSION, "is -1");
}
