// A multigrid's life, its settings and its levels.
#include "interface/solver/multigrid.h"

#include <stdlib.h>

#include "interface/operator/operator.h"

enum { DEFAULT_DEGREE = 3, MAX_DEGREE = 32 };
// A matrix with this many entries in a row or fewer, as those of degree 1 have, is faster than its operator.
enum { MAX_FAST_ROW = 32 };

static void level_release(Ceed ceed, Level *level) {
  map_release(ceed, &level->op);
  map_release(ceed, &level->prolongation);
  map_release(ceed, &level->restriction);
  constraints_release(ceed, &level->constraints);
  *level = (Level){0};
}

static void levels_truncate(SumfactMultigrid multigrid, int num_levels) {
  multigrid_drop_exports(multigrid);
  multigrid_reset(multigrid);
  while (multigrid->num_levels > num_levels) level_release(multigrid->object.ceed, &multigrid->levels[--multigrid->num_levels]);
}

static void multigrid_release(CeedObject object) { levels_truncate((SumfactMultigrid)object, 0); }

static const ObjectKind multigrid_kind = {.name = "SumfactMultigrid", .release = multigrid_release};

static int level_set_operator(Ceed ceed, CeedOperator op, Level *level) {
  CeedCall(operator_square_length(op, "level's operator", &level->length));
  return map_create(ceed, op, level->length, level->length, "level's operator", &level->op);
}

int SumfactMultigridCreate(CeedOperator op, CeedSize num_constrained, const CeedInt *constrained, SumfactMultigrid *multigrid) {
  SumfactMultigrid created;

  REQUIRE(op, multigrid);
  Ceed ceed = op->object.ceed;

  CeedCall(object_create(ceed, &multigrid_kind, sizeof *created, &created));
  Level *finest = &created->levels[0];

  created->degree           = DEFAULT_DEGREE;
  created->precision        = CEED_SCALAR_FP32;
  created->num_levels       = 1;
  finest->knows_constraints = true;
  int error                 = level_set_operator(ceed, op, finest);

  if (!error) error = constraints_create(ceed, finest->length, num_constrained, constrained, &finest->constraints);
  return object_deliver(created, error, multigrid);
}

int SumfactMultigridDestroy(SumfactMultigrid *multigrid) { return object_destroy(multigrid); }

int SumfactMultigridSetSmoother(SumfactMultigrid multigrid, SumfactSmoother smoother, CeedInt degree) {
  REQUIRE(multigrid);
  Ceed ceed = multigrid->object.ceed;

  CeedCheck(smoother == SUMFACT_SMOOTHER_DIAGONAL || smoother == SUMFACT_SMOOTHER_POINT_BLOCKS, ceed, CEED_ERROR_MINOR,
            "Invalid SumfactSmoother %d", (int)smoother);
  CeedCheck(degree >= 1 && degree <= MAX_DEGREE, ceed, CEED_ERROR_DIMENSION, "The smoother's degree must be from 1 to %d, not %d",
            MAX_DEGREE, degree);
  multigrid_drop_exports(multigrid);
  multigrid_reset(multigrid);
  multigrid->smoother = smoother;
  multigrid->degree   = degree;
  return CEED_ERROR_SUCCESS;
}

int SumfactMultigridSetPrecision(SumfactMultigrid multigrid, CeedScalarType precision) {
  REQUIRE(multigrid);
  CeedCheck(precision == CEED_SCALAR_FP32 || precision == CEED_SCALAR_FP64, multigrid->object.ceed, CEED_ERROR_MINOR,
            "Invalid CeedScalarType %d", (int)precision);
  multigrid_reset(multigrid);
  multigrid->precision = precision;
  return CEED_ERROR_SUCCESS;
}

static Level *multigrid_coarsest(SumfactMultigrid multigrid) { return &multigrid->levels[multigrid->num_levels - 1]; }

