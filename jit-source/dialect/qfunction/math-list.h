// The functions of math.h that take one or two real numbers, for the includer's SF_UNARY and SF_BINARY.
// clang-format off
SF_UNARY(acos) SF_UNARY(acosh) SF_UNARY(asin) SF_UNARY(asinh) SF_UNARY(atan) SF_UNARY(atanh) SF_UNARY(cbrt) SF_UNARY(ceil) SF_UNARY(cos)
SF_UNARY(cosh) SF_UNARY(erf) SF_UNARY(erfc) SF_UNARY(exp) SF_UNARY(exp2) SF_UNARY(expm1) SF_UNARY(fabs) SF_UNARY(floor) SF_UNARY(lgamma)
SF_UNARY(log) SF_UNARY(log10) SF_UNARY(log1p) SF_UNARY(log2) SF_UNARY(logb) SF_UNARY(rint) SF_UNARY(round) SF_UNARY(sin) SF_UNARY(sinh)
SF_UNARY(sqrt) SF_UNARY(tan) SF_UNARY(tanh) SF_UNARY(tgamma) SF_UNARY(trunc) SF_BINARY(atan2) SF_BINARY(copysign) SF_BINARY(fdim)
SF_BINARY(fmax) SF_BINARY(fmin) SF_BINARY(fmod) SF_BINARY(hypot) SF_BINARY(nextafter) SF_BINARY(pow) SF_BINARY(remainder)
#undef SF_UNARY
#undef SF_BINARY
