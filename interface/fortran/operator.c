// The Fortran subroutines of operators.
#include <stdlib.h>

#include "interface/fortran/fortran.h"

SUBROUTINE ceedoperatorcreate_(const int *ceed, const int *qf, const int *dqf, const int *dqfT, int *op, int *err) {
  CeedOperator created;

  FIND(Ceed, c_ceed, ceed);
  FIND(CeedQFunction, c_qf, qf);
  FIND_OPTIONAL(CeedQFunction, c_dqf, dqf);
  FIND_OPTIONAL(CeedQFunction, c_dqfT, dqfT);
  TRY(CeedOperatorCreate(c_ceed, c_qf, c_dqf, c_dqfT, &created));
  *err = handle_create(&created, op);
}

SUBROUTINE ceedoperatorcreatecomposite_(const int *ceed, int *op, int *err) {
  CeedOperator created;

  FIND(Ceed, c_ceed, ceed);
  TRY(CeedOperatorCreateComposite(c_ceed, &created));
  *err = handle_create(&created, op);
}

SUBROUTINE ceedoperatorsetfield_(const int *op, const char *name, const int *rstr, const int *basis, const int *vec, int *err,
                                 size_t name_length) {
  char *c_name;

  FIND(CeedOperator, c_op, op);
  FIND(CeedElemRestriction, c_rstr, rstr);
  FIND(CeedBasis, c_basis, basis);
  FIND(CeedVector, c_vec, vec);
  TRY(string_from_fortran(object_ceed(c_op), name, name_length, &c_name));
  *err = CeedOperatorSetField(c_op, c_name, c_rstr, c_basis, c_vec);
  free(c_name);
}

SUBROUTINE ceedoperatorcompositeaddsub_(const int *composite_op, const int *sub_op, int *err) {
  FIND(CeedOperator, c_composite, composite_op);
  FIND(CeedOperator, c_sub, sub_op);
  *err = CeedOperatorCompositeAddSub(c_composite, c_sub);
}

SUBROUTINE ceedoperatorsetname_(const int *op, const char *name, int *err, size_t name_length) {
  char *c_name;

  FIND(CeedOperator, c_op, op);
  TRY(string_from_fortran(object_ceed(c_op), name, name_length, &c_name));
  *err = CeedOperatorSetName(c_op, c_name);
  free(c_name);
}

SUBROUTINE ceedoperatorapply_(const int *op, const int *in, const int *out, int *request, int *err) {
  FIND(CeedOperator, c_op, op);
  FIND_OPTIONAL(CeedVector, c_in, in);
  FIND_OPTIONAL(CeedVector, c_out, out);
  TRY(CeedOperatorApply(c_op, c_in, c_out, REQUEST(request)));
  request_to_fortran(request);
}

SUBROUTINE ceedoperatorapplyadd_(const int *op, const int *in, const int *out, int *request, int *err) {
  FIND(CeedOperator, c_op, op);
  FIND_OPTIONAL(CeedVector, c_in, in);
  FIND_OPTIONAL(CeedVector, c_out, out);
  TRY(CeedOperatorApplyAdd(c_op, c_in, c_out, REQUEST(request)));
  request_to_fortran(request);
}

SUBROUTINE ceedoperatorlinearassembleqfunction_(const int *op, int *assembled_vec, int *assembled_rstr, int *request, int *err) {
  CeedVector          values;
  CeedElemRestriction restriction;

  FIND(CeedOperator, c_op, op);
  TRY(CeedOperatorLinearAssembleQFunction(c_op, &values, &restriction, REQUEST(request)));
  TRY(handles_create(2, (void *[]){&values, &restriction}, (int *[]){assembled_vec, assembled_rstr}));
  request_to_fortran(request);
}

SUBROUTINE ceedoperatorlinearassemblediagonal_(const int *op, const int *assembled_vec, int *request, int *err) {
  FIND(CeedOperator, c_op, op);
  FIND(CeedVector, c_vec, assembled_vec);
  TRY(CeedOperatorLinearAssembleDiagonal(c_op, c_vec, REQUEST(request)));
  request_to_fortran(request);
}

