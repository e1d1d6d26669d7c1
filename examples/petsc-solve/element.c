/// @file
/// Orders the nodes of PETSc's elements, and tabulates them.
#include "examples/petsc-solve/element.h"

static PetscErrorCode dual_get_point(PetscDualSpace dual, PetscInt node, const PetscReal **point) {
  PetscQuadrature functional;

  PetscFunctionBeginUser;
  PetscCall(PetscDualSpaceGetFunctional(dual, node, &functional));
  PetscCall(PetscQuadratureGetData(functional, NULL, NULL, NULL, point, NULL));
  PetscFunctionReturn(0);
}

// The nodes are Lobatto points. The equally spaced element lists its nodes in the same order, and its positions round to the lattice.
static PetscErrorCode element_order_nodes(Element *element) {
  const PetscInt dim = element->dim, side = element->degree + 1;
  PetscDualSpace dual, even;
  DM             cell;

  PetscFunctionBeginUser;
  PetscCall(PetscFEGetDualSpace(element->fe, &dual));
  PetscCall(PetscDualSpaceGetDM(dual, &cell));
  // A duplicate would keep the Lobatto points, whatever type of node it was then given.
  PetscCall(PetscDualSpaceCreate(PETSC_COMM_SELF, &even));
  PetscCall(PetscDualSpaceSetType(even, PETSCDUALSPACELAGRANGE));
  PetscCall(PetscDualSpaceSetDM(even, cell));
  PetscCall(PetscDualSpaceSetOrder(even, element->degree));
  PetscCall(PetscDualSpaceLagrangeSetTensor(even, !element->is_simplex));
  PetscCall(PetscDualSpaceLagrangeSetNodeType(even, PETSCDTNODES_EQUISPACED, PETSC_TRUE, 0));
  PetscCall(PetscDualSpaceSetUp(even));
  for (PetscInt i = 0; i < element->num_nodes; i++) {
    const PetscReal *point;
    PetscInt         at[3] = {0};

    PetscCall(dual_get_point(even, i, &point));
    for (PetscInt d = 0; d < dim; d++) at[d] = (PetscInt)lround((point[d] + 1) / 2 * element->degree);
    const PetscInt node = element->is_simplex ? i : at[0] + side * (at[1] + side * at[2]);

    element->closure_index[node] = i;
    PetscCall(dual_get_point(dual, i, &point));
    PetscCall(PetscArraycpy(element->points + node * dim, point, dim));
    PetscCall(PetscArraycpy(element->lattice + node * 3, at, 3));
  }
  PetscCall(PetscDualSpaceDestroy(&even));
  PetscFunctionReturn(0);
}

PetscErrorCode element_create(DMPolytopeType cell_type, PetscInt degree, Element *element) {
  const PetscInt dim = DMPolytopeTypeGetDim(cell_type);

  PetscFunctionBeginUser;
  *element = (Element){.dim = dim, .degree = degree, .is_simplex = dim > 1 && DMPolytopeTypeGetNumVertices(cell_type) == dim + 1};
  PetscCall(PetscFECreateLagrangeByCell(PETSC_COMM_SELF, dim, 1, cell_type, degree, 0, &element->fe));
  PetscCall(PetscFEGetDimension(element->fe, &element->num_nodes));
  const PetscInt n = element->num_nodes;

  PetscCall(PetscMalloc3(n, &element->closure_index, 3 * n, &element->lattice, dim * n, &element->points));
  PetscCall(element_order_nodes(element));
  PetscFunctionReturn(0);
}

PetscErrorCode element_destroy(Element *element) {
  PetscFunctionBeginUser;
  PetscCall(PetscFEDestroy(&element->fe));
  PetscCall(PetscFree3(element->closure_index, element->lattice, element->points));
  PetscFunctionReturn(0);
}

PetscInt element_find_node(const Element *element, const PetscInt at[3]) {
  for (PetscInt node = 0; node < element->num_nodes; node++)
    if (!memcmp(element->lattice + 3 * node, at, 3 * sizeof *at)) return node;
  return -1;
}

PetscErrorCode rule_create(PetscInt dim, PetscBool is_simplex, PetscInt exactness, PetscQuadrature *rule) {
  PetscFunctionBeginUser;
  if (is_simplex)
    PetscCall(PetscDTSimplexQuadrature(dim, exactness, PETSCDTSIMPLEXQUAD_DEFAULT, rule));
  else
    PetscCall(PetscDTGaussTensorQuadrature(dim, 1, exactness / 2 + 1, -1, 1, rule));
  PetscFunctionReturn(0);
}

