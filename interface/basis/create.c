// The life of a basis: the constructors that take tables, and the destructor.
#include <stdlib.h>
#include <string.h>

#include "interface/basis/basis.h"

static struct CeedBasis_private none;
const CeedBasis                 CEED_BASIS_NONE = &none;

// Far above any memory, and low enough that no count of bytes or flops overflows.
#define MAX_TABLE_ENTRIES 1e15

int basis_check_real(CeedBasis basis) {
  CeedCheck(basis != &none, NULL, CEED_ERROR_MINOR, "This call needs a basis, not CEED_BASIS_NONE");
  return CEED_ERROR_SUCCESS;
}

static void release(CeedObject object) {
  const CeedBasis basis     = (CeedBasis)object;
  Mirror *const   mirrors[] = {&basis->data, &basis->full_interp, &basis->full_grad, &basis->full_weights, &basis->chebyshev};
  for (size_t i = 0; i < sizeof mirrors / sizeof(Mirror *); i++) mirror_release(object->ceed, mirrors[i]);
  free(basis->collocated_grad);
  free(basis->tables.factors);
}

static const ObjectKind kind = {.name = "CeedBasis", .view = basis_view, .release = release};

// Moves a table into the basis's storage at `*end`, which it advances.
static void keep_table(const CeedScalar **table, size_t count, CeedScalar **end) {
  if (*table)
    memcpy(*end, *table, count * sizeof(CeedScalar));
  else
    memset(*end, 0, count * sizeof(CeedScalar));
  *table = *end;
  *end += count;
}

static int keep_tables(CeedBasis basis) {
  BasisTables *tables = &basis->tables;
  const size_t P      = (size_t)(tables->is_tensor ? tables->num_nodes_1d : tables->num_nodes);
  const size_t Q      = (size_t)(tables->is_tensor ? tables->num_points_1d : tables->num_points);
  const size_t interp = (size_t)tables->interp_rows * Q * P, deriv = (size_t)(tables->is_tensor ? 1 : tables->deriv_rows) * Q * P;
  const size_t q_ref = (size_t)(tables->is_tensor ? 1 : tables->dim) * Q;

  CeedScalar *end;
  basis->data.bytes = (interp + deriv + Q + q_ref + 1) * sizeof(CeedScalar);
  CeedCall(mirror_get(basis->object.ceed, &basis->data, CEED_MEM_HOST, ACCESS_OVERWRITE, &end));
  keep_table(&tables->interp, interp, &end);
  keep_table(&tables->deriv, deriv, &end);
  keep_table(&tables->weights, Q, &end);
  keep_table(&basis->q_ref, q_ref, &end);
  *end = 1;
  return tables->is_tensor ? basis_measure(basis) : CEED_ERROR_SUCCESS;
}

int basis_arrays(CeedBasis basis, BasisArrays *arrays) {
  const Ceed         ceed   = basis->object.ceed;
  const BasisTables *tables = &basis->tables;
  const CeedScalar  *data;
  CeedCall(mirror_get(ceed, &basis->data, ceed->backend->mem_type, ACCESS_READ, &data));
  *arrays = (BasisArrays){
      .interp  = data,
      .deriv   = data + (tables->deriv - tables->interp),
      .weights = data + (tables->weights - tables->interp),
      .one     = data + basis->data.bytes / sizeof(CeedScalar) - 1,
  };
  return CEED_ERROR_SUCCESS;
}

// The arrays of `tables` are the client's, and may be NULL.
static int create(Ceed ceed, CeedElemTopology topology, CeedInt num_comp, BasisTables tables, const CeedScalar *q_ref, CeedBasis *basis) {
  CeedBasis created;
  CeedCall(object_create(ceed, &kind, sizeof *created, &created));
  created->topology = topology;
  created->num_comp = num_comp;
  created->tables   = tables;
  created->q_ref    = q_ref;
  return object_deliver(created, keep_tables(created), basis);
}

int basis_check_sizes(Ceed ceed, CeedInt power, CeedInt num_comp, CeedInt P, CeedInt Q) {
  CeedCheck(power >= 1 && power <= 3, ceed, CEED_ERROR_DIMENSION, "A basis has dimension 1, 2 or 3, not %d", power);
  CeedCheck(num_comp > 0 && P > 0 && Q > 0, ceed, CEED_ERROR_DIMENSION,
            "A basis needs at least 1 component, node and quadrature point, not %d, %d and %d", num_comp, P, Q);
  double values = 3.0 * num_comp;
  for (CeedInt d = 0; d < power; d++) values *= CeedIntMax(P, Q);
  CeedCheck(values <= INT32_MAX && (double)P * Q <= MAX_TABLE_ENTRIES, ceed, CEED_ERROR_DIMENSION,
            "A basis with %d components, P = %d and Q = %d is too large: an element's values must be countable in CeedInt", num_comp, P, Q);
  return CEED_ERROR_SUCCESS;
}

