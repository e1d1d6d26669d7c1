/// @file
/// The pointwise functions that run once: the stored data, the load, the error, and the flux or stress. Devices compile this file at run
/// time.
#ifndef PETSC_SOLVE_QFUNCTIONS_H
#define PETSC_SOLVE_QFUNCTIONS_H

#include "solid.h"

// What the user gave for a cell. A mass or Poisson problem has its one coefficient in place of lambda.
enum { CELL_LAMBDA, CELL_MU, CELL_SOURCE, CELL_SIZE = CELL_SOURCE + 3 };

// The inputs that all these functions start with. Positions have three components in any dimension.
enum { IN_DX, IN_WEIGHT, IN_X, IN_CELL, IN_U };

typedef struct {
  CeedScalar centre[3], size;  // of the mesh
  CeedInt    dim, space_dim, num_comp;
  CeedInt    is_mass, is_solid, is_nonlinear, is_manufactured;
} Model;

// A component of the manufactured solution, a product of sines, differentiated along the directions j and k. -1 is no direction.
CEED_QFUNCTION_HELPER CeedScalar exact_solution(const Model *model, const CeedScalar x[3], CeedInt comp, CeedInt j, CeedInt k) {
  CeedScalar u = model->is_solid ? 0.03 * model->size : 1;

  for (CeedInt d = 0; d < model->space_dim; d++) {
    const CeedScalar wave = (4 - 0.5 * d) / model->size, angle = wave * (x[d] - model->centre[d]) + 1 + 0.5 * (comp + d);
    const CeedInt    order = (j == d) + (k == d);

    u *= order == 0 ? sin(angle) : order == 1 ? wave * cos(angle) : -wave * wave * sin(angle);
  }
  return u;
}

// Returns the point's share of the volume, whichever way round the cell is. A 2D cell gets its unit normal as a third tangent.
CEED_QFUNCTION_HELPER CeedScalar point_geometry(CeedInt dim, CeedInt Q, CeedInt i, const CeedScalar *const *in, CeedScalar dXdx[3][3]) {
  CeedScalar J[3][3] = {{0}}, normal[3], length = 0;

  for (CeedInt d = 0; d < dim; d++)
    for (CeedInt c = 0; c < 3; c++) J[c][d] = in[IN_DX][(d * 3 + c) * Q + i];
  for (CeedInt c = 0; c < 3; c++) {
    normal[c] = J[(c + 1) % 3][0] * J[(c + 2) % 3][1] - J[(c + 2) % 3][0] * J[(c + 1) % 3][1];
    length += normal[c] * normal[c];
  }
  for (CeedInt c = 0; c < 3 && dim == 2; c++) J[c][2] = normal[c] / sqrt(length);
  return in[IN_WEIGHT][i] * fabs(matrix_invert(J, dXdx));
}

// The stored data of the gallery's mass and Poisson functions, or of those in solid.h.
CEED_QFUNCTION(Store)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model   model = *(const Model *)ctx;
  const CeedInt dim   = model.dim;

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar       dXdx[3][3];
    const CeedScalar volume = point_geometry(dim, Q, i, in, dXdx), lambda = volume * in[IN_CELL][CELL_LAMBDA * Q + i];

    if (model.is_mass) {
      out[0][i] = lambda;
    } else if (model.is_solid) {
      out[0][SOLID_LAMBDA * Q + i] = lambda;
      out[0][SOLID_MU * Q + i]     = volume * in[IN_CELL][CELL_MU * Q + i];
      matrix_store(dim, Q, dXdx, out[0] + SOLID_DXDX * Q + i);
    } else {
      for (CeedInt r = 0; r < dim; r++)
        for (CeedInt c = r; c < dim; c++) out[0][symmetric_index(dim, r, c) * Q + i] = lambda * row_dot(3, dXdx[r], dXdx[c]);
    }
  }
  return 0;
}

// Minus the divergence of the exact solution's stress, by the chain rule: the tangent, applied to each derivative of the gradient.
CEED_QFUNCTION_HELPER void exact_body_force(const Model *model, const CeedScalar x[3], CeedScalar lambda, CeedScalar mu,
                                            CeedScalar force[3]) {
  const CeedInt dim = model->dim;
  CeedScalar    F[3][3], inverse[3][3], mu_b[3][3], dF[3][3], L[3][3], stress[3][3];

  for (CeedInt r = 0; r < 3; r++)
    for (CeedInt c = 0; c < 3; c++)
      F[r][c] = (r == c) + (model->is_nonlinear && r < dim && c < dim ? exact_solution(model, x, r, c, -1) : 0);
  const CeedScalar shear = mu - lambda * log(matrix_invert(F, inverse));

  for (CeedInt r = 0; r < 3; r++)
    for (CeedInt c = 0; c < 3; c++) mu_b[r][c] = mu * row_dot(3, F[r], F[c]);
  for (CeedInt j = 0; j < dim; j++) {
    for (CeedInt r = 0; r < dim; r++)
      for (CeedInt c = 0; c < dim; c++) dF[r][c] = exact_solution(model, x, r, c, j);
    matrix_multiply(dim, dF, inverse, L);
    tangent_stress(dim, lambda, shear, mu_b, L, stress);
    for (CeedInt r = 0; r < dim; r++) force[r] -= row_dot(dim, stress[r], inverse[j]);
  }
}

