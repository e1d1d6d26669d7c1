// Simplex bases: their quadrature against exact moments, their tables against polynomials, and the matching of their nodes.
#include "tests/vector/samples.h"

static const CeedElemTopology topologies[] = {[1] = CEED_TOPOLOGY_LINE, CEED_TOPOLOGY_TRIANGLE, CEED_TOPOLOGY_TET};

typedef struct {
  CeedBasis         basis;
  CeedInt           P, Q, *indices;
  CeedScalar       *nodes;
  const CeedScalar *points, *weights, *interp, *grad;
} Element;

static Element element_create(Ceed ceed, CeedInt dim, CeedInt degree, CeedInt quadrature_degree) {
  test_note("dim %d, degree %d, quadrature degree %d", dim, degree, quadrature_degree);
  Element element;
  CHECK_OK(SumfactSimplexGetNodes(ceed, topologies[dim], degree, &element.P, NULL, NULL));
  element.nodes   = test_allocate((size_t)dim * element.P, sizeof(CeedScalar));
  element.indices = test_allocate((size_t)(dim + 1) * element.P, sizeof(CeedInt));
  CHECK_OK(SumfactSimplexGetNodes(ceed, topologies[dim], degree, &element.P, element.nodes, element.indices));
  CHECK_OK(SumfactBasisCreateSimplexLagrange(ceed, topologies[dim], 1, degree, quadrature_degree, &element.basis));
  CHECK_GET(CeedInt, element.P, CeedBasisGetNumNodes, element.basis);
  CHECK_OK(CeedBasisGetNumQuadraturePoints(element.basis, &element.Q));
  CHECK_OK(CeedBasisGetQRef(element.basis, &element.points));
  CHECK_OK(CeedBasisGetQWeights(element.basis, &element.weights));
  CHECK_OK(CeedBasisGetInterp(element.basis, &element.interp));
  CHECK_OK(CeedBasisGetGrad(element.basis, &element.grad));
  return element;
}

// Barycentric coordinate v of entry i of x[dim][count].
static double barycentric(CeedInt dim, CeedInt count, const CeedScalar *x, CeedInt i, CeedInt v) {
  double rest = 1;
  for (CeedInt d = 0; d < dim; d++) rest -= x[d * count + i];
  return v ? x[(v - 1) * count + i] : rest;
}

// The barycentric monomials of one degree span all polynomials up to it.
static void check_moment(CeedInt dim, Element rule, const CeedInt *powers) {
  long double exact = 1, sum = 0;
  CeedInt     degree = 0;
  for (CeedInt v = 0; v <= dim; degree += powers[v++]) exact *= tgammal(powers[v] + 1);
  for (CeedInt q = 0; q < rule.Q; q++) {
    double term = rule.weights[q];
    for (CeedInt v = 0; v <= dim; v++) term *= pow(barycentric(dim, rule.Q, rule.points, q, v), powers[v]);
    sum += term;
  }
  CHECK_NEAR(sum * tgammal(degree + dim + 1) / exact, 1, (10 + 4 * degree) * CEED_EPSILON);
}

TEST_ONCE(simplex_rules_are_exact_positive_and_interior) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt dim = 1; dim <= 3; dim++) {
    for (CeedInt degree = 0; degree <= 128; degree += degree < 15 ? 1 : 113) {
      Element rule = element_create(ceed, dim, 0, dim == 3 && degree > 15 ? 40 : degree);
      for (CeedInt q = 0; q < rule.Q; q++) {
        for (CeedInt v = 0; v <= dim; v++) CHECK(rule.weights[q] > 0 && barycentric(dim, rule.Q, rule.points, q, v) > -CEED_EPSILON);
      }
      CeedInt count = 1, *powers = test_allocate(4096, sizeof *powers);
      if (degree <= 15)
        CHECK_OK(SumfactSimplexGetNodes(ceed, topologies[dim], degree, &count, NULL, powers));
      else
        memcpy(powers, (CeedInt[]){3, 7, 9, 2}, 4 * sizeof *powers);
      for (CeedSize i = 0; i < count; i++) check_moment(dim, rule, powers + i * (dim + 1));
      CHECK_OK(CeedBasisDestroy(&rule.basis));
    }
  }
}

