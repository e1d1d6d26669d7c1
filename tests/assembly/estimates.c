// The estimates of an assembly's flops, and the hints that change no result.
#include "tests/operator/scaled.h"

static void estimates_check(CeedOperator op, CeedSize matrix, CeedSize diagonal, CeedSize blocks) {
  CeedSize flops[3];

  CHECK_OK(CeedOperatorLinearAssembleGetFlopsEstimate(op, &flops[0]));
  CHECK_OK(CeedOperatorLinearAssembleDiagonalGetFlopsEstimate(op, &flops[1]));
  CHECK_OK(CeedOperatorLinearAssemblePointBlockDiagonalGetFlopsEstimate(op, &flops[2]));
  test_note("%td, %td and %td flops", flops[0], flops[1], flops[2]);
  CHECK(flops[0] == matrix && flops[1] == diagonal && flops[2] == blocks);
}

BOX_TEST(an_assembly_is_estimated_as_dense_products) {
  const Box    box = box_build((Box){.ceed = ceed, .dim = 1, .cells = 5, .degree = 2, .points_1d = 4, .num_comp = 3});
  CeedOperator op  = box_operator(&box, new_gallery(ceed, "Vector3MassApply"), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
  // At each of 20 points the QFunction, of 3 flops, is evaluated for 3 inputs. A pair of components has 3 nodes on each side.
  const CeedSize linearise = 20 * 3 * 3, matrix = 20 * 2 * (3 + 3 * 3), diagonal = 20 * 2 * (3 + 3);

  estimates_check(op, linearise + 9 * matrix, linearise + 3 * diagonal, linearise + 9 * diagonal);
  estimates_check(new_composite(ceed, op, op), 2 * (linearise + 9 * matrix), 2 * (linearise + 3 * diagonal),
                  2 * (linearise + 9 * diagonal));
}

BOX_TEST(an_estimate_needs_that_of_the_qfunction) {
  const Box box = box_of(ceed, 1, 3, 2);
  CeedSize  flops;

  CHECK_ERROR(CeedOperatorLinearAssembleGetFlopsEstimate(box_scaled_mass(&box, 1), &flops), CEED_ERROR_INCOMPLETE, "no flop estimate");
}

BOX_TEST(hints_change_no_result) {
  const Box box = box_of(ceed, 1, 3, 2);

  for (int is_on = 0; is_on < 2; is_on++) {
    CeedOperator op = new_composite(ceed, box_mass(&box), box_mass(&box));

    CHECK_OK(CeedBasisSetUseEvenOdd(box.basis, is_on));
    CHECK_OK(CeedOperatorSetEnableCudaGraph(op, is_on));
    CHECK_NEAR(sum(applied(op, new_constant(ceed, box.length, 1))), 2, TEST_TOLERANCE);
  }
}
