// Multigrid transfers give their defining sums, whether or not one entry of each fine node can stand for the others.
#include "tests/operator/fixture.h"

// A row of quadrilaterals, of which every other one is turned by half a turn.
enum { ELEMENTS = 37, FINE_SIDE = 4, COARSE_SIDE = 3, FINE = FINE_SIDE * FINE_SIDE, COARSE = COARSE_SIDE * COARSE_SIDE };

typedef struct {
  CeedInt num_comp, spare;  // the vectors have so many entries that no element reaches
  bool    is_blocked, is_dense, has_multiplicity;
  bool    is_torn;  // one element has a coarse node of its own on a shared edge
} Layout;

typedef struct {
  CeedInt             side, length, comp_stride, *offsets;
  CeedElemRestriction restriction;
  CeedBasis           basis;
} Space;

static Space space_create(Ceed ceed, const Layout *layout, CeedInt side) {
  const CeedInt size = side * side, num_nodes = (ELEMENTS * (side - 1) + 1) * side + layout->spare;
  Space         space = {side, num_nodes * layout->num_comp, layout->is_blocked ? num_nodes : 1,
                         .offsets = test_allocate((size_t)ELEMENTS * size, sizeof(CeedInt))};

  for (CeedInt i = 0; i < ELEMENTS * size; i++) {
    const CeedInt elem = i / size, node = elem % 2 ? size - 1 - i % size : i % size;

    space.offsets[i] = (elem * (side - 1) * side + node) * (layout->is_blocked ? 1 : layout->num_comp);
  }
  if (layout->is_torn && side == COARSE_SIDE) space.offsets[20 * size + 1] = (num_nodes - 1) * (layout->is_blocked ? 1 : layout->num_comp);
  CHECK_OK(CeedElemRestrictionCreate(ceed, ELEMENTS, size, layout->num_comp, space.comp_stride, space.length, CEED_MEM_HOST,
                                     CEED_COPY_VALUES, space.offsets, &space.restriction));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, layout->num_comp, side, 2, CEED_GAUSS, &space.basis));
  return space;
}

// From the quadratic's nodes -1, 0 and 1 to equally spaced ones.
static CeedScalar factor_1d(CeedInt fine, CeedInt coarse) {
  const CeedScalar x = -1 + (CeedScalar)2 * fine / (FINE_SIDE - 1);

  return coarse == 1 ? 1 - x * x : x * (x + coarse - 1) / 2;
}

static CeedScalar factor(CeedInt fine, CeedInt coarse) {
  return factor_1d(fine % FINE_SIDE, coarse % COARSE_SIDE) * factor_1d(fine / FINE_SIDE, coarse / COARSE_SIDE);
}