TEST_ONCE(low_degrees_have_few_points) {
  const Ceed    ceed        = test_ceed("/cpu/self/ref");
  const CeedInt counts[][9] = {[2] = {1, 1, 3, 4, 6, 7, 12, 16, 16}, {1, 1, 4, 8, 14, 14, 24, 35, 46}};
  for (CeedInt i = 18; i < 36; i++) {
    Element rule = element_create(ceed, i / 9, 0, i % 9);
    CHECK(rule.Q == counts[i / 9][i % 9]);
    CHECK_OK(CeedBasisDestroy(&rule.basis));
  }
}

static const double slopes[] = {0.9, -0.5, 0.3};

static double ridge(CeedInt dim, CeedInt count, const CeedScalar *x, CeedInt i, CeedInt power) {
  double sum = 0.1;
  for (CeedInt d = 0; d < dim; d++) sum += slopes[d] * x[d * count + i];
  return power < 0 ? 0 : pow(sum, power);
}

// The element's tables must take a polynomial from its nodes to its points.
static void check_ridge(CeedInt dim, CeedInt degree, Element element) {
  for (CeedInt i = 0; i < (dim + 1) * element.Q; i++) {
    const CeedInt     q = i % element.Q, by = i / element.Q - 1;
    const CeedScalar *row = by < 0 ? &element.interp[(CeedSize)q * element.P] : &element.grad[(CeedSize)(i - element.Q) * element.P];
    double            sum = 0;
    for (CeedInt j = 0; j < element.P; j++) sum += row[j] * ridge(dim, element.P, element.nodes, j, degree);
    CHECK_NEAR(sum, (by < 0 ? 1 : degree * slopes[by]) * ridge(dim, element.Q, element.points, q, degree - (by >= 0)), TEST_TOLERANCE);
  }
}

static void check_tables(Ceed ceed, CeedInt dim, CeedInt degree, double lebesgue_bound) {
  Element element = element_create(ceed, dim, degree, 8);
  check_ridge(dim, degree, element);
  for (CeedSize q = 0; q < element.Q; q++) {
    double lebesgue = 0;
    for (CeedInt j = 0; j < element.P; j++) lebesgue += fabs(element.interp[q * element.P + j]);
    CHECK(lebesgue < lebesgue_bound);
  }
  CHECK_OK(CeedBasisDestroy(&element.basis));
}

TEST_ONCE(simplex_tables_reproduce_polynomials_and_stay_small) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  for (CeedInt i = 0; i < 18; i++) check_tables(ceed, i / 6 + 1, i % 6, 6);
  check_tables(ceed, 2, 16, 30);
  check_tables(ceed, 3, 10, 30);
}

static void check_projection(Ceed ceed, CeedInt from_degree, CeedInt to_degree) {
  Element from       = element_create(ceed, 3, from_degree, 2 * to_degree);
  Element to         = element_create(ceed, 3, to_degree, 2 * to_degree);
  Element projection = {.P = from.P, .Q = to.P, .nodes = from.nodes, .points = to.nodes};

  CHECK_OK(CeedBasisCreateProjection(from.basis, to.basis, &projection.basis));
  CHECK_OK(CeedBasisGetInterp(projection.basis, &projection.interp));
  CHECK_OK(CeedBasisGetGrad(projection.basis, &projection.grad));
  check_ridge(3, from_degree, projection);
  CHECK_OK(CeedBasisDestroy(&from.basis));
  CHECK_OK(CeedBasisDestroy(&to.basis));
  CHECK_OK(CeedBasisDestroy(&projection.basis));
}

TEST_ONCE(small_and_large_projections_give_a_polynomial_at_the_new_nodes) {
  const Ceed ceed = test_ceed("/cpu/self/ref");

  check_projection(ceed, 2, 4);
  check_projection(ceed, 4, 10);
}

TEST_ONCE(a_large_projection_refuses_dependent_columns) {
  enum { P = 64, Q = 8000 };
  const Ceed  ceed   = test_ceed("/cpu/self/ref");
  CeedScalar *interp = test_random_array((size_t)P * Q);
  CeedBasis   basis, projection = NULL;

  for (CeedScalar *row = interp; row < interp + (CeedSize)P * Q; row += P) row[P - 1] = row[0] + row[1];
  CHECK_OK(CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, 1, P, Q, interp, NULL, NULL, NULL, &basis));
  CHECK_ERROR(CeedBasisCreateProjection(basis, basis, &projection), CEED_ERROR_MINOR, "columns are dependent");
  CHECK(!projection);
  CHECK_OK(CeedBasisDestroy(&basis));
}

