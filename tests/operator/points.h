// Points in the cells of a box.
#pragma once

#include "tests/operator/box.h"

// Cell e holds `counts[e]` points, numbered backwards.
static inline CeedElemRestriction new_points(Ceed ceed, CeedInt num_elem, const CeedInt *counts, CeedInt num_comp) {
  CeedElemRestriction restriction;
  CeedInt             total = 0;

  for (CeedInt e = 0; e < num_elem; e++) total += counts[e];

  CeedInt *offsets = test_allocate(num_elem + 1 + total, sizeof *offsets);

  offsets[0] = num_elem + 1;
  for (CeedInt e = 0; e < num_elem; e++) offsets[e + 1] = offsets[e] + counts[e];
  for (CeedInt i = 0; i < total; i++) offsets[num_elem + 1 + i] = total - 1 - i;
  CHECK_OK(CeedElemRestrictionCreateAtPoints(ceed, num_elem, total, num_comp, total * num_comp, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                                             &restriction));
  return keep(restriction);
}

static inline CeedOperator new_operator_at_points(Ceed ceed, CeedQFunction qf) {
  CeedOperator op;

  CHECK_OK(CeedOperatorCreateAtPoints(ceed, qf, NULL, NULL, &op));
  return keep(op);
}

// The sum over points of data u v, in a box of one dimension.
static inline CeedOperator box_mass_at_points(const Box *box, const CeedInt *counts, CeedVector coordinates, CeedVector data) {
  CeedElemRestriction points = new_points(box->ceed, box->num_elem, counts, 1);
  CeedOperator        op     = new_operator_at_points(box->ceed, new_gallery(box->ceed, "MassApply"));

  CHECK_OK(CeedOperatorAtPointsSetPoints(op, points, coordinates));
  CHECK_OK(CeedOperatorSetField(op, "u", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "qdata", points, CEED_BASIS_NONE, data));
  CHECK_OK(CeedOperatorSetField(op, "v", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  return op;
}
