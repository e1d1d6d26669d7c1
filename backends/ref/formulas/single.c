// The formulas on arrays of floats.
#define SfReal        float
#define FORMULA_LOOPS single_formula_loops
#include "backends/ref/formulas/loops.h"