// The node's coordinate for each vertex, found in `element` after giving vertex v the index of vertex (v + turn) mod (dim + 1).
static void check_node(CeedInt dim, Element element, CeedInt turn, const CeedInt *indices, const double *coordinates) {
  CeedInt found = 0;
  for (CeedInt j = 0; j < element.P; j++) {
    bool is_same = true;
    for (CeedInt v = 0; v <= dim; v++) is_same &= element.indices[j * (dim + 1) + v] == indices[(v + turn) % (dim + 1)];
    for (CeedInt v = 0; is_same && v <= dim; v++) {
      CHECK_NEAR(barycentric(dim, element.P, element.nodes, j, v), coordinates[(v + turn) % (dim + 1)], 4 * CEED_EPSILON);
    }
    found += is_same;
  }
  CHECK(found == 1);
}

TEST_ONCE(nodes_match_across_faces_however_cells_are_turned) {
  const Ceed ceed = test_ceed("/cpu/self/ref");
  CeedScalar lobatto[6];
  CHECK_OK(CeedLobattoQuadrature(6, lobatto, NULL));
  for (CeedInt dim = 1; dim <= 2; dim++) {
    Element face = element_create(ceed, dim, 5, 0), cell = element_create(ceed, dim + 1, 5, 0);
    for (CeedInt j = 0; j < face.P; j++) {
      CeedInt indices[2][4]     = {0};
      double  coordinates[2][4] = {0};
      for (CeedInt v = 0; v <= dim; v++) {
        indices[0][v] = indices[1][dim - v] = face.indices[j * (dim + 1) + v];
        coordinates[0][v] = coordinates[1][dim - v] = barycentric(dim, face.P, face.nodes, j, v);
      }
      for (CeedInt k = 0; k < 2 * (dim + 2); k++) check_node(dim + 1, cell, k / 2, indices[k % 2], coordinates[k % 2]);
      if (j <= 5) CHECK_NEAR(face.nodes[j], (1 + lobatto[j]) / 2, 2 * CEED_EPSILON);
    }
    CHECK_OK(CeedBasisDestroy(&face.basis));
    CHECK_OK(CeedBasisDestroy(&cell.basis));
  }
}

TEST_ONCE(nodes_come_in_the_documented_order) {
  CeedInt    count, indices[18];
  CeedScalar x[12];
  CHECK_OK(SumfactSimplexGetNodes(test_ceed("/cpu/self/ref"), CEED_TOPOLOGY_TRIANGLE, 2, &count, x, indices));
  CHECK(!memcmp(indices, (CeedInt[]){2, 0, 0, 1, 1, 0, 0, 2, 0, 1, 0, 1, 0, 1, 1, 0, 0, 2}, sizeof indices));
  for (int j = 0; j < 6; j++) CHECK(2 * x[j] == indices[3 * j + 1] && 2 * x[6 + j] == indices[3 * j + 2]);
}

TEST_ONCE(impossible_simplices_are_refused) {
  const Ceed ceed  = test_ceed("/cpu/self/ref");
  CeedBasis  basis = NULL;
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_HEX, 1, 1, 2, &basis), CEED_ERROR_INCOMPATIBLE, "not a line");
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 1, 22, 2, &basis), CEED_ERROR_DIMENSION, "2300 nodes");
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 1, INT32_MAX, 2, &basis), CEED_ERROR_DIMENSION, "limit is 2048");
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 1, -1, 2, &basis), CEED_ERROR_DIMENSION, "is -1");
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 1, 1, 129, &basis), CEED_ERROR_DIMENSION, "not 129");
  CHECK_ERROR(SumfactBasisCreateSimplexLagrange(ceed, CEED_TOPOLOGY_TET, 0, 1, 2, &basis), CEED_ERROR_DIMENSION, "1 component");
  CHECK_ERROR(SumfactSimplexGetNodes(ceed, CEED_TOPOLOGY_TET, 1, NULL, NULL, NULL), CEED_ERROR_MINOR, "num_nodes");
  CHECK(!basis);
}
