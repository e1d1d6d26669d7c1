// The Fortran subroutines of bases and quadrature rules.
#include "interface/fortran/fortran.h"

SUBROUTINE ceedbasiscreatetensorh1lagrange_(const int *ceed, const int *dim, const int *num_comp, const int *P, const int *Q,
                                            const int *quad_mode, int *basis, int *err) {
  CeedBasis created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedBasisCreateTensorH1Lagrange(c_ceed, *dim, *num_comp, *P, *Q, *quad_mode, &created));
  *err = handle_create(&created, basis);
}

// The constructors that take matrices differ in their C function alone. `shape` is the dimension or the topology.
#define DEFINE_CONSTRUCTOR(name, function)                                                                                      \
  SUBROUTINE name(const int *ceed, const int *shape, const int *num_comp, const int *P, const int *Q, const CeedScalar *interp, \
                  const CeedScalar *derivative, const CeedScalar *q_ref, const CeedScalar *q_weight, int *basis, int *err) {    \
    CeedBasis created;                                                                                                          \
    FIND(Ceed, c_ceed, ceed);                                                                                                   \
    TRY(function(c_ceed, *shape, *num_comp, *P, *Q, interp, derivative, q_ref, q_weight, &created));                            \
    *err = handle_create(&created, basis);                                                                                      \
  }

DEFINE_CONSTRUCTOR(ceedbasiscreatetensorh1_, CeedBasisCreateTensorH1)
DEFINE_CONSTRUCTOR(ceedbasiscreateh1_, CeedBasisCreateH1)
DEFINE_CONSTRUCTOR(ceedbasiscreatehdiv_, CeedBasisCreateHdiv)
DEFINE_CONSTRUCTOR(ceedbasiscreatehcurl_, CeedBasisCreateHcurl)

SUBROUTINE ceedbasisapply_(const int *basis, const int *num_elem, const int *t_mode, const int *eval_mode, const int *u, const int *v,
                           int *err) {
  FIND(CeedBasis, c_basis, basis);
  FIND_OPTIONAL(CeedVector, c_u, u);
  FIND(CeedVector, c_v, v);
  *err = CeedBasisApply(c_basis, *num_elem, *t_mode, *eval_mode, c_u, c_v);
}

SUBROUTINE ceedbasisgetcollocatedgrad_(const int *basis, CeedScalar *colo_grad_1d, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = CeedBasisGetCollocatedGrad(c_basis, colo_grad_1d);
}

SUBROUTINE ceedbasisgetnumnodes_(const int *basis, int *num_nodes, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = CeedBasisGetNumNodes(c_basis, num_nodes);
}

SUBROUTINE ceedbasisgetnumquadraturepoints_(const int *basis, int *num_points, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = CeedBasisGetNumQuadraturePoints(c_basis, num_points);
}

typedef int TableGetter(CeedBasis basis, const CeedScalar **values);

static int basis_get_offset(TableGetter *get, CeedBasis basis, const CeedScalar *array, int64_t *offset) {
  const CeedScalar *values;

  CeedCall(array_check_alignment(object_ceed(basis), array));
  CeedCall(get(basis, &values));
  *offset = array_offset(array, values);
  return CEED_ERROR_SUCCESS;
}

SUBROUTINE ceedbasisgetinterp1d_(const int *basis, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = basis_get_offset(CeedBasisGetInterp1D, c_basis, array, offset);
}

SUBROUTINE ceedbasisgetgrad1d_(const int *basis, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = basis_get_offset(CeedBasisGetGrad1D, c_basis, array, offset);
}

SUBROUTINE ceedbasisgetqref_(const int *basis, const CeedScalar *array, int64_t *offset, int *err) {
  FIND(CeedBasis, c_basis, basis);
  *err = basis_get_offset(CeedBasisGetQRef, c_basis, array, offset);
}

SUBROUTINE ceedbasissetnumviewtabs_(const int *basis, const int *num_tabs, int *err) { SET_TABS(CeedBasis, basis, num_tabs); }

SUBROUTINE ceedbasisview_(const int *basis, int *err) { VIEW(CeedBasis, basis); }

SUBROUTINE ceedbasisdestroy_(int *basis, int *err) { DESTROY(CeedBasis, basis); }

SUBROUTINE ceedgaussquadrature_(const int *Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d, int *err) {
  *err = CeedGaussQuadrature(*Q, q_ref_1d, q_weight_1d);
}

SUBROUTINE ceedlobattoquadrature_(const int *Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d, int *err) {
  *err = CeedLobattoQuadrature(*Q, q_ref_1d, q_weight_1d);
}
