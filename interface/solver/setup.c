// Setting a multigrid up, and taking that down again.
#include "interface/solver/setup.h"

#include <math.h>

// The estimate of the highest eigenvalue is from below, and the smoother amplifies whatever lies much beyond its range.
static const double safety = 1.05;
// The smoother damps the eigenvalues down to the highest divided by this. Fitted to the iterations of examples/solve.
static double smoothing_range(int degree) { return 4. * (degree + 1); }
// On the coarsest level it covers the whole spectrum. This many steps for each root of the condition number leave a hundredth of the error.
// With fewer, the iterations are as many, but they leave a smooth error, which the residual hardly shows.
static const double coarsest_steps_per_root = 2.5;
enum { MAX_COARSEST_STEPS = 200 };

static void map_unload(Ceed ceed, LinearMap *map) {
  single_release(ceed, &map->single);
  sparse_unload(ceed, &map->matrix);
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

void multigrid_drop_exports(SumfactMultigrid multigrid) {
  for (Level *level = multigrid->levels; level < multigrid->levels + multigrid->num_levels; level++) {
    if (!level->keeps_export) continue;
    level->keeps_export = false;
    multigrid_reset(multigrid);
  }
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
  // The two steps change places, which the formulas at the ends of a replayed cycle would not follow.
  const bool is_at_ends = level == multigrid->levels && multigrid->num_levels > 1;

  return sparse_exists(&level->op.matrix) && !is_at_ends ? array_provide(ceed, level->length, unit, &smoother->spare_step)
                                                         : CEED_ERROR_SUCCESS;
}

static void smoother_set_range(Smoother *smoother, int degree, bool is_coarsest, double lowest, double highest) {
  const double max_root = MAX_COARSEST_STEPS / coarsest_steps_per_root;

  smoother->highest = safety * fmax(highest, 1);
  if (is_coarsest) {
    smoother->lowest    = fmax(lowest, smoother->highest / (max_root * max_root));
    smoother->num_steps = (int)ceil(coarsest_steps_per_root * sqrt(smoother->highest / smoother->lowest));
  } else {
    smoother->lowest    = smoother->highest / smoothing_range(degree);
    smoother->num_steps = degree;
  }
}

static int level_set_smoother(SumfactMultigrid multigrid, int number) {
  Level     *level       = &multigrid->levels[number];
  const bool is_coarsest = number == multigrid->num_levels - 1;
  double     lowest, highest;

  CeedCall(level_invert_diagonal(multigrid, level));
  precision_check_diagonal(multigrid, number);
  if (multigrid_is_declined(multigrid) || sparse_exists(&level->smoother.solve.matrix)) return CEED_ERROR_SUCCESS;
  CeedCall(level_estimate_spectrum(multigrid, level, is_coarsest, &lowest, &highest));
  precision_check_spectrum(multigrid, number, highest);
  if (multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
  CeedCheck(isfinite(highest), multigrid->object.ceed, CEED_ERROR_MINOR, "The operator of multigrid level %d gives a NaN or an infinity",
            number);
  smoother_set_range(&level->smoother, multigrid->degree, is_coarsest, lowest, highest);
  return CEED_ERROR_SUCCESS;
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
  CeedCall(precision_check_rounding(multigrid));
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
  // The first set-up belongs with the export. A later one is for a new state.
  if (multigrid->is_ready) multigrid_drop_exports(multigrid);
  return multigrid_set_up(multigrid, NULL);
}
