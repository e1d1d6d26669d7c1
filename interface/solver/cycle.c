// The V-cycle, with Chebyshev's polynomials as its smoother. jit-source/solver/smoothing.h describes what a level keeps.
#include "interface/operator/operator.h"
#include "interface/solver/multigrid.h"
#include "interface/vector/pair.h"

// A smoother starts from zero, or with the coarse correction as its last step, which the solution does not yet include.
typedef enum { FROM_ZERO, FROM_CORRECTION } Start;

Formula level_formula(SumfactMultigrid multigrid, const Level *level, bool is_first) {
  const Smoother   *smoother = &level->smoother;
  const FormulaName plain    = is_first ? FORMULA_smooth_first : FORMULA_smooth_next;
  const FormulaName blocks   = is_first ? FORMULA_smooth_first_blocks : FORMULA_smooth_next_blocks;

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

// Whether a step leaves the solution to the next. Every other one does, counted back from the last, which must not.
static bool step_is_light(const Level *level, int index) {
  const bool has_formula = level->smoother.block_size == 1 && !level->smoother.spare_step;

  return has_formula && index > 0 && (level->smoother.num_steps - index) % 2 == 0;
}

// The formula of step `index`, by the three-term recurrence of Chebyshev's polynomials on the smoother's range.
static Formula step_formula(SumfactMultigrid multigrid, const Level *level, Start start, int index) {
  const double centre  = (level->smoother.highest + level->smoother.lowest) / 2;
  const double radius  = (level->smoother.highest - level->smoother.lowest) / 2;
  Formula      formula = level_formula(multigrid, level, start == FROM_ZERO && index == 0);
  double       ratio = radius / centre, old_ratio = 0;

  for (int k = 0; k < index; k++) {
    old_ratio = ratio;
    ratio     = 1 / (2 * centre / radius - old_ratio);
  }
  if (step_is_light(level, index)) formula.name = FORMULA_smooth_lightly;
  formula.numbers[0] = (CeedScalar)(ratio * old_ratio);
  formula.numbers[1] = (CeedScalar)(index == 0 ? 1 / centre : 2 * ratio / radius);
  formula.numbers[2] = index == 0 ? start == FROM_CORRECTION : step_is_light(level, index - 1);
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

  if (!is_first && smoother->spare_step) {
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

// The steps that a level leaves to those formulas, at either end.
static int level_num_folded(SumfactMultigrid multigrid, int number) { return number == 0 && cycle_folds_ends(multigrid); }

// The second half of a level's work: it smooths again, and leaves the solution.
static int level_ascend(SumfactMultigrid multigrid, int number) {
  Level    *level      = &multigrid->levels[number];
  const int num_folded = level_num_folded(multigrid, number);

  if (number == multigrid->num_levels - 1) return CEED_ERROR_SUCCESS;
  for (int k = 0; k < level->smoother.num_steps - num_folded; k++) CeedCall(step_take(multigrid, level, FROM_CORRECTION, k));
  return num_folded ? defect_update(multigrid, level) : CEED_ERROR_SUCCESS;
}

// The first half, from a defect that holds -b: it smooths, and fetches the coarse correction. The coarsest level has no second half.
static int level_descend(SumfactMultigrid multigrid, int number) {
  Ceed            ceed      = multigrid->object.ceed;
  Level          *level     = &multigrid->levels[number];
  const Smoother *smoother  = &level->smoother;
  const bool      is_single = multigrid->is_single;

  if (sparse_exists(&smoother->solve.matrix))
    return map_apply(ceed, &smoother->solve, is_single, smoother->defect, smoother->solution, false);
  for (int k = level_num_folded(multigrid, number); k < smoother->num_steps; k++) CeedCall(step_take(multigrid, level, FROM_ZERO, k));
  if (number == multigrid->num_levels - 1) return CEED_ERROR_SUCCESS;

  const Level *coarser = level + 1;

  CeedCall(defect_update(multigrid, level));
  CeedCall(map_apply(ceed, &coarser->restriction, is_single, smoother->defect, coarser->smoother.defect, false));
  CeedCall(level_descend(multigrid, number + 1));
  CeedCall(level_ascend(multigrid, number + 1));
  return map_apply(ceed, &coarser->prolongation, is_single, coarser->smoother.solution, smoother->step, false);
}

static int finest_descend(void *multigrid) { return level_descend(multigrid, 0); }
static int finest_ascend(void *multigrid) { return level_ascend(multigrid, 0); }

// Only in single precision do the levels own all that they read, so that no address can have changed since a recording.
static int half_run(SumfactMultigrid multigrid, Recording **recording, int (*half)(void *multigrid)) {
  Ceed       ceed       = multigrid->object.ceed;
  const bool may_replay = multigrid->is_single && ceed->backend->repeat && operator_allows_graph(multigrid->levels[0].op.op);

  return may_replay ? ceed->backend->repeat(ceed, recording, half, multigrid) : half(multigrid);
}

// Runs a formula of the finest level under this name, with the caller's arrays.
static int end_run(SumfactMultigrid multigrid, FormulaName name, Formula formula, CeedScalar *x, CeedScalar *sum) {
  formula.name                      = name;
  formula.arrays[SF_OUTER_LOAD]     = multigrid->load;
  formula.arrays[SF_OUTER_SOLUTION] = x;
  formula.held[0]                   = multigrid->load_magnitude;
  formula.held[1]                   = multigrid->magnitudes + 1;
  formula.sum                       = sum;
  return formula_run(multigrid->object.ceed, formula);
}

static int cycle_descend(SumfactMultigrid multigrid, const CeedScalar *b, const CeedScalar *magnitude) {
  const Level  *finest = &multigrid->levels[0];
  const Formula first =
      cycle_folds_ends(multigrid) ? step_formula(multigrid, finest, FROM_ZERO, 0) : level_formula(multigrid, finest, true);
  const Formula add_up = {FORMULA_magnitude, .count = finest->length, .arrays = {b}, .sum = multigrid->magnitudes};

  multigrid->load           = b;
  multigrid->load_magnitude = magnitude ? magnitude : multigrid->magnitudes;
  if (!magnitude) CeedCall(formula_run(multigrid->object.ceed, add_up));
  CeedCall(end_run(multigrid, cycle_folds_ends(multigrid) ? FORMULA_smooth_enter : FORMULA_enter, first, NULL, NULL));
  return half_run(multigrid, &multigrid->recordings[0], finest_descend);
}

int cycle_ascend(SumfactMultigrid multigrid, CeedScalar *x, CeedScalar *product) {
  const Level *finest = &multigrid->levels[0];

  CeedCall(half_run(multigrid, &multigrid->recordings[1], finest_ascend));
  if (!cycle_folds_ends(multigrid)) return end_run(multigrid, FORMULA_leave, level_formula(multigrid, finest, false), x, product);
  return end_run(multigrid, FORMULA_smooth_leave, step_formula(multigrid, finest, FROM_CORRECTION, finest->smoother.num_steps - 1), x,
                 product);
}

int cycle_run(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x, const CeedScalar *magnitude, CeedScalar *product) {
  CeedCall(cycle_descend(multigrid, b, magnitude));
  return cycle_ascend(multigrid, x, product);
}

int cycle_measure(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x, CeedScalar *product) {
  CeedCall(cycle_descend(multigrid, b, NULL));
  if (multigrid->num_levels == 1) return cycle_ascend(multigrid, x, product);
  return end_run(multigrid, FORMULA_measure, level_formula(multigrid, &multigrid->levels[0], false), NULL, product);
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
