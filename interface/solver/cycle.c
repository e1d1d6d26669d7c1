// The V-cycle, with Chebyshev's polynomials as its smoother. jit-source/solver/smoothing.h describes what a level keeps.
#include "interface/operator/operator.h"
#include "interface/solver/multigrid.h"
#include "interface/vector/pair.h"

// A smoother starts from zero, or with the coarse correction as its last step, which the solution does not yet include.
typedef enum { FROM_ZERO, FROM_CORRECTION } Start;

Formula level_formula(SumfactMultigrid multigrid, const Level *level, bool is_first) {
  const Smoother   *smoother = &level->smoother;
  const FormulaName plain    = is_first ? FORMULA_smooth_first : FORMULA_smooth_next,
                    blocks   = is_first ? FORMULA_smooth_first_blocks : FORMULA_smooth_next_blocks;

  return (Formula){.name      = smoother->block_size > 1 ? blocks : plain,
                   .is_single = multigrid->is_single,
                   .count     = level->length,
                   .sizes     = {smoother->block_size, smoother->block_stride},
                   .arrays    = {[SF_OLD_STEP] = smoother->step,
                                 [SF_STEP]     = smoother->step,
                                 [SF_SOLUTION] = smoother->solution,
                                 [SF_DEFECT]   = smoother->defect,
                                 [SF_INVERSE]  = smoother->inverse_diagonal}};
}

// The formula of step `index`, by the three-term recurrence of Chebyshev's polynomials on the smoother's range.
static Formula step_formula(SumfactMultigrid multigrid, const Level *level, Start start, int index) {
  const double centre = (level->smoother.highest + level->smoother.lowest) / 2;
  const double radius = (level->smoother.highest - level->smoother.lowest) / 2;
  double       ratio = radius / centre, old_ratio = 0;
  Formula      formula = level_formula(multigrid, level, start == FROM_ZERO && index == 0);

  for (int k = 0; k < index; k++) {
    old_ratio = ratio;
    ratio     = 1 / (2 * centre / radius - old_ratio);
  }
  formula.numbers[0] = (CeedScalar)(ratio * old_ratio);
  formula.numbers[1] = (CeedScalar)(index == 0 ? 1 / centre : 2 * ratio / radius);
  formula.numbers[2] = start == FROM_CORRECTION && index == 0;
  return formula;
}

// Brings the defect up to date with the last step.
static int defect_update(SumfactMultigrid multigrid, const Level *level) {
  return map_apply(multigrid->object.ceed, &level->op, multigrid->is_single, level->smoother.step, level->smoother.defect, true);
}

static int step_take(SumfactMultigrid multigrid, Level *level, Start start, int index) {
  Smoother  *smoother = &level->smoother;
  const bool is_first = start == FROM_ZERO && index == 0;
  Formula    formula  = step_formula(multigrid, level, start, index);

  if (!is_first && sparse_exists(&level->op.matrix)) {
    void *old_step = smoother->step;

    smoother->step          = smoother->spare_step;
    smoother->spare_step    = old_step;
    formula.name            = FORMULA_smooth_rows;
    formula.arrays[SF_STEP] = smoother->step;
    sparse_bind(&level->op.matrix, old_step, &formula);
  } else if (!is_first) {
    CeedCall(defect_update(multigrid, level));
  }
  return formula_run(multigrid->object.ceed, formula);
}

// Whether the first and the last step of the cycle are part of the formulas that enter and leave it. A step on point blocks reads the
// defects of other unknowns, so it cannot be part of the formula that writes them.
static bool cycle_folds_ends(SumfactMultigrid multigrid) {
  return multigrid->num_levels > 1 && multigrid->levels[0].smoother.block_size == 1;
}

