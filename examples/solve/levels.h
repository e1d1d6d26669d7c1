/// @file
/// The levels of the multigrid. They halve the degree down to 1, and then the mesh.
#ifndef SOLVE_LEVELS_H
#define SOLVE_LEVELS_H

#include <sumfact-solvers.h>

#include "examples/solve/geometry.h"

/// Adds all coarser levels to a multigrid whose coarsest level is on `space`, and returns their number.
int levels_add(SumfactMultigrid multigrid, const Space *space, const Geometry *geometry, bool is_poisson);

#endif
