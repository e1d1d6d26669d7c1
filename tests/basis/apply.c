// Applying tensor and dense bases with arbitrary tables, against plain sums over those tables.
#include "tests/vector/samples.h"

// The [rows][Q][P] matrix of a mode, for a basis of `num_comp` components.
typedef struct {
  CeedEvalMode      mode;
  CeedInt           rows, Q, P, num_comp;
  const CeedScalar *entries;
} Truth;

static CeedInt index_of(CeedInt node, CeedInt comp, CeedInt elem, CeedInt nodes, CeedInt num_elem) {
  return comp * nodes * num_elem + (resource_has_device() ? elem * nodes + node : node * num_elem + elem);
}

static void check_apply(Ceed ceed, CeedBasis basis, Truth truth, CeedInt num_elem) {
  const CeedInt P = truth.P, Q = truth.Q, nc = truth.num_comp, node_size = P * nc * num_elem, point_size = truth.rows * Q * nc * num_elem;
  CeedScalar   *u = test_random_array(node_size), *w = test_random_array(point_size);
  CeedScalar   *Bu = test_allocate(point_size, sizeof *u), *Btw = test_allocate(node_size, sizeof *u);
  for (CeedInt i = 0; i < point_size; i++) {
    const CeedInt q = i % Q, k = i / Q % truth.rows, c = i / Q / truth.rows % nc, e = i / Q / truth.rows / nc;
    const CeedInt point = index_of(q, k * nc + c, e, Q, num_elem), node = index_of(0, c, e, P, num_elem),
                  step = index_of(1, 0, 0, P, num_elem);
    for (CeedInt p = 0; p < P; p++) {
      Bu[point] += truth.entries[(k * Q + q) * P + p] * u[node + p * step];
      Btw[node + p * step] += truth.entries[(k * Q + q) * P + p] * w[point];
    }
  }

  CeedVector nodes = vector_from(ceed, node_size, u), points = vector_from(ceed, point_size, w);
  CeedVector forward = vector_from(ceed, point_size, NULL), back = vector_from(ceed, node_size, NULL);
  CHECK_GET(CeedInt, truth.rows, CeedBasisGetNumQuadratureComponents, basis, truth.mode);
  CHECK_OK(CeedBasisApply(basis, num_elem, CEED_NOTRANSPOSE, truth.mode, nodes, forward));
  CHECK_OK(CeedBasisApply(basis, num_elem, CEED_TRANSPOSE, truth.mode, points, back));
  CHECK_OK(CeedBasisApplyAdd(basis, num_elem, CEED_TRANSPOSE, truth.mode, points, nodes));
  const CeedScalar *at_points = vector_values(forward), *at_nodes = vector_values(back), *added = vector_values(nodes);
  for (CeedInt i = 0; i < point_size; i++) CHECK_NEAR(at_points[i], Bu[i], TEST_TOLERANCE);
  for (CeedInt i = 0; i < node_size; i++) {
    CHECK_NEAR(at_nodes[i], Btw[i], TEST_TOLERANCE);
    CHECK_NEAR(added[i], u[i] + Btw[i], TEST_TOLERANCE);
  }
  DESTROY_VECTORS(nodes, points, forward, back);
}

static void check_weights(Ceed ceed, CeedBasis basis, CeedInt Q, const CeedScalar *expected) {
  CeedVector weights = vector_from(ceed, (CeedSize)2 * Q, NULL);
  CHECK_OK(CeedBasisApply(basis, 2, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, CEED_VECTOR_NONE, weights));
  const CeedScalar *got = vector_values(weights);
  for (CeedInt i = 0; i < 2 * Q; i++) CHECK_NEAR(got[index_of(i % Q, 0, i / Q, Q, 2)], expected[i % Q], 4 * CEED_EPSILON);
  DESTROY_VECTORS(weights);
}

