// The Lagrange tables, what is measured on tables, and the tables derived from them. None of this depends on the backend.
#include "interface/basis/basis.h"
#include "tests/vector/samples.h"

enum { MAX = 21 };

static CeedBasis lagrange(Ceed ceed, CeedInt dim, CeedInt P, CeedInt Q, CeedQuadMode mode) {
  CeedBasis basis;
  test_note("dim %d, P %d, Q %d, %s", dim, P, Q, CeedQuadModes[mode]);
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(ceed, dim, 1, P, Q, mode, &basis));
  return basis;
}

// The [Q][P] tables take every power below `degree`, sampled at `from`, to its values and slopes at `to`.
static void check_powers(CeedInt degree, CeedInt P, CeedInt Q, const CeedScalar *from, const CeedScalar *to, const CeedScalar *interp,
                         const CeedScalar *grad) {
  for (CeedInt k = 0; k < degree; k++) {
    for (CeedInt i = 0; i < Q; i++) {
      long double value = 0, slope = 0;
      for (CeedInt j = 0; j < P; j++) {
        value += interp[i * P + j] * powl(from[j], k);
        slope += grad[i * P + j] * powl(from[j], k);
      }
      CHECK_NEAR(value, pow(to[i], k), (8 + k) * CEED_EPSILON);
      CHECK_NEAR(slope, k ? k * pow(to[i], k - 1) : 0, 4 * P * P * CEED_EPSILON);
    }
  }
}

static void check_collocated_grad(Ceed ceed, const BasisTables *tables) {
  const CeedInt P = tables->num_nodes_1d, Q = tables->num_points_1d;
  CeedScalar    product[MAX * MAX];
  CHECK(tables->collocated_grad);
  CHECK_OK(CeedMatrixMatrixMultiply(ceed, tables->collocated_grad, tables->interp, product, Q, P, Q));
  for (CeedInt i = 0; i < Q * P; i++) CHECK_NEAR(product[i], tables->deriv[i], (4 + P * P) * CEED_EPSILON);
  for (CeedInt i = 0; tables->is_symmetric && i < Q * Q; i++) CHECK(tables->collocated_grad[i] == -tables->collocated_grad[Q * Q - 1 - i]);
}

TEST_ONCE(lagrange_tables_are_accurate_and_exactly_symmetric) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt n = 0; n < 8 * 17; n++) {
    const CeedInt      P = n / 8 + 2, Q = CeedIntMax(P - 1 + n % 4, 2);
    const CeedQuadMode mode  = n / 4 % 2 ? CEED_GAUSS : CEED_GAUSS_LOBATTO;
    CeedBasis          basis = lagrange(ceed, 1, P, Q, mode);
    const CeedScalar  *interp, *grad, *points;
    CeedScalar         nodes[MAX];
    CHECK_OK(CeedLobattoQuadrature(P, nodes, NULL));
    CHECK_OK(CeedBasisGetInterp1D(basis, &interp));
    CHECK_OK(CeedBasisGetGrad1D(basis, &grad));
    CHECK_OK(CeedBasisGetQRef(basis, &points));
    check_powers(P, P, Q, nodes, points, interp, grad);
    for (CeedInt i = 0; i < Q * P; i++) {
      CHECK(interp[i] == interp[Q * P - 1 - i] && grad[i] == -grad[Q * P - 1 - i]);
      if (basis->tables.is_collocated) CHECK(interp[i] == (i / P == i % P));
    }
    CHECK(basis->tables.is_symmetric && basis->tables.is_collocated == (P == Q && mode == CEED_GAUSS_LOBATTO));
    if (Q >= P)
      check_collocated_grad(ceed, &basis->tables);
    else
      CHECK(!basis->tables.collocated_grad);
    CHECK_OK(CeedBasisDestroy(&basis));
  }
}

