// The reference primitives: plain loops on host arrays. Each is the member of Backend with its name, and any host backend may use it.
#pragma once

#include "interface/backend.h"

int ref_vector_update(Ceed ceed, const VectorUpdate *update);
int ref_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm);

int ref_gather(CeedElemRestriction restriction, ElemRange range, const CeedScalar *l, Strides layout, CeedScalar *e);
int ref_scatter_add(CeedElemRestriction restriction, ElemRange range, const CeedScalar *e, Strides layout, CeedScalar *l);
int ref_orient(CeedElemRestriction restriction, ElemRange range, CeedSize count, Strides layout, const CeedScalar *in, CeedScalar *out);
int ref_pad(CeedElemRestriction points, ElemRange range, PadValue value, CeedSize num_rows, CeedScalar *rows);

int ref_contract(Ceed ceed, const Contraction *contraction);
int ref_chebyshev(Ceed ceed, CeedSize count, CeedInt order, const CeedScalar *x, CeedScalar *values, CeedScalar *slopes);

int ref_qfunction_apply(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out);
