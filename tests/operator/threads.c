// Several OpenMP threads, each with its own Ceed, adding into one array.
#include "tests/operator/points.h"

enum { NUM_THREADS = 4, NUM_ROUNDS = 20, NUM_CELLS = 144 };

// A mass operator, plus one at points.
static CeedOperator masses_create(Ceed ceed, const Box *box) {
  CeedInt counts[NUM_CELLS];

  for (int e = 0; e < NUM_CELLS; e++) counts[e] = e % 4;
  return new_composite(ceed, box_mass(box),
                       box_mass_at_points(box, counts, new_constant(ceed, 4 * NUM_CELLS, 0.3), new_constant(ceed, 4 * NUM_CELLS, 0.01)));
}

BOX_TEST(openmp_threads_add_into_one_array) {
#ifndef _OPENMP
  SKIP("the build has no OpenMP");
#endif
  if (resource_is_device()) SKIP("a borrowed host array is not shared on a device");

  const Box    box  = box_of(ceed, 1, NUM_CELLS, 4);
  CeedOperator mass = masses_create(ceed, &box), ops[NUM_THREADS];
  CeedVector   x = new_random(ceed, box.length), expected = applied(mass, x), inputs[NUM_THREADS], outputs[NUM_THREADS];
  CeedScalar  *shared = test_allocate(box.length, sizeof *shared);
  int          errors = 0;

  CHECK_OK(CeedOperatorLinearAssembleAddDiagonal(mass, expected, NOW));
  for (int i = 0; i < NUM_THREADS; i++) {
    const Box own = box_of(test_ceed(test_resource()), 1, NUM_CELLS, 4);

    ops[i]     = masses_create(own.ceed, &own);
    inputs[i]  = new_vector(own.ceed, box.length, values_of(x));
    outputs[i] = new_vector(own.ceed, box.length, NULL);
    CHECK_OK(CeedVectorSetArray(outputs[i], CEED_MEM_HOST, CEED_USE_POINTER, shared));
  }
#ifdef _OPENMP
#pragma omp parallel for num_threads(NUM_THREADS) reduction(| : errors)
#endif
  for (int i = 0; i < NUM_THREADS; i++) {
    for (int round = 0; round < NUM_ROUNDS; round++) {
      errors |= CeedOperatorApplyAdd(ops[i], inputs[i], outputs[i], NOW);
      errors |= CeedOperatorLinearAssembleAddDiagonal(ops[i], outputs[i], NOW);
    }
  }
  CHECK(!errors);
  check_values(outputs[0], values_of(expected), NUM_THREADS * NUM_ROUNDS);
}
