// Evaluates Lagrange, Nedelec and Raviart-Thomas elements node by node.
#include "tests/harness/dense-tensor.h"

typedef struct {
  int        axis;  // along which its vector points
  int        index[3], count[3];
  CeedScalar scale;
} Node;

// The Lagrange polynomial of one of `count` Chebyshev nodes, or its derivative.
static double lagrange(int count, int index, double x, bool is_derivative) {
  double value = 1, slope = 0;
  for (int other = 0; other < count; other++) {
    if (other == index) continue;
    const double root = -cos(M_PI * (other + .5) / count), gap = -cos(M_PI * (index + .5) / count) - root;
    slope = (slope * (x - root) + value) / gap;
    value *= (x - root) / gap;
  }
  return is_derivative ? slope : value;
}

// Differentiates in direction `along`, unless that is negative.
static double node_evaluate(const Node *node, const double x[3], int along) {
  double value = node->scale;
  for (int d = 0; d < 3; d++) value *= lagrange(node->count[d], node->index[d], x[d], d == along);
  return value;
}

static double node_derivative(DenseTensor element, const Node *node, const double x[3], int row) {
  if (element.space == CEED_FE_SPACE_H1) return node_evaluate(node, x, row);
  if (element.space == CEED_FE_SPACE_HDIV) return node_evaluate(node, x, node->axis);
  const int curl_axis = element.dim == 2 ? 2 : row, along = 3 - curl_axis - node->axis;
  if (curl_axis == node->axis) return 0;
  return (along == (curl_axis + 1) % 3 ? 1 : -1) * node_evaluate(node, x, along);
}

static int nodes_list(DenseTensor element, int num_axes, Node *nodes) {
  int count = 0;
  for (int axis = 0; axis < num_axes; axis++) {
    Node node = {.axis = axis, .count = {1, 1, 1}};
    for (int d = 0; d < element.dim; d++) {
      const bool is_open = element.space != CEED_FE_SPACE_H1 && (d == axis) == (element.space == CEED_FE_SPACE_HCURL);
      node.count[d]      = element.order + !is_open;
    }
    for (int i = 0; i < node.count[0] * node.count[1] * node.count[2]; i++) {
      for (int d = 0, rest = i; d < 3; rest /= node.count[d++]) node.index[d] = rest % node.count[d];
      node.scale = element.scaling != NODES_PLAIN && test_random() < 0 ? -1 : 1;
      if (element.scaling == NODES_SCALED) node.scale *= (CeedScalar)exp(test_random());
      const int place = test_random_int(0, count);
      nodes[count++]  = nodes[place];
      nodes[place]    = node;
    }
  }
  return count;
}

CeedBasis dense_tensor_create(Ceed ceed, DenseTensor element) {
  const int dim = element.dim, Q_1d = element.num_points_1d, Q = CeedIntPow(Q_1d, dim);
  const int value_rows = element.space == CEED_FE_SPACE_H1 ? 1 : dim;
  const int deriv_rows = element.space == CEED_FE_SPACE_H1 || (element.space == CEED_FE_SPACE_HCURL && dim == 3) ? dim : 1;
  Node     *nodes      = test_allocate((size_t)value_rows * CeedIntPow(element.order + 1, dim), sizeof *nodes);
  const int P          = nodes_list(element, value_rows, nodes);

  CeedScalar *interp  = test_allocate((size_t)value_rows * Q * P, sizeof *interp);
  CeedScalar *deriv   = test_allocate((size_t)deriv_rows * Q * P, sizeof *deriv);
  CeedScalar *weights = test_random_array(Q);
  for (int q = 0; q < Q; q++) {
    double x[3] = {0};
    for (int d = 0, rest = q; d < dim; d++, rest /= Q_1d) x[d] = -.9 * cos(M_PI * (rest % Q_1d + .5) / Q_1d) + .05 * element.is_lopsided;
    for (int n = 0; n < P; n++) {
      interp[(nodes[n].axis * Q + q) * P + n] = (CeedScalar)node_evaluate(&nodes[n], x, -1);
      for (int row = 0; row < deriv_rows; row++) deriv[(row * Q + q) * P + n] = (CeedScalar)node_derivative(element, &nodes[n], x, row);
    }
  }
  deriv[deriv_rows * Q * P - 1] += element.flaw;

  const CeedElemTopology topology = dim == 2 ? CEED_TOPOLOGY_QUAD : CEED_TOPOLOGY_HEX;
  CeedBasis              basis;
  if (element.space == CEED_FE_SPACE_H1)
    CHECK_OK(CeedBasisCreateH1(ceed, topology, element.num_comp, P, Q, interp, deriv, NULL, weights, &basis));
  else if (element.space == CEED_FE_SPACE_HDIV)
    CHECK_OK(CeedBasisCreateHdiv(ceed, topology, element.num_comp, P, Q, interp, deriv, NULL, weights, &basis));
  else
    CHECK_OK(CeedBasisCreateHcurl(ceed, topology, element.num_comp, P, Q, interp, deriv, NULL, weights, &basis));
  return basis;
}
