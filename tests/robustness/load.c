// Memory under a long sequence of operators.
#include "tests/operator/box.h"
#include "tests/robustness/watch.h"

enum { NUM_OPERATORS = 1000, GROWTH = 4, NODES = 3, POINTS = 4 };

// Makes a mass operator on a line with one as its data, applies it to one, and destroys everything.
static void operator_cycle(Ceed ceed, CeedInt num_elem, const CeedInt *offsets) {
  const CeedSize      length = 2 * num_elem + 1;
  CeedElemRestriction restriction;
  CeedBasis           basis;
  const CeedScalar   *values;
  double              total = 0;

  CHECK_OK(CeedElemRestrictionCreate(ceed, num_elem, NODES, 1, 1, length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &restriction));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, NODES, POINTS, CEED_GAUSS, &basis));

  CeedOperator op = new_operator(ceed, new_gallery(ceed, "MassApply"));
  CeedVector   x = new_constant(ceed, length, 1), data = new_constant(ceed, (CeedSize)num_elem * POINTS, 1);

  CHECK_OK(CeedOperatorSetField(op, "u", keep(restriction), keep(basis), CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "qdata", new_strided(ceed, num_elem, POINTS, 1), CEED_BASIS_NONE, data));
  CHECK_OK(CeedOperatorSetField(op, "v", restriction, basis, CEED_VECTOR_ACTIVE));
  // In place, which takes a block of the Ceed's scratch.
  CHECK_OK(CeedOperatorApply(op, x, x, NOW));
  CHECK_OK(CeedVectorGetArrayRead(x, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < length; i++) total += values[i];
  CHECK_OK(CeedVectorRestoreArrayRead(x, &values));
  CHECK_NEAR(total, num_elem * POINTS, TEST_TOLERANCE);
  kept_destroy();
}

// The most that is held at once, on host and device, while a new Ceed goes through these operators.
static long peak_measure(Ceed keeper, int first, int last, const CeedInt *offsets) {
  const long before = bytes_held;
  Ceed       ceed;

  peak_bytes_held = before;
  CHECK_OK(CeedInit(test_resource(), &ceed));
  device_watch(keeper);
  for (int i = first; i <= last; i++) operator_cycle(ceed, GROWTH * i, offsets);
  CHECK_OK(CeedDestroy(&ceed));
  device_unwatch(keeper);
  return peak_bytes_held - before;
}

BOX_TEST(a_thousand_growing_operators_peak_near_the_largest) {
  CeedInt *offsets = test_allocate((size_t)GROWTH * NUM_OPERATORS * NODES, sizeof *offsets);

  for (CeedInt i = 0; i < GROWTH * NUM_OPERATORS * NODES; i++) offsets[i] = i / NODES * 2 + i % NODES;
  // Compiling takes memory of its own.
  peak_measure(ceed, NUM_OPERATORS, NUM_OPERATORS, offsets);

  const long largest = peak_measure(ceed, NUM_OPERATORS, NUM_OPERATORS, offsets), all = peak_measure(ceed, 1, NUM_OPERATORS, offsets);

  test_note("the largest takes %ld bytes, and all take %ld", largest, all);
  CHECK(largest > (long)sizeof(CeedScalar) * GROWTH * NUM_OPERATORS * POINTS && all < 1.25 * largest);
}
