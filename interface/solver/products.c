// What the Krylov methods do to their work arrays: apply the operator or the preconditioner, and take dot products.
#include "interface/solver/solver.h"

int solve_provide_work(const Solve *solve, int count) {
  for (int i = 0; i < count; i++) CeedCall(array_provide(solve->ceed, solve->length, sizeof(CeedScalar), &solve->solver->work[i]));
  return CEED_ERROR_SUCCESS;
}

int solve_apply(const Solve *solve, const CeedScalar *in, CeedScalar *out) {
  CeedCall(map_apply(solve->ceed, &solve->solver->op, false, in, out, false));
  return constraints_clear(solve->ceed, &solve->solver->constraints, out);
}

int solve_dot(const Solve *solve, const CeedScalar *x, const CeedScalar *y, CeedScalar *sum) {
  return formula_run(solve->ceed, (Formula){FORMULA_dot, .count = solve->length, .arrays = {x, y}, .sum = sum});
}

static int diagonal_precondition(const Solve *solve, const CeedScalar *r, CeedScalar *z, CeedScalar *product) {
  CeedVector        diagonal = solve->solver->preconditioner.diagonal;
  const CeedScalar *entries;

  CeedCall(CeedVectorGetArrayRead(diagonal, solve->ceed->backend->mem_type, &entries));
  const int error = formula_run(solve->ceed, (Formula){FORMULA_divide, .count = solve->length, .arrays = {z, r, entries}, .sum = product});

  CeedVectorRestoreArrayRead(diagonal, &entries);
  return error;
}

// The caller's function gets vectors of its own, with which it may do as it likes.
static int function_precondition(const Solve *solve, const CeedScalar *r, CeedScalar *z) {
  const Preconditioner *preconditioner = &solve->solver->preconditioner;
  const CeedMemType     type           = solve->ceed->backend->mem_type;
  const CeedScalar     *result;

  CeedCall(CeedVectorSetArray(preconditioner->function_in, type, CEED_COPY_VALUES, (CeedScalar *)r));
  CeedCall(CeedVectorSetValue(preconditioner->function_out, 0));
  const int code = preconditioner->function(preconditioner->data, preconditioner->function_in, preconditioner->function_out);

  CeedCheck(!code, solve->ceed, code, "The preconditioner failed with the code %d", code);
  CeedCall(CeedVectorGetArrayRead(preconditioner->function_out, type, &result));
  const int error = array_copy(solve->ceed, z, result, solve->length * sizeof *z);

  CeedVectorRestoreArrayRead(preconditioner->function_out, &result);
  return error ? error : constraints_clear(solve->ceed, &solve->solver->constraints, z);
}

int solve_precondition(const Solve *solve, const CeedScalar *r, CeedScalar *z, const CeedScalar *magnitude, CeedScalar *product) {
  const Preconditioner *preconditioner = &solve->solver->preconditioner;

  if (preconditioner->multigrid) {
    // A monitor may have changed it.
    CeedCall(multigrid_prepare(preconditioner->multigrid, NULL));
    return cycle_run(preconditioner->multigrid, r, z, magnitude, product);
  }
  if (preconditioner->diagonal) return diagonal_precondition(solve, r, z, product);
  CeedCall(preconditioner->function ? function_precondition(solve, r, z) : array_copy(solve->ceed, z, r, solve->length * sizeof *z));
  return product ? solve_dot(solve, r, z, product) : CEED_ERROR_SUCCESS;
}
