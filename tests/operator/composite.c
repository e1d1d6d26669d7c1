// Composite operators, and context fields reached through an operator.
#include "tests/operator/scaled.h"

BOX_TEST(a_composite_lists_its_sub_operators) {
  const Box    box   = box_of(ceed, 1, 3, 2);
  CeedOperator first = new_operator(ceed, new_gallery(ceed, "MassApply")), second = box_mass(&box), op = new_composite(ceed, first, second);
  CeedOperator found, *list;
  CeedInt      count;
  bool         flag;

  CHECK_OK(CeedOperatorIsComposite(op, &flag));
  CHECK(flag);
  CHECK_OK(CeedOperatorCompositeGetNumSub(op, &count));
  CHECK_OK(CeedOperatorCompositeGetSubList(op, &list));
  CHECK(count == 2 && list[0] == first && list[1] == second);
  CHECK_OK(CeedOperatorSetName(second, "second"));
  CHECK_OK(CeedOperatorCompositeGetSubByName(op, "second", &found));
  CHECK(found == second);
  CHECK_OK(CeedOperatorCompositeGetSubByName(op, "MassApply", &found));
  CHECK(!found);
  CHECK_OK(CeedOperatorCompositeIsSequential(op, &flag));
  CHECK(!flag);
  CHECK_ERROR(CeedOperatorCheckReady(op), CEED_ERROR_INCOMPLETE, "No field");
  CHECK_ERROR(CeedOperatorCompositeGetNumSub(second, &count), CEED_ERROR_MINOR, "not a composite");
  CHECK_ERROR(CeedOperatorCompositeAddSub(second, first), CEED_ERROR_MINOR, "not a composite");
  CHECK_ERROR(CeedOperatorGetNumElements(op, &count), CEED_ERROR_MINOR, "composite");
  CHECK_ERROR(CeedOperatorSetField(op, "u", box.restriction, box.basis, CEED_VECTOR_ACTIVE), CEED_ERROR_INCOMPATIBLE, "composite");
}

BOX_TEST(a_composite_starts_as_zero_and_grows_to_16) {
  const Box    box  = box_of(ceed, 1, 3, 2);
  CeedOperator mass = box_mass(&box), op = new_composite(ceed, NULL, NULL);
  CeedVector   x = new_constant(ceed, 7, 1), y = new_constant(ceed, 7, 3);
  CeedSize     in, out;

  CHECK_OK(CeedOperatorCheckReady(op));
  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, &in, &out));
  CHECK(in == 0 && out == 0);
  for (int count = 0; count <= 16; count++) {
    if (count) CHECK_OK(CeedOperatorCompositeAddSub(op, mass));
    CHECK_OK(CeedOperatorApply(op, x, y, NOW));
    CHECK_NEAR(sum(y), count, TEST_TOLERANCE);
  }
  CHECK_ERROR(CeedOperatorCompositeAddSub(op, mass), CEED_ERROR_UNSUPPORTED, "16");
}

BOX_TEST(composites_nest_up_to_a_limit_but_never_in_themselves) {
  const Box    box = box_of(ceed, 1, 3, 2), other = box_of(ceed, 1, 4, 2);
  CeedOperator inner = new_composite(ceed, box_mass(&box), NULL), op = inner;

  for (int depth = 0; depth < 7; depth++) op = new_composite(ceed, op, op);
  CHECK_ERROR(CeedOperatorCompositeAddSub(op, op), CEED_ERROR_INCOMPATIBLE, "itself");
  CHECK_ERROR(CeedOperatorCompositeAddSub(inner, op), CEED_ERROR_INCOMPATIBLE, "itself");
  CHECK_ERROR(CeedOperatorCompositeAddSub(new_composite(ceed, op, NULL), op), CEED_ERROR_UNSUPPORTED, "512");
  CHECK_ERROR(CeedOperatorCompositeAddSub(op, box_mass(&other)), CEED_ERROR_MAJOR, "lengths 7 and 9");
  CHECK_NEAR(sum(applied(op, new_constant(ceed, 7, 1))), 128, TEST_TOLERANCE);
}

BOX_TEST(a_shared_passive_output_is_cleared_once) {
  const Box    box     = box_of(ceed, 1, 3, 2);
  CeedVector   passive = new_constant(ceed, 7, 9);
  CeedOperator sub     = box_mass_between(&box, CEED_VECTOR_ACTIVE, passive);

  CHECK_OK(CeedOperatorApply(new_composite(ceed, sub, sub), new_constant(ceed, 7, 1), CEED_VECTOR_NONE, NOW));
  CHECK_NEAR(sum(passive), 2, TEST_TOLERANCE);
}

BOX_TEST(a_sequential_composite_passes_results_on) {
  const Box    box = box_of(ceed, 1, 3, 2);
  CeedVector   x = new_random(ceed, 7), between = new_vector(ceed, 7, NULL);
  CeedOperator writer = box_mass_between(&box, CEED_VECTOR_ACTIVE, between), reader = box_mass_between(&box, between, CEED_VECTOR_ACTIVE);
  CeedOperator mass = box_mass(&box), op = new_composite(ceed, writer, reader), reversed = new_composite(ceed, reader, writer);
  bool         is_sequential;

  CHECK_OK(CeedOperatorCompositeSetSequential(op, true));
  CHECK_OK(CeedOperatorCompositeIsSequential(op, &is_sequential));
  CHECK(is_sequential);
  check_values(applied(op, x), values_of(applied(mass, applied(mass, x))), 1);
  // All clearing comes first, so a reader that runs before the writer sees zeros.
  CHECK_OK(CeedOperatorCompositeSetSequential(reversed, true));
  CHECK(sum(applied(reversed, x)) == 0);
}

