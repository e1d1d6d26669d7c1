/// @file
/// Linear solvers that run on the operator's resource: Krylov methods and multigrid. Functions return 0 or a CEED_ERROR_ code, as those of
/// ceed.h do. Objects keep references to the operators and vectors that they are given, and copy arrays.
#ifndef SUMFACT_SOLVERS_H
#define SUMFACT_SOLVERS_H

#include <ceed.h>

// Vectors and operators

/// The sum of x[i] y[i]. The order of the sum is the same on every run.
CEED_EXTERN int SumfactVectorDot(CeedVector x, CeedVector y, CeedScalar *dot);

/// Creates the transpose of an operator that is linear in its active input. It stores the QFunction's matrix at every point, so later
/// changes to the stored data or the context of `op` do not reach it.
CEED_EXTERN int SumfactOperatorCreateTranspose(CeedOperator op, CeedOperator *transpose);

/// Creates the interpolation from a coarse space to a fine one that contains it, and its transpose. The mesh comes in `num_parts` parts,
/// such as its triangles and its quadrilaterals. In part i, element e of `coarse[i]` is a coarse cell and element e of `fine[i]` has the
/// fine nodes in that cell. The nodes of `interpolation[i]` are the former's, and its points are the latter's.
CEED_EXTERN int SumfactOperatorCreateTransfers(CeedInt num_parts, const CeedElemRestriction *fine, const CeedElemRestriction *coarse,
                                               const CeedBasis *interpolation, CeedOperator *prolongation, CeedOperator *restriction);

// Multigrid

/// A V-cycle with Chebyshev smoothing, for an operator that is symmetric positive definite or nearly so.
typedef struct SumfactMultigrid_private *SumfactMultigrid;

/// What the smoother divides by.
typedef enum {
  SUMFACT_SMOOTHER_DIAGONAL     = 0,
  SUMFACT_SMOOTHER_POINT_BLOCKS = 1,  ///< the coupling of the components at a node, of which there may be 8
} SumfactSmoother;

/// A matrix on the host, in compressed rows. The entries of a row come in any order, and those in the same column add up.
typedef struct {
  CeedInt           num_rows, num_columns;
  const CeedInt    *row_starts;  ///< `num_rows` + 1 places in `columns` and `values`, from 0
  const CeedInt    *columns;
  const CeedScalar *values;
} SumfactSparseMatrix;

/// The library owns the record, and may add members at its end.
typedef struct {
  CeedInt        num_levels;
  CeedScalarType precision;  ///< in which the cycle runs
  const char    *reason;     ///< why that is not the precision that was asked for, or ""
} SumfactMultigridInfo;

/// Creates a multigrid whose only level is `op`. That may be a cheaper form of the operator to be solved, such as one with fewer points.
/// `constrained` lists the unknowns that a Dirichlet condition fixes, in any order and perhaps repeatedly.
CEED_EXTERN int SumfactMultigridCreate(CeedOperator op, CeedSize num_constrained, const CeedInt *constrained, SumfactMultigrid *multigrid);
CEED_EXTERN int SumfactMultigridDestroy(SumfactMultigrid *multigrid);

/// The smoother takes `degree` steps (1 to 32) before the coarse correction, and as many after. The default is 3, on the diagonal.
CEED_EXTERN int SumfactMultigridSetSmoother(SumfactMultigrid multigrid, SumfactSmoother smoother, CeedInt degree);

/// With CEED_SCALAR_FP32, the default, the cycle runs in single precision where that is safe and the resource can.
CEED_EXTERN int SumfactMultigridSetPrecision(SumfactMultigrid multigrid, CeedScalarType precision);

// Each of the next three adds a level below the coarsest, up to 32 in all. An unknown of an operator's level is constrained if its
// prolongation reaches a constrained one. A matrix's level has no constraints, and never changes the constrained unknowns above it.

/// Adds the coarsest operator on a smaller basis with the same points, as CeedOperatorMultigridLevelCreate does.
CEED_EXTERN int SumfactMultigridAddBasis(SumfactMultigrid multigrid, CeedElemRestriction restriction, CeedBasis basis);
/// Adds the caller's operator and transfers. A NULL `restriction` stands for the transpose of the prolongation.
CEED_EXTERN int SumfactMultigridAddOperator(SumfactMultigrid multigrid, CeedOperator op, CeedOperator prolongation,
                                            CeedOperator restriction);
/// The same for a level of an algebraic hierarchy.
CEED_EXTERN int SumfactMultigridAddMatrix(SumfactMultigrid multigrid, const SumfactSparseMatrix *matrix,
                                          const SumfactSparseMatrix *prolongation, const SumfactSparseMatrix *restriction);
/// Removes all but the finest `num_levels` levels.
CEED_EXTERN int SumfactMultigridTruncate(SumfactMultigrid multigrid, CeedInt num_levels);

/// Gives what an algebraic hierarchy starts from: the matrix of the coarsest level, which must have an operator, and that level's
/// constrained unknowns in rising order. Their rows and columns hold only the diagonal. Both are valid until the multigrid is next changed.
/// `matrix` may be NULL.
CEED_EXTERN int SumfactMultigridGetCoarsest(SumfactMultigrid multigrid, const SumfactSparseMatrix **matrix, CeedSize *num_constrained,
                                            const CeedInt **constrained);

