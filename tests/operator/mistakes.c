// Mistakes that real clients make harmlessly. Each passes where it is made, and is refused only where it would do harm.
#include "tests/operator/box.h"

#define ACTIVE CEED_VECTOR_ACTIVE

static CeedQFunction new_identity(Ceed ceed, CeedInt size, CeedEvalMode in_mode) {
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateIdentity(ceed, size, in_mode, CEED_EVAL_NONE, &qf));
  return keep(qf);
}

// An operator that evaluates its input and stores the values at the quadrature points.
static CeedOperator new_evaluation(const Box *box, CeedEvalMode mode, CeedElemRestriction restriction) {
  CeedOperator op = new_operator(box->ceed, new_identity(box->ceed, 1, mode));

  CHECK_OK(CeedOperatorSetField(op, "input", restriction, box->basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", new_strided(box->ceed, box->num_elem, box->num_points, 1), CEED_BASIS_NONE, ACTIVE));
  return op;
}

static int apply_to_ones(CeedOperator op) {
  enum { AMPLE_LENGTH = 64 };
  Ceed ceed = CeedOperatorReturnCeed(op);

  return CeedOperatorApply(op, new_constant(ceed, AMPLE_LENGTH, 1), new_vector(ceed, AMPLE_LENGTH, NULL), NOW);
}

BOX_TEST(a_field_of_no_size_is_refused_only_by_an_operator) {
  const Box     box = box_of(ceed, 1, 3, 2);
  CeedQFunction qf  = new_gallery(ceed, "MassApply");

  CHECK_OK(CeedQFunctionAddInput(qf, "unused", 0, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "unwritten", 0, CEED_EVAL_NONE));
  CHECK_ERROR(CeedOperatorSetField(new_operator(ceed, qf), "unused", box.restriction, CEED_BASIS_NONE, ACTIVE), CEED_ERROR_DIMENSION,
              "has size 0");

  CeedVector in[]  = {new_constant(ceed, 4, 2), new_constant(ceed, 4, 3), new_vector(ceed, 0, NULL)};
  CeedVector out[] = {new_vector(ceed, 4, NULL), new_vector(ceed, 0, NULL)};

  CHECK_OK(CeedQFunctionApply(qf, 4, in, out));
  CHECK(sum(out[0]) == 24);
  CHECK_ERROR(CeedQFunctionApply(new_identity(ceed, -2, CEED_EVAL_NONE), 4, in, out), CEED_ERROR_DIMENSION, "negative size -2");
}

BOX_TEST(a_null_function_is_refused_only_on_the_host) {
  const Box     box = box_of(ceed, 1, 3, 2);
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, NULL, "ceed/jit-source/gallery/ceed-massapply.h:MassApply", &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "qdata", 1, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));
  CeedOperator op = box_operator(&box, qf, ACTIVE, NULL, ACTIVE);

  if (resource_is_device()) {
    CHECK_NEAR(sum(applied(op, new_constant(ceed, box.length, 1))), 1, TEST_TOLERANCE);
  } else {
    CHECK_ERROR(apply_to_ones(op), CEED_ERROR_MINOR, "its function is NULL");
  }
}

BOX_TEST(lending_null_takes_an_array_away) {
  CeedScalar array[] = {1, 2}, norm;
  CeedVector x       = new_vector(ceed, 2, NULL);

  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, array));
  CHECK_OK(CeedVectorNorm(x, CEED_NORM_1, &norm));
  CHECK_OK(CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, NULL));
  CHECK_ERROR(CeedVectorNorm(x, CEED_NORM_1, &norm), CEED_ERROR_BACKEND, "no valid data");
  CHECK_OK(CeedVectorSetValue(x, 5));
  CHECK(sum(x) == 10 && array[0] == 1 && array[1] == 2);
}

BOX_TEST(a_label_past_the_end_is_refused_only_when_it_is_used) {
  double                data[2] = {0};
  CeedQFunctionContext  context;
  CeedContextFieldLabel near, far;

  CHECK_OK(CeedQFunctionContextCreate(ceed, &context));
  CHECK_OK(CeedQFunctionContextSetData(keep(context), CEED_MEM_HOST, CEED_USE_POINTER, sizeof *data, data));
  CHECK_OK(CeedQFunctionContextRegisterDouble(context, "near", sizeof *data, 1, ""));
  CHECK_OK(CeedQFunctionContextRegisterDouble(context, "far", sizeof *data, SIZE_MAX / sizeof *data + 1, ""));
  CHECK_OK(CeedQFunctionContextGetFieldLabel(context, "near", &near));
  CHECK_OK(CeedQFunctionContextGetFieldLabel(context, "far", &far));
  CHECK_ERROR(CeedQFunctionContextSetDouble(context, near, &(double){1}), CEED_ERROR_DIMENSION, "offset 8 is past the end");
  CHECK_OK(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof data, data));
  CHECK_OK(CeedQFunctionContextSetDouble(context, near, &(double){1}));
  CHECK_ERROR(CeedQFunctionContextSetDouble(context, far, &(double){1}), CEED_ERROR_DIMENSION, "past the end");
}

