// The functions of math.h, on each kind of argument that C allows.
#include <ceed/types.h>
#include <math.h>
#include <stdlib.h>

#define UNARY(name, x) (name(x) + name##f((float)(x)) + name((float)(x)) + name(one))
#define BINARY(name) \
  (name(x, 1.5) + name##f((float)x, 1.5f) + name(x, two) + name((float)x, two) + name(two, x) + name(one, two) + name((float)x, 1.5))

static const double bounds[] = {-INFINITY, HUGE_VAL};

CEED_QFUNCTION(Mathematics)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar x   = in[0][i] < 0 ? 0.3 : 0.7;
    const int        one = x < bounds[1], two = one + (x > bounds[0]);
    CeedScalar       sum = UNARY(acosh, 1 + x) + atanh(x) + atanh(one - 1);
    sum += UNARY(acos, x) + UNARY(asin, x) + UNARY(asinh, x) + UNARY(atan, x) + UNARY(cbrt, x) + UNARY(ceil, x);
    sum += UNARY(cos, x) + UNARY(cosh, x) + UNARY(erf, x) + UNARY(erfc, x) + UNARY(exp, x) + UNARY(exp2, x);
    sum += UNARY(expm1, x) + fabs(-x) + fabsf((float)x) + UNARY(floor, x) + UNARY(lgamma, x) + UNARY(log, x) + UNARY(log10, x);
    sum += UNARY(log1p, x) + UNARY(log2, x) + UNARY(logb, x) + UNARY(rint, x) + UNARY(round, x) + UNARY(sin, x);
    sum += UNARY(sinh, x) + UNARY(sqrt, x) + UNARY(tan, x) + UNARY(tanh, x) + UNARY(tgamma, x) + UNARY(trunc, x);
    sum += BINARY(atan2) + BINARY(copysign) + BINARY(fdim) + BINARY(fmax) + BINARY(fmin) + BINARY(fmod) + BINARY(hypot);
    sum += BINARY(nextafter) + BINARY(pow) + BINARY(remainder);
    sum += fma(x, x, x) + ldexp(x, two) + scalbn(x, two) + nearbyint(x) + lround(x) + lrint(x) + labs(-two) + abs(-two);
    sum += !!isnan(one ? NAN : x) + !!isinf(bounds[one]) + !!isfinite(x) + !!signbit(-x);
    out[0][i] = sum;
  }
  return 0;
}
