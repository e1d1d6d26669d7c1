// Formulas over raw arrays, and the dot product of two vectors.
#include "interface/solver/arrays.h"

#include <sumfact-solvers.h>

#include "interface/vector/pair.h"

int formula_run(Ceed ceed, Formula formula) {
  if (formula.count) return ceed->backend->formula(ceed, &formula);
  return formula.sum ? array_fill(ceed, formula.sum, 1, 0) : CEED_ERROR_SUCCESS;
}

int formula_sum(Ceed ceed, Formula formula, CeedScalar *sum) {
  CeedCall(scratch_take(ceed, 1, &formula.sum));
  int error = formula_run(ceed, formula);

  if (!error) error = array_read(ceed, formula.sum, 1, sum);
  scratch_return(ceed, formula.sum);
  return error;
}

int formula_combine(Ceed ceed, bool is_single, CeedSize count, void *w, double a, const void *x, double b, const void *y) {
  return formula_run(ceed, (Formula){FORMULA_combine, is_single, count, .numbers = {(CeedScalar)a, (CeedScalar)b}, .arrays = {w, x, y}});
}

int vector_check_length(Ceed ceed, CeedVector vector, CeedSize length, const char *name) {
  CeedCall(vector_check_usable(ceed, vector, name));
  CeedCheck(vector->length == length, ceed, CEED_ERROR_DIMENSION, "'%s' has length %td, but must have %td", name, vector->length, length);
  return CEED_ERROR_SUCCESS;
}

int SumfactVectorDot(CeedVector x, CeedVector y, CeedScalar *dot) {
  const CeedScalar *x_values, *y_values;

  REQUIRE_ON(object_ceed(x ? x : y), x, y, dot);
  Ceed ceed = object_ceed(x->object.ceed ? x : y);

  CeedCheck(x->object.ceed, ceed, CEED_ERROR_MINOR, "'x' must be a vector, not CEED_VECTOR_NONE or CEED_VECTOR_ACTIVE");
  CeedCall(vector_check_length(ceed, y, x->length, "y"));
  CeedCall(CeedVectorGetArrayRead(x, vector_memory(x), &x_values));
  int error = CeedVectorGetArrayRead(y, vector_memory(x), &y_values);

  if (!error) {
    error = formula_sum(ceed, (Formula){FORMULA_dot, .count = x->length, .arrays = {x_values, y_values}}, dot);
    CeedVectorRestoreArrayRead(y, &y_values);
  }
  CeedVectorRestoreArrayRead(x, &x_values);
  return error;
}
