// The host's loop for each formula, and their table FORMULA_LOOPS, in the precision SfReal. Both have been defined.
#include <tgmath.h>

#include "backends/ref/formulas/formulas.h"

#define SF_GLOBAL
#define SF_INLINE static inline __attribute__((always_inline))

#include "jit-source/solver/formulas.h"

// A local copy, which the compiler knows that no store changes.
SF_INLINE SfFormula formula_unpack(const Formula *formula) {
  SfFormula view = {.count = formula->count};

  for (int k = 0; k < SF_FORMULA_SIZES; k++) view.sizes[k] = formula->sizes[k];
  for (int k = 0; k < SF_FORMULA_NUMBERS; k++) view.numbers[k] = formula->numbers[k];
  for (int k = 0; k < SF_FORMULA_HELD; k++) view.held[k] = formula->held[k] ? *formula->held[k] : 0;
  for (int k = 0; k < SF_FORMULA_ARRAYS; k++) view.arrays[k] = (void *)formula->arrays[k];
  return view;
}

#define LOOP(name, directive, statement)                                            \
  static double loop_##name(const Formula *formula, CeedSize begin, CeedSize end) { \
    const SfFormula view = formula_unpack(formula);                                 \
    double          sum  = 0;                                                       \
    _Pragma(directive) for (CeedSize i = begin; i < end; i++) statement;            \
    return sum;                                                                     \
  }
#define PLAIN_LOOP(name)   LOOP(name, "omp simd", sf_##name(&view, i))
#define SUMMING_LOOP(name) LOOP(name, "omp simd reduction(+ : sum)", sum += sf_##name(&view, i))
#define ROWWISE_LOOP(name) LOOP(name, "omp simd", sf_##name(&view, i, sf_row_product(&view, i, 0, 1)))
#define LOOP_NAME(name)    loop_##name,

SF_FORMULAS(PLAIN_LOOP, SUMMING_LOOP, ROWWISE_LOOP)

FormulaLoop *const FORMULA_LOOPS[FORMULA_COUNT] = {SF_FORMULAS(LOOP_NAME, LOOP_NAME, LOOP_NAME)};