CEED_QFUNCTION_HELPER void exact_source(const Model *model, const CeedScalar x[3], CeedScalar lambda, CeedScalar mu, CeedScalar source[3]) {
  if (model->is_solid)
    exact_body_force(model, x, lambda, mu, source);
  else if (model->is_mass)
    source[0] = lambda * exact_solution(model, x, 0, -1, -1);
  else
    for (CeedInt d = 0; d < model->dim; d++) source[0] -= lambda * exact_solution(model, x, 0, d, d);
}

CEED_QFUNCTION(Load)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model model = *(const Model *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar x[3] = {in[IN_X][i], in[IN_X][Q + i], in[IN_X][2 * Q + i]};
    CeedScalar       dXdx[3][3], source[3];
    const CeedScalar volume = point_geometry(model.dim, Q, i, in, dXdx);

    for (CeedInt c = 0; c < 3; c++) source[c] = in[IN_CELL][(CELL_SOURCE + c) * Q + i];
    if (model.is_manufactured) exact_source(&model, x, in[IN_CELL][CELL_LAMBDA * Q + i], in[IN_CELL][CELL_MU * Q + i], source);
    for (CeedInt c = 0; c < model.num_comp; c++) out[0][c * Q + i] = volume * source[c];
  }
  return 0;
}

// Each point's share of the volume, and of the integral of the squared error; with no exact solution, of the squared solution.
CEED_QFUNCTION(Measure)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model model = *(const Model *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar x[3] = {in[IN_X][i], in[IN_X][Q + i], in[IN_X][2 * Q + i]};
    CeedScalar       dXdx[3][3], sum = 0;
    const CeedScalar volume = point_geometry(model.dim, Q, i, in, dXdx);

    for (CeedInt c = 0; c < model.num_comp; c++) {
      const CeedScalar error = in[IN_U][c * Q + i] - (model.is_manufactured ? exact_solution(&model, x, c, -1, -1) : 0);

      sum += error * error;
    }
    out[0][i] = volume;
    out[1][i] = volume * sum;
  }
  return 0;
}

// A stress has ParaView's order: xx, yy, zz, xy, yz, xz.
enum { STRESS_SIZE = 6 };

// The Cauchy stress for the displacement gradient H. Gives 0 if the point is turned inside out, and otherwise 1.
CEED_QFUNCTION_HELPER int cauchy_stress(int is_nonlinear, CeedScalar lambda, CeedScalar mu, CeedScalar H[3][3], CeedScalar *stress) {
  const CeedScalar growth = is_nonlinear ? volume_growth(H) : 0;

  if (!(growth > -1)) return 0;
  const CeedScalar pressure = lambda * (is_nonlinear ? log1p(growth) : matrix_trace(3, H));

  for (CeedInt k = 0; k < STRESS_SIZE; k++) {
    const CeedInt    r = k % 3, c = k < 3 ? r : (r + 1) % 3;
    const CeedScalar strain = H[r][c] + H[c][r] + (is_nonlinear ? row_dot(3, H[r], H[c]) : 0);

    stress[k] = (mu * strain + (r == c ? pressure : 0)) / (1 + growth);
  }
  return 1;
}

// The flux or the stress, times the point's volume, and then that volume. A corner where the cell is flat, or turned inside out, adds
// nothing.
CEED_QFUNCTION(Recover)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Model   model = *(const Model *)ctx;
  const CeedInt width = model.is_solid ? STRESS_SIZE : 3;

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar lambda = in[IN_CELL][CELL_LAMBDA * Q + i], mu = in[IN_CELL][CELL_MU * Q + i];
    CeedScalar       dXdx[3][3], H[3][3] = {{0}}, values[STRESS_SIZE] = {0};
    const CeedScalar volume   = point_geometry(model.dim, Q, i, in, dXdx);
    int              is_valid = volume > 0;

    for (CeedInt r = 0; r < model.num_comp; r++)
      for (CeedInt d = 0; d < model.dim; d++)
        for (CeedInt c = 0; c < 3; c++) H[r][c] += in[IN_U][(d * model.num_comp + r) * Q + i] * dXdx[d][c];
    if (model.is_solid)
      is_valid = is_valid && cauchy_stress(model.is_nonlinear, lambda, mu, H, values);
    else
      for (CeedInt c = 0; c < 3; c++) values[c] = -lambda * H[0][c];
    for (CeedInt c = 0; c < width; c++) out[0][c * Q + i] = is_valid ? volume * values[c] : 0;
    out[0][width * Q + i] = is_valid ? volume : 0;
  }
  return 0;
}

#endif
