// Dot products, transposes and transfers.
#include "tests/solver/problem.h"

TEST(a_dot_product_agrees_with_a_plain_sum) {
  static const CeedSize lengths[] = {0, 1, 256, 257, 70001};

  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
    CeedScalar *values[2] = {test_random_array(lengths[k]), test_random_array(lengths[k])};
    CeedVector  vectors[2];
    CeedScalar  dot, again;
    long double sum = 0;

    for (CeedSize i = 0; i < lengths[k]; i++) sum += (long double)values[0][i] * values[1][i];
    for (int i = 0; i < 2; i++) {
      CHECK_OK(CeedVectorCreate(ceed, lengths[k], &vectors[i]));
      CHECK_OK(CeedVectorSetArray(vectors[i], CEED_MEM_HOST, CEED_COPY_VALUES, values[i]));
    }
    CHECK_OK(SumfactVectorDot(vectors[0], vectors[1], &dot));
    CHECK_OK(SumfactVectorDot(vectors[1], vectors[0], &again));
    CHECK_NEAR(dot, (double)sum, TEST_TOLERANCE);
    CHECK(dot == again);
    CHECK_ERROR(SumfactVectorDot(vectors[0], CEED_VECTOR_NONE, &dot), CEED_ERROR_MINOR, "'y' must be a vector");
    for (int i = 0; i < 2; i++) CHECK_OK(CeedVectorDestroy(&vectors[i]));
  }
}

static void check_transposed(Ceed ceed, CeedOperator op, CeedOperator transpose) {
  const double *matrix = dense_from_operator(ceed, op), *transposed = dense_from_operator(ceed, transpose);
  CeedSize      num_rows, num_columns;

  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, &num_columns, &num_rows));
  for (CeedSize i = 0; i < num_rows; i++) {
    for (CeedSize j = 0; j < num_columns; j++) CHECK_NEAR(transposed[j * num_rows + i], matrix[i * num_columns + j], TEST_TOLERANCE);
  }
}

TEST(the_transpose_of_a_sum_of_nonsymmetric_operators_is_exact) {
  Problem      first = problem_create(ceed, 2, advected, false), second = problem_create(ceed, 2, saddle, false);
  CeedOperator sum, transpose, twice;

  CHECK_OK(CeedVectorSetArray(first.coefficient, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(36)));
  CHECK_OK(CeedOperatorCreateComposite(ceed, &sum));
  CHECK_OK(CeedOperatorCompositeAddSub(sum, first.op));
  CHECK_OK(CeedOperatorCompositeAddSub(sum, second.op));
  CHECK_OK(SumfactOperatorCreateTranspose(sum, &transpose));
  CHECK_OK(SumfactOperatorCreateTranspose(transpose, &twice));
  check_transposed(ceed, sum, transpose);
  check_transposed(ceed, transpose, twice);
  CHECK_OK(CeedOperatorDestroy(&sum));
  CHECK_OK(CeedOperatorDestroy(&transpose));
  CHECK_OK(CeedOperatorDestroy(&twice));
  problem_destroy(&first);
  problem_destroy(&second);
}

// A restriction to `count` cells of another, from `first` on.
static CeedElemRestriction cells_select(Ceed ceed, CeedElemRestriction whole, CeedInt first, CeedInt count) {
  const CeedInt      *offsets;
  CeedInt             size;
  CeedSize            length;
  CeedElemRestriction part;

  CHECK_OK(CeedElemRestrictionGetElementSize(whole, &size));
  CHECK_OK(CeedElemRestrictionGetLVectorSize(whole, &length));
  CHECK_OK(CeedElemRestrictionGetOffsets(whole, CEED_MEM_HOST, &offsets));
  CHECK_OK(
      CeedElemRestrictionCreate(ceed, count, size, 2, 1, length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets + (CeedSize)first * size, &part));
  CHECK_OK(CeedElemRestrictionRestoreOffsets(whole, &offsets));
  return part;
}

// The value at fine node `fine` of the hat function of coarse node `coarse`, along one direction.
static double hat(CeedInt fine, CeedInt coarse) { return fmax(0, 1 - fabs(fine / 2. - coarse)); }

TEST(transfers_interpolate_on_a_mesh_in_two_parts) {
  Problem             problem = problem_create(ceed, 2, definite, false);
  CeedElemRestriction parts[2][2];
  CeedBasis           interpolation;
  CeedOperator        prolongation, restriction, transpose;

  for (int level = 0; level < 2; level++) {
    parts[level][0] = cells_select(ceed, problem.restrictions[level], 0, 1);
    parts[level][1] = cells_select(ceed, problem.restrictions[level], 1, 3);
  }
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, 2, 2, 3, CEED_GAUSS_LOBATTO, &interpolation));
  CHECK_ERROR(SumfactOperatorCreateTransfers(2, parts[0], parts[1], (CeedBasis[]){interpolation, NULL}, &prolongation, &restriction),
              CEED_ERROR_MINOR, "Part 1");
  CHECK_OK(SumfactOperatorCreateTransfers(2, parts[0], parts[1], (CeedBasis[]){interpolation, interpolation}, &prolongation, &restriction));
  const double *matrix = dense_from_operator(ceed, prolongation);

  for (CeedInt i = 0; i < 50; i++) {
    for (CeedInt j = 0; j < 18; j++) {
      const double expected = i % 2 == j % 2 ? hat(i / 2 % 5, j / 2 % 3) * hat(i / 10, j / 6) : 0;

      CHECK_NEAR(matrix[i * 18 + j], expected, TEST_TOLERANCE);
    }
  }
  check_transposed(ceed, prolongation, restriction);
  CHECK_OK(SumfactOperatorCreateTranspose(prolongation, &transpose));
  check_transposed(ceed, prolongation, transpose);
  for (int i = 0; i < 4; i++) CHECK_OK(CeedElemRestrictionDestroy(&parts[i / 2][i % 2]));
  CHECK_OK(CeedBasisDestroy(&interpolation));
  CHECK_OK(CeedOperatorDestroy(&prolongation));
  CHECK_OK(CeedOperatorDestroy(&restriction));
  CHECK_OK(CeedOperatorDestroy(&transpose));
  problem_destroy(&problem);
}