int CeedBasisCreateTensorH1(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P_1d, CeedInt Q_1d, const CeedScalar *interp_1d,
                            const CeedScalar *grad_1d, const CeedScalar *q_ref_1d, const CeedScalar *q_weight_1d, CeedBasis *basis) {
  static const CeedElemTopology topologies[] = {CEED_TOPOLOGY_LINE, CEED_TOPOLOGY_QUAD, CEED_TOPOLOGY_HEX};
  REQUIRE(ceed, basis);
  CeedCall(basis_check_sizes(ceed, dim, num_comp, P_1d, Q_1d));
  const BasisTables tables = {
      .space         = CEED_FE_SPACE_H1,
      .is_tensor     = true,
      .dim           = dim,
      .num_nodes     = CeedIntPow(P_1d, dim),
      .num_points    = CeedIntPow(Q_1d, dim),
      .num_nodes_1d  = P_1d,
      .num_points_1d = Q_1d,
      .interp_rows   = 1,
      .deriv_rows    = dim,
      .interp        = interp_1d,
      .deriv         = grad_1d,
      .weights       = q_weight_1d,
  };
  return create(ceed, topologies[dim - 1], num_comp, tables, q_ref_1d, basis);
}

static int find_dimension(Ceed ceed, CeedElemTopology topology, CeedInt *dim) {
  switch (topology) {
    case CEED_TOPOLOGY_LINE: *dim = 1; return CEED_ERROR_SUCCESS;
    case CEED_TOPOLOGY_TRIANGLE:
    case CEED_TOPOLOGY_QUAD: *dim = 2; return CEED_ERROR_SUCCESS;
    case CEED_TOPOLOGY_TET:
    case CEED_TOPOLOGY_PYRAMID:
    case CEED_TOPOLOGY_PRISM:
    case CEED_TOPOLOGY_HEX: *dim = 3; return CEED_ERROR_SUCCESS;
  }
  return CeedError(ceed, CEED_ERROR_MINOR, "%d is not a CeedElemTopology", (int)topology);
}

int CeedBasisGetTopologyDimension(CeedElemTopology topo, CeedInt *dim) {
  REQUIRE_ON(NULL, dim);
  return find_dimension(NULL, topo, dim);
}

static int create_dense(Ceed ceed, CeedFESpace space, CeedElemTopology topology, CeedInt num_comp, CeedInt P, CeedInt Q,
                        const CeedScalar *interp, const CeedScalar *deriv, const CeedScalar *q_ref, const CeedScalar *weights,
                        CeedBasis *basis) {
  REQUIRE(ceed, basis);
  CeedInt dim = 0;
  CeedCall(find_dimension(ceed, topology, &dim));
  CeedCall(basis_check_sizes(ceed, 1, num_comp, P, Q));
  const BasisTables tables = {
      .space       = space,
      .dim         = dim,
      .num_nodes   = P,
      .num_points  = Q,
      .interp_rows = space == CEED_FE_SPACE_H1 ? 1 : dim,
      .deriv_rows  = space == CEED_FE_SPACE_H1 || (space == CEED_FE_SPACE_HCURL && dim == 3) ? dim : 1,
      .interp      = interp,
      .deriv       = deriv,
      .weights     = weights,
  };
  return create(ceed, topology, num_comp, tables, q_ref, basis);
}

int CeedBasisCreateH1(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts, const CeedScalar *interp,
                      const CeedScalar *grad, const CeedScalar *q_ref, const CeedScalar *q_weights, CeedBasis *basis) {
  return create_dense(ceed, CEED_FE_SPACE_H1, topo, num_comp, num_nodes, nqpts, interp, grad, q_ref, q_weights, basis);
}

int CeedBasisCreateHdiv(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts, const CeedScalar *interp,
                        const CeedScalar *div, const CeedScalar *q_ref, const CeedScalar *q_weights, CeedBasis *basis) {
  return create_dense(ceed, CEED_FE_SPACE_HDIV, topo, num_comp, num_nodes, nqpts, interp, div, q_ref, q_weights, basis);
}

int CeedBasisCreateHcurl(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes, CeedInt nqpts, const CeedScalar *interp,
                         const CeedScalar *curl, const CeedScalar *q_ref, const CeedScalar *q_weights, CeedBasis *basis) {
  return create_dense(ceed, CEED_FE_SPACE_HCURL, topo, num_comp, num_nodes, nqpts, interp, curl, q_ref, q_weights, basis);
}

int CeedBasisReference(CeedBasis basis) {
  REQUIRE(basis);
  object_reference(basis);
  return CEED_ERROR_SUCCESS;
}

int CeedBasisReferenceCopy(CeedBasis basis, CeedBasis *basis_copy) { return object_reference_copy(basis, basis_copy); }

int CeedBasisGetCeed(CeedBasis basis, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)basis, ceed); }

Ceed CeedBasisReturnCeed(CeedBasis basis) { return object_ceed(basis); }

int CeedBasisDestroy(CeedBasis *basis) { return object_destroy(basis); }