// Adds a level that was built with the outcome `error`, or else releases it.
static int level_append(SumfactMultigrid multigrid, Level *level, int error) {
  Ceed ceed = multigrid->object.ceed;

  if (!error && multigrid->num_levels == MAX_LEVELS)
    error = CeedError(ceed, CEED_ERROR_UNSUPPORTED, "A multigrid has at most %d levels", MAX_LEVELS);
  if (error) {
    level_release(ceed, level);
    return error;
  }
  multigrid_reset(multigrid);
  multigrid->levels[multigrid->num_levels++] = *level;
  return CEED_ERROR_SUCCESS;
}

int SumfactMultigridAddOperator(SumfactMultigrid multigrid, CeedOperator op, CeedOperator prolongation, CeedOperator restriction) {
  CeedOperator transpose = NULL;
  Level        level     = {0};

  REQUIRE(multigrid, op, prolongation);
  Ceed           ceed        = multigrid->object.ceed;
  const CeedSize fine_length = multigrid_coarsest(multigrid)->length;
  int            error       = level_set_operator(ceed, op, &level);

  if (!error) error = map_create(ceed, prolongation, fine_length, level.length, "prolongation", &level.prolongation);
  if (!error && !restriction) error = SumfactOperatorCreateTranspose(prolongation, &transpose);
  if (!error) error = map_create(ceed, restriction ? restriction : transpose, level.length, fine_length, "restriction", &level.restriction);
  object_destroy(&transpose);
  return level_append(multigrid, &level, error);
}

static int coarsest_require_operator(SumfactMultigrid multigrid) {
  CeedCheck(multigrid_coarsest(multigrid)->op.op, multigrid->object.ceed, CEED_ERROR_INCOMPATIBLE,
            "The coarsest level, number %d, is a sparse matrix and has no operator", multigrid->num_levels - 1);
  return CEED_ERROR_SUCCESS;
}

int SumfactMultigridAddBasis(SumfactMultigrid multigrid, CeedElemRestriction restriction, CeedBasis basis) {
  CeedOperator coarse = NULL, to_fine = NULL, to_coarse = NULL;
  CeedVector   ones = NULL;

  REQUIRE(multigrid, restriction, basis);
  CeedCall(coarsest_require_operator(multigrid));
  const Level *fine  = multigrid_coarsest(multigrid);
  int          error = CeedVectorCreate(multigrid->object.ceed, fine->length, &ones);

  if (!error) error = CeedVectorSetValue(ones, 1);
  if (!error) error = CeedOperatorMultigridLevelCreate(fine->op.op, ones, restriction, basis, &coarse, &to_fine, &to_coarse);
  if (!error) error = SumfactMultigridAddOperator(multigrid, coarse, to_fine, to_coarse);
  object_destroy(&ones);
  object_destroy(&coarse);
  object_destroy(&to_fine);
  object_destroy(&to_coarse);
  return error;
}

// If the caller has just been shown the matrix of the coarsest level, that level can run on it at no further cost.
static void coarsest_keep_export(SumfactMultigrid multigrid) {
  Level *level    = multigrid_coarsest(multigrid);
  Sparse exported = multigrid->exported;

  if (!sparse_exists(&exported) || multigrid->smoother != SUMFACT_SMOOTHER_DIAGONAL) return;
  if (exported.starts[exported.num_rows] > MAX_FAST_ROW * level->length) return;
  multigrid->exported = (Sparse){0};
  multigrid_reset(multigrid);
  level->op.matrix    = exported;
  level->keeps_export = true;
}

