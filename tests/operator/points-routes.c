// What the fused routes at points promise beyond the right values.
#include <glob.h>

#include "tests/jit/files.h"
#include "tests/operator/points.h"
#include "tests/operator/quotient-qf.h"

static const SumfactOperatorInfo *info_of(CeedOperator op) {
  const SumfactOperatorInfo *info;

  CHECK_OK(SumfactOperatorGetInfo(op, &info));
  return info;
}

// With x = 0 in every cell, each quadratic cell's mass matrix is its count of points at the middle node, and zero elsewhere.
static void check_crowded_cells(Ceed ceed) {
  enum { CELLS = 4, POINTS = 9000 };
  const CeedInt counts[CELLS] = {POINTS - 303, 0, 3, 300};
  const Box     box           = box_of(ceed, 1, CELLS, 2);
  CeedVector    coordinates   = new_constant(ceed, POINTS, 0);
  CeedVector    entries       = new_constant(ceed, 9 * CELLS, NAN);
  CeedVector    x             = new_random(ceed, box.length);
  CeedOperator  op            = box_mass_at_points(&box, counts, coordinates, new_constant(ceed, POINTS, 1));

  CHECK(info_of(op)->route == SUMFACT_ROUTE_FUSED);
  CHECK_OK(CeedOperatorLinearAssemble(op, entries));

  const CeedScalar *values = values_of(entries);
  const CeedScalar *y      = values_of(applied(op, x));

  for (int cell = 0; cell < CELLS; cell++) {
    const double scale  = counts[cell] + 1;
    const int    middle = 2 * cell + 1;

    for (int i = 0; i < 9; i++) CHECK_NEAR(values[9 * cell + i] / scale, i == 4 ? counts[cell] / scale : 0, TEST_TOLERANCE);
    CHECK_NEAR(y[middle] / scale, counts[cell] * values_of(x)[middle] / scale, TEST_TOLERANCE);
  }
  CHECK_OK(CeedVectorCopy(new_random(ceed, POINTS), coordinates));
  y = values_of(applied(op, x));
  for (int run = 0; run < 3; run++) CHECK(!memcmp(y, values_of(applied(op, x)), box.length * sizeof *y));
  kept_destroy();
}

TEST_ONCE(threads_sum_a_crowded_cell_in_a_fixed_order) { check_crowded_cells(test_ceed("/cpu/self:threads=3")); }

TEST_ONCE(a_deterministic_device_sums_a_crowded_cell_in_a_fixed_order) { check_crowded_cells(test_ceed("/cpu/opencl/shared")); }

// The active input only probes the function, so it has no offsets for the passive one to share. Its probes are all 1.
TEST_ONCE(an_ordered_diagonal_reads_a_passive_field_through_the_active_restriction) {
  const Ceed    ceed     = test_ceed("/cpu/opencl/shared");
  const Box     box      = box_of(ceed, 1, 1, 1);
  CeedVector    diagonal = new_vector(ceed, 2, NULL);
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateInterior(ceed, 1, quotient, quotient_loc, &qf));
  CHECK_OK(CeedQFunctionAddInput(keep(qf), "passive", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 1, CEED_EVAL_INTERP));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 1, CEED_EVAL_INTERP));

  CeedOperator op = new_operator_at_points(ceed, qf);

  CHECK_OK(CeedOperatorSetField(op, "passive", box.restriction, box.basis, new_constant(ceed, 2, 16)));
  CHECK_OK(CeedOperatorSetField(op, "u", box.restriction, box.basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "v", box.restriction, box.basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, new_points(ceed, 1, (CeedInt[]){1}, 1), new_constant(ceed, 1, 0.5)));
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, diagonal, NOW));
  check_values(diagonal, (CeedScalar[]){1, 9}, 1);
  kept_destroy();
}

static size_t dumped_sources(void) {
  glob_t       found;
  const size_t count = glob(file_path("*"), 0, NULL, &found) ? 0 : found.gl_pathc;

  globfree(&found);
  return count;
}

BOX_TEST(new_points_need_no_new_kernel) {
  if (!resource_is_device() || !resource_fuses()) SKIP("the resource compiles no fused kernel");

  const Box    box    = box_of(ceed, 1, 3, 6);
  CeedVector   values = new_random(ceed, 700);
  const char  *before = variable_swap("SUMFACT_DUMP_DIR", test_folder());
  const bool   fuses  = info_of(box_mass_at_points(&box, (CeedInt[]){2, 2, 2}, values, values))->route == SUMFACT_ROUTE_FUSED;
  const size_t first  = dumped_sources();

  info_of(box_mass_at_points(&box, (CeedInt[]){0, 699, 1}, values, values));
  variable_swap("SUMFACT_DUMP_DIR", before);
  CHECK(fuses && first > 0 && dumped_sources() == first);
}

BOX_TEST(points_with_one_number_add_their_outputs) {
  const Box           box = box_of(ceed, 1, 2, 2);
  CeedElemRestriction points;
  CeedQFunction       qf;

  CHECK_OK(CeedElemRestrictionCreateAtPoints(ceed, 2, 3, 1, 3, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){3, 5, 6, 2, 0, 2}, &points));
  CHECK_OK(CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_INTERP, CEED_EVAL_NONE, &qf));

  CeedOperator op = new_operator_at_points(ceed, keep(qf));
  CeedVector   y  = new_constant(ceed, 3, NAN);

  CHECK_OK(CeedOperatorSetField(op, "input", box.restriction, box.basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", keep(points), CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorAtPointsSetPoints(op, points, new_constant(ceed, 3, 0)));
  CHECK_OK(CeedOperatorApply(op, box_monomial(&box, 1), y, NOW));
  check_values(y, (CeedScalar[]){0.25, 0, 1}, 1);
  if (resource_fuses()) CHECK_CONTAINS(info_of(op)->reason, "two points have one number");
}
