// Lagrange bases on lines, triangles and tetrahedra: well-spread nodes, and tables by way of orthogonal polynomials.
#include <stdlib.h>

#include "interface/algebra/quadrature.h"
#include "interface/algebra/simplex-rule.h"
#include "interface/basis/basis.h"

// The tables take P^2 (P + Q) operations.
enum { MAX_NODES = 2048 };

typedef struct {
  CeedInt dim, degree, num_nodes;
  Matrix  lobatto;  // column n holds the n + 1 Lobatto points on [0, 1], once they have been needed
} Simplex;

// Entry 0 is what the others lack of the degree. The others number a node, and also a mode by its degree in each direction.
typedef struct {
  CeedInt of[4];
} Index;

static Index next_index(const Simplex *simplex, Index index) {
  for (CeedInt d = 1; d <= simplex->dim; d++) {
    if (index.of[0] > 0) {
      index.of[0]--;
      index.of[d]++;
      break;
    }
    index.of[0] = index.of[d];
    index.of[d] = 0;
  }
  return index;
}

static int simplex_create(Ceed ceed, CeedElemTopology topo, CeedInt degree, Simplex *simplex) {
  CeedCheck(topo == CEED_TOPOLOGY_LINE || topo == CEED_TOPOLOGY_TRIANGLE || topo == CEED_TOPOLOGY_TET, ceed, CEED_ERROR_INCOMPATIBLE,
            "Topology %d is not a line, triangle or tetrahedron", (int)topo);
  CeedCheck(degree >= 0, ceed, CEED_ERROR_DIMENSION, "The degree of a simplex must not be negative, but is %d", degree);
  *simplex = (Simplex){.degree = degree};
  CeedCall(CeedBasisGetTopologyDimension(topo, &simplex->dim));

  double count = 1;
  for (CeedInt d = 1; d <= simplex->dim; d++) count = count * ((double)degree + d) / d;
  CeedCheck(count <= MAX_NODES, ceed, CEED_ERROR_DIMENSION, "A %s of degree %d has %.0f nodes, but the limit is %d",
            CeedElemTopologies[topo], degree, count, MAX_NODES);
  simplex->num_nodes = (CeedInt)count;
  return matrix_create(ceed, degree + 1, degree + 1, NULL, &simplex->lobatto);
}

static Wide lobatto_node(const Simplex *simplex, CeedInt degree, CeedInt i) {
  if (degree == 0) return 0.5;
  Wide *node = matrix_at(simplex->lobatto, i, degree);
  if (*node == 0) *node = (1 + lobatto_point(degree + 1, i).x) / 2;
  return *node;
}

// Adds `scale` times the barycentric coordinates of the node on the face whose vertices are the bits of `face`.
// These are Isaac's recursive nodes: each is a mean of the nodes that its other indices give on the facets, weighted by Lobatto points.
// The rule treats all vertices alike and gives a face the nodes that it has on its own, which is why neighbours match.
static void place_node(const Simplex *simplex, Index index, unsigned face, Wide scale, Wide *coordinates) {
  CeedInt degree     = 0;
  Wide    weights[4] = {0}, total = 0;
  for (CeedInt v = 0; v < 4; v++) degree += face >> v & 1 ? index.of[v] : 0;
  for (CeedInt v = 0; v < 4; v++) {
    if (face == 1u << v)
      coordinates[v] += scale;
    else if (face >> v & 1)
      total += weights[v] = lobatto_node(simplex, degree, degree - index.of[v]);
  }
  for (CeedInt v = 0; v < 4; v++) {
    if (weights[v] > 0) place_node(simplex, index, face & ~(1u << v), scale * weights[v] / total, coordinates);
  }
}

static SimplexPoint node_at(const Simplex *simplex, Index index) {
  Wide coordinates[4] = {0};
  place_node(simplex, index, (2u << simplex->dim) - 1, 1, coordinates);
  return (SimplexPoint){.x = {coordinates[1], coordinates[2], coordinates[3]}};
}

// Dubiner's orthogonal polynomial and then its gradient. Each factor is taken in homogeneous form, so nothing is singular at a vertex.
static void evaluate_mode(CeedInt dim, Index mode, const Wide *x, Wide result[4]) {
  result[0] = 1;
  result[1] = result[2] = result[3] = 0;
  for (CeedInt d = 0, below = 0; d < dim; below += mode.of[d + 1], d++) {
    Wide size = 1;
    for (CeedInt j = d + 1; j < dim; j++) size -= x[j];
    const Jacobi factor = jacobi_evaluate(mode.of[d + 1], 2 * below + d, 0, 2 * x[d] - size, size);
    for (CeedInt j = 0; j < dim; j++) {
      const Wide slope = j < d ? 0 : j == d ? 2 * factor.by_u : factor.by_u - factor.by_s;
      result[j + 1]    = result[j + 1] * factor.value + result[0] * slope;
    }
    result[0] *= factor.value;
  }
}