int SumfactMultigridAddMatrix(SumfactMultigrid multigrid, const SumfactSparseMatrix *matrix, const SumfactSparseMatrix *prolongation,
                              const SumfactSparseMatrix *restriction) {
  bool *is_constrained;

  REQUIRE(multigrid, matrix, prolongation);
  Ceed         ceed  = multigrid->object.ceed;
  const Level *fine  = multigrid_coarsest(multigrid);
  Level        level = {.length = matrix->num_rows, .knows_constraints = true};

  CeedCall(sparse_check(ceed, matrix, level.length, level.length, "matrix"));
  CeedCall(sparse_check(ceed, prolongation, fine->length, level.length, "prolongation"));
  if (restriction) CeedCall(sparse_check(ceed, restriction, level.length, fine->length, "restriction"));
  CeedCall(multigrid_constrain(multigrid));
  CeedCall(constraints_flag(ceed, &fine->constraints, fine->length, &is_constrained));
  int error = sparse_import(ceed, matrix, false, NULL, NULL, &level.op.matrix);

  if (!error) error = sparse_import(ceed, prolongation, false, is_constrained, NULL, &level.prolongation.matrix);
  if (!error)
    error = sparse_import(ceed, restriction ? restriction : prolongation, !restriction, NULL, is_constrained, &level.restriction.matrix);
  free(is_constrained);
  if (!error && multigrid->num_levels < MAX_LEVELS) coarsest_keep_export(multigrid);
  return level_append(multigrid, &level, error);
}

int SumfactMultigridTruncate(SumfactMultigrid multigrid, CeedInt num_levels) {
  REQUIRE(multigrid);
  CeedCheck(num_levels >= 1 && num_levels <= multigrid->num_levels, multigrid->object.ceed, CEED_ERROR_DIMENSION,
            "Cannot keep %d levels of a multigrid that has %d", num_levels, multigrid->num_levels);
  levels_truncate(multigrid, num_levels);
  return CEED_ERROR_SUCCESS;
}

int multigrid_constrain(SumfactMultigrid multigrid) {
  Ceed ceed = multigrid->object.ceed;

  for (Level *level = multigrid->levels; level <= multigrid_coarsest(multigrid); level++) {
    if (level->knows_constraints) continue;
    constraints_release(ceed, &level->constraints);
    CeedCall(constraints_coarsen(ceed, &level[-1].constraints, level->restriction.op, &level->constraints));
    level->knows_constraints = true;
  }
  return CEED_ERROR_SUCCESS;
}

static int coarsest_export(SumfactMultigrid multigrid) {
  Ceed    ceed   = multigrid->object.ceed;
  Sparse *sparse = &multigrid->exported;

  sparse_release(ceed, sparse);
  CeedCall(level_assemble(ceed, multigrid_coarsest(multigrid), true, sparse));
  multigrid->exported_view = (SumfactSparseMatrix){sparse->num_rows, sparse->num_columns, sparse->starts, sparse->columns, sparse->values};
  return CEED_ERROR_SUCCESS;
}

int SumfactMultigridGetCoarsest(SumfactMultigrid multigrid, const SumfactSparseMatrix **matrix, CeedSize *num_constrained,
                                const CeedInt **constrained) {
  REQUIRE(multigrid, num_constrained, constrained);
  CeedCall(coarsest_require_operator(multigrid));
  CeedCall(multigrid_constrain(multigrid));
  if (matrix) {
    CeedCall(coarsest_export(multigrid));
    *matrix = &multigrid->exported_view;
  }
  *num_constrained = multigrid_coarsest(multigrid)->constraints.count;
  *constrained     = multigrid_coarsest(multigrid)->constraints.indices;
  return CEED_ERROR_SUCCESS;
}

int SumfactMultigridGetInfo(SumfactMultigrid multigrid, const SumfactMultigridInfo **info) {
  REQUIRE(multigrid, info);
  CeedCall(multigrid_prepare(multigrid, NULL));
  multigrid->info = (SumfactMultigridInfo){.num_levels = multigrid->num_levels,
                                           .precision  = multigrid->is_single ? CEED_SCALAR_FP32 : CEED_SCALAR_TYPE,
                                           .reason     = multigrid->reason};
  *info           = &multigrid->info;
  return CEED_ERROR_SUCCESS;
}
