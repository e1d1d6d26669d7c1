// The solvers' formulas on the host.
#pragma once

#include "interface/solver/formula.h"

// Runs a formula on the entries from `begin` to before `end`, and returns their sum.
typedef double FormulaLoop(const Formula *formula, CeedSize begin, CeedSize end);

extern FormulaLoop *const scalar_formula_loops[FORMULA_COUNT], *const single_formula_loops[FORMULA_COUNT];

static inline FormulaLoop *formula_loop(const Formula *formula) {
  return (formula->is_single ? single_formula_loops : scalar_formula_loops)[formula->name];
}

// The member of Backend.
int ref_formula(Ceed ceed, const Formula *formula);