// Takes a level from its defect, which holds -b, to its solution.
static int level_cycle(SumfactMultigrid multigrid, int number) {
  Ceed            ceed       = multigrid->object.ceed;
  Level          *level      = &multigrid->levels[number];
  const Smoother *smoother   = &level->smoother;
  const bool      is_single  = multigrid->is_single;
  const int       num_folded = number == 0 && cycle_folds_ends(multigrid);  // at either end

  if (sparse_exists(&smoother->solve.matrix))
    return map_apply(ceed, &smoother->solve, is_single, smoother->defect, smoother->solution, false);
  for (int k = num_folded; k < smoother->num_steps; k++) CeedCall(step_take(multigrid, level, FROM_ZERO, k));
  if (number == multigrid->num_levels - 1) return CEED_ERROR_SUCCESS;

  const Level *coarser = level + 1;

  CeedCall(defect_update(multigrid, level));
  CeedCall(map_apply(ceed, &coarser->restriction, is_single, smoother->defect, coarser->smoother.defect, false));
  CeedCall(level_cycle(multigrid, number + 1));
  CeedCall(map_apply(ceed, &coarser->prolongation, is_single, coarser->smoother.solution, smoother->step, false));
  for (int k = 0; k < smoother->num_steps - num_folded; k++) CeedCall(step_take(multigrid, level, FROM_CORRECTION, k));
  return num_folded ? defect_update(multigrid, level) : CEED_ERROR_SUCCESS;
}

static int levels_cycle(void *multigrid) { return level_cycle(multigrid, 0); }

int cycle_run(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x, const CeedScalar *magnitude, CeedScalar *product) {
  Ceed         ceed    = multigrid->object.ceed;
  const Level *finest  = &multigrid->levels[0];
  Formula      ends[2] = {level_formula(multigrid, finest, true), level_formula(multigrid, finest, false)};

  if (!magnitude) {
    magnitude = multigrid->magnitudes;
    CeedCall(formula_run(ceed, (Formula){FORMULA_magnitude, .count = finest->length, .arrays = {b}, .sum = multigrid->magnitudes}));
  }
  ends[0].name = FORMULA_enter;
  ends[1].name = FORMULA_leave;
  if (cycle_folds_ends(multigrid)) {
    ends[0]      = step_formula(multigrid, finest, FROM_ZERO, 0);
    ends[1]      = step_formula(multigrid, finest, FROM_CORRECTION, finest->smoother.num_steps - 1);
    ends[0].name = FORMULA_smooth_enter;
    ends[1].name = FORMULA_smooth_leave;
  }
  for (int i = 0; i < 2; i++) {
    ends[i].arrays[SF_OUTER_LOAD]     = b;
    ends[i].arrays[SF_OUTER_SOLUTION] = x;
    ends[i].held[0]                   = magnitude;
    ends[i].held[1]                   = multigrid->magnitudes + 1;
  }
  ends[1].sum = product;
  CeedCall(formula_run(ceed, ends[0]));
  // Only in single precision do the levels own all that they read, so that no address can have changed.
  if (multigrid->is_single && ceed->backend->repeat && operator_allows_graph(finest->op.op))
    CeedCall(ceed->backend->repeat(ceed, &multigrid->recording, levels_cycle, multigrid));
  else
    CeedCall(levels_cycle(multigrid));
  return formula_run(ceed, ends[1]);
}

// The caller's b may hold anything at the constrained unknowns, so the cycle runs in place on a copy.
static int cycle_run_alone(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x) {
  Ceed         ceed   = multigrid->object.ceed;
  const Level *finest = &multigrid->levels[0];

  CeedCall(array_copy(ceed, x, b, finest->length * sizeof *x));
  CeedCall(constraints_clear(ceed, &finest->constraints, x));
  return cycle_run(multigrid, x, x, NULL, NULL);
}

int SumfactMultigridApply(SumfactMultigrid multigrid, CeedVector b, CeedVector x) {
  REQUIRE(multigrid, b, x);
  Ceed           ceed   = multigrid->object.ceed;
  const CeedSize length = multigrid->levels[0].length;
  VectorPair     pair   = {.in = b, .out = x, .count = length};

  CeedCall(vector_check_length(ceed, b, length, "b"));
  CeedCall(vector_check_length(ceed, x, length, "x"));
  CeedCall(multigrid_prepare(multigrid, NULL));
  CeedCall(vector_pair_lock(ceed, &pair));
  return vector_pair_unlock(&pair, cycle_run_alone(multigrid, pair.in_array, pair.out_array));
}