TEST_ONCE(one_node_is_the_constant) {
  CeedBasis basis = lagrange(test_ceed("/cpu/self/ref"), 3, 1, 2, CEED_GAUSS);
  CHECK(basis->tables.interp[0] == 1 && basis->tables.interp[1] == 1 && basis->tables.deriv[0] == 0);
  CHECK_OK(CeedBasisDestroy(&basis));
}

static void check_measured(Ceed ceed, const CeedScalar *interp, const CeedScalar *grad, bool is_symmetric, bool has_collocated_grad) {
  CeedBasis basis;
  CHECK_OK(CeedBasisCreateTensorH1(ceed, 2, 1, 2, 2, interp, grad, NULL, NULL, &basis));
  CHECK(basis->tables.is_symmetric == is_symmetric && !basis->tables.is_collocated);
  if (has_collocated_grad)
    check_collocated_grad(ceed, &basis->tables);
  else
    CHECK(!basis->tables.collocated_grad);
  CHECK_OK(CeedBasisDestroy(&basis));
}

TEST_ONCE(properties_are_measured_and_never_assumed) {
  const Ceed       ceed   = test_ceed("/cpu/self/ref");
  const CeedScalar grad[] = {-1, 1, -1, 1}, rounded = 0.75 + 2 * CEED_EPSILON, perturbed = 0.75 + 1000 * CEED_EPSILON;
  check_measured(ceed, (CeedScalar[]){rounded, 0.25, 0.25, 0.75}, grad, true, true);
  check_measured(ceed, (CeedScalar[]){perturbed, 0.25, 0.25, 0.75}, grad, false, true);
  check_measured(ceed, (CeedScalar[]){0.75, 0.25, 0.25, 0.75}, (CeedScalar[]){1, 2, 2, 1}, false, true);
  check_measured(ceed, (CeedScalar[]){0.5, 0.5, 0.5, 0.5}, grad, true, false);
  check_measured(ceed, (CeedScalar[]){0.5009765625, 0.4990234375, 0.4990234375, 0.5009765625}, grad, true, false);
  check_measured(ceed, (CeedScalar[]){NAN, 0, 0, 1}, grad, false, false);
}

TEST_ONCE(the_collocated_and_chebyshev_tables_have_their_closed_forms) {
  const Ceed ceed  = test_ceed("/cpu/self/ref");
  CeedBasis  basis = lagrange(ceed, 2, 3, 3, CEED_GAUSS), coarse = lagrange(ceed, 2, 3, 2, CEED_GAUSS);
  CeedScalar table[9];
  CHECK_OK(CeedBasisGetChebyshevInterp1D(basis, table));
  for (int i = 0; i < 9; i++) CHECK_NEAR(table[i], ((double[]){.25, .5, .25, -.5, 0, .5, .25, -.5, .25})[i], 4 * CEED_EPSILON);
  CHECK_OK(CeedBasisGetCollocatedGrad(basis, table));
  for (int i = 0; i < 9; i++) CHECK_NEAR(table[i] * sqrt(0.6), ((double[]){-1.5, 2, -.5, -.5, 0, .5, .5, -2, 1.5})[i], 8 * CEED_EPSILON);
  CHECK_ERROR(CeedBasisGetCollocatedGrad(coarse, table), CEED_ERROR_UNSUPPORTED, "2 by 3");
  CHECK_OK(CeedBasisDestroy(&basis));
  CHECK_OK(CeedBasisDestroy(&coarse));
}

