// One vector as both input and output of a restriction, a basis or a QFunction gives the right answer, or an error and no change.
#include "tests/operator/scaled.h"

enum { LENGTH = 64 };

typedef struct {
  Box               box;
  CeedQFunction     qf;
  CeedVector        other;
  CeedTransposeMode mode;
} Parts;

static int restriction_call(const Parts *parts, CeedVector in, CeedVector out) {
  return CeedElemRestrictionApply(parts->box.restriction, parts->mode, in, out, NOW);
}

static int basis_call(const Parts *parts, CeedVector in, CeedVector out) {
  return CeedBasisApply(parts->box.basis, parts->box.num_elem, parts->mode, CEED_EVAL_GRAD, in, out);
}

static int points_call(const Parts *parts, CeedVector in, CeedVector out) {
  return CeedBasisApplyAtPoints(parts->box.basis, 1, (CeedInt[]){5}, parts->mode, CEED_EVAL_INTERP, parts->other, in, out);
}

static int coordinates_call(const Parts *parts, CeedVector in, CeedVector out) {
  return CeedBasisApplyAtPoints(parts->box.basis, 1, (CeedInt[]){5}, parts->mode, CEED_EVAL_INTERP, in, parts->other, out);
}

static int qfunction_call(const Parts *parts, CeedVector in, CeedVector out) {
  return CeedQFunctionApply(parts->qf, LENGTH, (CeedVector[]){in, parts->other}, &out);
}

BOX_TEST(the_input_as_the_output_is_right_or_is_refused) {
  static int (*const calls[])(const Parts *, CeedVector, CeedVector) = {restriction_call, basis_call, points_call, coordinates_call,
                                                                        qfunction_call};
  Parts parts = {.box = box_of(ceed, 1, 3, 2), .qf = new_gallery(ceed, "MassApply"), .other = new_random(ceed, LENGTH)};

  for (size_t i = 0; i < 2 * sizeof calls / sizeof *calls; i++) {
    CeedVector        in     = new_random(ceed, LENGTH);
    const CeedScalar *before = values_of(in);
    CeedVector        apart  = new_vector(ceed, LENGTH, before);

    test_note("call %zu", i);
    parts.mode = i % 2 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE;
    CHECK_OK(calls[i / 2](&parts, in, apart));

    const int code = calls[i / 2](&parts, in, in);

    check_values(in, code ? before : values_of(apart), 1);
  }
}
