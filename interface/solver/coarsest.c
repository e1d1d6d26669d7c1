// The matrices of the coarsest level. A small level is bound by its launches, and as a sparse matrix it takes one for each step.
#include <stdlib.h>

#include "interface/solver/setup.h"

enum {
  // The coarsest level is inverted if it has this many free unknowns or fewer, which takes up to a tenth of a second.
  MAX_INVERTED = 512,
  // It is assembled if its elements' matrices have this many entries or fewer, which the host sorts in about that time ...
  MAX_ASSEMBLED = 1 << 22,
  // ... and, unless it is to be inverted, this many for each unknown. That admits solids of degree 1; above it the operator is faster.
  MAX_ASSEMBLED_PER_UNKNOWN = 300,
};

static bool level_is_small(const Level *level) { return level->length - level->constraints.count <= MAX_INVERTED; }

int level_assemble(Ceed ceed, const Level *level, bool keeps_diagonal, Sparse *sparse) {
  bool *is_constrained;

  CeedCall(constraints_flag(ceed, &level->constraints, level->length, &is_constrained));
  const int error = sparse_assemble(ceed, level->op.op, is_constrained, keeps_diagonal, sparse);

  free(is_constrained);
  return error;
}

int coarsest_wants_matrix(const Level *level, bool *wants_matrix) {
  CeedSize num_entries;

  CeedCall(CeedOperatorLinearAssembleGetNumEntries(level->op.op, &num_entries));
  const bool is_sparse = num_entries <= MAX_ASSEMBLED_PER_UNKNOWN * level->length;
  const bool is_cheap  = num_entries <= MAX_ASSEMBLED && level->length <= MAX_ASSEMBLED;

  *wants_matrix = is_cheap && (is_sparse || level_is_small(level));
  return CEED_ERROR_SUCCESS;
}

int coarsest_make_matrices(Ceed ceed, Level *level) {
  bool wants_matrix = false;

  if (level->op.op) CeedCall(coarsest_wants_matrix(level, &wants_matrix));
  if (wants_matrix) CeedCall(level_assemble(ceed, level, false, &level->op.matrix));
  if (!sparse_exists(&level->op.matrix) || !level_is_small(level)) return CEED_ERROR_SUCCESS;
  return sparse_invert_negated(ceed, &level->op.matrix, &level->smoother.solve.matrix);
}

void level_drop_matrices(Ceed ceed, Level *level) {
  if (level->op.op && !level->keeps_export) sparse_release(ceed, &level->op.matrix);
  map_release(ceed, &level->smoother.solve);
}
