// Evaluation at points, against a polynomial that the basis holds exactly.
#include "tests/vector/samples.h"

typedef struct {
  CeedInt        dim, P, Q, num_comp, num_elem;
  const CeedInt *counts;
} Case;

// A product of powers that differs in every direction, component and element; or its derivative in direction `by`.
static double field(Case test, CeedInt comp, CeedInt elem, const double *x, CeedInt by) {
  double product = 1;
  for (CeedInt d = 0; d < test.dim; d++) {
    const double slope = 0.3 / (1 + d + comp % 3), base = 0.7 - 0.05 * elem + slope * x[d];
    product *= d == by ? (test.P - 1) * slope * pow(base, test.P - 2) : pow(base, test.P - 1);
  }
  return product;
}

static CeedScalar *nodal_values(Case test) {
  const CeedInt P = CeedIntPow(test.P, test.dim), size = P * test.num_elem * test.num_comp;
  CeedScalar    nodes[17], *u                          = test_allocate(size, sizeof *u);
  CHECK_OK(CeedLobattoQuadrature(test.P, nodes, NULL));
  for (CeedInt i = 0; i < size; i++) {
    const double x[] = {nodes[i % test.P], nodes[i / test.P % test.P], nodes[i / test.P / test.P % test.P]};
    u[i]             = (CeedScalar)field(test, i / P / test.num_elem, i / P % test.num_elem, x, -1);
  }
  return u;
}

// The padding of the coordinates and of a transpose's input is NaN.
static void check_mode(Ceed ceed, Case test, CeedBasis basis, CeedEvalMode mode) {
  CeedInt most = 0;
  for (CeedInt e = 0; e < test.num_elem; e++) most = CeedIntMax(most, test.counts[e]);
  const CeedInt slots = test.num_elem * most, size = slots * test.num_comp * (mode == CEED_EVAL_GRAD ? test.dim : 1);
  const CeedInt node_size = CeedIntPow(test.P, test.dim) * test.num_elem * test.num_comp;
  CeedScalar   *x = test_random_array((CeedSize)3 * slots), *w = test_random_array(size), *u = nodal_values(test);
  for (CeedInt i = 0; i < size; i++) {
    if (i % most >= test.counts[i % slots / most]) w[i] = x[i % slots] = NAN;
  }
  CeedVector x_ref = vector_from(ceed, (CeedSize)test.dim * slots, x), nodes = vector_from(ceed, node_size, u);
  CeedVector values = vector_from(ceed, size, NULL), dual = vector_from(ceed, size, w), back = vector_from(ceed, node_size, NULL);
  CHECK_OK(CeedBasisApplyAtPoints(basis, test.num_elem, test.counts, CEED_NOTRANSPOSE, mode, x_ref, nodes, values));
  CHECK_OK(CeedBasisApplyAtPoints(basis, test.num_elem, test.counts, CEED_TRANSPOSE, mode, x_ref, dual, back));
  CHECK_OK(CeedBasisApplyAddAtPoints(basis, test.num_elem, test.counts, CEED_TRANSPOSE, mode, x_ref, dual, back));

  const CeedScalar *got = vector_values(values), *twice = vector_values(back);
  double            w_Bu = 0, u_Btw = 0;
  for (CeedInt i = 0; i < size; i++) {
    if (isnan(w[i])) continue;
    const CeedInt slot = i % slots, comp = i / slots % test.num_comp, by = mode == CEED_EVAL_GRAD ? i / slots / test.num_comp : -1;
    CHECK_NEAR(got[i], field(test, comp, slot / most, (double[]){x[slot], x[slots + slot], x[2 * slots + slot]}, by), TEST_TOLERANCE);
    w_Bu += w[i] * got[i];
  }
  for (CeedInt i = 0; i < node_size; i++) u_Btw += u[i] * twice[i] / 2;
  CHECK_NEAR(w_Bu, u_Btw, 10 * TEST_TOLERANCE);
  DESTROY_VECTORS(x_ref, nodes, values, dual, back);
}