/// Sets up the smoothers from the operators as they are now. The first use after a change of levels or settings does so by itself; call
/// this after a change to an operator's passive inputs or context. It keeps the kernels and the memory.
CEED_EXTERN int SumfactMultigridUpdate(SumfactMultigrid multigrid);

/// Sets `x` to the result of one cycle on `b`, from zero. Constrained entries are ignored in `b`, and are zero in `x`. The map is linear,
/// and is symmetric if the operators are. Nothing waits for the device.
CEED_EXTERN int SumfactMultigridApply(SumfactMultigrid multigrid, CeedVector b, CeedVector x);

/// Sets the multigrid up if need be, and describes it. `*info` is valid until the multigrid is next used or is destroyed.
CEED_EXTERN int SumfactMultigridGetInfo(SumfactMultigrid multigrid, const SumfactMultigridInfo **info);

// Krylov methods

typedef struct SumfactSolver_private *SumfactSolver;

/// CG and MINRES need a symmetric positive definite preconditioner M, and measure a residual r as sqrt(r M r). GMRES takes any, also one
/// that changes from call to call, and measures the 2-norm.
typedef enum {
  SUMFACT_METHOD_CG     = 0,  ///< for symmetric positive definite operators
  SUMFACT_METHOD_MINRES = 1,  ///< for symmetric operators
  SUMFACT_METHOD_GMRES  = 2,  ///< for any operator
} SumfactMethod;

/// Why a solve stopped.
typedef enum {
  SUMFACT_STOP_CONVERGED                 = 0,  ///< b - A x, computed afresh, meets the tolerance
  SUMFACT_STOP_MAX_ITERATIONS            = 1,
  SUMFACT_STOP_STAGNATED                 = 2,  ///< the method's recurrence meets the tolerance, but b - A x no longer falls
  SUMFACT_STOP_NOT_FINITE                = 3,
  SUMFACT_STOP_INDEFINITE_OPERATOR       = 4,
  SUMFACT_STOP_INDEFINITE_PRECONDITIONER = 5,
  SUMFACT_STOP_SINGULAR                  = 6,
  SUMFACT_STOP_CANCELLED                 = 7,  ///< by the monitor
} SumfactStop;

/// The library owns the record, and may add members at its end.
typedef struct {
  SumfactStop       stop;
  const char       *message;  ///< the same in a sentence, with the figures
  CeedInt           iterations;
  const CeedScalar *residuals;  ///< at the start and after each iteration; the last is NaN if it could not be measured
  CeedScalar        reference;  ///< the residual with the free unknowns at zero, to which the relative tolerance refers
} SumfactSolverResult;

/// Is called at the start, as iteration 0, and after each iteration. A result other than 0 cancels the solve. The solve's vectors are
/// locked.
typedef int (*SumfactMonitor)(void *data, CeedInt iteration, CeedScalar residual);
/// Sets `z` to an approximate solution for `r`, and returns 0 or an error. Constrained entries are zero in `r`, and are ignored in `z`.
typedef int (*SumfactPreconditioner)(void *data, CeedVector r, CeedVector z);

/// Creates a solver for a square linear operator, with no preconditioner. `constrained` is as in SumfactMultigridCreate.
CEED_EXTERN int SumfactSolverCreate(CeedOperator op, SumfactMethod method, CeedSize num_constrained, const CeedInt *constrained,
                                    SumfactSolver *solver);
CEED_EXTERN int SumfactSolverDestroy(SumfactSolver *solver);

/// A solve converges when its residual is at most `relative` times the reference, or at most `absolute`. The defaults are 1e-8 (1e-5 if a
/// CeedScalar is a float), 0 and 1000.
CEED_EXTERN int SumfactSolverSetTolerances(SumfactSolver solver, CeedScalar relative, CeedScalar absolute, CeedInt max_iterations);
/// GMRES starts again after this many iterations (1 to 1000, by default 30), and keeps up to two vectors for each.
CEED_EXTERN int SumfactSolverSetRestart(SumfactSolver solver, CeedInt restart);
/// `monitor` may be NULL.
CEED_EXTERN int SumfactSolverSetMonitor(SumfactSolver solver, SumfactMonitor monitor, void *data);

// Each of the next three replaces the preconditioner.

/// Divides by the entries of `diagonal`, which every solve reads anew. A zero counts as a one.
CEED_EXTERN int SumfactSolverSetDiagonal(SumfactSolver solver, CeedVector diagonal);
/// The multigrid must have the solver's constrained unknowns.
CEED_EXTERN int SumfactSolverSetMultigrid(SumfactSolver solver, SumfactMultigrid multigrid);
/// NULL stands for no preconditioner.
CEED_EXTERN int SumfactSolverSetPreconditioner(SumfactSolver solver, SumfactPreconditioner preconditioner, void *data);

/// Solves A x = b at the free unknowns. `x` holds the first guess there, and at the constrained unknowns their values, which it keeps.
///
/// `*result` says how the solve ended, and is valid until the solver's next solve or its destruction. If `result` is NULL, any end but
/// convergence is an error.
CEED_EXTERN int SumfactSolverSolve(SumfactSolver solver, CeedVector b, CeedVector x, const SumfactSolverResult **result);

#endif
