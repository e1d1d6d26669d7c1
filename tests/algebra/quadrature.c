// The Gauss and Lobatto rules, against exact integrals.
#include "tests/harness/harness.h"

static void check_rule(CeedInt Q, CeedInt degree, const CeedScalar *x, const CeedScalar *w) {
  for (CeedInt i = 0; i < Q; i++) {
    CHECK(x[i] == -x[Q - 1 - i] && w[i] == w[Q - 1 - i] && w[i] > 0);
    CHECK(i == 0 || x[i - 1] < x[i]);
  }
  for (CeedInt k = 0; k <= degree; k += 2) {
    long double sum = 0;
    for (CeedInt i = 0; i < Q; i++) sum += w[i] * powl(x[i], k);
    CHECK_NEAR(sum, 2.0 / (k + 1), 5 * CEED_EPSILON);
  }
}

TEST_ONCE(rules_are_symmetric_and_exact_to_their_degree) {
  CeedScalar x[200], w[200];
  for (CeedInt Q = 1; Q <= 200; Q += Q < 40 ? 1 : 53) {
    test_note("%d points", Q);
    CHECK_OK(CeedGaussQuadrature(Q, x, w));
    check_rule(Q, 2 * Q - 1, x, w);
    if (Q == 1) continue;
    CHECK_OK(CeedLobattoQuadrature(Q, x, w));
    check_rule(Q, 2 * Q - 3, x, w);
    CHECK(x[0] == -1);
  }
}

TEST_ONCE(small_rules_have_their_closed_forms) {
  CeedScalar x[5], w[5];
  CHECK_OK(CeedGaussQuadrature(3, x, w));
  CHECK(x[1] == 0 && !signbit(x[1]) && x[2] == (CeedScalar)sqrtl(0.6L) && w[1] == (CeedScalar)(8 / 9.0L));
  CHECK_OK(CeedLobattoQuadrature(5, x, NULL));
  CHECK(x[3] == (CeedScalar)sqrtl(3 / 7.0L));
}

TEST_ONCE(impossible_rules_are_refused) {
  CeedScalar x[1] = {7}, w[1];
  CHECK_ERROR(CeedGaussQuadrature(0, x, w), CEED_ERROR_DIMENSION, "");
  CHECK_ERROR(CeedGaussQuadrature(4097, x, w), CEED_ERROR_DIMENSION, "");
  CHECK_ERROR(CeedLobattoQuadrature(1, x, w), CEED_ERROR_DIMENSION, "");
  CHECK_ERROR(CeedGaussQuadrature(1, x, NULL), CEED_ERROR_MINOR, "");
  CHECK_ERROR(CeedLobattoQuadrature(2, NULL, w), CEED_ERROR_MINOR, "");
  CHECK(x[0] == 7);
}
