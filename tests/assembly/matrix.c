// The matrix, the diagonal and the point blocks of known operators, and what each refuses. tests/operator/random.c covers the shapes.
#include "tests/operator/points.h"

BOX_TEST(linear_elements_give_the_textbook_matrices) {
  const Box    box    = box_of(ceed, 1, 2, 1);
  CeedOperator op     = new_composite(ceed, box_mass(&box), box_poisson(&box));
  CeedVector   values = new_vector(ceed, 16, NULL), diagonal = new_vector(ceed, 3, NULL);
  CeedSize     count;
  CeedInt     *rows, *cols;

  CHECK_OK(CeedOperatorLinearAssembleSymbolic(op, &count, &rows, &cols));
  CHECK(count == 16);
  CHECK(!memcmp(rows + 8, (CeedInt[]){0, 0, 1, 1, 1, 1, 2, 2}, 8 * sizeof *rows) &&
        !memcmp(cols, (CeedInt[]){0, 1, 0, 1, 1, 2, 1, 2}, 8 * sizeof *cols));
  free(rows);
  free(cols);
  CHECK_OK(CeedOperatorLinearAssemble(op, values));
  check_values(values, (CeedScalar[]){2, 1, 1, 2, 2, 1, 1, 2, 24, -24, -24, 24, 24, -24, -24, 24}, 1. / 12);
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(op, diagonal, NOW));
  check_values(diagonal, (CeedScalar[]){26, 52, 26}, 1. / 12);
}

BOX_TEST(a_periodic_cell_has_its_true_diagonal) {
  const Box  box = box_build((Box){.ceed = ceed, .dim = 2, .cells = 1, .degree = 2, .points_1d = 4, .num_comp = 1, .is_periodic = true});
  CeedVector diagonal = new_vector(ceed, 4, NULL);

  // In 1D the joined ends have 4 + 4 - 1 - 1 thirtieths, and the middle has 16.
  CHECK_OK(CeedOperatorLinearAssembleDiagonal(box_mass(&box), diagonal, NOW));
  check_values(diagonal, (CeedScalar[]){6 * 6, 6 * 16, 16 * 6, 16 * 16}, 1. / 900);
}

BOX_TEST(point_blocks_follow_their_symbolic_order) {
  const Box    box    = box_build((Box){.ceed = ceed, .dim = 1, .cells = 2, .degree = 1, .points_1d = 3, .num_comp = 3});
  CeedOperator op     = box_mass(&box);
  CeedVector   blocks = new_vector(ceed, 27, NULL);
  CeedSize     count;
  CeedInt     *rows, *cols;

  CHECK_OK(CeedOperatorLinearAssemblePointBlockDiagonal(op, blocks, NOW));
  CHECK_OK(CeedOperatorLinearAssembleAddPointBlockDiagonal(op, blocks, NOW));
  CHECK_OK(CeedOperatorLinearAssemblePointBlockDiagonalSymbolic(op, &count, &rows, &cols));
  CHECK(count == 27);
  for (int i = 0; i < 27; i++) {
    CHECK(rows[i] == i / 3 && cols[i] == i / 9 * 3 + i % 3);
    CHECK_NEAR(values_of(blocks)[i], rows[i] != cols[i] ? 0 : (i / 9 == 1 ? 2 : 1) / 3., TEST_TOLERANCE);
  }
  free(rows);
  free(cols);
}

BOX_TEST(sub_operators_with_nothing_to_add_leave_zeros) {
  const Box    box   = box_of(ceed, 1, 2, 1);
  CeedVector   empty = new_vector(ceed, 0, NULL), values = new_constant(ceed, 25, 9), passive = new_constant(ceed, 3, 1);
  CeedOperator pointless = box_mass_at_points(&box, (CeedInt[]){0, 0}, empty, empty), op = new_composite(ceed, pointless, box_mass(&box));

  CHECK_OK(CeedOperatorCompositeAddSub(op, box_mass_between(&box, CEED_VECTOR_ACTIVE, passive)));
  CHECK_OK(CeedOperatorCompositeAddSub(op, pointless));
  CHECK_OK(CeedOperatorLinearAssemble(op, values));
  check_values(values, (CeedScalar[25]){[8] = 2, 1, 1, 2, 2, 1, 1, 2}, 1. / 12);
  CHECK(sum(passive) == 3);
}

