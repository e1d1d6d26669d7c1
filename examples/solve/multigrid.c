/// @file
/// Jacobi preconditioning, and a V-cycle with Chebyshev smoothing. No level has a matrix.
#include "examples/solve/multigrid.h"

#include <stdlib.h>

#include "examples/solve/equation.h"
#include "examples/solve/qfunctions.h"

enum { SMOOTHING_STEPS = 3, POWER_ITERATIONS = 12 };

static Level *level_create_one(Ceed ceed, const Options *options, Mesh mesh, CeedInt degree, CeedInt num_points_1d, CeedQuadMode rule) {
  const Problem *problem = options->problem;
  Level         *level   = allocate(1, sizeof *level);

  level->space            = space_create(ceed, mesh, degree, problem->num_comp, problem->is_poisson);
  level->op               = equation_create_operator(&level->space, problem->is_poisson, num_points_1d, rule);
  level->inverse_diagonal = space_create_vector(&level->space);
  if (options->preconditioner == PRECONDITIONER_NONE) {
    CeedVectorSetValue(level->inverse_diagonal, 1);
  } else {
    CeedScalar largest;

    // CeedVectorReciprocal skips entries below the rounding unit, as a fine mesh's masses are in single precision.
    CeedOperatorLinearAssembleDiagonal(level->op, level->inverse_diagonal, CEED_REQUEST_IMMEDIATE);
    CeedVectorNorm(level->inverse_diagonal, CEED_NORM_MAX, &largest);
    CeedVectorScale(level->inverse_diagonal, 1 / largest);
    CeedVectorReciprocal(level->inverse_diagonal);
    CeedVectorScale(level->inverse_diagonal, 1 / largest);
  }
  space_clear_fixed(&level->space, level->inverse_diagonal);
  return level;
}

// Estimates, from below, the largest eigenvalue of the operator scaled by its diagonal.
static double level_estimate_eigenvalue(const Level *level) {
  CeedScalar *noise, norm = 1;
  uint64_t    state = 1;

  CeedVectorGetArrayWrite(level->step, CEED_MEM_HOST, &noise);
  for (CeedSize i = 0; i < level->space.length; i++) {
    state    = state * 6364136223846793005u + 1442695040888963407u;
    noise[i] = i < level->space.num_free ? (int32_t)(state >> 48) / 32768. - 1 : 0;
  }
  CeedVectorRestoreArray(level->step, &noise);
  for (int i = 0; i < POWER_ITERATIONS; i++) {
    CeedOperatorApply(level->op, level->step, level->scaled, CEED_REQUEST_ORDERED);
    CeedVectorPointwiseMult(level->step, level->inverse_diagonal, level->scaled);
    CeedVectorNorm(level->step, CEED_NORM_2, &norm);
    CeedVectorScale(level->step, 1 / norm);
  }
  return norm;
}

static void level_set_smoother(Level *level) {
  const int side = level->space.mesh.cells[0] * level->space.degree;

  level->residual = space_create_vector(&level->space);
  level->step     = space_create_vector(&level->space);
  level->scaled   = space_create_vector(&level->space);
  level->highest  = 1.2 * level_estimate_eigenvalue(level);
  // On the coarsest level the smoother is the solver: it covers the whole spectrum, whose width grows as the side squared.
  level->lowest    = level->highest / (level->coarser ? 12 : 4 + side * side / 2.);
  level->num_steps = level->coarser ? SMOOTHING_STEPS : 2 + side;
}

// One direction of a transfer. The coarse side has a basis that interpolates to the fine nodes, and the fine side has none.
static CeedOperator transfer_create(const Space *coarse, CeedBasis basis, CeedElemRestriction patches, CeedVector shares,
                                    bool is_to_coarse) {
  const bool    is_scalar = coarse->num_comp == 1;
  CeedQFunction qfunction;
  CeedOperator  op;

  CeedQFunctionCreateInterior(coarse->ceed, 1, is_scalar ? Product1 : Product3, is_scalar ? Product1_loc : Product3_loc, &qfunction);
  CeedQFunctionAddInput(qfunction, "shares", coarse->num_comp, CEED_EVAL_NONE);
  (is_to_coarse ? CeedQFunctionAddInput : CeedQFunctionAddOutput)(qfunction, "fine", coarse->num_comp, CEED_EVAL_NONE);
  (is_to_coarse ? CeedQFunctionAddOutput : CeedQFunctionAddInput)(qfunction, "coarse", coarse->num_comp, CEED_EVAL_INTERP);
  CeedOperatorCreate(coarse->ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, "shares", patches, CEED_BASIS_NONE, shares);
  CeedOperatorSetField(op, "fine", patches, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "coarse", coarse->restriction, basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qfunction);
  return op;
}

