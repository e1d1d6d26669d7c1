// libCEED's flop estimates for a basis. Clients compare the integers, so the formulas are kept as they are; they describe no kernel here.
#include "interface/basis/basis.h"

// The sum over d of a_d q^(d + 1), where a_0 is `first` and each next one is the last divided by p, rounded down.
static CeedSize sum_stages(CeedInt dim, CeedSize first, CeedSize p, CeedSize q) {
  CeedSize sum = 0, after = q;
  for (CeedInt d = 0; d < dim; d++, first /= p, after *= q) sum += first * after;
  return sum;
}

// The cost of the Chebyshev polynomials at one point.
static CeedSize polynomial_flops(CeedBasis basis, bool is_transposed, bool is_gradient) {
  const CeedSize dim = basis->tables.dim, q = basis->tables.num_points_1d, num_comp = basis->num_comp;
  const CeedSize values = 3 * q - 5, slopes = 8 * q - 15;
  const bool     has_device = ceed_has_device(basis->object.ceed);
  if (!has_device || dim < 3) return (has_device ? num_comp : 1) * dim * (is_gradient ? slopes + (dim - 1) * values : values);

  const CeedSize plane = 2 * q * q + (is_transposed ? 2 : 3) * q;
  if (is_gradient) return q * (values + slopes + num_comp * (3 * plane + 2 * (2 * values + slopes) + is_transposed));
  return q * (values + num_comp * (2 * values + plane + is_transposed));
}

static CeedSize tensor_flops(CeedBasis basis, bool is_transposed, CeedEvalMode mode, bool is_at_points, CeedSize num_points) {
  const CeedInt  dim = basis->tables.dim, q = basis->tables.num_points_1d, p = is_transposed ? q : basis->tables.num_nodes_1d;
  const CeedSize num_comp = basis->num_comp, grid = basis->tables.num_points;
  if (mode == CEED_EVAL_WEIGHT) return is_at_points ? num_points : dim * grid;

  const CeedSize interp = 2 * num_comp * sum_stages(dim, CeedIntPow(p, dim), p, q);
  if (!is_at_points) return mode == CEED_EVAL_GRAD ? 2 * interp : interp;
  const CeedSize contractions = 2 * sum_stages(dim, grid / q, p, q) + (is_transposed ? grid : 0);
  return interp + num_points * (num_comp * contractions + polynomial_flops(basis, is_transposed, mode == CEED_EVAL_GRAD));
}

int CeedBasisGetFlopsEstimate(CeedBasis basis, CeedTransposeMode t_mode, CeedEvalMode eval_mode, bool is_at_points, CeedInt num_points,
                              CeedSize *flops) {
  REQUIRE(basis, flops);
  if (basis == CEED_BASIS_NONE || eval_mode == CEED_EVAL_NONE) {
    *flops = 0;
    return CEED_ERROR_SUCCESS;
  }
  const BasisTables *tables = &basis->tables;
  CeedCall(basis_check_mode(basis, eval_mode));
  CeedCheck(!is_at_points || tables->is_tensor, basis->object.ceed, CEED_ERROR_INCOMPATIBLE, "Evaluation at points needs a tensor basis");
  CeedCheck(!is_at_points || num_points >= 0, basis->object.ceed, CEED_ERROR_DIMENSION, "Number of points must not be negative, but is %d",
            num_points);

  if (tables->is_tensor)
    *flops = tensor_flops(basis, t_mode == CEED_TRANSPOSE, eval_mode, is_at_points, num_points);
  else if (eval_mode == CEED_EVAL_WEIGHT)
    *flops = 0;
  else
    *flops = (CeedSize)tables->num_nodes * tables->num_points * basis->num_comp * basis_rows(basis, eval_mode);
  return CEED_ERROR_SUCCESS;
}
