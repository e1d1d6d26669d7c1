/// @file
/// The operator and its preconditioner. Multigrid halves the degree down to 1, and then the mesh.
#ifndef SOLVE_MULTIGRID_H
#define SOLVE_MULTIGRID_H

#include "examples/solve/options.h"
#include "examples/solve/space.h"

typedef struct Level Level;

struct Level {
  Space        space;
  CeedOperator op;
  CeedVector   inverse_diagonal;  ///< zero at fixed unknowns; one elsewhere if there is no preconditioner
  // The rest is for multigrid.
  Level       *coarser;
  CeedOperator to_coarser, from_coarser;
  CeedVector   load, solution;  ///< of a level that is not the finest
  CeedVector   residual, step, scaled;
  double       lowest, highest;  ///< the part of the spectrum that the smoother damps
  int          num_steps;        ///< of the smoother
};

/// Returns the finest level, which is the only one unless the preconditioner is multigrid.
Level *level_create(Ceed ceed, const Options *options, Mesh mesh);
void   level_destroy(Level *level);
int    level_count(const Level *level);

/// Approximates the solution for `load`, by a symmetric positive definite map. Nothing waits for the device.
/// Fixed unknowns are ignored in `load`, and are zero in `solution`.
void level_precondition(const Level *level, CeedVector load, CeedVector solution);

#endif
