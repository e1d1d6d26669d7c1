// Stored data that is one number of each element times a pattern is read compactly, and never gives another result than the vector's.
#include "tests/operator/fixture.h"

enum {
  ELEMENTS     = 900,
  NODES        = 8,
  POINTS       = 27,
  COMPS        = 6,
  STORED       = ELEMENTS * POINTS * COMPS,
  LENGTH       = 4 * ELEMENTS + 4,
  MANY_APPLIES = 40
};

// A row of hexahedra with the gallery's Poisson operator.
typedef struct {
  CeedOperator op;
  CeedVector   data, in, out;
} Problem;

static CeedScalar *value_at(CeedScalar *data, int elem, int comp, int point) { return &data[(elem * COMPS + comp) * POINTS + point]; }

// Components 0 and 1 share a pattern, 2 is constant in each element, 3 is zero, 4 is tiny with a pattern of its own, and 5 has no form.
static CeedScalar *data_draw(void) {
  const CeedScalar *weights = test_random_array(POINTS), *others = test_random_array(POINTS);
  CeedScalar       *data = test_random_array(STORED);

  for (int elem = 0; elem < ELEMENTS; elem++) {
    const CeedScalar a = elem % 7 ? test_random() : 0, b = test_random(), c = test_random();

    for (int q = 0; q < POINTS; q++) {
      *value_at(data, elem, 0, q) = weights[q] / (2 + b) * a;
      *value_at(data, elem, 1, q) = weights[q] * b * c;
      *value_at(data, elem, 2, q) = c;
      *value_at(data, elem, 3, q) = 0;
      *value_at(data, elem, 4, q) = (CeedScalar)1e-20 * others[q] * b;
    }
  }
  return data;
}

