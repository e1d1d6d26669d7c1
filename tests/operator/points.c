// Operators at points.
#include "tests/operator/points.h"

#include "tests/operator/quotient-qf.h"

BOX_TEST(cells_may_hold_no_point_or_5000) {
  const Box     box         = box_of(ceed, 1, 4, 2);
  const CeedInt counts[]    = {0, 5000, 1, 0};
  CeedVector    coordinates = new_random(ceed, 5001), square = box_monomial(&box, 2);
  CeedOperator  op = box_mass_at_points(&box, counts, coordinates, new_constant(ceed, 5001, 1));

  for (int round = 0; round < 2; round++) {
    const CeedScalar *reference = values_of(coordinates);
    double            expected  = 0;

    for (int i = 0; i < 5001; i++) expected += pow(((i ? 1 : 2) + (reference[i] + 1) / 2) / 4, 2);
    CHECK_NEAR(sum(applied(op, square)), expected, TEST_TOLERANCE);
    CHECK_OK(CeedVectorScale(coordinates, -0.5));
  }
}

BOX_TEST(an_operator_with_no_point_at_all_is_zero) {
  const Box box = box_of(ceed, 1, 2, 2);

  CHECK(sum(applied(box_mass_at_points(&box, (CeedInt[]){0, 0}, new_vector(ceed, 0, NULL), new_vector(ceed, 0, NULL)),
                    new_constant(ceed, 5, 1))) == 0);
}

// Four separate line cells. The two empty ones have a density of zero, and the last has an infinite input as well.
BOX_TEST(empty_cells_reach_no_result) {
  CeedElemRestriction nodes, assembled_restriction;
  CeedVector          x       = new_vector(ceed, 3, (CeedScalar[]){0, 0.5, -0.5});
  CeedVector          density = new_vector(ceed, 8, (CeedScalar[]){1, 1, 0, 0, 2, 2, 0, 0});
  CeedVector          u       = new_vector(ceed, 8, (CeedScalar[]){1, 1, NAN, 1, 1, 1, INFINITY, INFINITY});
  CeedVector          v = new_constant(ceed, 8, NAN), matrix = new_constant(ceed, 16, NAN), assembled;
  CeedBasis           basis;
  CeedQFunction       qf;

  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, 4, 2, 1, 8, (CeedInt[]){1, 2, 2}, &nodes));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, &basis));
  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, quotient, quotient_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "density", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));

  CeedOperator op = new_operator_at_points(ceed, qf);

  CHECK_OK(CeedOperatorSetField(op, "u", keep(nodes), keep(basis), CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "density", nodes, basis, density));
  CHECK_OK(CeedOperatorSetField(op, "v", nodes, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, new_points(ceed, 4, (CeedInt[]){2, 0, 1, 0}, 1), x));
  CHECK_OK(CeedOperatorApply(op, u, v, NOW));
  check_values(v, (CeedScalar[]){4, 4, 0, 0, 1, 1, 0, 0}, 0.25);
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, v, NOW));
  check_values(v, (CeedScalar[]){5, 5, 0, 0, 1, 1, 0, 0}, 0.125);
  CHECK_OK(CeedOperatorLinearAssemble(op, matrix));
  check_values(matrix, (CeedScalar[]){5, 3, 3, 5, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0}, 0.125);
  CHECK_OK(CeedOperatorLinearAssembleQFunction(op, &assembled, &assembled_restriction, NOW));
  keep(assembled_restriction);
  check_values(keep(assembled), (CeedScalar[]){0.5, 1, 1}, 1);

  // At a real point the function's refusal is an error, which a device does not see.
  CHECK_OK(CeedVectorSetValue(density, 0));
  if (!resource_is_device()) CHECK_ERROR(CeedOperatorApply(op, u, v, NOW), CEED_ERROR_BACKEND, "returned the error 1");
}

BOX_TEST(points_must_fit_the_fields) {
  const Box           box    = box_of(ceed, 1, 2, 2);
  CeedElemRestriction points = new_points(ceed, 2, (CeedInt[]){1, 3}, 1), others = new_points(ceed, 2, (CeedInt[]){2, 2}, 1), found;
  CeedVector          values = new_constant(ceed, 8, 0.5), coordinates;
  CeedQFunction       qf     = new_gallery(ceed, "MassApply");
  CeedOperator        op = new_operator_at_points(ceed, qf), plain = new_operator(ceed, qf);
  CeedInt             num_points;
  CeedSize            flops, basis[2];

  CHECK_ERROR(CeedOperatorAtPointsSetPoints(plain, points, values), CEED_ERROR_MINOR, "CreateAtPoints");
  CHECK_ERROR(CeedOperatorSetField(plain, "qdata", points, CEED_BASIS_NONE, values), CEED_ERROR_UNSUPPORTED, "CreateAtPoints");
  CHECK_ERROR(CeedOperatorSetField(op, "qdata", new_strided(ceed, 2, 4, 1), CEED_BASIS_NONE, values), CEED_ERROR_INCOMPATIBLE, "at points");
  CHECK_OK(CeedOperatorSetField(op, "qdata", points, CEED_BASIS_NONE, values));
  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "v", box.restriction, box.basis, CEED_VECTOR_ACTIVE));
  CHECK_ERROR(CeedOperatorCheckReady(op), CEED_ERROR_INCOMPLETE, "no points");
  CHECK_ERROR(CeedOperatorAtPointsSetPoints(op, others, values), CEED_ERROR_INCOMPATIBLE, "offsets differ");
  CHECK_ERROR(CeedOperatorAtPointsSetPoints(op, box.restriction, values), CEED_ERROR_INCOMPATIBLE, "at points");
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, points, new_vector(ceed, 3, NULL)));
  CHECK_ERROR(CeedOperatorCheckReady(op), CEED_ERROR_DIMENSION, "length 3");
  CHECK_ERROR(CeedOperatorAtPointsSetPoints(op, new_points(ceed, 2, (CeedInt[]){1, 3}, 2), values), CEED_ERROR_DIMENSION, "2 coordinates");
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, points, values));
  CHECK_OK(CeedOperatorAtPointsGetPoints(op, &found, &coordinates));
  CHECK_OK(CeedOperatorGetNumQuadraturePoints(op, &num_points));
  CHECK(keep(found) == points && keep(coordinates) == values && num_points == 0);
  CHECK_OK(CeedOperatorView(op, stdout));
  CHECK_CONTAINS(test_output(), "CeedOperator AtPoints - MassApply\n  2 elements with 3 max points each\n");

  num_points = resource_is_device() ? 3 : 2;
  CHECK_OK(CeedBasisGetFlopsEstimate(box.basis, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, true, num_points, &basis[0]));
  CHECK_OK(CeedBasisGetFlopsEstimate(box.basis, CEED_TRANSPOSE, CEED_EVAL_INTERP, true, num_points, &basis[1]));
  CHECK_OK(CeedOperatorGetFlopsEstimate(op, &flops));
  CHECK(flops == 2 * (basis[0] + basis[1] + num_points + 3));
}
