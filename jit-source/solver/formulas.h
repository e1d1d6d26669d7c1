// What the function of a formula sees, and all those functions. SfReal is the formula's precision: CeedScalar or float.
//
// An array holds SfReal unless its function says otherwise. No entry is written by one call and touched by another, so arrays may be the
// same. A function loads all that it needs before it stores, since a compiler cannot move a load past a store.
#pragma once

#include "list.h"

typedef struct {
  CeedSize        count, sizes[SF_FORMULA_SIZES];
  CeedScalar      numbers[SF_FORMULA_NUMBERS];
  CeedScalar      held[SF_FORMULA_HELD];  // the sums of earlier formulas, which the host need not have seen
  SF_GLOBAL void *arrays[SF_FORMULA_ARRAYS];
} SfFormula;

#define SF_PLAIN(name)   SF_INLINE void sf_##name(const SfFormula *formula, CeedSize i)
#define SF_SUMMING(name) SF_INLINE CeedScalar sf_##name(const SfFormula *formula, CeedSize i)
#define SF_ROWWISE(name) SF_INLINE void sf_##name(const SfFormula *formula, CeedSize i, SfReal product)

#define SF_REALS(k)    ((SF_GLOBAL SfReal *)formula->arrays[k])
#define SF_SCALARS(k)  ((SF_GLOBAL CeedScalar *)formula->arrays[k])
#define SF_INTEGERS(k) ((SF_GLOBAL CeedInt *)formula->arrays[k])
#define SF_NUMBER(k)   ((SfReal)formula->numbers[k])

// The share of one of `team` threads in the product of a row.
SF_INLINE SfReal sf_row_product(const SfFormula *formula, CeedSize row, int member, int team) {
  const SF_GLOBAL CeedInt *starts = SF_INTEGERS(0), *columns = SF_INTEGERS(1);
  const SF_GLOBAL SfReal  *values = SF_REALS(2), *x = SF_REALS(3);
  SfReal                   sum = 0;

  for (CeedSize k = (CeedSize)starts[row] + member; k < starts[row + 1]; k += team) sum += values[k] * x[columns[k]];
  return sum;
}

#include "smoothing.h"
#include "vectors.h"
