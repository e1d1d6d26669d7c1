// Lagrange bases on lines, triangles and tetrahedra: well-spread nodes, and tables by way of orthogonal polynomials.
#include <stdlib.h>
#include <string.h>

#include "interface/algebra/inverse.h"
#include "interface/algebra/quadrature.h"
#include "interface/algebra/simplex-rule.h"
#include "interface/basis/basis.h"

// The coefficients take P^3 operations.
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

// Dubiner's orthogonal polynomials are products of one factor for each direction d, which depends on the mode's indices up to d and on the
// coordinates from d on. It is taken in homogeneous form, so nothing is singular at a vertex.
static Jacobi mode_factor(CeedInt dim, Index mode, CeedInt d, const Wide *x) {
  CeedInt below = 0;
  Wide    size  = 1;
  for (CeedInt j = 0; j < d; j++) below += mode.of[j + 1];
  for (CeedInt j = d + 1; j < dim; j++) size -= x[j];
  return jacobi_evaluate(mode.of[d + 1], 2 * below + d, 0, 2 * x[d] - size, size);
}

// Sets coefficients[m][j] to the share of mode m in Lagrange polynomial j.
static int find_coefficients(Ceed ceed, const Simplex *simplex, double *coefficients) {
  const CeedInt P     = simplex->num_nodes;
  double       *entry = coefficients;
  Index         node  = {{simplex->degree}};
  for (CeedInt j = 0; j < P; j++, node = next_index(simplex, node)) {
    const SimplexPoint point = node_at(simplex, node);
    Index              mode  = {{simplex->degree}};
    for (CeedInt m = 0; m < P; m++, mode = next_index(simplex, mode)) {
      Wide value = 1;
      for (CeedInt d = 0; d < simplex->dim; d++) value *= mode_factor(simplex->dim, mode, d, point.x).value;
      *entry++ = (double)value;
    }
  }
  return square_invert(ceed, P, coefficients);
}

// The sums over the modes go one direction at a time, from the last. levels[d] holds them once directions d and up are done, as
// [the modes' first d indices][value or derivative][polynomial]. levels[dim] is the coefficients, which have no derivatives.
typedef struct {
  const Simplex *simplex;
  double        *levels[4];
} Sums;

static CeedSize level_size(const Simplex *simplex, CeedInt d) {
  return (CeedSize)CeedIntPow(simplex->degree + 1, d) * (simplex->dim + 1) * simplex->num_nodes;
}

static double *level_row(const Sums *sums, CeedInt d, Index mode) {
  double *row = sums->levels[d];
  for (CeedInt j = 0; j < d; j++) row += mode.of[j + 1] * level_size(sums->simplex, j);
  return row;
}

static void level_compute(const Sums *sums, CeedInt d, const Wide *x) {
  const Simplex *simplex = sums->simplex;
  const Simplex  face    = {.dim = d + 1};
  const CeedSize P = simplex->num_nodes, dim = simplex->dim;
  Index          mode = {{simplex->degree}};
  memset(sums->levels[d], 0, level_size(simplex, d) * sizeof(double));
  for (CeedSize m = 0;; m++, mode = next_index(&face, mode)) {
    const Jacobi  factor = mode_factor(simplex->dim, mode, d, x);
    const double *from   = d + 1 == dim ? sums->levels[dim] + m * P : level_row(sums, d + 1, mode);
    double       *to     = level_row(sums, d, mode);
    row_add(P, (double)factor.value, from, to);
    row_add(P, (double)(2 * factor.by_u), from, to + (d + 1) * P);
    for (CeedSize j = d + 1; j < dim; j++) {
      row_add(P, (double)(factor.by_u - factor.by_s), from, to + (j + 1) * P);
      row_add(P, (double)factor.value, from + (j + 1) * P, to + (j + 1) * P);
    }
    if (mode.of[d + 1] == simplex->degree) return;
  }
}

// Fills [value or derivative][point][polynomial]. The points of a collapsed rule share their last coordinates, and so most of the sums.
static void tables_fill(const Sums *sums, CeedSize Q, const SimplexPoint *points, CeedScalar *tables) {
  const CeedSize P = sums->simplex->num_nodes, dim = sums->simplex->dim;
  for (CeedSize q = 0; q < Q; q++) {
    CeedInt d = (CeedInt)dim - 1;
    while (q && d > 0 && points[q].x[d] == points[q - 1].x[d]) d--;
    for (; d >= 0; d--) level_compute(sums, d, points[q].x);
    for (CeedSize k = 0; k <= dim; k++) {
      for (CeedSize j = 0; j < P; j++) tables[(k * Q + q) * P + j] = (CeedScalar)sums->levels[0][k * P + j];
    }
  }
}

static int tabulate(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, Sums *sums, CeedInt Q, const SimplexPoint *points,
                    CeedBasis *basis) {
  const Simplex *simplex = sums->simplex;
  const CeedSize P = simplex->num_nodes, dim = simplex->dim;
  CeedScalar    *interp;
  for (CeedInt d = 0; d <= dim; d++) CeedCall(ALLOCATE(ceed, d < dim ? level_size(simplex, d) : P * P, &sums->levels[d]));
  CeedCall(find_coefficients(ceed, simplex, sums->levels[dim]));
  CeedCall(ALLOCATE(ceed, (size_t)((dim + 1) * Q * (P + 1)), &interp));
  CeedScalar *grad = interp + Q * P, *q_ref = grad + dim * Q * P, *weights = q_ref + dim * Q;
  for (CeedInt q = 0; q < Q; q++) {
    weights[q] = (CeedScalar)points[q].weight;
    for (CeedSize d = 0; d < dim; d++) q_ref[d * Q + q] = (CeedScalar)points[q].x[d];
  }
  tables_fill(sums, Q, points, interp);
  const int error = CeedBasisCreateH1(ceed, topo, num_comp, simplex->num_nodes, Q, interp, grad, q_ref, weights, basis);
  free(interp);
  return error;
}

int SumfactBasisCreateSimplexLagrange(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt degree, CeedInt quadrature_degree,
                                      CeedBasis *basis) {
  REQUIRE(ceed, basis);
  Simplex       simplex;
  SimplexPoint *points = NULL;
  Sums          sums   = {.simplex = &simplex};
  CeedInt       Q      = 0;
  CeedCall(simplex_create(ceed, topo, degree, &simplex));
  int error = simplex_rule_create(ceed, simplex.dim, quadrature_degree, &Q, &points);
  if (!error) error = basis_check_sizes(ceed, 1, num_comp, simplex.num_nodes, Q);
  if (!error) error = tabulate(ceed, topo, num_comp, &sums, Q, points, basis);
  for (CeedInt d = 0; d <= simplex.dim; d++) free(sums.levels[d]);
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
