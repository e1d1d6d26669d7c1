/// @file
/// The pointwise functions of linear and neo-Hookean solids; in 2D, plane strain. Devices compile this file at run time.
///
/// The neo-Hookean Kirchhoff stress is tau = mu (b - I) + lambda log(J) I, with F = I + grad u, b = F F^T and J = det F.
/// The dimension reaches each helper as a literal, so its loops unroll and its matrices stay in registers.
#ifndef PETSC_SOLVE_SOLID_H
#define PETSC_SOLVE_SOLID_H

#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

// A point's stored data: the Lame constants times its volume, and the gradient of the reference coordinates X.
// Its state, which the residual leaves for the tangent, starts alike: lambda, mu - lambda log(J), and that gradient in the deformed body.
// Then comes mu b.
enum { SOLID_LAMBDA, SOLID_MU, SOLID_DXDX };

// The gallery's order for a symmetric matrix: the diagonal, then (1, 2), (0, 2), (0, 1).
CEED_QFUNCTION_HELPER CeedInt symmetric_index(CeedInt dim, CeedInt r, CeedInt c) { return r == c ? r : dim * (dim + 1) / 2 - r - c; }

CEED_QFUNCTION_HELPER CeedScalar row_dot(CeedInt dim, const CeedScalar a[3], const CeedScalar b[3]) {
  return a[0] * b[0] + a[1] * b[1] + (dim == 3 ? a[2] * b[2] : 0);
}

CEED_QFUNCTION_HELPER void matrix_multiply(CeedInt dim, CeedScalar a[3][3], CeedScalar b[3][3], CeedScalar ab[3][3]) {
  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) ab[r][c] = a[r][0] * b[0][c] + a[r][1] * b[1][c] + (dim == 3 ? a[r][2] * b[2][c] : 0);
}

// Returns the determinant.
CEED_QFUNCTION_HELPER CeedScalar matrix_invert(CeedScalar m[3][3], CeedScalar inverse[3][3]) {
  for (CeedInt r = 0; r < 3; r++)
    for (CeedInt c = 0; c < 3; c++)
      inverse[c][r] = m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] - m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
  const CeedScalar determinant = m[0][0] * inverse[0][0] + m[0][1] * inverse[1][0] + m[0][2] * inverse[2][0], scale = 1 / determinant;

  for (CeedInt r = 0; r < 3; r++)
    for (CeedInt c = 0; c < 3; c++) inverse[r][c] *= scale;
  return determinant;
}

// Fields hold a matrix by columns, as a gradient does: the direction is the slow index.
CEED_QFUNCTION_HELPER void matrix_load(CeedInt dim, CeedInt Q, const CeedScalar *field, CeedScalar m[3][3]) {
  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) m[r][c] = field[(c * dim + r) * Q];
}

CEED_QFUNCTION_HELPER void matrix_store(CeedInt dim, CeedInt Q, CeedScalar m[3][3], CeedScalar *field) {
  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) field[(c * dim + r) * Q] = m[r][c];
}

// Loads the displacement gradient in physical coordinates, and the matrix that took it there.
CEED_QFUNCTION_HELPER void gradient_load(CeedInt dim, CeedInt Q, const CeedScalar *du, const CeedScalar *data, CeedScalar dXdx[3][3],
                                         CeedScalar gradient[3][3]) {
  CeedScalar dudX[3][3];

  matrix_load(dim, Q, du, dudX);
  matrix_load(dim, Q, data + SOLID_DXDX * Q, dXdx);
  matrix_multiply(dim, dudX, dXdx, gradient);
}

CEED_QFUNCTION_HELPER void stress_store(CeedInt dim, CeedInt Q, CeedScalar stress[3][3], CeedScalar dXdx[3][3], CeedScalar *dv) {
  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt d = 0; d < dim; d++) dv[(d * dim + r) * Q] = row_dot(dim, stress[r], dXdx[d]);
}

CEED_QFUNCTION_HELPER CeedScalar matrix_trace(CeedInt dim, CeedScalar m[3][3]) { return m[0][0] + m[1][1] + (dim == 3 ? m[2][2] : 0); }

// The change of the first Piola stress, times F^T, when F changes by L F.
CEED_QFUNCTION_HELPER void tangent_stress(CeedInt dim, CeedScalar lambda, CeedScalar shear, CeedScalar mu_b[3][3], CeedScalar L[3][3],
                                          CeedScalar stress[3][3]) {
  const CeedScalar pressure = lambda * matrix_trace(dim, L);

  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) stress[r][c] = row_dot(dim, L[r], mu_b[c]) + shear * L[c][r] + (r == c ? pressure : 0);
}