static Problem problem_create(Ceed ceed, CeedScalar *data, CeedCopyMode mode) {
  CeedInt            *offsets = test_allocate((size_t)ELEMENTS * NODES, sizeof *offsets);
  CeedScalar         *in      = test_allocate(LENGTH, sizeof *in);
  CeedElemRestriction nodes, points;
  CeedBasis           basis;
  CeedQFunction       qf;
  Problem             problem;

  for (int i = 0; i < ELEMENTS * NODES; i++) offsets[i] = i / NODES * 4 + i % NODES;
  for (int i = 0; i < LENGTH; i++) in[i] = (CeedScalar)sin(i * (double)i);
  problem.in  = vector_of(ceed, LENGTH, in);
  problem.out = vector_of(ceed, LENGTH, NULL);
  CHECK_OK(CeedVectorCreate(ceed, STORED, &problem.data));
  CHECK_OK(CeedVectorSetArray(problem.data, CEED_MEM_HOST, mode, data));
  CHECK_OK(CeedElemRestrictionCreate(ceed, ELEMENTS, NODES, 1, 1, LENGTH, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &nodes));
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, ELEMENTS, POINTS, COMPS, STORED, (CeedInt[]){1, POINTS, POINTS * COMPS}, &points));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, 2, 3, CEED_GAUSS, &basis));
  CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, "Poisson3DApply", &qf));
  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &problem.op));
  CHECK_OK(CeedOperatorSetField(problem.op, "du", nodes, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(problem.op, "qdata", points, CEED_BASIS_NONE, problem.data));
  CHECK_OK(CeedOperatorSetField(problem.op, "dv", nodes, basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedElemRestrictionDestroy(&nodes));
  CHECK_OK(CeedElemRestrictionDestroy(&points));
  CHECK_OK(CeedBasisDestroy(&basis));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  return problem;
}

static void problem_destroy(Problem *problem) {
  CHECK_OK(CeedOperatorDestroy(&problem->op));
  CHECK_OK(CeedVectorDestroy(&problem->data));
  CHECK_OK(CeedVectorDestroy(&problem->in));
  CHECK_OK(CeedVectorDestroy(&problem->out));
}

static CeedScalar *problem_apply(const Problem *problem, int count) {
  CeedScalar *result = test_allocate(LENGTH, sizeof *result);

  for (int i = 0; i < count; i++) CHECK_OK(CeedOperatorApply(problem->op, problem->in, problem->out, CEED_REQUEST_IMMEDIATE));
  vector_read(problem->out, result);
  return result;
}

// Against one apply of a new operator, which reads every value. A deterministic resource gives the same bits.
static void result_check(Ceed ceed, const CeedScalar *result, CeedScalar *data) {
  Problem           fresh    = problem_create(ceed, data, CEED_COPY_VALUES);
  const CeedScalar *expected = problem_apply(&fresh, 1);
  CeedScalar        largest  = 0;
  bool              is_deterministic;

  CHECK_OK(CeedIsDeterministic(ceed, &is_deterministic));
  for (int i = 0; i < LENGTH; i++) largest = fmax(largest, fabs(expected[i]));
  for (int i = 0; i < LENGTH; i++) CHECK_NEAR(result[i] / largest, expected[i] / largest, is_deterministic ? 0 : 100 * CEED_EPSILON);
  problem_destroy(&fresh);
}

// How many components' worth of bytes the operator leaves unread, rounded up.
static int compact_components(const Problem *problem) {
  const CeedSize             component = (CeedSize)sizeof(CeedScalar) * ELEMENTS * POINTS;
  const SumfactOperatorInfo *info;

  CHECK_OK(SumfactOperatorGetInfo(problem->op, &info));
  CHECK(info->bytes_per_apply + info->compact_bytes == (CeedSize)sizeof(CeedScalar) * (STORED + 2 * LENGTH));
  return (int)((info->compact_bytes + component - 1) / component);
}

static void skip_unless_compacting(Ceed ceed) {
  bool is_deterministic;

  CHECK_OK(CeedIsDeterministic(ceed, &is_deterministic));
  if (!resource_fuses() || (resource_is_device() && is_deterministic)) SKIP("the resource reads all stored data");
}

TEST(steady_data_is_read_compactly_component_by_component) {
  CeedScalar *data = data_draw();

  skip_unless_compacting(ceed);
  Problem problem = problem_create(ceed, data, CEED_COPY_VALUES);

  problem_apply(&problem, 2);
  CHECK(compact_components(&problem) == 0);
  result_check(ceed, problem_apply(&problem, MANY_APPLIES), data);
  CHECK(compact_components(&problem) >= 4);
  problem_destroy(&problem);
}

// Every other component is zero, so the result is made of the tiny one alone. No sample has the element that does not fit.
TEST(one_value_off_its_pattern_keeps_a_component_whole) {
  CeedScalar *data = data_draw();

  skip_unless_compacting(ceed);
  for (int i = 0; i < STORED; i++) data[i] *= i / POINTS % COMPS == 4;
  *value_at(data, ELEMENTS - 1, 4, 13) *= 1 + 4000 * CEED_EPSILON;
  Problem problem = problem_create(ceed, data, CEED_COPY_VALUES);

  result_check(ceed, problem_apply(&problem, MANY_APPLIES), data);
  CHECK(compact_components(&problem) == COMPS - 1);
  *value_at(data, ELEMENTS - 2, 3, 26) = NAN;
  CHECK_OK(CeedVectorSetArray(problem.data, CEED_MEM_HOST, CEED_COPY_VALUES, data));
  CHECK(isnan(problem_apply(&problem, MANY_APPLIES)[LENGTH - 6]));
  CHECK(compact_components(&problem) == COMPS - 2);
  problem_destroy(&problem);
}

TEST(every_change_of_compact_data_is_noticed) {
  CeedScalar *data = data_draw(), *array;

  skip_unless_compacting(ceed);
  Problem    problem = problem_create(ceed, data, CEED_COPY_VALUES);
  CeedVector other   = vector_of(ceed, STORED, data_draw());

  for (int change = 0; change < 5; change++) {
    test_note("change %d", change);
    problem_apply(&problem, MANY_APPLIES / 2);
    CHECK(compact_components(&problem) > 0);
    if (change == 0) CHECK_OK(CeedVectorScale(problem.data, 3));
    if (change == 1) CHECK_OK(CeedVectorCopy(other, problem.data));
    if (change == 2) CHECK_OK(CeedVectorSetArray(problem.data, CEED_MEM_HOST, CEED_COPY_VALUES, data_draw()));
    if (change == 3) CHECK_OK(CeedVectorGetArray(problem.data, CEED_MEM_HOST, &array));
    if (change == 3) *value_at(array, 5, 2, 5) += 1;
    if (change == 3) CHECK_OK(CeedVectorRestoreArray(problem.data, &array));
    if (change == 4) CHECK_OK(CeedVectorSetValue(problem.data, 2));
    CHECK(compact_components(&problem) == 0);
    vector_read(problem.data, data);
    result_check(ceed, problem_apply(&problem, 1), data);
  }
  result_check(ceed, problem_apply(&problem, MANY_APPLIES), data);
  CHECK_OK(CeedVectorDestroy(&other));
  problem_destroy(&problem);
}

TEST(data_that_changes_at_each_apply_stays_whole) {
  skip_unless_compacting(ceed);
  Problem problem = problem_create(ceed, data_draw(), CEED_COPY_VALUES);

  for (int i = 0; i < MANY_APPLIES; i++) {
    CHECK_OK(CeedVectorScale(problem.data, -1));
    problem_apply(&problem, 1);
    CHECK(compact_components(&problem) == 0);
  }
  problem_destroy(&problem);
}

// The second vector lends its own array, on the side where the resource computes.
TEST(a_borrowed_array_is_read_at_every_apply) {
  const CeedMemType side = resource_is_device() ? CEED_MEM_DEVICE : CEED_MEM_HOST;
  CeedScalar       *data = data_draw(), *array;

  skip_unless_compacting(ceed);
  Problem    problem = problem_create(ceed, data, CEED_COPY_VALUES);
  CeedVector lender  = vector_of(ceed, STORED, data);

  CHECK_OK(CeedVectorGetArray(lender, side, &array));
  CHECK_OK(CeedVectorSetArray(problem.data, side, CEED_USE_POINTER, array));
  CHECK_OK(CeedVectorRestoreArray(lender, &array));
  problem_apply(&problem, MANY_APPLIES);
  CHECK(compact_components(&problem) == 0);
  CHECK_OK(CeedVectorScale(lender, 2));
  vector_read(lender, data);
  result_check(ceed, problem_apply(&problem, 1), data);
  problem_destroy(&problem);
  CHECK_OK(CeedVectorDestroy(&lender));
}

TEST(many_applies_give_a_deterministic_resource_the_same_bits) {
  CeedScalar *data = data_draw();
  bool        is_deterministic;

  CHECK_OK(CeedIsDeterministic(ceed, &is_deterministic));
  if (!resource_fuses() || !is_deterministic) SKIP("it is about deterministic fused routes");
  Problem problem = problem_create(ceed, data, CEED_COPY_VALUES);

  result_check(ceed, problem_apply(&problem, MANY_APPLIES), data);
  problem_destroy(&problem);
}