// Writes the Kronecker product of `dim` [Q][P] factors, with `special` in direction k.
static void kronecker(CeedInt dim, CeedInt P, CeedInt Q, const CeedScalar *factor, const CeedScalar *special, CeedInt k, CeedScalar *out) {
  const CeedInt cols = CeedIntPow(P, dim);
  for (CeedInt i = 0; i < CeedIntPow(Q, dim) * cols; i++) {
    out[i] = 1;
    for (CeedInt d = 0; d < dim; d++) {
      out[i] *= (d == k ? special : factor)[i / cols / CeedIntPow(Q, d) % Q * P + i % cols / CeedIntPow(P, d) % P];
    }
  }
}

static void check_tensor(Ceed ceed, CeedInt dim, CeedInt p, CeedInt q, CeedInt num_comp, CeedInt num_elem, bool is_collocated) {
  test_note("dim %d, P %d, Q %d, %d components, %d elements", dim, p, q, num_comp, num_elem);
  const CeedInt P = CeedIntPow(p, dim), Q = CeedIntPow(q, dim), size = P * Q;
  CeedScalar   *interp = test_random_array((CeedSize)p * q), *grad = test_random_array((CeedSize)p * q), *weights = test_random_array(q);
  CeedScalar   *full = test_allocate((size_t)(dim + 2) * size, sizeof *full);
  for (CeedInt i = 0; is_collocated && i < p * q; i++) interp[i] = i / p == i % p;
  for (CeedInt k = -1; k < dim; k++) kronecker(dim, p, q, interp, grad, k, &full[(CeedSize)(k + 1) * size]);

  CeedBasis         basis;
  const CeedScalar *full_interp, *full_grad;
  CHECK_OK(CeedBasisCreateTensorH1(ceed, dim, num_comp, p, q, interp, grad, NULL, weights, &basis));
  CHECK_GET(bool, is_collocated, CeedBasisIsCollocated, basis);
  CHECK_OK(CeedBasisGetInterp(basis, &full_interp));
  CHECK_OK(CeedBasisGetGrad(basis, &full_grad));
  CHECK(!memcmp(full_interp, full, size * sizeof *full) && !memcmp(full_grad, full + size, (size_t)dim * size * sizeof *full));
  check_apply(ceed, basis, (Truth){CEED_EVAL_INTERP, 1, Q, P, num_comp, full}, num_elem);
  check_apply(ceed, basis, (Truth){CEED_EVAL_GRAD, dim, Q, P, num_comp, full + size}, num_elem);
  kronecker(dim, 1, q, weights, NULL, -1, full);
  check_weights(ceed, basis, Q, full);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST(tensor_bases_apply_the_products_of_their_tables) {
  for (CeedInt dim = 1; dim <= 3; dim++) {
    check_tensor(ceed, dim, 1, 1, 1, 1, false);
    check_tensor(ceed, dim, 3, 5, 2, 1, false);
    check_tensor(ceed, dim, 4, 2, 3, 5, false);
    check_tensor(ceed, dim, 2, 3, 20, 2, false);
    check_tensor(ceed, dim, 4, 4, 2, 3, true);
  }
  check_tensor(ceed, 2, 17, 18, 1, 2, false);
  check_tensor(ceed, 3, 2, 3, 2, 1300, false);
}

TEST(dense_bases_apply_their_matrices_in_every_space) {
  const CeedElemTopology topologies[] = {CEED_TOPOLOGY_LINE, CEED_TOPOLOGY_TRIANGLE, CEED_TOPOLOGY_PRISM};
  enum { P = 5, Q = 7, NC = 2 };
  for (CeedInt i = 0; i < 9; i++) {
    const CeedInt      dim = i % 3 + 1, space = i / 3;
    const CeedEvalMode mode   = (CeedEvalMode[]){CEED_EVAL_GRAD, CEED_EVAL_DIV, CEED_EVAL_CURL}[space];
    const CeedInt      rows   = (CeedInt[]){dim, 1, dim == 3 ? 3 : 1}[space];
    const CeedScalar  *interp = test_random_array((CeedSize)3 * Q * P), *deriv = test_random_array((CeedSize)3 * Q * P),
                     *weights = test_random_array(Q);
    test_note("dim %d, mode %s", dim, CeedEvalModes[mode]);

    CeedBasis basis;
    CHECK_OK((space == 0   ? CeedBasisCreateH1
              : space == 1 ? CeedBasisCreateHdiv
                           : CeedBasisCreateHcurl)(ceed, topologies[dim - 1], NC, P, Q, interp, deriv, NULL, weights, &basis));
    for (CeedInt num_elem = 1; num_elem <= 3; num_elem += 2) {
      check_apply(ceed, basis, (Truth){CEED_EVAL_INTERP, space ? dim : 1, Q, P, NC, interp}, num_elem);
      check_apply(ceed, basis, (Truth){mode, rows, Q, P, NC, deriv}, num_elem);
    }
    check_weights(ceed, basis, Q, weights);
    CHECK_OK(CeedBasisDestroy(&basis));
  }
}

TEST(the_rows_of_one_component_are_summed_in_a_transpose) {
  const CeedScalar *grad = test_random_array(24);
  CeedBasis         basis;
  CHECK_OK(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, 1, 4, 2, NULL, grad, NULL, NULL, &basis));
  check_apply(ceed, basis, (Truth){CEED_EVAL_GRAD, 3, 2, 4, 1, grad}, 1);
  check_apply(ceed, basis, (Truth){CEED_EVAL_GRAD, 3, 2, 4, 1, grad}, 3);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST(a_long_output_keeps_its_tail_unless_transposed) {
  CeedBasis  basis;
  CeedVector u = VECTOR(ceed, 1, 3, 5), v = VECTOR(ceed, 7, 7);
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 1, CEED_GAUSS, &basis));
  CHECK_OK(CeedBasisApply(basis, 0, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
  CHECK_VECTOR(v, 7, 7);
  CHECK_OK(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
  CHECK_VECTOR(v, 2, 7);
  CHECK_OK(CeedBasisApply(basis, 1, CEED_TRANSPOSE, CEED_EVAL_INTERP, v, u));
  CHECK_VECTOR(u, 1, 1, 0);
  DESTROY_VECTORS(u, v);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST(a_refused_apply_changes_nothing_and_holds_no_lock) {
  CeedBasis  basis;
  CeedVector u = VECTOR(ceed, 1, 3), v = VECTOR(ceed, 7), unset = vector_from(ceed, 2, NULL);
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 1, CEED_GAUSS, &basis));
  CHECK_ERROR(CeedBasisApply(basis, 2, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v), CEED_ERROR_DIMENSION,
              "Input/output vectors too short for basis and evaluation mode");
  CHECK_ERROR(CeedBasisApply(basis, -1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v), CEED_ERROR_DIMENSION, "is -1");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_NONE, u, v), CEED_ERROR_INCOMPATIBLE, "\"none\"");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_CURL, u, v), CEED_ERROR_INCOMPATIBLE, "\"curl\"");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, (CeedEvalMode)3, u, v), CEED_ERROR_MINOR, "3 is not");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_TRANSPOSE, CEED_EVAL_WEIGHT, v, u), CEED_ERROR_UNSUPPORTED, "no transpose");
  CHECK_ERROR(CeedBasisApplyAdd(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v), CEED_ERROR_UNSUPPORTED, "CEED_TRANSPOSE");
  CHECK_ERROR(CeedBasisApplyAdd(basis, 1, CEED_TRANSPOSE, CEED_EVAL_INTERP, v, unset), CEED_ERROR_BACKEND, "valid");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, u), CEED_ERROR_ACCESS, "also the input");
  CHECK_ERROR(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, NULL, v), CEED_ERROR_MINOR, "'u'");
  CHECK_ERROR(CeedBasisApply(CEED_BASIS_NONE, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v), CEED_ERROR_MINOR, "");
  CHECK_VECTOR(u, 1, 3);
  CHECK_VECTOR(v, 7);
  CHECK_OK(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_GRAD, u, v));
  CHECK_VECTOR(v, 1);
  DESTROY_VECTORS(u, v, unset);
  CHECK_OK(CeedBasisDestroy(&basis));
}
