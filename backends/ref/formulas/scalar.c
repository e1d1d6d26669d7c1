// The formulas on arrays of CeedScalar.
#define SfReal        CeedScalar
#define FORMULA_LOOPS scalar_formula_loops
#include "backends/ref/formulas/loops.h"

int ref_formula(Ceed ceed, const Formula *formula) {
  const double sum = formula_loop(formula)(formula, 0, formula->count);

  (void)ceed;
  if (formula->sum) *formula->sum = (CeedScalar)sum;
  return CEED_ERROR_SUCCESS;
}
