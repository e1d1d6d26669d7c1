// Setting fields, reading an operator's properties, its views and its flop estimate.
#include "tests/operator/box.h"

#define ACTIVE CEED_VECTOR_ACTIVE

BOX_TEST(a_wrong_field_is_refused_and_the_right_one_is_then_taken) {
  const Box           box = box_of(ceed, 1, 3, 2), cubic = box_of(ceed, 1, 3, 3), longer = box_of(ceed, 1, 4, 2);
  const Box           pairs = box_build((Box){.ceed = ceed, .dim = 1, .cells = 3, .degree = 2, .points_1d = 4, .num_comp = 2});
  CeedQFunction       qf    = new_gallery(ceed, "MassApply");
  CeedOperator        op    = new_operator(ceed, qf), none;
  CeedElemRestriction stored;
  CeedVector          data = box_data(&box, false, &stored);
  CeedInt             count;

  CHECK_ERROR(CeedOperatorCreate(ceed, CEED_QFUNCTION_NONE, NULL, NULL, &none), CEED_ERROR_MINOR, "QFunction");
  CHECK_ERROR(CeedOperatorSetField(op, "w", box.restriction, box.basis, ACTIVE), CEED_ERROR_INCOMPLETE, "\"w\"");
  CHECK_ERROR(CeedOperatorSetField(op, "u", NULL, box.basis, ACTIVE), CEED_ERROR_MINOR, "NULL");
  CHECK_ERROR(CeedOperatorSetField(op, "u", CEED_ELEMRESTRICTION_NONE, box.basis, ACTIVE), CEED_ERROR_INCOMPATIBLE, "WEIGHT");
  CHECK_ERROR(CeedOperatorSetField(op, "u", box.restriction, CEED_BASIS_NONE, ACTIVE), CEED_ERROR_INCOMPATIBLE, "CEED_BASIS_NONE");
  CHECK_ERROR(CeedOperatorSetField(op, "qdata", stored, box.basis, data), CEED_ERROR_INCOMPATIBLE, "CEED_BASIS_NONE");
  CHECK_ERROR(CeedOperatorSetField(op, "u", pairs.restriction, box.basis, ACTIVE), CEED_ERROR_DIMENSION,
              "2 components, but the basis has 1");
  CHECK_ERROR(CeedOperatorSetField(op, "u", pairs.restriction, pairs.basis, ACTIVE), CEED_ERROR_DIMENSION, "has size 1");
  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, ACTIVE));
  CHECK_ERROR(CeedOperatorSetField(op, "v", longer.restriction, box.basis, ACTIVE), CEED_ERROR_DIMENSION,
              "4 elements, but the operator has 3");
  CHECK_ERROR(CeedOperatorSetField(op, "v", cubic.restriction, cubic.basis, ACTIVE), CEED_ERROR_DIMENSION, "5 quadrature points");
  CHECK_ERROR(CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, ACTIVE), CEED_ERROR_INCOMPATIBLE, "length 12");
  CHECK_ERROR(CeedQFunctionAddInput(qf, "late", 1, CEED_EVAL_NONE), CEED_ERROR_MAJOR, "");
  CHECK_OK(CeedOperatorGetNumArgs(op, &count));
  CHECK(count == 1);
  CHECK_OK(CeedOperatorSetField(op, "v", box.restriction, box.basis, ACTIVE));
  CHECK_ERROR(CeedOperatorApply(op, data, data, NOW), CEED_ERROR_INCOMPLETE, "\"qdata\" is not set");
  CHECK_OK(CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, data));
  CHECK_NEAR(sum(applied(op, new_constant(ceed, 7, 1))), 1, TEST_TOLERANCE);
}

// PETSc gives each DM a Ceed of its own, and binds the coordinate DM's restriction in the other's operators.
BOX_TEST(objects_of_another_ceed_on_the_same_device_are_taken) {
  if (strstr(test_resource(), "level-zero") || strstr(test_resource(), "sycl")) SKIP("each Ceed has a command list of its own");

  const Ceed          other = test_ceed(test_resource());
  const Box           box   = box_of(other, 1, 3, 2);
  CeedElemRestriction stored;
  CeedVector          data = box_data(&box, false, &stored);
  CeedOperator        op   = new_operator(ceed, new_gallery(ceed, "MassApply"));

  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, data));
  CHECK_OK(CeedOperatorSetField(op, "v", box.restriction, box.basis, ACTIVE));
  CHECK_NEAR(sum(applied(new_composite(ceed, op, box_mass(&box)), new_constant(other, 7, 1))), 2, TEST_TOLERANCE);
}

