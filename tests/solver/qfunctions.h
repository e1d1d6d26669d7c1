// The QFunctions of the solvers' tests.
#include <ceed/types.h>

// The matrices are [test component][trial component].
typedef struct {
  CeedScalar diffusion[2][2], reaction[2][2], advection;
} Coupling;

// Two coupled fields on a square: diffusion, reaction and advection along x, all times a stored coefficient.
CEED_QFUNCTION(Coupled)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Coupling    coupling = *(const Coupling *)ctx;
  const CeedScalar *u = in[0], *du = in[1], *weight = in[2], *coefficient = in[3];

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar scale = weight[i] * coefficient[i];

    for (CeedInt c = 0; c < 2; c++) {
      const CeedScalar *reaction = coupling.reaction[c], *diffusion = coupling.diffusion[c];

      out[0][c * Q + i] = scale * (reaction[0] * u[i] + reaction[1] * u[Q + i] + coupling.advection * du[c * Q + i]);
      for (CeedInt d = 0; d < 2; d++)
        out[1][(2 * d + c) * Q + i] = scale * (diffusion[0] * du[2 * d * Q + i] + diffusion[1] * du[(2 * d + 1) * Q + i]);
    }
  }
  return 0;
}

// The Laplacian on a line, with the geometry computed from the coordinates at each apply.
CEED_QFUNCTION(Line)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *du = in[0], *dx = in[1], *weight = in[2];

  (void)ctx;
  for (CeedInt i = 0; i < Q; i++) out[0][i] = weight[i] * du[i] / dx[i];
  return 0;
}
