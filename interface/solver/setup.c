// Setting a multigrid up: its precision, each level's smoother, and the solver of the coarsest level.
#include <math.h>
#include <stdlib.h>

#include "interface/core/relay.h"
#include "interface/operator/lowering.h"
#include "interface/operator/stage.h"
#include "interface/solver/multigrid.h"

enum {
  // The coarsest level is inverted if it has this many free unknowns or fewer, which takes up to a tenth of a second.
  MAX_INVERTED = 512,
  // It is assembled if its elements' matrices have this many entries or fewer, which the host sorts in about that time ...
  MAX_ASSEMBLED = 1 << 22,
  // ... and, unless it is to be inverted, this many for each unknown. That admits solids of degree 1; above it the operator is faster.
  MAX_ASSEMBLED_PER_UNKNOWN = 300,
  MAX_COARSEST_STEPS        = 200,
};

// The estimate of the highest eigenvalue is from below, and the smoother amplifies whatever lies much beyond its range.
static const double safety = 1.05;
// The smoother damps the eigenvalues down to the highest divided by this. Fitted to the iterations of examples/solve.
static double smoothing_range(int degree) { return 4. * (degree + 1); }
// On the coarsest level it covers the whole spectrum. This many steps for each root of the condition number leave a tenth of the error.
static const double coarsest_steps_per_root = 1.5;

// A float has seven digits, so a stiff part that floats in a soft one is lost if their diagonals differ by more.
static const double max_single_contrast = 1e7;
// Diagonals between this and its reciprocal leave room, in the range of a float, for the stored data and for small residuals.
static const double min_single_diagonal = 1e-27;
// By how much the energy of noise may differ between the precisions.
static const double max_single_error = 1e-3;

static bool multigrid_is_declined(SumfactMultigrid multigrid) { return multigrid->is_single && multigrid->reason[0]; }

static void map_unload(Ceed ceed, LinearMap *map) {
  single_release(ceed, &map->single);
  sparse_unload(ceed, &map->matrix);
}

// Drops the matrices that the set-up has made for the coarsest level.
static void level_drop_matrices(Ceed ceed, Level *level) {
  if (level->op.op) sparse_release(ceed, &level->op.matrix);
  map_release(ceed, &level->smoother.solve);
}

static void level_reset(Ceed ceed, Level *level) {
  Smoother *smoother = &level->smoother;

  level_drop_matrices(ceed, level);
  map_unload(ceed, &level->op);
  map_unload(ceed, &level->prolongation);
  map_unload(ceed, &level->restriction);
  array_release(ceed, &smoother->defect);
  array_release(ceed, &smoother->solution);
  array_release(ceed, &smoother->inverse_diagonal);
  array_release(ceed, &smoother->step);
  array_release(ceed, &smoother->spare_step);
}

static void multigrid_forget_recordings(SumfactMultigrid multigrid) {
  Ceed ceed = multigrid->object.ceed;

  for (int i = 0; i < 2; i++) {
    if (multigrid->recordings[i]) ceed->backend->recording_release(ceed, multigrid->recordings[i]);
    multigrid->recordings[i] = NULL;
  }
}

static void multigrid_unload(SumfactMultigrid multigrid) {
  Ceed ceed = multigrid->object.ceed;

  multigrid_forget_recordings(multigrid);
  for (int i = 0; i < multigrid->num_levels; i++) level_reset(ceed, &multigrid->levels[i]);
  single_copies_release(ceed, &multigrid->copies);
  array_release(ceed, &multigrid->magnitudes);
}

void multigrid_reset(SumfactMultigrid multigrid) {
  multigrid_unload(multigrid);
  sparse_release(multigrid->object.ceed, &multigrid->exported);
  multigrid->is_ready  = false;
  multigrid->reason[0] = 0;
}

static bool level_is_small(const Level *level) { return level->length - level->constraints.count <= MAX_INVERTED; }

int level_assemble(Ceed ceed, const Level *level, bool keeps_diagonal, Sparse *sparse) {
  bool *is_constrained;

  CeedCall(constraints_flag(ceed, &level->constraints, level->length, &is_constrained));
  const int error = sparse_assemble(ceed, level->op.op, is_constrained, keeps_diagonal, sparse);

  free(is_constrained);
  return error;
}