BOX_TEST(strides_outside_the_vector_are_refused_only_when_they_are_applied) {
  static const CeedInt     strides[][3] = {{1, 3, 4}, {-1, 3, 3}};
  static const char *const messages[]   = {"reach entry 10", "reach entry -2"};
  const Box                box          = box_of(ceed, 1, 3, 2);
  CeedVector               x = new_constant(ceed, 9, 2), y = new_constant(ceed, 9, 3);

  for (int i = 0; i < 2; i++) {
    CeedElemRestriction rstr;

    CHECK_OK(CeedElemRestrictionCreateStrided(ceed, 3, 3, 1, 9, strides[i], &rstr));
    CHECK_ERROR(CeedElemRestrictionApply(keep(rstr), CEED_NOTRANSPOSE, x, y, NOW), CEED_ERROR_DIMENSION, messages[i]);
    CHECK_ERROR(CeedElemRestrictionApplyBlock(rstr, 2, CEED_TRANSPOSE, x, y, NOW), CEED_ERROR_DIMENSION, messages[i]);
    CHECK_ERROR(CeedElemRestrictionGetMultiplicity(rstr, y), CEED_ERROR_DIMENSION, messages[i]);
    CHECK_ERROR(apply_to_ones(new_evaluation(&box, CEED_EVAL_INTERP, rstr)), CEED_ERROR_DIMENSION, messages[i]);
    CHECK(sum(y) == 27);
  }
}

BOX_TEST(restoring_an_array_that_was_not_lent_does_nothing) {
  const Box      box     = box_of(ceed, 1, 3, 2);
  const CeedInt *offsets = NULL;

  CHECK_OK(CeedElemRestrictionRestoreOffsets(box.restriction, &offsets));
  CHECK_OK(CeedElemRestrictionGetOffsets(box.restriction, CEED_MEM_HOST, &offsets));
  CHECK_ERROR(CeedElemRestrictionDestroy(&(CeedElemRestriction){box.restriction}), CEED_ERROR_ACCESS, "read access");
  CHECK_OK(CeedElemRestrictionRestoreOffsets(box.restriction, &offsets));
}

BOX_TEST(a_basis_that_does_not_suit_its_field_is_refused_only_when_the_operator_is_used) {
  const Box    box = box_of(ceed, 1, 3, 2), cubic = box_of(ceed, 1, 3, 3);
  CeedOperator op = new_evaluation(&box, CEED_EVAL_INTERP, cubic.restriction);

  CHECK_ERROR(apply_to_ones(new_evaluation(&box, CEED_EVAL_DIV, box.restriction)), CEED_ERROR_INCOMPATIBLE, "divergence");
  CHECK_ERROR(apply_to_ones(op), CEED_ERROR_DIMENSION, "4 nodes in an element, but the basis has 3");
  CHECK_OK(CeedOperatorSetField(op, "input", box.restriction, box.basis, ACTIVE));
  CHECK_NEAR(sum(applied(op, new_constant(ceed, box.length, 1))), box.num_elem * box.num_points, TEST_TOLERANCE);
}

BOX_TEST(a_field_can_be_set_again_until_the_operator_is_used) {
  const Box    box = box_of(ceed, 1, 3, 2), longer = box_of(ceed, 1, 4, 2);
  CeedOperator op = box_mass_between(&box, new_constant(ceed, box.length, 2), ACTIVE);
  CeedVector   y = new_vector(ceed, box.length, NULL), last = new_constant(ceed, box.length, 5);

  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, last));
  CHECK_ERROR(CeedOperatorSetField(op, "u", longer.restriction, box.basis, ACTIVE), CEED_ERROR_DIMENSION, "4 elements");
  CHECK_OK(CeedOperatorApply(op, CEED_VECTOR_NONE, y, NOW));
  CHECK_NEAR(sum(y), 5, TEST_TOLERANCE);
  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, last));
  CHECK_ERROR(CeedOperatorSetField(op, "u", box.restriction, box.basis, ACTIVE), CEED_ERROR_INCOMPATIBLE, "set already");
}

BOX_TEST(objects_of_a_host_ceed_are_refused_on_a_device) {
  // The checks read the messages of the newest Ceed.
  const Box host_box = box_of(test_ceed("/cpu/self/ref"), 1, 3, 2);
  Box       box      = box_of(test_ceed(test_resource()), 1, 3, 2);

  CeedOperator with_host_restriction = new_evaluation(&box, CEED_EVAL_INTERP, host_box.restriction);

  box.basis = host_box.basis;

  CeedOperator with_host_basis = new_evaluation(&box, CEED_EVAL_INTERP, box.restriction);

  if (resource_is_device()) {
    CHECK_ERROR(apply_to_ones(with_host_restriction), CEED_ERROR_INCOMPATIBLE, "another Ceed");
    CHECK_ERROR(apply_to_ones(with_host_basis), CEED_ERROR_INCOMPATIBLE, "another Ceed");
  } else {
    CHECK_OK(apply_to_ones(with_host_restriction));
    CHECK_OK(apply_to_ones(with_host_basis));
  }
}

BOX_TEST(objects_of_another_device_are_refused_only_when_the_operator_is_used) {
  if (!resource_is_device()) SKIP("the objects of all host Ceeds work together");

  // The checks read the messages of the newest Ceed.
  const Box device_box = box_of(ceed, 1, 3, 2);
  const Box host_box   = box_of(test_ceed("/cpu/self"), 1, 3, 2);

  CHECK_ERROR(apply_to_ones(new_evaluation(&host_box, CEED_EVAL_INTERP, device_box.restriction)), CEED_ERROR_INCOMPATIBLE, "another Ceed");
  CHECK_ERROR(apply_to_ones(new_composite(host_box.ceed, box_mass(&device_box), NULL)), CEED_ERROR_INCOMPATIBLE, "another Ceed");
  CHECK_ERROR(apply_to_ones(box_operator(&host_box, new_gallery(ceed, "MassApply"), ACTIVE, NULL, ACTIVE)), CEED_ERROR_INCOMPATIBLE,
              "another Ceed");
}