// The fine nodes in a coarse cell are Lobatto points of that cell, whether the degree was halved or the mesh.
static void level_link(Level *fine, Level *coarse) {
  const CeedInt       span    = (fine->space.nodes[0] - 1) / coarse->space.mesh.cells[0];
  CeedBasis           basis   = space_create_basis(&coarse->space, span + 1, CEED_GAUSS_LOBATTO);
  CeedVector          shares  = space_create_vector(&fine->space);
  CeedElemRestriction patches = NULL;

  if (span == fine->space.degree)
    CeedElemRestrictionReferenceCopy(fine->space.restriction, &patches);
  else
    patches = space_create_restriction(&fine->space, span);
  CeedElemRestrictionGetMultiplicity(patches, shares);
  CeedVectorReciprocal(shares);
  space_clear_fixed(&fine->space, shares);
  fine->coarser      = coarse;
  fine->to_coarser   = transfer_create(&coarse->space, basis, patches, shares, true);
  fine->from_coarser = transfer_create(&coarse->space, basis, patches, shares, false);
  coarse->load       = space_create_vector(&coarse->space);
  coarse->solution   = space_create_vector(&coarse->space);
  CeedElemRestrictionDestroy(&patches);
  CeedVectorDestroy(&shares);
  CeedBasisDestroy(&basis);
}

// Halves the degree or else the mesh, unless that would leave no node inside the block.
static bool level_choose_coarser(Mesh *mesh, CeedInt *degree) {
  if (*degree == 1) return mesh_coarsen(mesh);
  *degree = (*degree + 1) / 2;
  return mesh->cells[0] * *degree > 1;
}

Level *level_create(Ceed ceed, const Options *options, Mesh mesh) {
  const bool is_collocated = options->problem->is_collocated;
  CeedInt    degree        = options->degree;
  Level     *finest =
      level_create_one(ceed, options, mesh, degree, degree + (is_collocated ? 1 : 2), is_collocated ? CEED_GAUSS_LOBATTO : CEED_GAUSS);

  if (options->preconditioner != PRECONDITIONER_MULTIGRID || finest->space.num_free == 0) return finest;
  for (Level *level = finest; level; level = level->coarser) {
    if (level_choose_coarser(&mesh, &degree)) level_link(level, level_create_one(ceed, options, mesh, degree, degree + 1, CEED_GAUSS));
    level_set_smoother(level);
  }
  return finest;
}

void level_destroy(Level *level) {
  if (!level) return;
  CeedVector *vectors[] = {&level->inverse_diagonal, &level->load, &level->solution, &level->residual, &level->step, &level->scaled};

  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) CeedVectorDestroy(vectors[i]);
  CeedOperatorDestroy(&level->op);
  CeedOperatorDestroy(&level->to_coarser);
  CeedOperatorDestroy(&level->from_coarser);
  space_destroy(&level->space);
  level_destroy(level->coarser);
  free(level);
}

int level_count(const Level *level) { return level ? 1 + level_count(level->coarser) : 0; }

// Chebyshev iteration, from the residual in `level->residual`. `level->step` holds minus the step, so that one ApplyAdd updates the
// residual. The last step is left there, and the residual does not include it.
static void level_smooth(const Level *level, CeedVector solution) {
  const double centre = (level->highest + level->lowest) / 2, radius = (level->highest - level->lowest) / 2;
  double       rho = radius / centre;

  CeedVectorPointwiseMult(level->step, level->inverse_diagonal, level->residual);
  CeedVectorScale(level->step, -1 / centre);
  CeedVectorAXPY(solution, -1, level->step);
  for (int i = 1; i < level->num_steps; i++) {
    const double next_rho = 1 / (2 * centre / radius - rho);

    CeedOperatorApplyAdd(level->op, level->step, level->residual, CEED_REQUEST_ORDERED);
    CeedVectorPointwiseMult(level->scaled, level->inverse_diagonal, level->residual);
    CeedVectorAXPBY(level->step, -2 * next_rho / radius, next_rho * rho, level->scaled);
    CeedVectorAXPY(solution, -1, level->step);
    rho = next_rho;
  }
}

void level_precondition(const Level *level, CeedVector load, CeedVector solution) {
  const Level *coarser = level->coarser;

  if (level->num_steps == 0) {
    CeedVectorPointwiseMult(solution, level->inverse_diagonal, load);
    return;
  }
  CeedVectorSetValue(solution, 0);
  CeedVectorCopy(load, level->residual);
  level_smooth(level, solution);
  if (!coarser) return;
  CeedOperatorApplyAdd(level->op, level->step, level->residual, CEED_REQUEST_ORDERED);
  CeedOperatorApply(level->to_coarser, level->residual, coarser->load, CEED_REQUEST_ORDERED);
  level_precondition(coarser, coarser->load, coarser->solution);
  CeedVectorScale(coarser->solution, -1);
  CeedOperatorApply(level->from_coarser, coarser->solution, level->step, CEED_REQUEST_ORDERED);
  CeedVectorAXPY(solution, -1, level->step);
  CeedOperatorApplyAdd(level->op, level->step, level->residual, CEED_REQUEST_ORDERED);
  level_smooth(level, solution);
}
