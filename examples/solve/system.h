/// @file
/// The linear system on one mesh, and its solver.
#ifndef SOLVE_SYSTEM_H
#define SOLVE_SYSTEM_H

#include <sumfact-solvers.h>

#include "examples/solve/geometry.h"
#include "examples/solve/options.h"

typedef struct {
  Space         space;
  Geometry      geometry;
  CeedSize      num_fixed;
  CeedInt      *fixed;  ///< the unknowns with a Dirichlet condition
  CeedOperator  op;
  CeedVector    load, u;
  SumfactSolver solver;
  int           num_levels;
} System;

/// Does all of the set-up, and waits for the device.
System system_create(Ceed ceed, const Options *options, Mesh mesh);
void   system_destroy(System *system);

/// Sets `u` to the solution, and returns the number of iterations. Ends the program if it does not converge.
int system_solve(const System *system, const Options *options);

#endif
