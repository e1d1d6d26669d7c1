// What a QFunction's error leaves of the vectors.
#include "tests/operator/scaled.h"

// A mass operator that works, and after it one whose QFunction returns `data->fails`.
static CeedOperator failing_composite(Ceed ceed, Box *box, ScaledContext *data) {
  if (resource_is_device()) SKIP("a device ignores what a QFunction returns");
  *box  = box_of(ceed, 1, 3, 2);
  *data = (ScaledContext){.factor = 2, .fails = 1};
  return new_composite(ceed, box_mass(box), box_operator(box, new_scaled_mass(ceed, data), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE));
}

BOX_TEST(a_qfunction_that_fails_in_place_leaves_the_input) {
  Box               box;
  ScaledContext    *data   = test_allocate(1, sizeof *data);
  CeedOperator      op     = failing_composite(ceed, &box, data);
  CeedVector        x      = new_random(ceed, box.length);
  const CeedScalar *before = values_of(x);

  CHECK(CeedOperatorApply(op, x, x, NOW));
  check_values(x, before, 1);
}

BOX_TEST(an_operator_that_has_not_worked_yet_fails_without_a_change) {
  Box               box;
  ScaledContext    *data = test_allocate(1, sizeof *data);
  CeedOperator      op   = failing_composite(ceed, &box, data);
  CeedVector        ones = new_constant(ceed, box.length, 1), y = new_random(ceed, box.length);
  const CeedScalar *before = values_of(y), start = sum(y);

  CHECK_ERROR(CeedOperatorApply(op, ones, y, NOW), CEED_ERROR_BACKEND, "returned the error 1");
  check_values(y, before, 1);
  CHECK_ERROR(CeedOperatorApplyAdd(op, ones, y, NOW), CEED_ERROR_BACKEND, "returned the error 1");
  check_values(y, before, 1);
  CHECK_ERROR(CeedOperatorLinearAssembleAddDiagonal(op, y, NOW), CEED_ERROR_BACKEND, "returned the error 1");
  check_values(y, before, 1);
  data->fails = 0;
  CHECK_OK(CeedOperatorApplyAdd(op, ones, y, NOW));
  CHECK_NEAR(sum(y), start + 3, TEST_TOLERANCE);
}
