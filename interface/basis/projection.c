// The basis that takes one basis's nodal values to another's, by least squares at their common quadrature points.
#include <math.h>
#include <stdlib.h>

#include "interface/algebra/matrix.h"
#include "interface/basis/basis.h"

// The matrices of the basis to project from: `interp`, and `num_grads` more of the same size in `grad`.
typedef struct {
  CeedInt           num_nodes, num_grads;
  const CeedScalar *interp, *grad;
} Source;

static int create_projected(CeedBasis from, Source source, Matrix inverse, bool is_tensor, CeedBasis *basis) {
  const Ceed     ceed = from->object.ceed;
  const CeedInt  P = source.num_nodes, Q = inverse.rows;
  const CeedSize size = (CeedSize)Q * P, total = (1 + source.num_grads) * size;

  CeedScalar *interp;
  CeedCall(ALLOCATE(ceed, (size_t)total, &interp));
  CeedScalar *grad = source.num_grads ? interp + size : NULL;
  matrix_multiply_left(inverse, source.interp, P, interp);
  for (CeedSize k = 0; k < source.num_grads; k++) matrix_multiply_left(inverse, source.grad + k * inverse.cols * P, P, grad + k * size);
  for (CeedSize i = 0; i < total; i++) {
    if (fabs(interp[i]) < 10 * CEED_EPSILON) interp[i] = 0;
  }
  const int error = is_tensor ? CeedBasisCreateTensorH1(ceed, from->tables.dim, from->num_comp, P, Q, interp, grad, NULL, NULL, basis)
                              : CeedBasisCreateH1(ceed, from->topology, from->num_comp, P, Q, interp, grad, NULL, NULL, basis);
  free(interp);
  return error;
}

static int check_compatible(Ceed ceed, const BasisTables *from, const BasisTables *to) {
  CeedCheck(from->num_points == to->num_points, ceed, CEED_ERROR_DIMENSION,
            "Cannot project from a basis with %d quadrature points to one with %d", from->num_points, to->num_points);
  CeedCheck(from->space == to->space, ceed, CEED_ERROR_MINOR, "Cannot project from an %s to an %s", CeedFESpaces[from->space],
            CeedFESpaces[to->space]);
  CeedCheck(from->interp_rows == to->interp_rows, ceed, CEED_ERROR_DIMENSION, "Cannot project vectors of dimension %d to dimension %d",
            from->interp_rows, to->interp_rows);
  return CEED_ERROR_SUCCESS;
}

int CeedBasisCreateProjection(CeedBasis basis_from, CeedBasis basis_to, CeedBasis *basis_project) {
  REQUIRE(basis_from, basis_to, basis_project);
  const Ceed         ceed = basis_from->object.ceed ? basis_from->object.ceed : basis_to->object.ceed;
  const BasisTables *from = &basis_from->tables, *to = &basis_to->tables;
  CeedCheck(basis_from != CEED_BASIS_NONE && basis_to != CEED_BASIS_NONE, ceed, CEED_ERROR_MINOR, "Cannot project with CEED_BASIS_NONE");
  CeedCall(check_compatible(ceed, from, to));

  const bool        is_tensor = from->is_tensor && to->is_tensor && from->dim == to->dim;
  Source            source    = {from->num_nodes_1d, 1, from->interp, from->deriv};
  const CeedScalar *target    = to->interp;
  if (!is_tensor) {
    source = (Source){.num_nodes = from->num_nodes, .num_grads = from->space == CEED_FE_SPACE_H1 ? from->dim : 0};
    CeedCall(CeedBasisGetInterp(basis_from, &source.interp));
    CeedCall(CeedBasisGetGrad(basis_from, &source.grad));
    CeedCall(CeedBasisGetInterp(basis_to, &target));
  }

  Matrix inverse;
  CeedCall(matrix_create_inverse(ceed, "interpolation matrix of basis_to", is_tensor ? to->num_points_1d : to->interp_rows * to->num_points,
                                 is_tensor ? to->num_nodes_1d : to->num_nodes, target, &inverse));
  const int error = create_projected(basis_from, source, inverse, is_tensor, basis_project);
  matrix_destroy(&inverse);
  return error;
}
