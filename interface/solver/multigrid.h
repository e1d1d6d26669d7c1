// The multigrid object and its levels.
#pragma once

#include "interface/solver/constraints.h"
#include "interface/solver/map.h"

enum { MAX_LEVELS = 32 };

// What a level gets when the multigrid is set up. Its arrays are in the cycle's precision; jit-source/solver/smoothing.h describes them.
typedef struct {
  void    *defect, *solution, *inverse_diagonal;
  void    *step, *spare_step;  // the second is there if a step is one formula on the rows of a matrix
  CeedSize block_size, block_stride;
  double   smallest, largest;  // entries of the diagonal
  double   lowest, highest;    // the eigenvalues of D^-1 A that the smoother damps
  int      num_steps;
  // On a small coarsest level, this takes the defect to the solution, and there is no smoother.
  LinearMap solve;
} Smoother;

typedef struct {
  CeedSize    length;
  LinearMap   op;
  LinearMap   prolongation, restriction;  // to and from the level above
  Constraints constraints;
  bool        knows_constraints;  // they are derived when first needed
  bool        keeps_export;       // the matrix of `op` is the one that the caller was shown, from which the levels below were made
  Smoother    smoother;
} Level;

struct SumfactMultigrid_private {
  struct CeedObject_private object;
  SumfactSmoother           smoother;
  CeedInt                   degree;
  CeedScalarType            precision;  // as asked for
  int                       num_levels;
  Level                     levels[MAX_LEVELS];  // finest first

  // The set-up.
  bool        is_ready, is_single;
  char        reason[REASON_SIZE];  // why the cycle is not in single precision
  SingleCopy *copies;
  CeedScalar *magnitudes;     // in the backend's memory: the sum of |b|, and the sum that the cycle scales b to
  Recording  *recordings[2];  // of the two halves of a cycle

  // The cycle that is under way: its b, and the sum of |b|.
  const CeedScalar *load, *load_magnitude;

  // What the caller has been shown.
  SumfactMultigridInfo info;
  Sparse               exported;
  SumfactSparseMatrix  exported_view;
};

// Derives the constraints of every level that does not know them.
int multigrid_constrain(SumfactMultigrid multigrid);
// Drops the set-up, before a change of the levels or the settings.
void multigrid_reset(SumfactMultigrid multigrid);
// Lets every level that runs on an exported matrix go back to its operator, which drops the set-up if there is one.
void multigrid_drop_exports(SumfactMultigrid multigrid);
// Sets the multigrid up, unless it is. The kernel of `companion`, which may be NULL, is compiled beside its own.
int multigrid_prepare(SumfactMultigrid multigrid, CeedOperator companion);

// Assembles a level's operator without the rows and columns of its constraints, but perhaps with their diagonal entries.
int level_assemble(Ceed ceed, const Level *level, bool keeps_diagonal, Sparse *sparse);

// A smoothing formula with the level's arrays and sizes, for the caller to give its numbers.
Formula level_formula(SumfactMultigrid multigrid, const Level *level, bool is_first);

// Queues one cycle of a multigrid that is set up. `b` is zero at the constrained unknowns, and may be `x`. `magnitude` holds the sum of
// |b|, or is NULL if that is not known. `product`, unless it is NULL, gets the sum of b x. All are in the backend's memory.
int cycle_run(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x, const CeedScalar *magnitude, CeedScalar *product);
// Gives that sum from the first half of a cycle, which must be symmetric. If x is wanted after all, `cycle_ascend` must come next.
int cycle_measure(SumfactMultigrid multigrid, const CeedScalar *b, CeedScalar *x, CeedScalar *product);
int cycle_ascend(SumfactMultigrid multigrid, CeedScalar *x, CeedScalar *product);