// Whether the coarsest level, which has an operator, is better assembled.
static int coarsest_wants_matrix(const Level *level, bool *wants_matrix) {
  CeedSize num_entries;

  CeedCall(CeedOperatorLinearAssembleGetNumEntries(level->op.op, &num_entries));
  const bool is_sparse = num_entries <= MAX_ASSEMBLED_PER_UNKNOWN * level->length;
  const bool is_cheap  = num_entries <= MAX_ASSEMBLED && level->length <= MAX_ASSEMBLED;

  *wants_matrix = is_cheap && (is_sparse || level_is_small(level));
  return CEED_ERROR_SUCCESS;
}

static int coarsest_make_matrices(Ceed ceed, Level *level) {
  bool wants_matrix = false;

  if (level->op.op) CeedCall(coarsest_wants_matrix(level, &wants_matrix));
  if (wants_matrix) CeedCall(level_assemble(ceed, level, false, &level->op.matrix));
  if (!sparse_exists(&level->op.matrix) || !level_is_small(level)) return CEED_ERROR_SUCCESS;
  return sparse_invert_negated(ceed, &level->op.matrix, &level->smoother.solve.matrix);
}

// Lists the kernel that the cycle applies a map with, if it is an operator.
static int map_list_offers(SumfactMultigrid multigrid, LinearMap *map, Offers *offers) {
  if (!map->op || multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  if (!multigrid->is_single) return operator_list_offers(map->op, TASK_APPLY, offers);
  return single_lower(multigrid->object.ceed, map->op, &map->single, offers, multigrid->reason);
}

static int level_list_offers(SumfactMultigrid multigrid, int number, Offers *offers) {
  Level     *level        = &multigrid->levels[number];
  const Task diagonal     = multigrid->smoother == SUMFACT_SMOOTHER_POINT_BLOCKS ? TASK_POINT_BLOCKS : TASK_DIAGONAL;
  bool       wants_matrix = false;

  if (!level->op.op) return CEED_ERROR_SUCCESS;
  if (number == multigrid->num_levels - 1) CeedCall(coarsest_wants_matrix(level, &wants_matrix));
  if (!wants_matrix) CeedCall(map_list_offers(multigrid, &level->op, offers));
  CeedCall(map_list_offers(multigrid, &level->prolongation, offers));
  CeedCall(map_list_offers(multigrid, &level->restriction, offers));
  if (!level->knows_constraints && multigrid->levels[0].constraints.count)
    CeedCall(operator_list_offers(level->restriction.op, TASK_APPLY, offers));
  return operator_list_offers(level->op.op, wants_matrix ? TASK_MATRIX : diagonal, offers);
}

typedef struct {
  SumfactMultigrid multigrid;
  Offers           offers;
} Compilation;

enum { NUM_FORMULA_JOBS = 2 };

// The first jobs run a formula in each precision, which builds them all.
static void compilation_job(void *data, int index) {
  Compilation     *compilation = data;
  SumfactMultigrid multigrid   = compilation->multigrid;
  const Formula    trifle      = {FORMULA_narrow, index == 1 && multigrid->is_single, 1,
                                  .arrays = {multigrid->magnitudes, multigrid->magnitudes + 1}};

  if (index < NUM_FORMULA_JOBS)
    formula_run(multigrid->object.ceed, trifle);
  else
    offer_update(compilation->offers.items[index - NUM_FORMULA_JOBS]);
}

// Compiles the kernels of all levels side by side, with that of `companion` unless it is NULL.
static int levels_compile(SumfactMultigrid multigrid, CeedOperator companion) {
  Compilation compilation = {multigrid, {0}};

  CeedCall(array_upload(multigrid->object.ceed, (CeedScalar[]){0, 0}, 2, sizeof(CeedScalar), &multigrid->magnitudes));
  if (companion) CeedCall(operator_list_offers(companion, TASK_APPLY, &compilation.offers));
  for (int i = 0; i < multigrid->num_levels; i++) CeedCall(level_list_offers(multigrid, i, &compilation.offers));
  if (!multigrid_is_declined(multigrid)) relay_run(NUM_FORMULA_JOBS + compilation.offers.count, compilation_job, &compilation);
  return CEED_ERROR_SUCCESS;
}

// Readies a map, which may be empty, for the cycle's precision.
static int map_load(SumfactMultigrid multigrid, LinearMap *map) {
  Ceed ceed = multigrid->object.ceed;

  if (sparse_exists(&map->matrix)) return sparse_upload(ceed, &map->matrix, multigrid->is_single);
  if (!map->op || !multigrid->is_single || multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  return single_bind(ceed, map->single, &multigrid->copies, multigrid->reason);
}

static int level_load(SumfactMultigrid multigrid, Level *level) {
  Ceed         ceed     = multigrid->object.ceed;
  Smoother    *smoother = &level->smoother;
  const size_t unit     = real_size(multigrid->is_single);

  CeedCall(map_load(multigrid, &level->op));
  CeedCall(map_load(multigrid, &level->prolongation));
  CeedCall(map_load(multigrid, &level->restriction));
  CeedCall(map_load(multigrid, &smoother->solve));
  if (multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  CeedCall(array_provide(ceed, level->length, unit, &smoother->defect));
  CeedCall(array_provide(ceed, level->length, unit, &smoother->solution));
  CeedCall(array_provide(ceed, level->length, unit, &smoother->step));
  return sparse_exists(&level->op.matrix) ? array_provide(ceed, level->length, unit, &smoother->spare_step) : CEED_ERROR_SUCCESS;
}

static bool diagonal_suits_single(const Smoother *smoother, bool is_finest) {
  const bool is_in_range = smoother->smallest >= min_single_diagonal && smoother->largest <= 1 / min_single_diagonal;

  return is_in_range && (!is_finest || smoother->largest <= max_single_contrast * smoother->smallest);
}

static int level_set_smoother(SumfactMultigrid multigrid, int number) {
  Level     *level       = &multigrid->levels[number];
  Smoother  *smoother    = &level->smoother;
  const bool is_coarsest = number == multigrid->num_levels - 1;
  double     lowest, highest;

  CeedCall(level_invert_diagonal(multigrid, level));
  if (multigrid->is_single && !diagonal_suits_single(smoother, number == 0)) {
    snprintf(multigrid->reason, REASON_SIZE, "the diagonal of level %d runs from %.1e to %.1e", number, smoother->smallest,
             smoother->largest);
    return CEED_ERROR_SUCCESS;
  }
  if (sparse_exists(&smoother->solve.matrix)) return CEED_ERROR_SUCCESS;
  CeedCall(level_estimate_spectrum(multigrid, level, is_coarsest, &lowest, &highest));
  // The eigenvalues of D^-1 A have the mean 1.
  if (multigrid->is_single && !(highest > 0.5)) {
    snprintf(multigrid->reason, REASON_SIZE, "the data of level %d leaves the range of a float", number);
    return CEED_ERROR_SUCCESS;
  }
  CeedCheck(isfinite(highest), multigrid->object.ceed, CEED_ERROR_MINOR, "The operator of multigrid level %d gives a NaN or an infinity",
            number);
  const double max_root = MAX_COARSEST_STEPS / coarsest_steps_per_root;

  smoother->highest = safety * fmax(highest, 1);
  smoother->lowest =
      is_coarsest ? fmax(lowest, smoother->highest / (max_root * max_root)) : smoother->highest / smoothing_range(multigrid->degree);
  smoother->num_steps = is_coarsest ? (int)ceil(coarsest_steps_per_root * sqrt(smoother->highest / smoother->lowest)) : multigrid->degree;
  return CEED_ERROR_SUCCESS;
}

// The energy of some noise on a level, with `noise` and `image` as workspace in that precision.
static int level_noise_energy(Ceed ceed, const Level *level, bool is_single, void *noise, void *image, CeedScalar *energy) {
  CeedCall(formula_run(ceed, (Formula){FORMULA_noise, is_single, level->length, .arrays = {noise, image}}));
  CeedCall(map_apply(ceed, &level->op, is_single, noise, image, false));
  return formula_sum(ceed, (Formula){FORMULA_dot, is_single, level->length, .arrays = {noise, image}}, energy);
}

// Compares the finest operator with its twin. `work` has twice the level's length.
static int finest_compare(SumfactMultigrid multigrid, CeedScalar *work) {
  Ceed            ceed     = multigrid->object.ceed;
  const Level    *level    = &multigrid->levels[0];
  const Smoother *smoother = &level->smoother;
  CeedScalar     *image    = work + level->length;
  CeedScalar      exact, rounded;

  CeedCall(array_fill(ceed, image, level->length, (CeedScalar)smoother->largest));
  CeedCall(formula_run(ceed, (Formula){FORMULA_narrow, true, level->length, .arrays = {smoother->defect, image}}));
  CeedCall(level_noise_energy(ceed, level, false, work, image, &exact));
  CeedCall(level_noise_energy(ceed, level, true, smoother->step, smoother->defect, &rounded));
  if (!(fabs(rounded - exact) <= max_single_error * fabs(exact)))
    snprintf(multigrid->reason, REASON_SIZE, "rounding its passive inputs changes the operator by %.1e", fabs(rounded / exact - 1));
  return CEED_ERROR_SUCCESS;
}

static int finest_check_rounding(SumfactMultigrid multigrid) {
  Ceed         ceed  = multigrid->object.ceed;
  const Level *level = &multigrid->levels[0];
  CeedScalar  *work;

  if (!level->op.single || !single_interpolates_passive(level->op.single)) return CEED_ERROR_SUCCESS;
  CeedCall(scratch_take(ceed, 2 * level->length, &work));
  const int error = finest_compare(multigrid, work);

  scratch_return(ceed, work);
  return error;
}

// With entries of b near the root of the diagonal, those of x are near its reciprocal, and both are as far from overflow as they can be.
static int magnitudes_set(SumfactMultigrid multigrid) {
  const Level     *finest        = &multigrid->levels[0];
  const double     diagonal      = sqrt(finest->smoother.smallest) * sqrt(finest->smoother.largest);
  const CeedScalar magnitudes[2] = {0, (CeedScalar)(sqrt(diagonal) * (double)finest->length)};

  return array_upload(multigrid->object.ceed, magnitudes, 2, sizeof(CeedScalar), &multigrid->magnitudes);
}

// Stops as soon as single precision is declined.
static int levels_set_up(SumfactMultigrid multigrid, CeedOperator companion) {
  const int num_levels = multigrid->num_levels;
  Level    *coarsest   = &multigrid->levels[num_levels - 1];

  level_drop_matrices(multigrid->object.ceed, coarsest);
  CeedCall(levels_compile(multigrid, companion));
  if (multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  CeedCall(multigrid_constrain(multigrid));
  CeedCall(coarsest_make_matrices(multigrid->object.ceed, coarsest));
  single_copies_expire(multigrid->copies);
  for (int i = 0; i < num_levels && !multigrid_is_declined(multigrid); i++) CeedCall(level_load(multigrid, &multigrid->levels[i]));
  for (int i = 0; i < num_levels && !multigrid_is_declined(multigrid); i++) CeedCall(level_set_smoother(multigrid, i));
  if (multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  CeedCall(finest_check_rounding(multigrid));
  return magnitudes_set(multigrid);
}

static int multigrid_set_up(SumfactMultigrid multigrid, CeedOperator companion) {
  multigrid->is_ready  = false;
  multigrid->is_single = sizeof(CeedScalar) > sizeof(float) && multigrid->precision == CEED_SCALAR_FP32 && !multigrid->reason[0];
  multigrid_forget_recordings(multigrid);
  int error = levels_set_up(multigrid, companion);

  if (!error && multigrid_is_declined(multigrid)) {
    multigrid_unload(multigrid);
    multigrid->is_single = false;
    error                = levels_set_up(multigrid, companion);
  }
  if (error) multigrid_reset(multigrid);
  multigrid->is_ready = !error;
  return error;
}

int multigrid_prepare(SumfactMultigrid multigrid, CeedOperator companion) {
  return multigrid->is_ready ? CEED_ERROR_SUCCESS : multigrid_set_up(multigrid, companion);
}

int SumfactMultigridUpdate(SumfactMultigrid multigrid) {
  REQUIRE(multigrid);
  return multigrid_set_up(multigrid, NULL);
}
