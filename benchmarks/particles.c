// Times the linearised solid at points on a cube of hexahedra, with the same points spread over the cells in several ways.
//
// It uses libCEED's public interface alone. `moved_ms` runs from creating the restrictions of new points to the first result with them.
#include <ceed.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bakeoff-qf.h"

enum { DIM = 3, DATA_SIZE = 19, MAX_MATRIX_ENTRIES = 1 << 29 };

typedef enum { SPREAD_EVEN, SPREAD_RANDOM, SPREAD_SHUFFLED, SPREAD_SKEWED, SPREAD_HALF, SPREAD_CROWDED, SPREAD_COUNT } Spread;
typedef enum { TASK_APPLY, TASK_DIAGONAL, TASK_MATRIX } Task;

typedef struct {
  Ceed                ceed;
  CeedInt             num_cells, num_points;
  CeedElemRestriction nodes;
  CeedBasis           basis;
  CeedQFunction       qf;
  CeedVector          coordinates, data, in, out, entries;  // `entries` is NULL if the matrix is too large
} Problem;

static double now(void) {
  struct timespec time;

  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// In [0, 1), and the same on every machine.
static double noise(uint64_t i) {
  i = (i + 1) * 0x9e3779b97f4a7c15;
  i = (i ^ i >> 31) * 0xbf58476d1ce4e5b9;
  return (double)(i >> 11) * 0x1p-53;
}

// Noise of this amplitude around zero, or around the solid's data at rest: a weight of 1 and two identity matrices.
static CeedVector noisy_vector(Ceed ceed, CeedSize length, double amplitude, bool is_data) {
  CeedVector  vector;
  CeedScalar *values;

  CeedVectorCreate(ceed, length, &vector);
  CeedVectorGetArrayWrite(vector, CEED_MEM_HOST, &values);
  for (CeedSize i = 0; i < length; i++) {
    const bool is_one = is_data && (i % DATA_SIZE == 0 || (i % DATA_SIZE - 1) % 9 % 4 == 0);

    values[i] = (CeedScalar)(is_one + amplitude * (2 * noise(i) - 1));
  }
  CeedVectorRestoreArray(vector, &values);
  return vector;
}

static CeedElemRestriction cube_restriction(Ceed ceed, CeedInt cells_1d, CeedInt order) {
  const CeedInt       side      = cells_1d * order + 1;
  const CeedInt       size      = CeedIntPow(order + 1, DIM);
  const CeedInt       num_cells = CeedIntPow(cells_1d, DIM);
  CeedInt            *offsets   = calloc((size_t)num_cells * size, sizeof *offsets);
  CeedElemRestriction restriction;

  for (CeedSize i = 0; offsets && i < (CeedSize)num_cells * size; i++) {
    CeedInt cell = (CeedInt)(i / size);
    CeedInt node = (CeedInt)(i % size);

    for (CeedInt d = 0, stride = DIM; d < DIM; d++, stride *= side) {
      offsets[i] += stride * (cell % cells_1d * order + node % (order + 1));
      cell /= cells_1d;
      node /= order + 1;
    }
  }
  CeedElemRestrictionCreate(ceed, num_cells, size, DIM, 1, (CeedSize)DIM * side * side * side, CEED_MEM_HOST, CEED_OWN_POINTER, offsets,
                            &restriction);
  return restriction;
}

static CeedQFunction solid_function(Ceed ceed) {
  Lame                 lame = {2, 1};
  CeedQFunctionContext context;
  CeedQFunction        qf;

  CeedQFunctionCreateInterior(ceed, 1, Solid, Solid_loc, &qf);
  CeedQFunctionAddInput(qf, "du", DIM * DIM, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf, "data", DATA_SIZE, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(qf, "dv", DIM * DIM, CEED_EVAL_GRAD);
  CeedQFunctionContextCreate(ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof lame, &lame);
  CeedQFunctionSetContext(qf, context);
  CeedQFunctionSetContextWritable(qf, false);
  CeedQFunctionContextDestroy(&context);
  return qf;
}

// The cells have as many points as nodes, in the mean.
static Problem problem_create(Ceed ceed, CeedInt order, double num_points) {
  const CeedInt cells_1d = (CeedInt)fmax(2, round(cbrt(num_points) / (order + 1)));
  Problem       problem  = {.ceed = ceed, .num_cells = CeedIntPow(cells_1d, DIM), .qf = solid_function(ceed)};
  CeedSize      length;

  problem.num_points  = problem.num_cells * CeedIntPow(order + 1, DIM);
  problem.nodes       = cube_restriction(ceed, cells_1d, order);
  problem.coordinates = noisy_vector(ceed, (CeedSize)DIM * problem.num_points, 1, false);
  problem.data        = noisy_vector(ceed, (CeedSize)DATA_SIZE * problem.num_points, 0.1, true);
  CeedBasisCreateTensorH1Lagrange(ceed, DIM, DIM, order + 1, order + 1, CEED_GAUSS, &problem.basis);
  CeedElemRestrictionGetLVectorSize(problem.nodes, &length);
  problem.in = noisy_vector(ceed, length, 1, false);
  CeedVectorCreate(ceed, length, &problem.out);

  const CeedSize num_entries = (CeedSize)problem.num_points * CeedIntPow(order + 1, DIM) * DIM * DIM;

  if (num_entries <= MAX_MATRIX_ENTRIES) CeedVectorCreate(ceed, num_entries, &problem.entries);
  return problem;
}

static void problem_destroy(Problem *problem) {
  CeedElemRestrictionDestroy(&problem->nodes);
  CeedBasisDestroy(&problem->basis);
  CeedQFunctionDestroy(&problem->qf);
  CeedVectorDestroy(&problem->coordinates);
  CeedVectorDestroy(&problem->data);
  CeedVectorDestroy(&problem->in);
  CeedVectorDestroy(&problem->out);
  CeedVectorDestroy(&problem->entries);
}

// A cell's share of the points, up to a common factor.
static double cell_share(const Problem *problem, Spread spread, CeedInt cell) {
  switch (spread) {
    case SPREAD_EVEN: return 1;
    case SPREAD_SKEWED: return noise(cell) < 0.01 ? 100 : 1;
    case SPREAD_HALF: return noise(cell) < 0.5;
    case SPREAD_CROWDED: return cell == problem->num_cells / 2;
    default: return 0.5 + noise(cell);
  }
}

static void offsets_fill(const Problem *problem, Spread spread, CeedInt *offsets) {
  CeedInt *numbers = offsets + problem->num_cells + 1;
  double   total   = 0;
  double   before  = 0;

  for (CeedInt cell = 0; cell < problem->num_cells; cell++) total += cell_share(problem, spread, cell);
  for (CeedInt cell = 0; cell <= problem->num_cells; cell++) {
    offsets[cell] = problem->num_cells + 1 + (CeedInt)lround(before / total * problem->num_points);
    before += cell_share(problem, spread, cell);
  }
  for (CeedInt i = 0; i < problem->num_points; i++) {
    const CeedInt other = spread == SPREAD_SHUFFLED ? (CeedInt)(noise(i) * (i + 1)) : i;

    numbers[i]     = numbers[other];
    numbers[other] = i;
  }
}

static CeedOperator operator_create(const Problem *problem, const CeedInt *offsets) {
  const CeedSize      count = problem->num_points;
  CeedElemRestriction positions, values;
  CeedOperator        op;

  CeedElemRestrictionCreateAtPoints(problem->ceed, problem->num_cells, problem->num_points, DIM, DIM * count, CEED_MEM_HOST,
                                    CEED_USE_POINTER, offsets, &positions);
  CeedElemRestrictionCreateAtPoints(problem->ceed, problem->num_cells, problem->num_points, DATA_SIZE, DATA_SIZE * count, CEED_MEM_HOST,
                                    CEED_USE_POINTER, offsets, &values);
  CeedOperatorCreateAtPoints(problem->ceed, problem->qf, NULL, NULL, &op);
  CeedOperatorSetField(op, "du", problem->nodes, problem->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "data", values, CEED_BASIS_NONE, problem->data);
  CeedOperatorSetField(op, "dv", problem->nodes, problem->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorAtPointsSetPoints(op, positions, problem->coordinates);
  CeedElemRestrictionDestroy(&positions);
  CeedElemRestrictionDestroy(&values);
  return op;
}

// The milliseconds of one run in `count`. The norm waits for a device.
static double runs_time(const Problem *problem, CeedOperator op, Task task, int count, CeedScalar *norm) {
  const double start = now();

  for (int i = 0; i < count; i++) {
    if (task == TASK_APPLY) CeedOperatorApply(op, problem->in, problem->out, CEED_REQUEST_IMMEDIATE);
    if (task == TASK_DIAGONAL) CeedOperatorLinearAssembleDiagonal(op, problem->out, CEED_REQUEST_IMMEDIATE);
    if (task == TASK_MATRIX) CeedOperatorLinearAssemble(op, problem->entries);
  }
  CeedVectorNorm(problem->out, CEED_NORM_2, norm);
  return 1e3 * (now() - start) / count;
}

// The best of a few batches of runs that take about 10 ms each.
static double task_time(const Problem *problem, CeedOperator op, Task task, CeedScalar *norm) {
  double best = runs_time(problem, op, task, 1, norm);

  for (int batch = 0; batch < 3; batch++) best = fmin(best, runs_time(problem, op, task, (int)ceil(10 / best), norm));
  return best;
}

// The first spread is run twice, so that its `moved_ms` has no compilation and no upload of the data.
static void spreads_run(const Problem *problem, CeedInt order, CeedInt *offsets) {
  static const char *const names[] = {"even", "random", "shuffled", "skewed", "half", "crowded"};

  for (int turn = -1; turn < SPREAD_COUNT; turn++) {
    const Spread spread = (Spread)CeedIntMax(turn, 0);
    CeedScalar   norm, other_norm;

    offsets_fill(problem, spread, offsets);

    const double start = now();
    CeedOperator op    = operator_create(problem, offsets);

    runs_time(problem, op, TASK_APPLY, 1, &norm);

    const double moved = 1e3 * (now() - start);

    if (turn >= 0) {
      printf("%d\t%s\t%d\t%.4g\t%.4g", order, names[spread], problem->num_points, moved, task_time(problem, op, TASK_APPLY, &norm));
      printf("\t%.4g", task_time(problem, op, TASK_DIAGONAL, &other_norm));
      printf("\t%.4g\t%.12e\n", problem->entries ? task_time(problem, op, TASK_MATRIX, &other_norm) : NAN, norm);
      fflush(stdout);
    }
    CeedOperatorDestroy(&op);
  }
}

int main(int argc, char **argv) {
  Ceed ceed;
  int  first, last;

  if (argc != 4 || sscanf(argv[2], "%d-%d", &first, &last) != 2 || first < 1) {
    fprintf(stderr, "usage: %s RESOURCE FIRST_ORDER-LAST_ORDER POINTS\n", argv[0]);
    return 2;
  }
  CeedInit(argv[1], &ceed);
  puts("order\tspread\tpoints\tmoved_ms\tapply_ms\tdiagonal_ms\tmatrix_ms\tnorm");
  for (CeedInt order = first; order <= last; order++) {
    Problem  problem = problem_create(ceed, order, atof(argv[3]));
    CeedInt *offsets = calloc((size_t)problem.num_cells + 1 + problem.num_points, sizeof *offsets);

    if (offsets) spreads_run(&problem, order, offsets);
    free(offsets);
    problem_destroy(&problem);
  }
  CeedDestroy(&ceed);
  return 0;
}
