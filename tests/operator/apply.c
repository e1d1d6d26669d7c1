// Applying operators: exact integrals, shared memory between inputs and outputs, mistakes, and the route.
#include "tests/operator/scaled.h"
#include "tests/operator/two-outputs-qf.h"

BOX_TEST(mass_and_poisson_give_exact_integrals) {
  for (CeedInt dim = 1; dim <= 3; dim += 1 + resource_compiles()) {
    const Box  box    = box_of(ceed, dim, 3, 2);
    CeedVector square = box_monomial(&box, 2);

    CHECK_NEAR(dot(square, applied(box_mass(&box), square)), 1. / 5, TEST_TOLERANCE);
    CHECK_NEAR(dot(square, applied(box_poisson(&box), square)), 4. / 3, TEST_TOLERANCE);
  }
}

BOX_TEST(order_16_is_exact) {
  const Box  box = box_of(ceed, resource_compiles() ? 2 : 3, 2, 16);
  CeedVector u   = box_monomial(&box, 16);

  CHECK_NEAR(dot(u, applied(box_poisson(&box), u)), 256. / 31, 100 * TEST_TOLERANCE);
}

BOX_TEST(a_mesh_of_many_chunks_is_integrated_once) {
  const Box  box = box_of(ceed, 1, 20011, 2);
  CeedVector x   = box_monomial(&box, 1);

  CHECK_NEAR(sum(applied(box_mass(&box), x)), 0.5, 10 * TEST_TOLERANCE);
}

BOX_TEST(an_operator_with_no_elements_only_clears) {
  const Box    box     = box_of(ceed, 1, 0, 2);
  CeedVector   passive = new_constant(ceed, 3, 5), y = new_constant(ceed, 4, 7), unset = new_vector(ceed, 1, NULL);
  CeedOperator op = new_composite(ceed, box_mass(&box), box_mass_between(&box, CEED_VECTOR_ACTIVE, passive));

  CHECK_OK(CeedOperatorApplyAdd(op, unset, y, NOW));
  CHECK(sum(y) == 28 && sum(passive) == 15);
  CHECK_OK(CeedOperatorApplyAddActive(op, unset, y, NOW));
  CHECK(sum(y) == 28 && sum(passive) == 0);
  CHECK_OK(CeedOperatorApply(op, unset, y, NOW));
  CHECK(sum(y) == 0);
}

BOX_TEST(passive_vectors_are_read_anew_wherever_they_have_moved) {
  const Box    box = box_of(ceed, 1, 3, 2);
  CeedVector   u = new_vector(ceed, box.length, NULL), y = new_vector(ceed, box.length, NULL);
  CeedOperator op = box_mass_between(&box, u, CEED_VECTOR_ACTIVE);

  CHECK_ERROR(CeedOperatorApply(op, CEED_VECTOR_NONE, y, NOW), CEED_ERROR_BACKEND, "");
  for (int power = 0; power < 3; power++) {
    CHECK_OK(CeedVectorSetArray(u, CEED_MEM_HOST, CEED_USE_POINTER, values_of(box_monomial(&box, power))));
    CHECK_OK(CeedOperatorApply(op, CEED_VECTOR_NONE, y, NOW));
    CHECK_NEAR(sum(y), 1. / (power + 1), TEST_TOLERANCE);
    CHECK_OK(CeedVectorTakeArray(u, CEED_MEM_HOST, NULL));
  }
}

BOX_TEST(the_input_may_be_the_output) {
  const Box    box  = box_of(ceed, 1, 3000, 2);
  CeedOperator mass = box_mass(&box), ops[] = {mass, new_composite(ceed, mass, mass)};
  CeedVector   x = new_random(ceed, box.length), y = new_vector(ceed, box.length, NULL);

  for (int i = 0; i < 2; i++) {
    CeedVector expected = applied(ops[i], x);

    CHECK_OK(CeedVectorCopy(x, y));
    CHECK_OK(CeedOperatorApply(ops[i], y, y, NOW));
    check_values(y, values_of(expected), 1);
    CHECK_OK(CeedVectorCopy(x, y));
    CHECK_OK(CeedOperatorApplyAdd(ops[i], y, y, NOW));
    CHECK_OK(CeedVectorAXPY(expected, 1, x));
    check_values(y, values_of(expected), 1);
  }
}

