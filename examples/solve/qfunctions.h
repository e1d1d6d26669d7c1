/// @file
/// The pointwise functions of `solve` that the gallery lacks. Devices compile this file at run time.
#ifndef SOLVE_QFUNCTIONS_H
#define SOLVE_QFUNCTIONS_H

#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

// A dot product reads its vectors in blocks of DOT_ROWS rows of DOT_WIDTH entries.
#define DOT_ROWS  16
#define DOT_WIDTH 32
#define DOT_BLOCK ((CeedSize)DOT_ROWS * DOT_WIDTH)

typedef struct {
  CeedInt dim, num_comp, is_poisson;
} Equation;

CEED_QFUNCTION_HELPER CeedScalar wave_number(CeedInt d) { return 5 - d; }

// A product of sines. It is not zero on the boundary, so it is no eigenfunction, which would flatter the solver.
CEED_QFUNCTION_HELPER CeedScalar exact_solution(CeedInt dim, CeedInt comp, const CeedScalar *x, CeedInt stride) {
  CeedScalar u = 1;

  for (CeedInt d = 0; d < dim; d++) u *= sin(wave_number(d) * x[d * stride] + 0.5 * (1 + comp + d));
  return u;
}

CEED_QFUNCTION_HELPER CeedScalar determinant(CeedInt dim, const CeedScalar *dx, CeedInt stride) {
  CeedScalar J[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  for (CeedInt d = 0; d < dim; d++)
    for (CeedInt c = 0; c < dim; c++) J[c][d] = dx[(d * dim + c) * stride];
  return J[0][0] * (J[1][1] * J[2][2] - J[1][2] * J[2][1]) - J[0][1] * (J[1][0] * J[2][2] - J[1][2] * J[2][0]) +
         J[0][2] * (J[1][0] * J[2][1] - J[1][1] * J[2][0]);
}

// The right-hand side: the exact solution for the mass problem, minus its Laplacian for Poisson.
CEED_QFUNCTION(Load)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Equation    equation = *(const Equation *)ctx;
  const CeedScalar *dx = in[0], *weight = in[1], *x = in[2];
  CeedScalar        factor = equation.is_poisson ? 0 : 1;

  for (CeedInt d = 0; equation.is_poisson && d < equation.dim; d++) factor += wave_number(d) * wave_number(d);
  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar volume = weight[i] * determinant(equation.dim, dx + i, Q);

    for (CeedInt c = 0; c < equation.num_comp; c++) out[0][c * Q + i] = volume * factor * exact_solution(equation.dim, c, x + i, Q);
  }
  return 0;
}

// Each point's share of the integral of the squared error.
CEED_QFUNCTION(SquaredError)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Equation    equation = *(const Equation *)ctx;
  const CeedScalar *dx = in[0], *weight = in[1], *x = in[2], *u = in[3];

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar sum = 0;

    for (CeedInt c = 0; c < equation.num_comp; c++) {
      const CeedScalar error = u[c * Q + i] - exact_solution(equation.dim, c, x + i, Q);

      sum += error * error;
    }
    out[0][i] = sum * weight[i] * determinant(equation.dim, dx + i, Q);
  }
  return 0;
}

// The number of components is a literal here and below, so that a device keeps the fields in registers.
CEED_QFUNCTION(Product1)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i] * in[1][i];
  return 0;
}

CEED_QFUNCTION(Product3)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  return Product1(ctx, 3 * Q, in, out);
}

// Sums the products down each column of a block, and files the sum by its sign, so that two 1-norms finish the dot product.
CEED_QFUNCTION(ColumnSums)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *a = in[0], *b = in[1];
  CeedScalar       *positive = out[0], *negative = out[1];

  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    CeedScalar sum = 0;

    for (CeedInt row = 0; row < DOT_ROWS; row++) sum += a[row * Q + i] * b[row * Q + i];
    positive[i] = sum < 0 ? 0 : sum;
    negative[i] = sum < 0 ? sum : 0;
  }
  return 0;
}

#endif