BOX_TEST(labels_set_and_read_fields_of_each_type) {
  const Box             box = box_of(ceed, 1, 3, 2);
  CeedOperator          op  = box_scaled_mass(&box, 1);
  CeedContextFieldLabel factor, fails, negates, unknown;
  const double         *real;
  const int32_t        *integer;
  const bool           *flag;
  size_t                count;

  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &factor));
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "fails", &fails));
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "negates", &negates));
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "other", &unknown));
  CHECK_OK(CeedOperatorSetContextDouble(op, factor, &(double){3}));
  CHECK_OK(CeedOperatorSetContextBoolean(op, negates, &(bool){true}));
  CHECK_NEAR(sum(applied(op, new_constant(ceed, 7, 1))), -3, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorSetContextInt32(op, fails, &(int32_t){4}));
  CHECK_OK(CeedOperatorGetContextDoubleRead(op, factor, &count, &real));
  CHECK_OK(CeedOperatorGetContextInt32Read(op, fails, &count, &integer));
  CHECK_OK(CeedOperatorGetContextBooleanRead(op, negates, &count, &flag));
  CHECK(count == 1 && *real == 3 && *integer == 4 && *flag);
  CHECK_OK(CeedOperatorRestoreContextDoubleRead(op, factor, &real));
  CHECK_OK(CeedOperatorRestoreContextInt32Read(op, fails, &integer));
  CHECK_OK(CeedOperatorRestoreContextBooleanRead(op, negates, &flag));
  CHECK_ERROR(CeedOperatorSetContextDouble(op, unknown, &(double){1}), CEED_ERROR_UNSUPPORTED, "NULL");
  CHECK_ERROR(CeedOperatorSetContextDouble(op, fails, &(double){1}), CEED_ERROR_UNSUPPORTED, "");
  CHECK_ERROR(CeedOperatorSetContextDouble(box_scaled_mass(&box, 1), factor, &(double){1}), CEED_ERROR_UNSUPPORTED, "another operator");
}

BOX_TEST(a_composite_label_sets_every_sub_operator_that_has_the_field) {
  const Box    box = box_of(ceed, 1, 3, 2);
  CeedOperator sub = box_scaled_mass(&box, 7), op = new_composite(ceed, new_composite(ceed, box_mass(&box), sub), box_scaled_mass(&box, 8));
  CeedContextFieldLabel label, own;
  const double         *value;
  const char           *name;
  size_t                count;

  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &label));
  CHECK_OK(CeedContextFieldLabelGetDescription(label, &name, NULL, &count, NULL, NULL));
  CHECK(!strcmp(name, "factor") && count == 1);
  CHECK_OK(CeedOperatorGetContextDoubleRead(op, label, &count, &value));
  CHECK(*value == 7);
  CHECK_OK(CeedOperatorRestoreContextDoubleRead(op, label, &value));
  CHECK_OK(CeedOperatorSetContextDouble(op, label, &(double){2}));
  CHECK_NEAR(sum(applied(op, new_constant(ceed, 7, 1))), 5, TEST_TOLERANCE);

  CHECK_OK(CeedOperatorGetContextFieldLabel(sub, "factor", &own));
  CHECK_ERROR(CeedOperatorSetContextDouble(op, own, &(double){1}), CEED_ERROR_UNSUPPORTED, "another operator");
  CHECK_OK(CeedOperatorCompositeAddSub(op, sub));
  CHECK_ERROR(CeedOperatorSetContextDouble(op, label, &(double){1}), CEED_ERROR_UNSUPPORTED, "grown");
  CHECK_OK(CeedOperatorGetContextFieldLabel(op, "factor", &label));
  CHECK_OK(CeedOperatorSetContextDouble(op, label, &(double){1}));
}

BOX_TEST(fields_of_one_name_must_agree_across_a_composite) {
  ScaledContext        *data = test_allocate(2, sizeof *data);
  CeedOperator          a = new_operator(ceed, new_scaled_mass(ceed, data)), b = new_operator(ceed, new_scaled_mass(ceed, data + 1));
  CeedQFunctionContext  context;
  CeedContextFieldLabel label;

  CHECK_OK(CeedOperatorGetContext(a, &context));
  CHECK_OK(CeedQFunctionContextRegisterDouble(keep(context), "time", 0, 1, "real"));
  CHECK_OK(CeedOperatorGetContext(b, &context));
  CHECK_OK(CeedQFunctionContextRegisterInt32(keep(context), "time", 0, 1, "whole"));
  CHECK_ERROR(CeedOperatorGetContextFieldLabel(new_composite(ceed, a, b), "time", &label), CEED_ERROR_INCOMPATIBLE, "\"time\"");
  CHECK_ERROR(CeedOperatorGetContext(new_composite(ceed, a, b), &context), CEED_ERROR_INCOMPATIBLE, "composite");
}
