/// @file
/// The pointwise functions of poisson.c. They have a file of their own because a GPU compiles them from this text at run time.
#include <ceed/types.h>
#include <math.h>

typedef struct {
  CeedScalar conductivity;  // k
  CeedScalar source;        // f, the heat that is made in a unit of area
  CeedScalar inflow;        // the mean of q, the heat that enters through a unit of the bore's length
} Physics;

// Stores the symmetric matrix k w det(J) inv(J) inv(J)^T, as its entries ss, tt and st.
CEED_QFUNCTION(Metric)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Physics    *physics = (const Physics *)ctx;
  const CeedScalar *dx = in[0], *weight = in[1];
  CeedScalar       *metric = out[0];

  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar x_s = dx[0 * Q + i], y_s = dx[1 * Q + i], x_t = dx[2 * Q + i], y_t = dx[3 * Q + i];
    const CeedScalar scale = physics->conductivity * weight[i] / (x_s * y_t - x_t * y_s);

    metric[0 * Q + i] = scale * (x_t * x_t + y_t * y_t);
    metric[1 * Q + i] = scale * (x_s * x_s + y_s * y_s);
    metric[2 * Q + i] = -scale * (x_s * x_t + y_s * y_t);
  }
  return 0;
}

// The integrand k grad u . grad v: what multiplies the reference gradient of v.
CEED_QFUNCTION(Conduct)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar *du = in[0], *metric = in[1];
  CeedScalar       *dv = out[0];

  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    dv[0 * Q + i] = metric[0 * Q + i] * du[0 * Q + i] + metric[2 * Q + i] * du[1 * Q + i];
    dv[1 * Q + i] = metric[2 * Q + i] * du[0 * Q + i] + metric[1 * Q + i] * du[1 * Q + i];
  }
  return 0;
}

// The integrand f v, in a cell. A source that varies would read the coordinates in in[0].
CEED_QFUNCTION(Source)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Physics    *physics = (const Physics *)ctx;
  const CeedScalar *dx = in[1], *weight = in[2];

  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar determinant = dx[0 * Q + i] * dx[3 * Q + i] - dx[2 * Q + i] * dx[1 * Q + i];

    out[0][i] = physics->source * weight[i] * determinant;
  }
  return 0;
}

// The integrand q v, on an edge. An edge has one reference direction, so dx is its tangent.
CEED_QFUNCTION(Inflow)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const Physics    *physics = (const Physics *)ctx;
  const CeedScalar *x = in[0], *dx = in[1], *weight = in[2];

  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar angle  = atan2(x[1 * Q + i], x[0 * Q + i]);
    const CeedScalar length = hypot(dx[0 * Q + i], dx[1 * Q + i]);

    out[0][i] = physics->inflow * (1 + cos(4 * angle)) * weight[i] * length;
  }
  return 0;
}
