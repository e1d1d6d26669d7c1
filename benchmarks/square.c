// Times the gallery's mass and Poisson operators on a square of quadrilaterals, numbered row by row: the bake-off's BP1 to BP4 in 2D.
#include <ceed.h>
#include <math.h>
#include <stdlib.h>
#include <sumfact.h>
#include <time.h>

typedef struct {
  const char *name, *gallery, *in, *out;
  CeedInt     num_comp, data_size;
} SquareProblem;

static const SquareProblem square_problems[] = {{"mass1", "MassApply", "u", "v", 1, 1},
                                                {"mass3", "Vector3MassApply", "u", "v", 3, 1},
                                                {"poisson1", "Poisson2DApply", "du", "dv", 1, 3},
                                                {"poisson3", "Vector3Poisson2DApply", "du", "dv", 3, 3}};

static CeedVector square_vector(Ceed ceed, CeedSize length) {
  CeedVector  vector;
  CeedScalar *values;

  CeedVectorCreate(ceed, length, &vector);
  CeedVectorGetArrayWrite(vector, CEED_MEM_HOST, &values);
  for (CeedSize i = 0; i < length; i++) values[i] = (CeedScalar)(1 + i % 1009) / 1009;
  CeedVectorRestoreArray(vector, &values);
  return vector;
}

static CeedElemRestriction square_restriction(Ceed ceed, CeedInt n, CeedInt order, CeedInt num_comp) {
  const CeedInt       P = order + 1, side = n * order + 1;
  CeedInt            *offsets = malloc(sizeof *offsets * n * n * P * P);
  CeedElemRestriction restriction;

  for (CeedSize i = 0; offsets && i < (CeedSize)n * n * P * P; i++) {
    const CeedInt elem = (CeedInt)(i / P / P);

    offsets[i] = num_comp * ((elem / n * order + (CeedInt)(i / P % P)) * side + elem % n * order + (CeedInt)(i % P));
  }
  CeedElemRestrictionCreate(ceed, n * n, P * P, num_comp, 1, (CeedSize)num_comp * side * side, CEED_MEM_HOST, CEED_OWN_POINTER, offsets,
                            &restriction);
  return restriction;
}

static CeedOperator square_operator(Ceed ceed, const SquareProblem *problem, CeedInt order, double dofs) {
  const CeedInt       n = (CeedInt)fmax(1, round((sqrt(dofs / problem->num_comp) - 1) / order)), Q = order + 2;
  const CeedSize      size  = (CeedSize)n * n * Q * Q * problem->data_size;
  CeedElemRestriction nodes = square_restriction(ceed, n, order, problem->num_comp), points;
  CeedVector          data  = square_vector(ceed, size);
  CeedBasis           basis;
  CeedQFunction       qf;
  CeedOperator        op;

  CeedBasisCreateTensorH1Lagrange(ceed, 2, problem->num_comp, order + 1, Q, CEED_GAUSS, &basis);
  CeedElemRestrictionCreateStrided(ceed, n * n, Q * Q, problem->data_size, size, CEED_STRIDES_BACKEND, &points);
  CeedQFunctionCreateInteriorByName(ceed, problem->gallery, &qf);
  CeedOperatorCreate(ceed, qf, NULL, NULL, &op);
  CeedOperatorSetField(op, problem->in, nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", points, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, problem->out, nodes, basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qf);
  CeedBasisDestroy(&basis);
  CeedVectorDestroy(&data);
  CeedElemRestrictionDestroy(&points);
  CeedElemRestrictionDestroy(&nodes);
  return op;
}

// Seconds for `count` applies; the closing norm waits for the device.
static double square_time(CeedOperator op, CeedVector in, CeedVector out, int count) {
  struct timespec start, end;
  CeedScalar      norm;

  timespec_get(&start, TIME_UTC);
  for (int i = 0; i < count; i++) CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE);
  CeedVectorNorm(out, CEED_NORM_2, &norm);
  timespec_get(&end, TIME_UTC);
  return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static void square_run(const char *resource, const SquareProblem *problem, CeedInt order, double dofs) {
  enum { COUNT = 50 };
  const SumfactOperatorInfo *info;
  Ceed                       ceed;
  CeedSize                   length;

  CeedInit(resource, &ceed);
  CeedOperator op = square_operator(ceed, problem, order, dofs);

  CeedOperatorGetActiveVectorLengths(op, &length, NULL);
  CeedVector in = square_vector(ceed, length), out = square_vector(ceed, length);

  square_time(op, in, out, 1);
  const double seconds = (square_time(op, in, out, COUNT) - square_time(op, in, out, 0)) / COUNT;

  SumfactOperatorGetInfo(op, &info);
  printf("%s\t%s\t%d\t%td\t%.5g\t%.5g\n", resource, problem->name, order, length, 1e3 * seconds,
         1e-9 * (double)info->bytes_per_apply / seconds);
  CeedVectorDestroy(&in);
  CeedVectorDestroy(&out);
  CeedOperatorDestroy(&op);
  CeedDestroy(&ceed);
}

int main(int argc, char **argv) {
  const double dofs = argc == 3 ? strtod(argv[2], NULL) : 0;

  if (!(dofs >= 1 && dofs <= 1e9)) {
    fprintf(stderr, "usage: %s RESOURCE DOFS, with DOFS from 1 to 1e9\n", argv[0]);
    return 2;
  }
  puts("resource\tproblem\torder\tdofs\tms\tGB/s");
  for (size_t i = 0; i < sizeof square_problems / sizeof *square_problems; i++) {
    for (CeedInt order = 1; order <= 8; order++) square_run(argv[1], &square_problems[i], order, dofs);
  }
  return 0;
}
