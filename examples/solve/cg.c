/// @file
/// Conjugate gradients, with a dot product built from an operator and two norms.
#include "examples/solve/cg.h"

#include <unistd.h>

#include "examples/solve/qfunctions.h"

// The dot product of `vector` and `cg->image`. It reads each once; the norms read vectors that are DOT_ROWS times shorter.
static double cg_dot(const Cg *cg, CeedVector vector) {
  CeedScalar positive, negative;

  CeedOperatorApply(cg->column_sums, vector, cg->positive, CEED_REQUEST_ORDERED);
  CeedVectorNorm(cg->positive, CEED_NORM_1, &positive);
  CeedVectorNorm(cg->negative, CEED_NORM_1, &negative);
  return positive - negative;
}

// A block is an element with no basis: its columns are the points, and its rows the components.
static void cg_create_dot(Cg *cg) {
  const Space        *space      = &cg->level->space;
  const CeedInt       num_blocks = (CeedInt)(space->length / DOT_BLOCK), block_strides[3] = {1, DOT_WIDTH, DOT_BLOCK};
  CeedElemRestriction blocks, sums;
  CeedQFunction       qfunction;

  CeedElemRestrictionCreateStrided(space->ceed, num_blocks, DOT_WIDTH, DOT_ROWS, space->length, block_strides, &blocks);
  CeedElemRestrictionCreateStrided(space->ceed, num_blocks, DOT_WIDTH, 1, space->length / DOT_ROWS, CEED_STRIDES_BACKEND, &sums);
  CeedElemRestrictionCreateVector(sums, &cg->positive, NULL);
  CeedElemRestrictionCreateVector(sums, &cg->negative, NULL);
  CeedQFunctionCreateInterior(space->ceed, 1, ColumnSums, ColumnSums_loc, &qfunction);
  CeedQFunctionAddInput(qfunction, "a", DOT_ROWS, CEED_EVAL_NONE);
  CeedQFunctionAddInput(qfunction, "b", DOT_ROWS, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(qfunction, "positive", 1, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(qfunction, "negative", 1, CEED_EVAL_NONE);
  CeedOperatorCreate(space->ceed, qfunction, NULL, NULL, &cg->column_sums);
  CeedOperatorSetField(cg->column_sums, "a", blocks, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(cg->column_sums, "b", blocks, CEED_BASIS_NONE, cg->image);
  CeedOperatorSetField(cg->column_sums, "positive", sums, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(cg->column_sums, "negative", sums, CEED_BASIS_NONE, cg->negative);
  CeedQFunctionDestroy(&qfunction);
  CeedElemRestrictionDestroy(&blocks);
  CeedElemRestrictionDestroy(&sums);
}

Cg cg_create(const Level *level) {
  Cg cg = {.level = level, .direction = space_create_vector(&level->space), .image = space_create_vector(&level->space)};

  cg_create_dot(&cg);
  level_precondition(level, cg.direction, cg.image);
  CeedVectorAXPBY(cg.direction, 1, 1, cg.image);
  cg_dot(&cg, cg.direction);
  return cg;
}

void cg_destroy(Cg *cg) {
  CeedOperatorDestroy(&cg->column_sums);
  CeedVectorDestroy(&cg->direction);
  CeedVectorDestroy(&cg->image);
  CeedVectorDestroy(&cg->positive);
  CeedVectorDestroy(&cg->negative);
}

// The residual's fixed entries collect the reactions. They do no harm, since every vector that it meets in a product is zero there.
int cg_solve(const Cg *cg, const Options *options, CeedVector u, CeedVector residual) {
  const bool shows_progress = isatty(STDERR_FILENO);
  double     first = 0, last = 0, reduction;
  int        iteration = 0;

  for (;; iteration++) {
    level_precondition(cg->level, residual, cg->image);
    const double energy = cg_dot(cg, residual);

    if (iteration == 0) first = energy;
    reduction = energy == 0 ? 0 : sqrt(energy / first);
    if (shows_progress) fprintf(stderr, "\riteration %d, residual %.1e ", iteration, reduction);
    if (!(reduction > options->tolerance) || iteration == options->max_iterations) break;
    CeedVectorAXPBY(cg->direction, 1, iteration == 0 ? 0 : energy / last, cg->image);
    CeedOperatorApply(cg->level->op, cg->direction, cg->image, CEED_REQUEST_ORDERED);
    const double step = energy / cg_dot(cg, cg->direction);

    CeedVectorAXPY(u, step, cg->direction);
    CeedVectorAXPY(residual, -step, cg->image);
    last = energy;
  }
  if (shows_progress) fputs("\r\033[K", stderr);
  if (!(reduction <= options->tolerance)) {
    fail("conjugate gradients did not converge: after %d iterations the residual is %.1e of its start, and --tolerance is %g", iteration,
         reduction, options->tolerance);
  }
  return iteration;
}