BOX_TEST(the_input_and_output_arrays_may_overlap) {
  const Box    box    = box_of(ceed, 1, 3000, 2);
  CeedOperator mass   = box_mass(&box);
  CeedScalar  *shared = values_of(new_random(ceed, box.length + 5));
  CeedVector   x = new_vector(ceed, box.length, shared), y = new_vector(ceed, box.length, NULL), expected = applied(mass, x);

  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, shared));
  CHECK_OK(CeedVectorSetArray(y, CEED_MEM_HOST, CEED_USE_POINTER, shared + 5));
  CHECK_OK(CeedOperatorApply(mass, x, y, NOW));
  check_values(y, values_of(expected), 1);
}

BOX_TEST(a_passive_input_may_be_an_output) {
  const Box         box = box_of(ceed, 1, 3, 2);
  CeedVector        u = box_monomial(&box, 2), v = box_monomial(&box, 2);
  const CeedScalar *expected = values_of(applied(box_mass(&box), u));
  CeedOperator      from_v   = box_mass_between(&box, v, CEED_VECTOR_ACTIVE);

  CHECK_OK(CeedOperatorApply(box_mass_between(&box, u, u), CEED_VECTOR_NONE, CEED_VECTOR_NONE, NOW));
  check_values(u, expected, 1);
  CHECK_OK(CeedOperatorApply(new_composite(ceed, from_v, from_v), CEED_VECTOR_NONE, v, NOW));
  check_values(v, expected, 2);
}

BOX_TEST(a_passive_output_may_be_the_active_one) {
  CeedElemRestriction restriction = new_strided(ceed, 5, 3, 1);
  CeedVector          x = new_random(ceed, 15), y = new_constant(ceed, 15, 9);
  CeedQFunction       qf;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, two_outputs, two_outputs_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "x", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "once", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "twice", 1, CEED_EVAL_NONE));

  CeedOperator op = new_operator(ceed, qf);

  CHECK_OK(CeedOperatorSetField(op, "x", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "once", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "twice", restriction, CEED_BASIS_NONE, y));
  CHECK_OK(CeedOperatorApply(op, x, y, NOW));
  check_values(y, values_of(x), 3);
}

BOX_TEST(a_refused_apply_changes_nothing_and_holds_no_lock) {
  const Box         box = box_of(ceed, 1, 3, 2);
  CeedOperator      op  = box_mass(&box);
  CeedVector        x = new_constant(ceed, 7, 1), y = new_constant(ceed, 7, 3), unset = new_vector(ceed, 7, NULL);
  const CeedScalar *read;
  CeedScalar       *written;
  CeedRequest       request = (CeedRequest)&box;

  CHECK_ERROR(CeedOperatorApply(op, new_constant(ceed, 6, 1), y, NOW), CEED_ERROR_DIMENSION, "length 6, but the operator needs 7");
  CHECK_ERROR(CeedOperatorApply(op, x, new_constant(ceed, 2, 1), NOW), CEED_ERROR_DIMENSION, "output vector has length 2");
  CHECK_ERROR(CeedOperatorApply(op, CEED_VECTOR_NONE, y, NOW), CEED_ERROR_DIMENSION, "sentinel");
  CHECK_ERROR(CeedOperatorApply(op, NULL, y, NOW), CEED_ERROR_MINOR, "NULL");
  CHECK_ERROR(CeedOperatorApply(op, x, NULL, NOW), CEED_ERROR_MINOR, "NULL");
  CHECK_ERROR(CeedOperatorApply(op, unset, y, NOW), CEED_ERROR_BACKEND, "");
  CHECK_ERROR(CeedOperatorApplyAdd(op, x, unset, NOW), CEED_ERROR_BACKEND, "");
  CHECK_ERROR(CeedOperatorApply(box_mass_between(&box, new_constant(ceed, 4, 1), CEED_VECTOR_ACTIVE), x, y, NOW), CEED_ERROR_DIMENSION,
              "\"u\" has a vector of length 4, but its restriction needs 7");
  CHECK_OK(CeedVectorGetArray(x, CEED_MEM_HOST, &written));
  CHECK_ERROR(CeedOperatorApply(op, x, y, NOW), CEED_ERROR_ACCESS, "");
  CHECK_OK(CeedVectorRestoreArray(x, &written));
  CHECK_OK(CeedVectorGetArrayRead(y, CEED_MEM_HOST, &read));
  CHECK_ERROR(CeedOperatorApply(op, x, y, NOW), CEED_ERROR_ACCESS, "");
  CHECK_OK(CeedOperatorApply(op, y, x, &request));
  CHECK_OK(CeedRequestWait(&request));
  CHECK_OK(CeedVectorRestoreArrayRead(y, &read));
  CHECK(sum(y) == 21);
  CHECK_NEAR(sum(x), 3, TEST_TOLERANCE);
}

