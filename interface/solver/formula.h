// A formula on arrays in a backend's memory: the one primitive that the solvers need of it. jit-source/solver/ says what each computes.
#pragma once

#include <ceed.h>

#include "jit-source/solver/list.h"

#define FORMULA_NAME(name) FORMULA_##name,
typedef enum { SF_FORMULAS(FORMULA_NAME, FORMULA_NAME, FORMULA_NAME) FORMULA_COUNT } FormulaName;

// Members that the formula does not use are left at zero.
typedef struct Formula {
  FormulaName       name;
  bool              is_single;  // its SfReal is float, in a double-precision build
  CeedSize          count, sizes[SF_FORMULA_SIZES];
  CeedScalar        numbers[SF_FORMULA_NUMBERS];
  const CeedScalar *held[SF_FORMULA_HELD];
  const void       *arrays[SF_FORMULA_ARRAYS];  // also those that it writes
  CeedScalar       *sum;                        // where a summing formula puts its sum, or NULL. It is not one of `held`
} Formula;
