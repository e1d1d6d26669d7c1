// The solvers' formulas on threads. They are bound by memory, so each thread runs the plain loop on its part.
#include "backends/cpu/cpu.h"
#include "backends/ref/formulas/formulas.h"
#include "backends/resource.h"

typedef struct {
  const Formula *formula;
  double         sums[RESOURCE_MAX_THREADS];
} FormulaJob;

static void part_formula(void *handle, int part, int num_parts) {
  FormulaJob    *job     = handle;
  const Formula *formula = job->formula;

  job->sums[part] =
      formula_loop(formula)(formula, part_begin(formula->count, part, num_parts), part_begin(formula->count, part + 1, num_parts));
}

int cpu_formula(Ceed ceed, const Formula *formula) {
  const int  num_parts = parts_count(ceed, formula->count);
  FormulaJob job;
  double     sum = 0;

  job.formula = formula;
  parts_run(num_parts, part_formula, &job);
  for (int part = 0; part < num_parts; part++) sum += job.sums[part];
  if (formula->sum) *formula->sum = (CeedScalar)sum;
  return CEED_ERROR_SUCCESS;
}