TEST_ONCE(a_tensor_projection_interpolates_at_the_new_nodes) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  CeedBasis  from = lagrange(ceed, 3, 3, 6, CEED_GAUSS), to = lagrange(ceed, 3, 5, 6, CEED_GAUSS), projection;
  CeedScalar old_nodes[3], new_nodes[5];
  CHECK_OK(CeedLobattoQuadrature(3, old_nodes, NULL));
  CHECK_OK(CeedLobattoQuadrature(5, new_nodes, NULL));
  CHECK_OK(CeedBasisCreateProjection(from, to, &projection));
  const BasisTables *tables = &projection->tables;
  CHECK(tables->is_tensor && tables->dim == 3 && tables->num_points_1d == 5 && tables->interp[1] == 0 && tables->weights[0] == 0);
  check_powers(3, 3, 5, old_nodes, new_nodes, tables->interp, tables->deriv);
  CHECK_OK(CeedBasisDestroy(&from));
  CHECK_OK(CeedBasisDestroy(&to));
  CHECK_OK(CeedBasisDestroy(&projection));
}

TEST_ONCE(a_cell_projects_to_its_face) {
  const Ceed  ceed  = test_ceed("/cpu/self/ref");
  CeedBasis   face  = lagrange(ceed, 1, 2, 3, CEED_GAUSS), cell, projection;
  CeedScalar *nodal = test_random_array(18), traces[27];  // values and two derivatives of three functions at the face's two nodes
  for (CeedSize k = 0; k < 3; k++) CHECK_OK(CeedMatrixMatrixMultiply(ceed, face->tables.interp, nodal + 6 * k, traces + 9 * k, 3, 3, 2));
  CHECK_OK(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TRIANGLE, 4, 3, 3, traces, traces + 9, NULL, NULL, &cell));
  CHECK_OK(CeedBasisCreateProjection(cell, face, &projection));
  CHECK(projection->topology == CEED_TOPOLOGY_TRIANGLE && projection->num_comp == 4 && projection->tables.num_points == 2);
  for (int i = 0; i < 6; i++) CHECK_NEAR(projection->tables.interp[i], nodal[i], 10 * CEED_EPSILON);
  for (int i = 0; i < 12; i++) CHECK_NEAR(projection->tables.deriv[i], nodal[6 + i], 10 * CEED_EPSILON);
  CHECK_OK(CeedBasisDestroy(&face));
  CHECK_OK(CeedBasisDestroy(&cell));
  CHECK_OK(CeedBasisDestroy(&projection));
}

TEST_ONCE(vector_valued_bases_project_by_all_their_rows) {
  const Ceed  ceed = test_ceed("/cpu/self/ref");
  CeedScalar *fine = test_random_array(24), *embedding = test_random_array(8), coarse[12];
  CeedBasis   from, to, scalar = lagrange(ceed, 1, 2, 3, CEED_GAUSS), longer = lagrange(ceed, 1, 2, 4, CEED_GAUSS), projection;
  CHECK_OK(CeedMatrixMatrixMultiply(ceed, fine, embedding, coarse, 6, 2, 4));
  CHECK_OK(CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_QUAD, 1, 2, 3, coarse, NULL, NULL, NULL, &from));
  CHECK_OK(CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_QUAD, 1, 4, 3, fine, NULL, NULL, NULL, &to));
  CHECK_ERROR(CeedBasisCreateProjection(from, scalar, &projection), CEED_ERROR_MINOR, "H(curl) space to an H^1");
  CHECK_ERROR(CeedBasisCreateProjection(longer, scalar, &projection), CEED_ERROR_DIMENSION, "4 quadrature points to one with 3");
  CHECK_ERROR(CeedBasisCreateProjection(CEED_BASIS_NONE, scalar, &projection), CEED_ERROR_MINOR, "CEED_BASIS_NONE");
  CHECK_OK(CeedBasisCreateProjection(from, to, &projection));
  CHECK(projection->tables.space == CEED_FE_SPACE_H1 && projection->tables.deriv[0] == 0);
  for (int i = 0; i < 8; i++) CHECK_NEAR(projection->tables.interp[i], embedding[i], TEST_TOLERANCE);
  for (int i = 0; i < 5; i++) CHECK_OK(CeedBasisDestroy((CeedBasis *[]){&from, &to, &scalar, &longer, &projection}[i]));
}