static void check_case(Ceed ceed, Case test) {
  test_note("dim %d, P %d, Q %d, %d elements", test.dim, test.P, test.Q, test.num_elem);
  CeedBasis basis;
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, test.dim, test.num_comp, test.P, test.Q,
                                           test.P == test.Q ? CEED_GAUSS_LOBATTO : CEED_GAUSS, &basis));
  check_mode(ceed, test, basis, CEED_EVAL_INTERP);
  check_mode(ceed, test, basis, CEED_EVAL_GRAD);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST(polynomials_are_exact_at_points_and_the_transpose_is_the_adjoint) {
  for (CeedInt dim = 1; dim <= 3; dim++) {
    check_case(ceed, (Case){dim, 2, 2, 1, 1, (CeedInt[]){1}});
    check_case(ceed, (Case){dim, 4, 5, 3, 1, (CeedInt[]){9}});
    check_case(ceed, (Case){dim, 3, 4, 2, 5, (CeedInt[]){4, 4, 0, 7, 1}});
  }
  check_case(ceed, (Case){2, 17, 18, 1, 1, (CeedInt[]){5}});
  check_case(ceed, (Case){3, 3, 4, 4, 1, (CeedInt[]){5000}});
  check_case(ceed, (Case){2, 3, 3, 1, 2, (CeedInt[]){0, 0}});
}

TEST(weights_at_points_are_ones) {
  CeedBasis  basis;
  CeedVector v = VECTOR(ceed, 7, 7, 7, 7);
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 2, 3, 2, 3, CEED_GAUSS, &basis));
  CHECK_OK(CeedBasisApplyAtPoints(basis, 1, (CeedInt[]){3}, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, CEED_VECTOR_NONE, CEED_VECTOR_NONE, v));
  CHECK_VECTOR(v, 1, 1, 1, 7);
  DESTROY_VECTORS(v);
  CHECK_OK(CeedBasisDestroy(&basis));
}

static int interpolate(CeedBasis basis, CeedInt count, CeedVector x, CeedVector u, CeedVector v) {
  return CeedBasisApplyAtPoints(basis, 1, &count, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, x, u, v);
}

TEST(evaluation_at_points_refuses_what_it_cannot_do) {
  CeedBasis  basis, no_points, dense;
  CeedVector x = VECTOR(ceed, 0.5), u = VECTOR(ceed, 0, 4), v = VECTOR(ceed, 7, 7);
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS_LOBATTO, &basis));
  CHECK_OK(CeedBasisCreateProjection(basis, basis, &no_points));
  CHECK_OK(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_LINE, 1, 1, 2, &dense));
  CHECK_ERROR(interpolate(dense, 1, x, u, v), CEED_ERROR_UNSUPPORTED, "tensor basis");
  CHECK_ERROR(interpolate(no_points, 1, x, u, v), CEED_ERROR_INCOMPATIBLE, "distinct");
  CHECK_ERROR(interpolate(basis, 2, x, u, v), CEED_ERROR_DIMENSION, "'x_ref' has length 1");
  CHECK_ERROR(interpolate(basis, -2, x, u, v), CEED_ERROR_DIMENSION, "-2 points");
  CHECK_ERROR(interpolate(basis, 1, v, u, v), CEED_ERROR_ACCESS, "Cannot grant");
  CHECK_ERROR(CeedBasisApplyAtPoints(basis, 1, NULL, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, x, u, v), CEED_ERROR_MINOR, "num_points");
  CHECK_OK(interpolate(basis, 1, x, u, v));
  CHECK_VECTOR(v, 3, 7);
  DESTROY_VECTORS(x, u, v);
  CHECK_OK(CeedBasisDestroy(&basis));
  CHECK_OK(CeedBasisDestroy(&no_points));
  CHECK_OK(CeedBasisDestroy(&dense));
}
