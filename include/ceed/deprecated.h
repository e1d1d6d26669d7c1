/// @file
/// Former names of the composite functions. They work, and warn when used.
#ifndef CEED_DEPRECATED_H
#define CEED_DEPRECATED_H

#include <ceed/ceed.h>

#define SUMFACT_RENAMED(name) __attribute__((deprecated("use " #name)))

SUMFACT_RENAMED(CeedOperatorCreateComposite)
static inline int CeedCompositeOperatorCreate(Ceed ceed, CeedOperator *op) { return CeedOperatorCreateComposite(ceed, op); }

SUMFACT_RENAMED(CeedOperatorCompositeAddSub)
static inline int CeedCompositeOperatorAddSub(CeedOperator composite_op, CeedOperator sub_op) {
  return CeedOperatorCompositeAddSub(composite_op, sub_op);
}

SUMFACT_RENAMED(CeedOperatorCompositeGetNumSub)
static inline int CeedCompositeOperatorGetNumSub(CeedOperator op, CeedInt *num_suboperators) {
  return CeedOperatorCompositeGetNumSub(op, num_suboperators);
}

SUMFACT_RENAMED(CeedOperatorCompositeGetSubList)
static inline int CeedCompositeOperatorGetSubList(CeedOperator op, CeedOperator **sub_operators) {
  return CeedOperatorCompositeGetSubList(op, sub_operators);
}

SUMFACT_RENAMED(CeedOperatorCompositeGetSubByName)
static inline int CeedCompositeOperatorGetSubByName(CeedOperator op, const char *op_name, CeedOperator *sub_op) {
  return CeedOperatorCompositeGetSubByName(op, op_name, sub_op);
}

SUMFACT_RENAMED(CeedOperatorCompositeGetMultiplicity)
static inline int CeedCompositeOperatorGetMultiplicity(CeedOperator op, CeedInt num_skip_indices, CeedInt *skip_indices, CeedVector mult) {
  return CeedOperatorCompositeGetMultiplicity(op, num_skip_indices, skip_indices, mult);
}

#endif