BOX_TEST(an_operator_on_the_host_takes_the_vectors_of_any_ceed) {
  const Box  box = box_of(test_ceed("/cpu/self"), 1, 3, 2);
  CeedVector y   = new_constant(ceed, 7, 1);

  CHECK_OK(CeedOperatorApplyAdd(box_mass_between(&box, new_constant(ceed, 7, 2), ACTIVE), CEED_VECTOR_NONE, y, NOW));
  CHECK_OK(CeedVectorScale(y, 2));
  CHECK_NEAR(sum(y), 18, TEST_TOLERANCE);
}

BOX_TEST(getters_return_what_was_set) {
  const Box           box = box_of(ceed, 2, 3, 2);
  CeedQFunction       qf  = new_gallery(ceed, "MassApply"), own_qf;
  CeedOperator        op = box_operator(&box, qf, ACTIVE, NULL, ACTIVE), copy = NULL;
  CeedOperatorField  *inputs, *outputs, field;
  CeedInt             num_inputs, num_outputs, num_elem, num_points;
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedVector          vector;
  Ceed                own_ceed;
  const char         *name;
  bool                is_tensor, is_immutable, is_at_points;

  CHECK_OK(CeedOperatorGetFields(op, &num_inputs, &inputs, &num_outputs, &outputs));
  CHECK_OK(CeedOperatorGetNumElements(op, &num_elem));
  CHECK_OK(CeedOperatorGetNumQuadraturePoints(op, &num_points));
  CHECK(num_inputs == 2 && num_outputs == 1 && num_elem == 9 && num_points == 16);
  CHECK_OK(CeedOperatorGetFieldByName(op, "w", &field));
  CHECK(!field);
  CHECK_OK(CeedOperatorGetFieldByName(op, "v", &field));
  CHECK_OK(CeedOperatorFieldGetData(field, &name, &restriction, &basis, &vector));
  CHECK(field == outputs[0] && !strcmp(name, "v") && keep(restriction) == box.restriction && keep(basis) == box.basis && vector == ACTIVE);
  CHECK_OK(CeedOperatorFieldGetName(inputs[1], &name));
  CHECK_OK(CeedOperatorFieldGetElemRestriction(inputs[0], &restriction));
  CHECK_OK(CeedOperatorFieldGetBasis(inputs[1], &basis));
  CHECK_OK(CeedOperatorFieldGetVector(inputs[1], &vector));
  CHECK(!strcmp(name, "qdata") && keep(restriction) == box.restriction && basis == CEED_BASIS_NONE && length_of(keep(vector)) == 144);
  CHECK_OK(CeedOperatorGetQFunction(op, &own_qf));
  CHECK_OK(CeedOperatorGetCeed(op, &own_ceed));
  CHECK(keep(own_qf) == qf && keep(own_ceed) == ceed);
  CHECK_OK(CeedOperatorHasTensorBases(op, &is_tensor));
  CHECK_OK(CeedOperatorIsImmutable(op, &is_immutable));
  CHECK_OK(CeedOperatorIsAtPoints(op, &is_at_points));
  CHECK(is_tensor && !is_immutable && !is_at_points);
  CHECK_OK(CeedOperatorReferenceCopy(op, &copy));
  CHECK_OK(CeedOperatorReference(op));
  CHECK(keep(copy) == keep(op));
}

