// Compiles all that a multigrid's set-up and its cycle will run, side by side.
#include "interface/core/relay.h"
#include "interface/operator/lowering.h"
#include "interface/solver/setup.h"

// Lists the kernel that the cycle applies a map with, if it is an operator.
static int map_list_offers(SumfactMultigrid multigrid, LinearMap *map, Offers *offers) {
  if (!map->op || sparse_exists(&map->matrix) || multigrid_is_declined(multigrid)) return CEED_ERROR_SUCCESS;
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
  return level->keeps_export ? CEED_ERROR_SUCCESS : operator_list_offers(level->op.op, wants_matrix ? TASK_MATRIX : diagonal, offers);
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

int levels_compile(SumfactMultigrid multigrid, CeedOperator companion) {
  Compilation compilation = {multigrid, {0}};

  CeedCall(array_upload(multigrid->object.ceed, (CeedScalar[]){0, 0}, 2, sizeof(CeedScalar), &multigrid->magnitudes));
  if (companion) CeedCall(operator_list_offers(companion, TASK_APPLY, &compilation.offers));
  for (int i = 0; i < multigrid->num_levels; i++) CeedCall(level_list_offers(multigrid, i, &compilation.offers));
  if (!multigrid_is_declined(multigrid)) relay_run(NUM_FORMULA_JOBS + compilation.offers.count, compilation_job, &compilation);
  return CEED_ERROR_SUCCESS;
}