BOX_TEST(a_failing_qfunction_fails_the_apply_on_the_host) {
  const Box      box  = box_of(ceed, 1, 3, 2);
  ScaledContext *data = test_allocate(1, sizeof *data);
  CeedOperator   op   = box_operator(&box, new_scaled_mass(ceed, data), CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
  CeedVector     x = new_constant(ceed, 7, 1), y = new_constant(ceed, 7, 3), unset = new_vector(ceed, 7, NULL);
  bool           is_valid;

  *data = (ScaledContext){.factor = 2, .fails = 1};
  if (!resource_is_device()) {
    CHECK(CeedOperatorApplyAdd(op, x, y, NOW) && sum(y) == 21);
    CHECK(CeedOperatorApply(op, x, unset, NOW));
    CHECK_OK(CeedVectorHasValidArray(unset, &is_valid));
    CHECK(!is_valid);
    data->fails = 0;
  }
  CHECK_OK(CeedOperatorApply(op, x, y, NOW));
  CHECK_NEAR(sum(y), 2, TEST_TOLERANCE);
}

BOX_TEST(the_context_may_change_or_be_replaced_between_applies) {
  const Box            box  = box_of(ceed, 1, 3, 2);
  ScaledContext       *data = test_allocate(1, sizeof *data), longer[2] = {{.factor = 5}};
  CeedQFunction        qf = new_scaled_mass(ceed, data);
  CeedOperator         op = box_operator(&box, qf, CEED_VECTOR_ACTIVE, NULL, CEED_VECTOR_ACTIVE);
  CeedVector           x = new_constant(ceed, 7, 1), y = new_constant(ceed, 7, 3);
  CeedQFunctionContext context;
  void                *locked;

  for (data->factor = 1; data->factor < 3; data->factor++) CHECK_NEAR(sum(applied(op, x)), data->factor, TEST_TOLERANCE);
  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(keep(context), CEED_MEM_HOST, CEED_COPY_VALUES, sizeof longer, longer));
  CHECK_OK(CeedQFunctionSetContext(qf, context));
  CHECK_OK(CeedQFunctionContextGetData(context, CEED_MEM_HOST, &locked));
  CHECK_ERROR(CeedOperatorApply(new_composite(ceed, box_mass(&box), op), x, y, NOW), CEED_ERROR_MINOR, "");
  CHECK(sum(y) == 21);
  CHECK_OK(CeedQFunctionContextRestoreData(context, &locked));
  CHECK_NEAR(sum(applied(op, x)), 5, TEST_TOLERANCE);
}

BOX_TEST(the_info_gives_the_route_and_the_traffic) {
  const Box                  box = box_of(ceed, 1, 3, 2);
  CeedOperator               op  = box_mass(&box);
  const SumfactOperatorInfo *info;
  bool                       is_done;

  CHECK_OK(CeedOperatorIsSetupDone(op, &is_done));
  CHECK(!is_done);
  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  CHECK(info->route == (resource_fuses() ? SUMFACT_ROUTE_FUSED : SUMFACT_ROUTE_STAGED));
  CHECK(resource_fuses() ? *info->kernel && info->block_elements > 0 : *info->reason && !*info->kernel);
  CHECK(info->bytes_per_apply == (7 + 12 + 7) * sizeof(CeedScalar));
  CHECK_OK(CeedOperatorIsSetupDone(op, &is_done));
  CHECK(is_done);
  CHECK_OK(SumfactOperatorGetInfo(new_composite(ceed, op, op), &info));
  CHECK(info->route == (resource_fuses() ? SUMFACT_ROUTE_FUSED : SUMFACT_ROUTE_STAGED));
  CHECK(info->bytes_per_apply == 2 * (7 + 12 + 7) * sizeof(CeedScalar));
}

BOX_TEST(the_debug_output_shows_the_plan_and_its_route) {
  setenv("CEED_DEBUG", "1", 1);
  ceed = test_ceed(test_resource());
  unsetenv("CEED_DEBUG");

  const Box box = box_of(ceed, 1, 3, 2);

  applied(box_mass(&box), new_constant(ceed, 7, 1));

  const char *output = test_output();

  CHECK_CONTAINS(output, "3 elements of 4 points");
  CHECK_CONTAINS(output, "input \"qdata\": size 1, none, restriction 1, passive vector 1");
  CHECK_CONTAINS(output, resource_fuses() ? "route: fused" : "route: staged, because");
}
