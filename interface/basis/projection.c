// The basis that takes one basis's nodal values to another's, by least squares at their common quadrature points.
#include <math.h>
#include <stdlib.h>

#include "interface/algebra/least-squares.h"
#include "interface/algebra/matrix.h"
#include "interface/basis/basis.h"

// Extended precision takes about half a second for so many products. Its tables are a few times as accurate, which lets a transfer find
// its owners (interface/plan/owners.h).
static const double max_extended_products = 1e8;

static int solve_extended(Ceed ceed, const TallSystem *system, CeedScalar *tables) {
  const CeedSize size = (CeedSize)system->cols * system->rhs_cols;
  Matrix         inverse;

  CeedCall(matrix_create_inverse(ceed, "interpolation matrix of basis_to", system->rows, system->cols, system->matrix, &inverse));
  for (CeedInt r = 0; r < system->num_rhs; r++) matrix_multiply_left(inverse, system->rhs[r], system->rhs_cols, tables + r * size);
  matrix_destroy(&inverse);
  return CEED_ERROR_SUCCESS;
}

// Fills the table of values, and then one for each derivative.
static int tables_solve(Ceed ceed, const TallSystem *system, CeedScalar *tables) {
  const CeedSize width     = (CeedSize)system->num_rhs * system->rhs_cols;
  const double   products  = (double)system->rows * system->cols * (double)(system->cols + width);
  bool           is_solved = false;

  if (products > max_extended_products && system->rows >= system->cols) CeedCall(least_squares_solve(ceed, system, tables, &is_solved));
  if (!is_solved) CeedCall(solve_extended(ceed, system, tables));
  for (CeedSize i = 0; i < system->cols * width; i++) {
    if (fabs(tables[i]) < 10 * CEED_EPSILON) tables[i] = 0;
  }
  return CEED_ERROR_SUCCESS;
}

static int create_projected(Ceed ceed, CeedBasis from, const TallSystem *system, bool is_tensor, CeedBasis *basis) {
  const CeedInt P = system->rhs_cols, Q = system->cols;
  CeedScalar   *interp;

  CeedCall(ALLOCATE(ceed, (size_t)system->num_rhs * Q * P, &interp));
  const CeedScalar *grad  = system->num_rhs > 1 ? interp + (CeedSize)Q * P : NULL;
  int               error = tables_solve(ceed, system, interp);

  if (!error && is_tensor) error = CeedBasisCreateTensorH1(ceed, from->tables.dim, from->num_comp, P, Q, interp, grad, NULL, NULL, basis);
  if (!error && !is_tensor) error = CeedBasisCreateH1(ceed, from->topology, from->num_comp, P, Q, interp, grad, NULL, NULL, basis);
  free(interp);
  return error;
}

// The matrix is the table of values of `to`. The right-hand sides are those of `from`, and its derivatives if it is in H1.
static int dense_system_describe(CeedBasis from, CeedBasis to, TallSystem *system) {
  const CeedScalar *grad;

  *system = (TallSystem){.rows     = to->tables.interp_rows * to->tables.num_points,
                         .cols     = to->tables.num_nodes,
                         .num_rhs  = from->tables.space == CEED_FE_SPACE_H1 ? 1 + from->tables.dim : 1,
                         .rhs_cols = from->tables.num_nodes};
  CeedCall(CeedBasisGetInterp(to, &system->matrix));
  CeedCall(CeedBasisGetInterp(from, &system->rhs[0]));
  CeedCall(CeedBasisGetGrad(from, &grad));
  for (CeedSize r = 1; r < system->num_rhs; r++) system->rhs[r] = grad + (r - 1) * system->rows * system->rhs_cols;
  return CEED_ERROR_SUCCESS;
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

  const bool is_tensor = from->is_tensor && to->is_tensor && from->dim == to->dim;
  TallSystem system    = {.rows     = to->num_points_1d,
                          .cols     = to->num_nodes_1d,
                          .num_rhs  = 2,
                          .rhs_cols = from->num_nodes_1d,
                          .matrix   = to->interp,
                          .rhs      = {from->interp, from->deriv}};

  if (!is_tensor) CeedCall(dense_system_describe(basis_from, basis_to, &system));
  return create_projected(ceed, basis_from, &system, is_tensor, basis_project);
}