// `points` is [point][dim]. With no `weights`, each is 1.
static PetscErrorCode simplex_create_basis(const Element *element, Ceed ceed, PetscInt num_comp, PetscInt n, const PetscReal *points,
                                           const PetscReal *weights, CeedBasis *basis) {
  const PetscInt dim = element->dim;
  CeedScalar    *q_ref, *q_weight;
  Table          table;

  PetscFunctionBeginUser;
  PetscCall(table_create(element, n, points, &table));
  PetscCall(PetscMalloc2(dim * n, &q_ref, n, &q_weight));
  for (PetscInt q = 0; q < n; q++) {
    q_weight[q] = weights ? weights[q] : 1;
    for (PetscInt d = 0; d < dim; d++) q_ref[d * n + q] = points[q * dim + d];
  }
  CeedTry(CeedBasisCreateH1(ceed, dim == 2 ? CEED_TOPOLOGY_TRIANGLE : CEED_TOPOLOGY_TET, num_comp, element->num_nodes, n, table.values,
                            table.gradients, q_ref, q_weight, basis));
  PetscCall(PetscFree2(q_ref, q_weight));
  PetscCall(table_destroy(&table));
  PetscFunctionReturn(0);
}

PetscErrorCode element_create_basis(const Element *element, Ceed ceed, PetscInt num_comp, PetscInt exactness, CeedBasis *basis) {
  const PetscReal *points, *weights;
  PetscInt         num_points;
  PetscQuadrature  rule;

  PetscFunctionBeginUser;
  if (!element->is_simplex) {
    CeedTry(CeedBasisCreateTensorH1Lagrange(ceed, element->dim, num_comp, element->degree + 1, exactness / 2 + 1, CEED_GAUSS, basis));
    PetscFunctionReturn(0);
  }
  PetscCall(rule_create(element->dim, PETSC_TRUE, exactness, &rule));
  PetscCall(PetscQuadratureGetData(rule, NULL, NULL, &num_points, &points, &weights));
  PetscCall(simplex_create_basis(element, ceed, num_comp, num_points, points, weights, basis));
  PetscCall(PetscQuadratureDestroy(&rule));
  PetscFunctionReturn(0);
}

PetscErrorCode element_create_nodal_basis(const Element *element, Ceed ceed, PetscInt num_comp, const Element *at, CeedBasis *basis) {
  PetscFunctionBeginUser;
  if (element->is_simplex)
    PetscCall(simplex_create_basis(element, ceed, num_comp, at->num_nodes, at->points, NULL, basis));
  else
    CeedTry(CeedBasisCreateTensorH1Lagrange(ceed, element->dim, num_comp, element->degree + 1, at->degree + 1, CEED_GAUSS_LOBATTO, basis));
  PetscFunctionReturn(0);
}

PetscErrorCode table_create(const Element *element, PetscInt num_points, const PetscReal *points, Table *table) {
  const PetscInt  dim = element->dim, num_nodes = element->num_nodes, size = num_points * num_nodes;
  PetscTabulation tabulation;

  PetscFunctionBeginUser;
  *table = (Table){.dim = dim, .num_points = num_points, .num_nodes = num_nodes};
  PetscCall(PetscMalloc2(size, &table->values, dim * size, &table->gradients));
  PetscCall(PetscFECreateTabulation(element->fe, 1, num_points, points, 1, &tabulation));
  for (PetscInt q = 0; q < num_points; q++) {
    for (PetscInt node = 0; node < num_nodes; node++) {
      const PetscInt from = q * num_nodes + element->closure_index[node], to = q * num_nodes + node;

      table->values[to] = tabulation->T[0][from];
      for (PetscInt d = 0; d < dim; d++) table->gradients[d * size + to] = tabulation->T[1][from * dim + d];
    }
  }
  PetscCall(PetscTabulationDestroy(&tabulation));
  PetscFunctionReturn(0);
}

PetscErrorCode table_destroy(Table *table) {
  PetscFunctionBeginUser;
  PetscCall(PetscFree2(table->values, table->gradients));
  PetscFunctionReturn(0);
}

void table_evaluate(const Table *table, PetscInt point, PetscInt direction, const CeedScalar *coordinates, PetscReal result[3]) {
  const CeedScalar *rows = direction < 0 ? table->values : table->gradients + (size_t)direction * table->num_points * table->num_nodes;
  const CeedScalar *row  = rows + (size_t)point * table->num_nodes;

  result[0] = result[1] = result[2] = 0;
  for (PetscInt node = 0; node < table->num_nodes; node++)
    for (PetscInt c = 0; c < 3; c++) result[c] += row[node] * coordinates[3 * node + c];
}
