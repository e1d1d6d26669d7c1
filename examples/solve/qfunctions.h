/// @file
/// The pointwise functions of `solve` that the gallery lacks. Devices compile this file at run time.
#ifndef SOLVE_QFUNCTIONS_H
#define SOLVE_QFUNCTIONS_H

#include <ceed/jit-source/gallery/ceed-gallery-kernels.h>
#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

// The members of Mesh that say how the unit cube is mapped.
typedef struct {
  CeedScalar kershaw;
  CeedInt    dim;
} CubeMap;

typedef struct {
  CeedInt dim, num_comp, is_poisson;
} Equation;

// Stretches the lower half of [0, 1] and squeezes the upper half by `epsilon`.
CEED_QFUNCTION_HELPER CeedScalar kershaw_right(CeedScalar epsilon, CeedScalar t) {
  return t <= 0.5 ? (2 - epsilon) * t : 1 + epsilon * (t - 1);
}

// Kershaw's mesh takes y or z from `t` to the result. Along x, in sixths, the mesh leans left, left, right, half-way, left, right and
// right.
CEED_QFUNCTION_HELPER CeedScalar kershaw_map(CeedScalar epsilon, CeedScalar x, CeedScalar t) {
  const CeedScalar left = 1 - kershaw_right(epsilon, 1 - t), right = kershaw_right(epsilon, t), sixths = 6 * x;
  CeedScalar       lean = 1;

  if (sixths < 1)
    lean = 0;
  else if (sixths < 2)
    lean = sixths - 1;
  else if (sixths < 4)
    lean = (4 - sixths) / 2;
  else if (sixths < 5)
    lean = sixths - 4;
  return left + lean * (right - left);
}

// Coordinates past the dimension are 0 on both sides. The curved block's map has degree 2 in each direction.
CEED_QFUNCTION_HELPER void cube_map(CubeMap map, const CeedScalar t[3], CeedScalar x[3]) {
  for (CeedInt d = 0; d < 3; d++) {
    const CeedScalar across = d + 1 < map.dim ? t[(d + 1) % 3] : t[0];

    if (d >= map.dim)
      x[d] = 0;
    else if (map.kershaw > 0)
      x[d] = d == 0 ? t[0] : kershaw_map(map.kershaw, t[0], t[d]);
    else
      x[d] = t[d] + 0.4 * across * (1 - across) * (0.5 + t[d]);
  }
}

// Takes points of the unit cube to the mesh.
CEED_QFUNCTION(Place)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CubeMap map = *(const CubeMap *)ctx;

  for (CeedInt i = 0; i < Q; i++) {
    CeedScalar t[3], x[3];

    // With literal bounds a device keeps the arrays in registers.
    for (CeedInt d = 0; d < 3; d++) t[d] = d < map.dim ? in[0][d * Q + i] : 0;
    cube_map(map, t, x);
    for (CeedInt d = 0; d < 3; d++) {
      if (d < map.dim) out[0][d * Q + i] = x[d];
    }
  }
  return 0;
}

// The gallery's Poisson operator with one metric for the whole cell, which is the gallery's stored data for the cell's midpoint alone.
CEED_QFUNCTION_HELPER int cellwise_poisson(CeedInt dim, CeedInt num_comp, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *du = in[0], *metric = in[1], *weight = in[2];
  CeedScalar       *dv = out[0];

  CeedGalleryMultiply(dim, num_comp, Q, du, metric, dv);
  for (CeedInt row = 0; row < dim * num_comp; row++) {
    // The midpoint has the weight of the whole cell.
    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) dv[row * Q + i] *= weight[i] / (1 << dim);
  }
  return 0;
}

// The sizes are literals, so that a device keeps the fields in registers.
CEED_QFUNCTION(Cellwise2D)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  return cellwise_poisson(2, 1, Q, in, out);
}

CEED_QFUNCTION(Cellwise3D)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  return cellwise_poisson(3, 1, Q, in, out);
}

CEED_QFUNCTION(VectorCellwise2D)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  return cellwise_poisson(2, 3, Q, in, out);
}

CEED_QFUNCTION(VectorCellwise3D)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)ctx;
  return cellwise_poisson(3, 3, Q, in, out);
}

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

#endif