// Column 0 of `modes` gets every mode's value at the point, and the next `dim` their derivatives.
static void evaluate_modes(const Simplex *simplex, SimplexPoint point, Matrix modes) {
  Index mode = {{simplex->degree}};
  for (CeedInt m = 0; m < simplex->num_nodes; m++, mode = next_index(simplex, mode)) {
    Wide result[4];
    evaluate_mode(simplex->dim, mode, point.x, result);
    for (CeedInt k = 0; k <= simplex->dim; k++) *matrix_at(modes, m, k) = result[k];
  }
}

// Column j of `coefficients` gets the modes that make Lagrange polynomial j. `modes` is workspace.
static int find_coefficients(Ceed ceed, const Simplex *simplex, Matrix modes, Matrix *coefficients) {
  const CeedInt P = simplex->num_nodes;
  CeedCall(matrix_create(ceed, P, P, NULL, coefficients));
  Index index = {{simplex->degree}};
  for (CeedInt j = 0; j < P; j++, index = next_index(simplex, index)) {
    evaluate_modes(simplex, node_at(simplex, index), modes);
    for (CeedInt m = 0; m < P; m++) *matrix_at(*coefficients, j, m) = *matrix_at(modes, m, 0);
  }
  CeedCall(matrix_invert(ceed, coefficients));
  CeedCheck(coefficients->entries, ceed, CEED_ERROR_DIMENSION, "Degree %d is too high for this precision", simplex->degree);
  return CEED_ERROR_SUCCESS;
}

static int tabulate(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, const Simplex *simplex, CeedInt Q, const SimplexPoint *points,
                    Matrix modes, Matrix coefficients, CeedBasis *basis) {
  const CeedSize P = simplex->num_nodes, dim = simplex->dim;
  CeedScalar    *interp;
  CeedCall(ALLOCATE(ceed, (size_t)((dim + 1) * Q * (P + 1)), &interp));
  CeedScalar *grad = interp + Q * P, *q_ref = grad + dim * Q * P, *weights = q_ref + dim * Q;
  for (CeedInt q = 0; q < Q; q++) {
    weights[q] = (CeedScalar)points[q].weight;
    for (CeedSize d = 0; d < dim; d++) q_ref[d * Q + q] = (CeedScalar)points[q].x[d];
    evaluate_modes(simplex, points[q], modes);
    for (CeedInt j = 0; j < P; j++) {
      for (CeedInt k = 0; k <= dim; k++) {
        interp[((CeedSize)k * Q + q) * P + j] = (CeedScalar)wide_dot(modes.rows, matrix_column(modes, k), matrix_column(coefficients, j));
      }
    }
  }
  const int error = CeedBasisCreateH1(ceed, topo, num_comp, simplex->num_nodes, Q, interp, grad, q_ref, weights, basis);
  free(interp);
  return error;
}

int SumfactBasisCreateSimplexLagrange(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt degree, CeedInt quadrature_degree,
                                      CeedBasis *basis) {
  REQUIRE(ceed, basis);
  Simplex       simplex;
  SimplexPoint *points = NULL;
  Matrix        modes = {0}, coefficients = {0};
  CeedInt       Q = 0;
  CeedCall(simplex_create(ceed, topo, degree, &simplex));
  int error = simplex_rule_create(ceed, simplex.dim, quadrature_degree, &Q, &points);
  if (!error) error = basis_check_sizes(ceed, 1, num_comp, simplex.num_nodes, Q);
  if (!error) error = matrix_create(ceed, simplex.num_nodes, simplex.dim + 1, NULL, &modes);
  if (!error) error = find_coefficients(ceed, &simplex, modes, &coefficients);
  if (!error) error = tabulate(ceed, topo, num_comp, &simplex, Q, points, modes, coefficients, basis);
  matrix_destroy(&coefficients);
  matrix_destroy(&modes);
  matrix_destroy(&simplex.lobatto);
  free(points);
  return error;
}

int SumfactSimplexGetNodes(Ceed ceed, CeedElemTopology topo, CeedInt degree, CeedInt *num_nodes, CeedScalar *x_ref, CeedInt *indices) {
  REQUIRE(ceed, num_nodes);
  Simplex simplex;
  CeedCall(simplex_create(ceed, topo, degree, &simplex));
  *num_nodes  = simplex.num_nodes;
  Index index = {{degree}};
  for (CeedInt j = 0; j < simplex.num_nodes; j++, index = next_index(&simplex, index)) {
    const SimplexPoint node = node_at(&simplex, index);
    for (CeedInt d = 0; x_ref && d < simplex.dim; d++) x_ref[d * simplex.num_nodes + j] = (CeedScalar)node.x[d];
    for (CeedInt v = 0; indices && v <= simplex.dim; v++) *indices++ = index.of[v];
  }
  matrix_destroy(&simplex.lobatto);
  return CEED_ERROR_SUCCESS;
}
