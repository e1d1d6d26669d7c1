// The steps of a multigrid's set-up.
//
// It starts in single precision if that is wanted. Any step may decline that by giving a `reason`, and the set-up then starts again in
// double.
#pragma once

#include "interface/solver/multigrid.h"

static inline bool multigrid_is_declined(SumfactMultigrid multigrid) { return multigrid->is_single && multigrid->reason[0]; }

// Compiles the kernels of all levels, with that of `companion` unless it is NULL.
int levels_compile(SumfactMultigrid multigrid, CeedOperator companion);

// Whether the coarsest level, which has an operator, is better assembled.
int coarsest_wants_matrix(const Level *level, bool *wants_matrix);
// Assembles it if so, and inverts it if it is small.
int coarsest_make_matrices(Ceed ceed, Level *level);
// Drops those two matrices, if the level has them.
void level_drop_matrices(Ceed ceed, Level *level);

// Sets the smoother's `inverse_diagonal` and the members that describe it. Only the finest level must be definite: on the others, an
// unknown with no positive diagonal entry stays zero.
int level_invert_diagonal(SumfactMultigrid multigrid, Level *level);
// Estimates the extreme eigenvalues of D^-1 A, from within. The lowest is only of use if it is asked for. Uses the level's arrays.
int level_estimate_spectrum(SumfactMultigrid multigrid, Level *level, bool wants_lowest, double *lowest, double *highest);

// These may decline single precision.
void precision_check_diagonal(SumfactMultigrid multigrid, int number);
void precision_check_spectrum(SumfactMultigrid multigrid, int number, double highest);
int  precision_check_rounding(SumfactMultigrid multigrid);
