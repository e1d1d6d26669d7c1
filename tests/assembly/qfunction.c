// The assembled QFunction and its cache.
#include "tests/assembly/shear-qf.h"
#include "tests/operator/points.h"
#include "tests/operator/scaled.h"

BOX_TEST(the_assembled_qfunction_has_inputs_slowest_in_the_e_layout) {
  CeedElemRestriction in = new_strided(ceed, 5, 3, 2), out = new_strided(ceed, 5, 3, 3), restriction;
  CeedQFunction       qf;
  CeedVector          assembled;
  CeedInt             layout[3], num_comp;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, shear, shear_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "in", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "out", 3, CEED_EVAL_NONE));

  CeedOperator op = new_operator(ceed, qf);

  CHECK_OK(CeedOperatorSetField(op, "in", in, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "out", out, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorLinearAssembleQFunction(op, &assembled, &restriction, NOW));
  CHECK_OK(CeedElemRestrictionGetELayout(keep(restriction), layout));
  CHECK_OK(CeedElemRestrictionGetNumComponents(restriction, &num_comp));
  CHECK(num_comp == 6 && length_of(keep(assembled)) == 90);

  const CeedScalar *values = values_of(assembled);

  for (int i = 0; i < 90; i++) CHECK(values[i % 3 * layout[0] + i / 3 % 6 * layout[1] + i / 18 * layout[2]] == 1 + i / 3 % 6);
  CHECK_ERROR(CeedOperatorLinearAssembleQFunction(new_composite(ceed, op, NULL), &assembled, &restriction, NOW), CEED_ERROR_UNSUPPORTED,
              "composite");
}

BOX_TEST(the_assembled_qfunction_at_points_follows_the_points) {
  const Box           box  = box_of(ceed, 1, 3, 2);
  CeedVector          data = new_random(ceed, 6), assembled;
  CeedElemRestriction restriction;
  bool                is_at_points;

  CHECK_OK(CeedOperatorLinearAssembleQFunction(box_mass_at_points(&box, (CeedInt[]){4, 0, 2}, new_random(ceed, 6), data), &assembled,
                                               &restriction, NOW));
  CHECK_OK(CeedElemRestrictionIsAtPoints(keep(restriction), &is_at_points));
  CHECK(is_at_points && length_of(keep(assembled)) == 6);
  check_values(assembled, values_of(data), 1);
  CHECK_ERROR(CeedOperatorLinearAssembleQFunction(box_mass_between(&box, data, CEED_VECTOR_ACTIVE), &assembled, &restriction, NOW),
              CEED_ERROR_DIMENSION, "");
  CHECK_ERROR(
      CeedOperatorLinearAssembleQFunction(box_mass_between(&box, new_random(ceed, 7), CEED_VECTOR_ACTIVE), &assembled, &restriction, NOW),
      CEED_ERROR_BACKEND, "without active");
}

// The integral of the operator's coefficient, from its matrix.
static double matrix_sum(CeedOperator op) {
  CeedVector values = new_vector(CeedOperatorReturnCeed(op), 27, NULL);

  CHECK_OK(CeedOperatorLinearAssemble(op, values));
  return sum(values);
}

BOX_TEST(the_cached_pair_is_refreshed_in_place_by_every_assembly) {
  const Box           box         = box_of(ceed, 1, 3, 2);
  ScaledContext      *data        = test_allocate(1, sizeof *data);
  CeedOperator        op          = box_operator(&box, new_scaled_mass(ceed, data), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
  CeedVector          assembled   = NULL;
  CeedElemRestriction restriction = (CeedElemRestriction)data;

  data->factor = 2;
  CHECK_OK(CeedOperatorLinearAssembleQFunctionBuildOrUpdate(op, &assembled, &restriction, NOW));

  CeedVector first = assembled;

  CHECK_NEAR(sum(assembled), 2, TEST_TOLERANCE);
  data->factor = 3;
  CHECK_OK(CeedOperatorLinearAssembleQFunctionBuildOrUpdate(op, &assembled, &restriction, NOW));
  keep(restriction);
  CHECK(keep(assembled) == first);
  CHECK_NEAR(sum(assembled), 3, TEST_TOLERANCE);
  data->factor = 4;
  CHECK_NEAR(matrix_sum(op), 4, TEST_TOLERANCE);
  CHECK_NEAR(sum(assembled), 4, TEST_TOLERANCE);
}

BOX_TEST(a_reused_qfunction_is_refreshed_only_when_marked) {
  const Box             box  = box_of(ceed, 1, 3, 2);
  ScaledContext        *data = test_allocate(1, sizeof *data);
  CeedOperator          sub  = box_operator(&box, new_scaled_mass(ceed, data), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
  CeedOperator          op   = new_composite(ceed, sub, NULL);
  CeedContextFieldLabel label;

  data->factor = 1;
  CHECK_OK(CeedOperatorSetQFunctionAssemblyReuse(op, true));
  CHECK_NEAR(matrix_sum(op), 1, TEST_TOLERANCE);
  data->factor = 2;
  CHECK_NEAR(matrix_sum(op), 1, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op, true));
  CHECK_NEAR(matrix_sum(op), 2, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &label));
  CHECK_OK(CeedOperatorSetContextDouble(op, label, &(double){3}));
  CHECK_NEAR(matrix_sum(op), 3, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorSetContextDouble(op, label, &(double){4}));
  CHECK_OK(CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op, false));
  CHECK_NEAR(matrix_sum(op), 3, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorAssemblyDataStrip(op));
  CHECK_NEAR(matrix_sum(op), 4, TEST_TOLERANCE);
  data->factor = 5;
  CHECK_NEAR(matrix_sum(op), 5, TEST_TOLERANCE);
}
