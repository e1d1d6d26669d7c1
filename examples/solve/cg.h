/// @file
/// Preconditioned conjugate gradients. Vectors stay on the device: an iteration brings four scalars to the host.
#ifndef SOLVE_CG_H
#define SOLVE_CG_H

#include "examples/solve/multigrid.h"

typedef struct {
  const Level *level;
  CeedVector   direction;
  CeedVector   image;               ///< the preconditioned residual, then the operator times the direction
  CeedOperator column_sums;         ///< of the active vector times `image`
  CeedVector   positive, negative;  ///< its outputs
} Cg;

/// Also runs each kernel once, so that a timed solve compiles nothing.
Cg   cg_create(const Level *level);
void cg_destroy(Cg *cg);

/// Improves `u`, whose residual is given and is updated, and returns the number of iterations. Ends the program if it does not converge.
int cg_solve(const Cg *cg, const Options *options, CeedVector u, CeedVector residual);

#endif