SUBROUTINE ceedoperatorcreatefdmelementinverse_(const int *op, int *fdm_inv, int *request, int *err) {
  CeedOperator created;

  FIND(CeedOperator, c_op, op);
  TRY(CeedOperatorCreateFDMElementInverse(c_op, &created, REQUEST(request)));
  TRY(handle_create(&created, fdm_inv));
  request_to_fortran(request);
}

typedef int LevelConstructor(CeedOperator fine, CeedVector multiplicity, CeedElemRestriction rstr, CeedBasis basis,
                             const CeedScalar *matrix, CeedOperator *coarse, CeedOperator *prolongation, CeedOperator *restriction);

static int level_by_projection(CeedOperator fine, CeedVector multiplicity, CeedElemRestriction rstr, CeedBasis basis,
                               CEED_UNUSED const CeedScalar *matrix, CeedOperator *coarse, CeedOperator *prolongation,
                               CeedOperator *restriction) {
  return CeedOperatorMultigridLevelCreate(fine, multiplicity, rstr, basis, coarse, prolongation, restriction);
}

// `handles` are for the coarse operator and the two transfers. Without a multiplicity there are no transfers.
static void multigrid_level_create(LevelConstructor *create, const int *op_fine, const int *p_mult_fine, const int *rstr_coarse,
                                   const int *basis_coarse, const CeedScalar *matrix, int *const handles[3], int *err) {
  CeedOperator coarse, prolongation, restriction;

  FIND(CeedOperator, fine, op_fine);
  FIND_OPTIONAL(CeedVector, multiplicity, p_mult_fine);
  FIND(CeedElemRestriction, rstr, rstr_coarse);
  FIND(CeedBasis, basis, basis_coarse);
  TRY(create(fine, multiplicity, rstr, basis, matrix, &coarse, multiplicity ? &prolongation : NULL, multiplicity ? &restriction : NULL));
  *err = handles_create(multiplicity ? 3 : 1, (void *[]){&coarse, &prolongation, &restriction}, handles);
}

SUBROUTINE ceedoperatormultigridlevelcreate_(const int *op_fine, const int *p_mult_fine, const int *rstr_coarse, const int *basis_coarse,
                                             int *op_coarse, int *op_prolong, int *op_restrict, int *err) {
  multigrid_level_create(level_by_projection, op_fine, p_mult_fine, rstr_coarse, basis_coarse, NULL,
                         (int *[]){op_coarse, op_prolong, op_restrict}, err);
}

SUBROUTINE ceedoperatormultigridlevelcreatetensorh1_(const int *op_fine, const int *p_mult_fine, const int *rstr_coarse,
                                                     const int *basis_coarse, const CeedScalar *interp_c_to_f, int *op_coarse,
                                                     int *op_prolong, int *op_restrict, int *err) {
  multigrid_level_create(CeedOperatorMultigridLevelCreateTensorH1, op_fine, p_mult_fine, rstr_coarse, basis_coarse, interp_c_to_f,
                         (int *[]){op_coarse, op_prolong, op_restrict}, err);
}

SUBROUTINE ceedoperatormultigridlevelcreateh1_(const int *op_fine, const int *p_mult_fine, const int *rstr_coarse, const int *basis_coarse,
                                               const CeedScalar *interp_c_to_f, int *op_coarse, int *op_prolong, int *op_restrict,
                                               int *err) {
  multigrid_level_create(CeedOperatorMultigridLevelCreateH1, op_fine, p_mult_fine, rstr_coarse, basis_coarse, interp_c_to_f,
                         (int *[]){op_coarse, op_prolong, op_restrict}, err);
}

SUBROUTINE ceedoperatorsetnumviewtabs_(const int *op, const int *num_tabs, int *err) { SET_TABS(CeedOperator, op, num_tabs); }

SUBROUTINE ceedoperatorview_(const int *op, int *err) { VIEW(CeedOperator, op); }

SUBROUTINE ceedoperatordestroy_(int *op, int *err) { DESTROY(CeedOperator, op); }
