// C++ with templates and the standard library, as Palace's QFunctions are.
#include <ceed/types.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

namespace model {

constexpr CeedScalar    factors[2] = {1, 1};
static const CeedScalar one        = 1;

template <int N>
struct Vector {
  std::array<CeedScalar, N> values;

  CeedScalar Norm() const {
    CeedScalar sum = 0;
    for (const auto &value : values) sum += std::pow(value, 2);
    return std::sqrt(sum);
  }
};

template <class T>
std::enable_if_t<std::is_same<T, CeedScalar>::value, T> Larger(T a, T b) {
  if (a < b) std::swap(a, b);
  return std::min(std::max(a, b), std::numeric_limits<T>::max());
}

}  // namespace model

CEED_QFUNCTION(Templated)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  using namespace std;
  const auto density = *static_cast<const CeedScalar *>(ctx);
  const auto square  = [](CeedScalar x) { return x * x; };

  for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar       x = in[0][i], y = in[0][Q + i];
    const model::Vector<2> vector{{x, 0}};
    out[0][i] = density * square(vector.Norm()) * model::factors[x > 0] + model::Larger(y, -y) * std::max(model::one, std::abs(y));
  }
  return 0;
}