static void transfers_make(Ceed ceed, const Layout *layout, const Space *fine, const Space *coarse, CeedVector multiplicity,
                           CeedOperator ops[2]) {
  CeedScalar    matrix[FINE * COARSE];
  CeedQFunction qf;
  CeedOperator  op, coarse_op;

  for (int i = 0; i < FINE * COARSE; i++)
    matrix[i] = layout->is_dense ? factor(i / COARSE, i % COARSE) : factor_1d(i / COARSE_SIDE, i % COARSE_SIDE);
  CHECK_OK(CeedQFunctionCreateIdentity(ceed, layout->num_comp, CEED_EVAL_INTERP, CEED_EVAL_INTERP, &qf));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  CHECK_OK(CeedOperatorSetField(op, "input", fine->restriction, fine->basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", fine->restriction, fine->basis, CEED_VECTOR_ACTIVE));
  CHECK_OK((layout->is_dense ? CeedOperatorMultigridLevelCreateH1 : CeedOperatorMultigridLevelCreateTensorH1)(
      op, multiplicity, coarse->restriction, coarse->basis, matrix, &coarse_op, &ops[0], &ops[1]));
  CHECK_OK(CeedOperatorDestroy(&coarse_op));
  CHECK_OK(CeedOperatorDestroy(&op));
  CHECK_OK(CeedQFunctionDestroy(&qf));
}

// Applies a transfer twice, the second time adding, and compares with the sum over all entries.
static void transfer_check(Ceed ceed, CeedOperator op, const Space *spaces[2], CeedInt num_comp, const CeedScalar *scale, bool prolongs) {
  const Space      *fine = spaces[0], *coarse = spaces[1], *from = spaces[prolongs], *to = spaces[!prolongs];
  const CeedScalar *x        = test_random_array(from->length);
  CeedScalar       *expected = test_allocate(to->length, sizeof *expected), *found = test_random_array(to->length);
  CeedVector        in = vector_of(ceed, from->length, x), out = vector_of(ceed, to->length, found);

  for (CeedInt i = 0; i < ELEMENTS * FINE * num_comp; i++) {
    const CeedInt entry = i / num_comp, comp = i % num_comp, at_fine = fine->offsets[entry] + comp * fine->comp_stride;

    for (CeedInt node = 0; node < COARSE; node++) {
      const CeedInt at_coarse = coarse->offsets[entry / FINE * COARSE + node] + comp * coarse->comp_stride;

      expected[prolongs ? at_fine : at_coarse] += scale[at_fine] * factor(entry % FINE, node) * x[prolongs ? at_coarse : at_fine];
    }
  }
  for (int times = 1; times <= 2; times++) {
    CHECK_OK((times == 1 ? CeedOperatorApply : CeedOperatorApplyAdd)(op, in, out, CEED_REQUEST_IMMEDIATE));
    vector_read(out, found);
    for (CeedInt i = 0; i < to->length; i++) CHECK_NEAR(found[i], times * expected[i], TEST_TOLERANCE);
  }
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
}

// Returns how many vectors of the fine length the prolongation counts as traffic, before its scale is changed.
static int layout_check(Ceed ceed, Layout layout) {
  Space                      fine = space_create(ceed, &layout, FINE_SIDE), coarse = space_create(ceed, &layout, COARSE_SIDE);
  const Space               *spaces[2] = {&fine, &coarse};
  CeedScalar                *scale     = test_allocate(fine.length, sizeof *scale);
  CeedOperator               ops[2];
  CeedOperatorField          field;
  CeedVector                 own_scale;
  const SumfactOperatorInfo *info;

  for (CeedInt i = 0; i < fine.length; i++) scale[i] = layout.has_multiplicity ? test_random_int(1, 3) : 1;
  CeedVector  multiplicity = vector_of(ceed, fine.length, scale);
  CeedScalar *counts       = test_allocate(fine.length, sizeof *counts);

  for (CeedInt i = 0; i < ELEMENTS * FINE * layout.num_comp; i++)
    counts[fine.offsets[i / layout.num_comp] + i % layout.num_comp * fine.comp_stride]++;
  for (CeedInt i = 0; i < fine.length; i++) scale[i] = counts[i] ? 1 / (scale[i] * counts[i]) : 0;
  transfers_make(ceed, &layout, &fine, &coarse, multiplicity, ops);
  for (int k = 0; k < 2; k++) transfer_check(ceed, ops[k], spaces, layout.num_comp, scale, k == 0);
  CHECK_OK(SumfactOperatorGetInfo(ops[0], &info));
  const int num_vectors = (int)(info->bytes_per_apply / sizeof(CeedScalar) - coarse.length) / fine.length;

  CHECK_OK(CeedOperatorGetFieldByName(ops[0], "scale", &field));
  CHECK_OK(CeedOperatorFieldGetVector(field, &own_scale));
  CHECK_OK(CeedVectorScale(own_scale, 3));
  for (CeedInt i = 0; i < fine.length; i++) scale[i] *= 3;
  transfer_check(ceed, ops[0], spaces, layout.num_comp, scale, true);

  CHECK_OK(CeedVectorDestroy(&own_scale));
  CHECK_OK(CeedVectorDestroy(&multiplicity));
  for (int k = 0; k < 2; k++) {
    CHECK_OK(CeedOperatorDestroy(&ops[k]));
    CHECK_OK(CeedElemRestrictionDestroy(k ? &fine.restriction : &coarse.restriction));
    CHECK_OK(CeedBasisDestroy(k ? &fine.basis : &coarse.basis));
  }
  return num_vectors;
}

TEST(transfers_between_conforming_spaces_read_no_scale) {
  const int num_vectors = resource_fuses() ? 1 : 2;

  CHECK(layout_check(ceed, (Layout){.num_comp = 2}) == num_vectors);
  CHECK(layout_check(ceed, (Layout){.num_comp = 2, .spare = 2, .is_blocked = true, .is_dense = true}) == num_vectors);
}

TEST(transfers_keep_a_multiplicity_from_other_ranks) {
  CHECK(layout_check(ceed, (Layout){.num_comp = 2, .spare = 1, .has_multiplicity = true}) == 2);
}

TEST(transfers_average_where_elements_disagree) { CHECK(layout_check(ceed, (Layout){.num_comp = 2, .spare = 1, .is_torn = true}) == 2); }
