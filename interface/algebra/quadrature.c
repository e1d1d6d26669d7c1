// Gauss, Gauss-Jacobi and Gauss-Lobatto rules, by Newton's method on the three-term recurrence.
#include "interface/algebra/quadrature.h"

#include <float.h>
#include <math.h>

enum { MAX_NEWTON_STEPS = 10 };

Jacobi jacobi_evaluate(CeedInt n, CeedInt alpha, CeedInt beta, Wide u, Wide s) {
  const Wide a = alpha, b = beta;
  Jacobi     before = {1, 0, 0}, now = {((a + b + 2) * u + (a - b) * s) / 2, (a + b + 2) / 2, (a - b) / 2};
  if (n == 0) return before;
  for (CeedInt k = 2; k <= n; k++) {
    const Wide c = 2 * k + a + b, scale = 1 / (2 * k * (c - k) * (c - 2));
    const Wide of_u = (c - 1) * c * (c - 2) * scale, of_s = (c - 1) * (a * a - b * b) * scale;
    const Wide linear = of_u * u + of_s * s, back = 2 * (k + a - 1) * (k + b - 1) * c * scale * s;

    const Jacobi next = {
        .value = linear * now.value - back * s * before.value,
        .by_u  = linear * now.by_u + of_u * now.value - back * s * before.by_u,
        .by_s  = linear * now.by_s + of_s * now.value - back * (s * before.by_s + 2 * before.value),
    };
    before = now;
    now    = next;
  }
  return now;
}

// Root i, ascending. The asymptotic first guess is good to three digits, so Newton's method finds that root and no other.
static Wide jacobi_root(CeedInt n, CeedInt alpha, CeedInt beta, CeedInt i) {
  if (alpha == beta && 2 * i + 1 == n) return 0;
  const bool is_mirrored = alpha == beta && 2 * i < n;
  const Wide rho         = n + (alpha + beta + 1) / 2.0L;
  const Wide angle = acosl(-1) * ((is_mirrored ? i + 1 : n - i) + alpha / 2.0L - 0.25L) / rho, tangent = tanl(angle / 2);

  Wide x = cosl(angle + ((0.25L - alpha * alpha) / tangent - (0.25L - beta * beta) * tangent) / (4 * rho * rho));
  for (int k = 0; k < MAX_NEWTON_STEPS; k++) {
    const Jacobi p    = jacobi_evaluate(n, alpha, beta, x, 1);
    const Wide   step = p.value / p.by_u;
    x -= step;
    if (fabsl(step) <= 4 * LDBL_EPSILON) break;
  }
  return is_mirrored ? -x : x;
}

RulePoint gauss_point(CeedInt count, CeedInt alpha, CeedInt i) {
  const Wide x = jacobi_root(count, alpha, 0, i), slope = jacobi_evaluate(count, alpha, 0, x, 1).by_u;
  return (RulePoint){x, (2 << alpha) / ((1 - x) * (1 + x) * slope * slope)};
}

RulePoint lobatto_point(CeedInt count, CeedInt i) {
  const Wide end_weight = 2.0L / count / (count - 1);
  if (i == 0 || i == count - 1) return (RulePoint){i == 0 ? -1 : 1, end_weight};
  const Wide x = jacobi_root(count - 2, 1, 1, i - 1), legendre = jacobi_evaluate(count - 1, 0, 0, x, 1).value;
  return (RulePoint){x, end_weight / (legendre * legendre)};
}

int quadrature_check(Ceed ceed, CeedQuadMode mode, CeedInt count) {
  CeedCheck(mode == CEED_GAUSS || mode == CEED_GAUSS_LOBATTO, ceed, CEED_ERROR_MINOR, "%d is not a CeedQuadMode", (int)mode);
  const CeedInt least = mode == CEED_GAUSS ? 1 : 2;
  CeedCheck(count >= least && count <= QUADRATURE_MAX_POINTS, ceed, CEED_ERROR_DIMENSION, "A %s rule has %d to %d points, not %d",
            CeedQuadModes[mode], least, QUADRATURE_MAX_POINTS, count);
  return CEED_ERROR_SUCCESS;
}

static int store_rule(CeedQuadMode mode, CeedInt count, CeedScalar *points, CeedScalar *weights) {
  CeedCall(quadrature_check(NULL, mode, count));
  for (CeedInt i = 0; i < count; i++) {
    const RulePoint point = quadrature_point(mode, count, i);
    points[i]             = (CeedScalar)point.x;
    if (weights) weights[i] = (CeedScalar)point.weight;
  }
  return CEED_ERROR_SUCCESS;
}

int CeedGaussQuadrature(CeedInt Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d) {
  REQUIRE_ON(NULL, q_ref_1d, q_weight_1d);
  return store_rule(CEED_GAUSS, Q, q_ref_1d, q_weight_1d);
}

int CeedLobattoQuadrature(CeedInt Q, CeedScalar *q_ref_1d, CeedScalar *q_weight_1d) {
  REQUIRE_ON(NULL, q_ref_1d);
  return store_rule(CEED_GAUSS_LOBATTO, Q, q_ref_1d, q_weight_1d);
}