static CeedOperator new_identity(Ceed ceed, CeedInt size, CeedElemRestriction in, CeedElemRestriction out) {
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateIdentity(ceed, size, CEED_EVAL_NONE, CEED_EVAL_NONE, &qf));

  CeedOperator op = new_operator(ceed, keep(qf));

  CHECK_OK(CeedOperatorSetField(op, "input", in, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "output", out, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  return op;
}

BOX_TEST(entry_counts_above_2_to_the_31_are_exact) {
  CeedElemRestriction restriction = new_strided(ceed, 100003, 1000, 3);
  CeedSize            count;

  CHECK_OK(CeedOperatorLinearAssembleGetNumEntries(new_identity(ceed, 3, restriction, restriction), &count));
  CHECK(count == 900027000000);
}

BOX_TEST(undefined_assemblies_are_refused) {
  const Box           box = box_of(ceed, 1, 2, 1), twin = box_of(ceed, 1, 2, 1);
  CeedElemRestriction strided = new_strided(ceed, 2, 2, 1), spread;
  CeedVector          values  = new_constant(ceed, 64, 1);
  CeedOperator        mass    = box_mass(&box);

  CHECK_ERROR(CeedOperatorLinearAssemble(mass, new_vector(ceed, 7, NULL)), CEED_ERROR_DIMENSION, "length 7, but the operator needs 8");
  CHECK_ERROR(CeedOperatorLinearAssembleAddDiagonal(mass, new_vector(ceed, 3, NULL), NOW), CEED_ERROR_BACKEND, "");
  CHECK_ERROR(CeedOperatorLinearAssemble(box_mass_between(&box, values, CEED_VECTOR_ACTIVE), values), CEED_ERROR_INCOMPLETE,
              "without active");
  CHECK_ERROR(CeedOperatorLinearAssembleDiagonal(new_identity(ceed, 1, box.restriction, strided), values, NOW), CEED_ERROR_DIMENSION,
              "square");
  CHECK_ERROR(CeedOperatorLinearAssembleDiagonal(new_identity(ceed, 1, box.restriction, twin.restriction), values, NOW),
              CEED_ERROR_UNSUPPORTED, "one restriction");
  CHECK_ERROR(CeedOperatorLinearAssemblePointBlockDiagonal(new_identity(ceed, 1, strided, strided), values, NOW), CEED_ERROR_UNSUPPORTED,
              "offsets");
  CHECK_ERROR(CeedOperatorLinearAssemblePointBlockDiagonal(box_mass_at_points(&box, (CeedInt[]){1, 1}, values, values), values, NOW),
              CEED_ERROR_UNSUPPORTED, "at points");
  // The layout of the blocks has no room for components that are neither interleaved nor a whole vector apart.
  CHECK_OK(CeedElemRestrictionCreate(ceed, 2, 2, 2, 2, 8, CEED_MEM_HOST, CEED_COPY_VALUES, (CeedInt[]){0, 1, 4, 5}, &spread));
  CHECK_ERROR(CeedOperatorLinearAssemblePointBlockDiagonal(new_identity(ceed, 2, keep(spread), spread), values, NOW), CEED_ERROR_DIMENSION,
              "offset 5");
  CHECK(sum(values) == 64);
}

BOX_TEST(assembly_data_describes_the_active_groups) {
  const Box                box = box_of(ceed, 2, 2, 1);
  CeedOperator             op  = box_poisson(&box);
  CeedOperatorAssemblyData data;
  CeedInt                  num_in, num_out;
  CeedBasis               *bases;
  CeedElemRestriction     *restrictions;
  const CeedScalar       **tables, *grad;

  CHECK_ERROR(CeedOperatorGetOperatorAssemblyData(new_composite(ceed, op, NULL), &data), CEED_ERROR_INCOMPATIBLE, "composite");
  CHECK_OK(CeedOperatorGetOperatorAssemblyData(op, &data));
  CHECK_OK(CeedOperatorAssemblyDataGetBases(data, &num_in, &bases, NULL, NULL, NULL, &tables));
  CHECK_OK(CeedOperatorAssemblyDataGetElemRestrictions(data, NULL, NULL, &num_out, &restrictions));
  CHECK(num_in == 1 && num_out == 1 && bases[0] == box.basis && restrictions[0] == box.restriction);
  CHECK_OK(CeedBasisGetGrad(box.basis, &grad));
  for (int i = 0; i < 9 * 2 * 4; i++) CHECK(tables[0][i] == grad[(i / 4 % 2 * 9 + i / 8) * 4 + i % 4]);
}
