// The inverse of a level's diagonal or point blocks.
#include <math.h>

#include "interface/operator/operator.h"
#include "interface/solver/setup.h"

// Finds how the components of a node lie in the level's vectors. A level that is not smoothed by blocks has blocks of one.
static int blocks_describe(SumfactMultigrid multigrid, Level *level) {
  Ceed                ceed     = multigrid->object.ceed;
  Smoother           *smoother = &level->smoother;
  CeedElemRestriction restriction;
  Leaves              leaves;

  smoother->block_size = 1;
  if (multigrid->smoother != SUMFACT_SMOOTHER_POINT_BLOCKS || sparse_exists(&level->op.matrix)) return CEED_ERROR_SUCCESS;
  CeedCall(operator_leaves(level->op.op, &leaves));
  CeedCall(CeedOperatorGetActiveElemRestriction(leaves.items[0], &restriction));
  const CeedSize size = restriction->num_comp, stride = restriction->comp_stride;
  const bool     fills_vector = stride == 1 ? level->length % size == 0 : level->length == size * stride;

  object_destroy(&restriction);
  CeedCheck(size <= SF_MAX_BLOCK_SIZE, ceed, CEED_ERROR_UNSUPPORTED, "Point blocks have at most %d components, not %td", SF_MAX_BLOCK_SIZE,
            size);
  CeedCheck(size == 1 || fills_vector, ceed, CEED_ERROR_UNSUPPORTED,
            "Point blocks need components that are adjacent, or that each fill a part of the vector; here %td components lie %td apart in "
            "a vector of %td",
            size, stride, level->length);
  smoother->block_size   = size;
  smoother->block_stride = stride;
  return CEED_ERROR_SUCCESS;
}

static int entries_assemble(const Level *level, CeedVector entries) {
  if (sparse_exists(&level->op.matrix)) return sparse_diagonal(&level->op.matrix, entries);
  if (level->smoother.block_size == 1) return CeedOperatorLinearAssembleDiagonal(level->op.op, entries, CEED_REQUEST_ORDERED);
  return CeedOperatorLinearAssemblePointBlockDiagonal(level->op.op, entries, CEED_REQUEST_ORDERED);
}

// Inverts `entries` into `inverse`, and counts the unknowns that it leaves out. `mask` is workspace, of the level's length.
static int entries_invert(Ceed ceed, const Level *level, CeedScalar *entries, CeedScalar *mask, CeedScalar *inverse,
                          CeedScalar *num_left_out) {
  const Smoother *smoother = &level->smoother;
  Formula         formula  = {FORMULA_invert, .count = level->length, .sizes = {smoother->block_size, smoother->block_stride},
                              .arrays = {inverse, entries, mask}};

  if (smoother->block_size > 1) {
    formula.name = FORMULA_invert_blocks;
    CeedCall(array_fill(ceed, mask, level->length, 1));
  }
  CeedCall(constraints_clear(ceed, &level->constraints, smoother->block_size > 1 ? mask : entries));
  return formula_sum(ceed, formula, num_left_out);
}

static int array_largest(Ceed ceed, const CeedScalar *array, CeedSize count, CeedScalar *largest) {
  *largest = 0;
  return count ? ceed->backend->vector_norm(ceed, CEED_NORM_MAX, array, count, largest) : CEED_ERROR_SUCCESS;
}

static int smoother_fill(SumfactMultigrid multigrid, Level *level, CeedScalar *entries, CeedScalar *inverse) {
  Ceed           ceed     = multigrid->object.ceed;
  Smoother      *smoother = &level->smoother;
  const CeedSize count    = level->length * smoother->block_size;
  const int      number   = (int)(level - multigrid->levels);
  CeedScalar     num_left_out, largest, largest_inverse;

  CeedCall(entries_invert(ceed, level, entries, inverse + count, inverse, &num_left_out));
  CeedCall(array_largest(ceed, entries, count, &largest));
  CeedCall(array_largest(ceed, inverse, count, &largest_inverse));
  CeedCheck(isfinite(largest), ceed, CEED_ERROR_MINOR, "The diagonal of multigrid level %d is not finite: it holds %s", number,
            isnan(largest) ? "a NaN" : "an infinity");
  CeedCheck(number > 0 || num_left_out <= (CeedScalar)level->constraints.count, ceed, CEED_ERROR_INCOMPATIBLE,
            "Multigrid needs a positive definite operator, but the diagonal is not positive at %.0f of the free unknowns: the operator is "
            "indefinite, a cell is inverted (det J < 0), or no element reaches them",
            (double)num_left_out - (double)level->constraints.count);
  smoother->largest  = largest_inverse > 0 ? largest : 1;
  smoother->smallest = largest_inverse > 0 ? 1 / largest_inverse : 1;
  CeedCall(array_provide(ceed, count, real_size(multigrid->is_single), &smoother->inverse_diagonal));
  return formula_run(ceed, (Formula){FORMULA_narrow, multigrid->is_single, count, .arrays = {smoother->inverse_diagonal, inverse}});
}

int level_invert_diagonal(SumfactMultigrid multigrid, Level *level) {
  Ceed        ceed    = multigrid->object.ceed;
  CeedVector  entries = NULL;
  CeedScalar *values, *inverse = NULL;

  CeedCall(blocks_describe(multigrid, level));
  const CeedSize count     = level->length * level->smoother.block_size;
  const CeedSize mask_size = level->smoother.block_size > 1 ? level->length : 0;
  int            error     = CeedVectorCreate(ceed, count, &entries);

  if (!error) error = entries_assemble(level, entries);
  if (!error) error = scratch_take(ceed, count + mask_size, &inverse);
  if (!error) error = CeedVectorGetArray(entries, ceed->backend->mem_type, &values);
  if (!error) {
    error = smoother_fill(multigrid, level, values, inverse);
    CeedVectorRestoreArray(entries, &values);
  }
  scratch_return(ceed, inverse);
  object_destroy(&entries);
  return error;
}
