// The checks that keep a cycle in double precision where floats would spoil it.
#include <math.h>

#include "interface/solver/setup.h"

// A float has seven digits, so a stiff part that floats in a soft one is lost if their diagonals differ by more.
static const double max_single_contrast = 1e7;
// Diagonals between this and its reciprocal leave room, in the range of a float, for the stored data and for small residuals.
static const double min_single_diagonal = 1e-27;
// By how much the energy of noise may differ between the precisions.
static const double max_single_error = 1e-3;

void precision_check_diagonal(SumfactMultigrid multigrid, int number) {
  const double smallest = multigrid->levels[number].smoother.smallest, largest = multigrid->levels[number].smoother.largest;
  const bool   is_in_range = smallest >= min_single_diagonal && largest <= 1 / min_single_diagonal;
  const bool   is_even     = number > 0 || largest <= max_single_contrast * smallest;

  if (!multigrid->is_single || (is_in_range && is_even)) return;
  snprintf(multigrid->reason, REASON_SIZE, "the diagonal of level %d runs from %.1e to %.1e", number, smallest, largest);
}

// The eigenvalues of D^-1 A have the mean 1, and D was computed in double precision.
void precision_check_spectrum(SumfactMultigrid multigrid, int number, double highest) {
  if (!multigrid->is_single || highest > 0.5) return;
  snprintf(multigrid->reason, REASON_SIZE, "the data of level %d leaves the range of a float", number);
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

int precision_check_rounding(SumfactMultigrid multigrid) {
  Ceed         ceed  = multigrid->object.ceed;
  const Level *level = &multigrid->levels[0];
  CeedScalar  *work;

  if (!level->op.single || !single_interpolates_passive(level->op.single)) return CEED_ERROR_SUCCESS;
  CeedCall(scratch_take(ceed, 2 * level->length, &work));
  const int error = finest_compare(multigrid, work);

  scratch_return(ceed, work);
  return error;
}