BOX_TEST(the_active_basis_and_restriction_must_be_unique) {
  const Box           box = box_of(ceed, 1, 3, 2), twin = box_of(ceed, 1, 3, 2);
  CeedQFunction       qf = new_gallery(ceed, "Scale");
  CeedOperator        op = new_operator(ceed, qf), source = box_mass_between(&box, new_constant(ceed, 7, 1), ACTIVE);
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedSize            in, out;

  CHECK_OK(CeedQFunctionAddInput(qf, "a", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "b", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "c", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedOperatorSetField(op, "a", box.restriction, box.basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "b", twin.restriction, twin.basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "c", twin.restriction, twin.basis, ACTIVE));
  CHECK_ERROR(CeedOperatorGetActiveBasis(op, &basis), CEED_ERROR_MINOR, "different bases");
  CHECK_ERROR(CeedOperatorGetActiveElemRestriction(op, &restriction), CEED_ERROR_MINOR, "different restrictions");
  CHECK_OK(CeedOperatorGetActiveBases(op, NULL, &basis));
  CHECK_OK(CeedOperatorGetActiveElemRestrictions(op, NULL, &restriction));
  CHECK(keep(basis) == twin.basis && keep(restriction) == twin.restriction);
  CHECK_ERROR(CeedOperatorGetActiveBasis(source, &basis), CEED_ERROR_INCOMPLETE, "no active input");
  CHECK_OK(CeedOperatorGetActiveVectorLengths(source, &in, &out));
  CHECK(in == -1 && out == 7);
}

BOX_TEST(the_flop_estimate_follows_its_formula) {
  const Box     box = box_of(ceed, 2, 3, 2);
  CeedOperator  op  = box_mass(&box);
  CeedQFunction qf  = new_gallery(ceed, "Scale");
  CeedSize      flops;
  // Interpolation, its transpose as libCEED counts it, the QFunction, and the transposed restriction.
  const CeedSize expected = 9 * (2 * (9 * 4 + 3 * 16) + 2 * (16 * 4 + 4 * 16) + 16 + 9);

  CHECK_OK(CeedOperatorGetFlopsEstimate(op, &flops));
  CHECK(flops == expected);
  CHECK_OK(CeedOperatorGetFlopsEstimate(new_composite(ceed, op, op), &flops));
  CHECK(flops == 2 * expected);
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "qdata", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));
  CHECK_ERROR(CeedOperatorGetFlopsEstimate(box_operator(&box, qf, ACTIVE, NULL, ACTIVE), &flops), CEED_ERROR_INCOMPLETE, "estimate");
}

BOX_TEST(views_print_the_specified_text) {
  const Box    box = box_of(ceed, 1, 3, 2);
  CeedOperator op = new_operator(ceed, new_gallery(ceed, "Mass1DBuild")), whole = new_composite(ceed, op, NULL);
  const char  *name = "untouched";
  CeedInt      tabs;

  CHECK_OK(CeedOperatorGetName(whole, &name));
  CHECK(!strcmp(name, "untouched"));
  CHECK_OK(CeedOperatorViewTerse(op, stdout));
  CHECK_OK(CeedOperatorViewTerse(whole, stdout));
  CHECK(!strcmp(test_output(), "CeedOperator - Mass1DBuild\nComposite CeedOperator\n  SubOperator 0\n"));
  CHECK_ERROR(CeedOperatorView(op, stdout), CEED_ERROR_INCOMPLETE, "");
  CHECK_OK(CeedOperatorSetField(op, "dx", box.restriction, box.basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, box.basis, CEED_VECTOR_NONE));
  CHECK_OK(CeedOperatorSetField(op, "qdata", new_strided(ceed, 3, 4, 1), CEED_BASIS_NONE, ACTIVE));
  CHECK_OK(CeedOperatorSetName(op, "set-up"));
  CHECK_OK(CeedOperatorSetName(whole, "all"));
  CHECK_OK(CeedOperatorSetNumViewTabs(op, 5));
  CHECK_OK(CeedOperatorSetNumViewTabs(whole, 1));
  CHECK_OK(CeedOperatorGetNumViewTabs(whole, &tabs));
  CHECK_OK(CeedObjectView((CeedObject)whole, stdout));
  CHECK(tabs == 1 && !strcmp(test_output(),
                             "  Composite CeedOperator - all\n"
                             "    SubOperator 0 - set-up:\n"
                             "      3 elements with 4 quadrature points each\n"
                             "      3 fields\n"
                             "      2 input fields:\n"
                             "        Input field 0:\n"
                             "          Name: \"dx\"\n"
                             "          Size: 1\n"
                             "          EvalMode: gradient\n"
                             "          Active vector\n"
                             "        Input field 1:\n"
                             "          Name: \"weights\"\n"
                             "          Size: 1\n"
                             "          EvalMode: quadrature weights\n"
                             "          No vector\n"
                             "      1 output field:\n"
                             "        Output field 0:\n"
                             "          Name: \"qdata\"\n"
                             "          Size: 1\n"
                             "          EvalMode: none\n"
                             "          No basis\n"
                             "          Active vector\n"));
  CHECK_OK(CeedOperatorSetName(op, ""));
  CHECK_OK(CeedOperatorGetName(op, &name));
  CHECK(!strcmp(name, "Mass1DBuild"));
}