CEED_QFUNCTION_HELPER void linear_point(CeedInt dim, CeedInt Q, const CeedScalar *du, const CeedScalar *data, CeedScalar *dv) {
  CeedScalar dXdx[3][3], H[3][3], stress[3][3];

  gradient_load(dim, Q, du, data, dXdx, H);
  const CeedScalar pressure = data[SOLID_LAMBDA * Q] * matrix_trace(dim, H), mu = data[SOLID_MU * Q];

  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) stress[r][c] = mu * (H[r][c] + H[c][r]) + (r == c ? pressure : 0);
  stress_store(dim, Q, stress, dXdx, dv);
}

// J - 1. Like b - I, it is formed from H, never from F: at small strain the 1 would take its digits.
CEED_QFUNCTION_HELPER CeedScalar volume_growth(CeedScalar H[3][3]) {
  CeedScalar growth = 0;

  for (CeedInt r = 0; r < 3; r++) {
    const CeedInt s = (r + 1) % 3, t = (r + 2) % 3;

    growth += H[r][r] + H[r][r] * H[s][s] - H[r][s] * H[s][r] + H[0][r] * (H[1][s] * H[2][t] - H[1][t] * H[2][s]);
  }
  return growth;
}

CEED_QFUNCTION_HELPER void residual_point(CeedInt dim, CeedInt Q, const CeedScalar *du, const CeedScalar *data, CeedScalar *dv,
                                          CeedScalar *state) {
  const CeedScalar lambda = data[SOLID_LAMBDA * Q], mu = data[SOLID_MU * Q];
  CeedScalar       dXdx[3][3], H[3][3]                 = {{0}}, F[3][3], inverse[3][3], deformed[3][3], stress[3][3];

  gradient_load(dim, Q, du, data, dXdx, H);
  for (CeedInt r = 0; r < 3; r++)
    for (CeedInt c = 0; c < 3; c++) F[r][c] = (r == c) + H[r][c];
  const CeedScalar pressure = lambda * log1p(volume_growth(H));

  matrix_invert(F, inverse);
  matrix_multiply(dim, dXdx, inverse, deformed);
  for (CeedInt r = 0; r < dim; r++) {
    for (CeedInt c = 0; c < dim; c++) {
      const CeedScalar shear = mu * (H[r][c] + H[c][r] + row_dot(dim, H[r], H[c]));

      stress[r][c] = shear + (r == c ? pressure : 0);
      if (r <= c) state[(SOLID_DXDX + dim * dim + symmetric_index(dim, r, c)) * Q] = shear + (r == c ? mu : 0);
    }
  }
  stress_store(dim, Q, stress, deformed, dv);
  state[SOLID_LAMBDA * Q] = lambda;
  state[SOLID_MU * Q]     = mu - pressure;
  matrix_store(dim, Q, deformed, state + SOLID_DXDX * Q);
}

CEED_QFUNCTION_HELPER void tangent_point(CeedInt dim, CeedInt Q, const CeedScalar *du, const CeedScalar *state, CeedScalar *dv) {
  CeedScalar deformed[3][3], L[3][3], mu_b[3][3], stress[3][3];

  gradient_load(dim, Q, du, state, deformed, L);
  for (CeedInt r = 0; r < dim; r++)
    for (CeedInt c = 0; c < dim; c++) mu_b[r][c] = state[(SOLID_DXDX + dim * dim + symmetric_index(dim, r, c)) * Q];
  tangent_stress(dim, state[SOLID_LAMBDA * Q], state[SOLID_MU * Q], mu_b, L, stress);
  stress_store(dim, Q, stress, deformed, dv);
}

#define SOLID_QFUNCTION(name, call)                                                                       \
  CEED_QFUNCTION(name)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) { \
    (void)ctx;                                                                                            \
    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) call;                                                  \
    return 0;                                                                                             \
  }

SOLID_QFUNCTION(Linear2D, linear_point(2, Q, in[0] + i, in[1] + i, out[0] + i))
SOLID_QFUNCTION(Linear3D, linear_point(3, Q, in[0] + i, in[1] + i, out[0] + i))
SOLID_QFUNCTION(Residual2D, residual_point(2, Q, in[0] + i, in[1] + i, out[0] + i, out[1] + i))
SOLID_QFUNCTION(Residual3D, residual_point(3, Q, in[0] + i, in[1] + i, out[0] + i, out[1] + i))
SOLID_QFUNCTION(Tangent2D, tangent_point(2, Q, in[0] + i, in[1] + i, out[0] + i))
SOLID_QFUNCTION(Tangent3D, tangent_point(3, Q, in[0] + i, in[1] + i, out[0] + i))

#endif
