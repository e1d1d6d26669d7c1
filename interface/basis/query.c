// What a basis says of its space, sizes and tables.
#include "interface/basis/basis.h"

CeedEvalMode basis_derivative_mode(CeedBasis basis) {
  const CeedFESpace space = basis->tables.space;
  return space == CEED_FE_SPACE_H1 ? CEED_EVAL_GRAD : space == CEED_FE_SPACE_HDIV ? CEED_EVAL_DIV : CEED_EVAL_CURL;
}

CeedInt basis_rows(CeedBasis basis, CeedEvalMode mode) {
  if (mode == CEED_EVAL_NONE || mode == CEED_EVAL_WEIGHT) return 1;
  return mode == CEED_EVAL_INTERP ? basis->tables.interp_rows : basis->tables.deriv_rows;
}

static int check_is_mode(CeedBasis basis, CeedEvalMode mode) {
  CeedCheck((unsigned)mode <= CEED_EVAL_WEIGHT && !(mode & (mode - 1)), basis->object.ceed, CEED_ERROR_MINOR, "%d is not a CeedEvalMode",
            (int)mode);
  return CEED_ERROR_SUCCESS;
}

int basis_check_mode(CeedBasis basis, CeedEvalMode mode) {
  CeedCall(basis_check_real(basis));
  CeedCall(check_is_mode(basis, mode));
  CeedCheck(mode == CEED_EVAL_INTERP || mode == CEED_EVAL_WEIGHT || mode == basis_derivative_mode(basis), basis->object.ceed,
            CEED_ERROR_INCOMPATIBLE, "A basis in an %s has no evaluation mode \"%s\"", CeedFESpaces[basis->tables.space],
            CeedEvalModes[mode]);
  return CEED_ERROR_SUCCESS;
}

int basis_check_tensor(CeedBasis basis) {
  CeedCheck(basis->tables.is_tensor, basis->object.ceed, CEED_ERROR_MINOR, "This call needs a tensor basis");
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetDimension(CeedBasis basis, CeedInt *dim) {
  REQUIRE(basis, dim);
  *dim = basis->tables.dim;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetTopology(CeedBasis basis, CeedElemTopology *topo) {
  REQUIRE(basis, topo);
  *topo = basis->topology;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetFESpace(CeedBasis basis, CeedFESpace *fe_space) {
  REQUIRE(basis, fe_space);
  *fe_space = basis->tables.space;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisIsTensor(CeedBasis basis, bool *is_tensor) {
  REQUIRE(basis, is_tensor);
  *is_tensor = basis->tables.is_tensor;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisIsCollocated(CeedBasis basis, bool *is_collocated) {
  REQUIRE(basis, is_collocated);
  *is_collocated = basis->tables.is_collocated;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetNumComponents(CeedBasis basis, CeedInt *num_comp) {
  REQUIRE(basis, num_comp);
  *num_comp = basis->num_comp;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetNumNodes(CeedBasis basis, CeedInt *P) {
  REQUIRE(basis, P);
  *P = basis->tables.num_nodes;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetNumQuadraturePoints(CeedBasis basis, CeedInt *Q) {
  REQUIRE(basis, Q);
  *Q = basis->tables.num_points;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetQRef(CeedBasis basis, const CeedScalar **q_ref) {
  REQUIRE(basis, q_ref);
  *q_ref = basis->q_ref;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetQWeights(CeedBasis basis, const CeedScalar **q_weights) {
  REQUIRE(basis, q_weights);
  *q_weights = basis->tables.weights;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetNumNodes1D(CeedBasis basis, CeedInt *P_1d) {
  REQUIRE(basis, P_1d);
  CeedCall(basis_check_tensor(basis));
  *P_1d = basis->tables.num_nodes_1d;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetNumQuadraturePoints1D(CeedBasis basis, CeedInt *Q_1d) {
  REQUIRE(basis, Q_1d);
  CeedCall(basis_check_tensor(basis));
  *Q_1d = basis->tables.num_points_1d;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetInterp1D(CeedBasis basis, const CeedScalar **interp_1d) {
  REQUIRE(basis, interp_1d);
  CeedCall(basis_check_tensor(basis));
  *interp_1d = basis->tables.interp;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetGrad1D(CeedBasis basis, const CeedScalar **grad_1d) {
  REQUIRE(basis, grad_1d);
  CeedCall(basis_check_tensor(basis));
  *grad_1d = basis->tables.deriv;
  return CEED_ERROR_SUCCESS;
}

static int get_matrix(CeedBasis basis, CeedEvalMode mode, const CeedScalar **matrix) {
  if (mode == CEED_EVAL_INTERP || mode == basis_derivative_mode(basis)) return basis_full_table(basis, mode, CEED_MEM_HOST, matrix);
  *matrix = NULL;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisGetInterp(CeedBasis basis, const CeedScalar **interp) {
  REQUIRE(basis, interp);
  return get_matrix(basis, CEED_EVAL_INTERP, interp);
}

int CeedBasisGetGrad(CeedBasis basis, const CeedScalar **grad) {
  REQUIRE(basis, grad);
  return get_matrix(basis, CEED_EVAL_GRAD, grad);
}

int CeedBasisGetDiv(CeedBasis basis, const CeedScalar **div) {
  REQUIRE(basis, div);
  return get_matrix(basis, CEED_EVAL_DIV, div);
}

int CeedBasisGetCurl(CeedBasis basis, const CeedScalar **curl) {
  REQUIRE(basis, curl);
  return get_matrix(basis, CEED_EVAL_CURL, curl);
}

// This answers for modes that the space lacks too, as libCEED does.
int CeedBasisGetNumQuadratureComponents(CeedBasis basis, CeedEvalMode eval_mode, CeedInt *q_comp) {
  REQUIRE(basis, q_comp);
  CeedCall(check_is_mode(basis, eval_mode));
  const CeedInt dim = basis->tables.dim;
  if (eval_mode == CEED_EVAL_GRAD || (eval_mode == CEED_EVAL_CURL && dim == 3))
    *q_comp = dim;
  else
    *q_comp = eval_mode == CEED_EVAL_INTERP ? basis->tables.interp_rows : 1;
  return CEED_ERROR_SUCCESS;
}

int CeedBasisSetUseEvenOdd(CeedBasis basis, CEED_UNUSED bool use_even_odd) {
  REQUIRE(basis);
  return CEED_ERROR_SUCCESS;
}
