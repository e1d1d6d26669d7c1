// Times each step from an array of offsets to a multigrid level, at several sizes. A step whose time grows faster than the size has a
// cliff. The first size runs once unmeasured, so that no step waits for a compiler.
#define _POSIX_C_SOURCE 200809L
#include <ceed.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOW CEED_REQUEST_IMMEDIATE

enum { MAX_STEPS = 24, MAX_SIZES = 8, BOUNDARY_ELEMENTS = 100 };

// The times at one size.
typedef struct {
  int         count;
  const char *names[MAX_STEPS];
  double      seconds[MAX_STEPS];
} Column;

// Lagrange hexahedra on a cube.
typedef struct {
  CeedInt  num_elem, elem_size, length;
  CeedInt *offsets;
} Space;

static Ceed       ceed;
static CeedVector fence;  // its norm waits for the device

static double clock_read(void) {
  struct timespec now;
  CeedScalar      norm;

  CeedVectorNorm(fence, CEED_NORM_1, &norm);
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void column_add(Column *column, const char *name, double start) {
  column->seconds[column->count] = clock_read() - start;
  column->names[column->count++] = name;
}

#define STEP(column, name, ...)        \
  do {                                 \
    const double start = clock_read(); \
    __VA_ARGS__;                       \
    column_add(column, name, start);   \
  } while (0)

static Space space_create(CeedInt cells, CeedInt degree) {
  const CeedInt P = degree + 1, side = cells * degree + 1;
  Space         space = {.num_elem = cells * cells * cells, .elem_size = P * P * P, .length = side * side * side};
  CeedInt      *next = space.offsets = malloc(sizeof *next * space.num_elem * space.elem_size);

  for (CeedInt elem = 0; elem < space.num_elem; elem++) {
    const CeedInt corner = degree * (elem % cells + side * (elem / cells % cells + side * (elem / cells / cells)));

    for (CeedInt k = 0; k < P; k++) {
      for (CeedInt j = 0; j < P; j++) {
        for (CeedInt i = 0; i < P; i++) *next++ = corner + i + side * (j + side * k);
      }
    }
  }
  return space;
}

static CeedElemRestriction restriction_create(const Space *space) {
  CeedElemRestriction restriction;

  CeedElemRestrictionCreate(ceed, space->num_elem, space->elem_size, 1, 1, space->length, CEED_MEM_HOST, CEED_COPY_VALUES, space->offsets,
                            &restriction);
  return restriction;
}

static CeedVector ones_create(CeedSize length) {
  CeedVector vector;

  CeedVectorCreate(ceed, length, &vector);
  CeedVectorSetValue(vector, 1);
  return vector;
}

static CeedOperator poisson_create(CeedElemRestriction restriction, CeedBasis basis, CeedVector data) {
  CeedInt             num_elem, Q;
  CeedElemRestriction stored;
  CeedQFunction       qf;
  CeedOperator        op;

  CeedElemRestrictionGetNumElements(restriction, &num_elem);
  CeedBasisGetNumQuadraturePoints(basis, &Q);
  CeedElemRestrictionCreateStrided(ceed, num_elem, Q, 6, (CeedSize)6 * num_elem * Q, CEED_STRIDES_BACKEND, &stored);
  CeedQFunctionCreateInteriorByName(ceed, "Poisson3DApply", &qf);
  CeedOperatorCreate(ceed, qf, NULL, NULL, &op);
  CeedOperatorSetField(op, "du", restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, "dv", restriction, basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qf);
  CeedElemRestrictionDestroy(&stored);
  return op;
}

// From the offsets on: adds the action of an operator on this space, or assembles its diagonal if `in` is NULL.
static void operator_use_once(const Space *space, CeedBasis basis, CeedVector data, CeedVector in, CeedVector out) {
  CeedElemRestriction restriction = restriction_create(space);
  CeedOperator        op          = poisson_create(restriction, basis, data);

  if (in)
    CeedOperatorApplyAdd(op, in, out, NOW);
  else
    CeedOperatorLinearAssembleDiagonal(op, out, NOW);
  CeedOperatorDestroy(&op);
  CeedElemRestrictionDestroy(&restriction);
}

// A few elements from all over the mesh.
static Space boundary_create(const Space *whole) {
  Space part = *whole;

  part.num_elem = BOUNDARY_ELEMENTS < whole->num_elem ? BOUNDARY_ELEMENTS : whole->num_elem;
  part.offsets  = malloc(sizeof *part.offsets * part.num_elem * part.elem_size);
  for (size_t i = 0; i < (size_t)part.num_elem * part.elem_size; i++) {
    part.offsets[i] = whole->offsets[i / part.elem_size * (whole->num_elem / part.num_elem) * part.elem_size + i % part.elem_size];
  }
  return part;
}

static void level_time(Column *column, CeedOperator fine, CeedInt cells, CeedInt degree, CeedVector multiplicity, CeedVector out) {
  Space               space = space_create(cells, (degree + 1) / 2);
  CeedVector          x     = ones_create(space.length);
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedOperator        coarse, prolongation, transpose;

  restriction = restriction_create(&space);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, (degree + 1) / 2 + 1, degree + 1, CEED_GAUSS, &basis);
  STEP(column, "multigrid level",
       CeedOperatorMultigridLevelCreate(fine, multiplicity, restriction, basis, &coarse, &prolongation, &transpose));
  STEP(column, "first transfers", CeedOperatorApply(prolongation, x, out, NOW), CeedOperatorApply(transpose, out, x, NOW));
  CeedOperatorDestroy(&coarse);
  CeedOperatorDestroy(&prolongation);
  CeedOperatorDestroy(&transpose);
  CeedBasisDestroy(&basis);
  CeedElemRestrictionDestroy(&restriction);
  CeedVectorDestroy(&x);
  free(space.offsets);
}

static Column column_time(CeedInt degree, double size) {
  const CeedInt       cells = (CeedInt)fmax(1, round((cbrt(size) - 1) / degree));
  Space               space = space_create(cells, degree), boundary = boundary_create(&space);
  CeedVector          data = ones_create((CeedSize)6 * space.num_elem * space.elem_size);
  CeedVector          x = ones_create(space.length), y = ones_create(space.length);
  Column              column = {0};
  CeedElemRestriction restriction;
  CeedBasis           basis;
  CeedOperator        op, composite;

  CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, degree + 1, degree + 1, CEED_GAUSS, &basis);
  STEP(&column, "restriction", restriction = restriction_create(&space));
  STEP(&column, "first apply", op = poisson_create(restriction, basis, data), CeedOperatorApply(op, x, y, NOW));
  STEP(&column, "second apply", CeedOperatorApply(op, x, y, NOW));
  STEP(&column, "first diagonal", CeedOperatorLinearAssembleDiagonal(op, y, NOW));
  STEP(&column, "second diagonal", CeedOperatorLinearAssembleDiagonal(op, y, NOW));
  STEP(&column, "multiplicity", CeedElemRestrictionGetMultiplicity(restriction, y));
  level_time(&column, op, cells, degree, x, y);
  CeedOperatorCreateComposite(ceed, &composite);
  CeedOperatorCompositeAddSub(composite, op);
  STEP(&column, "multiplicity of a composite", CeedOperatorCompositeGetMultiplicity(composite, 0, NULL, y), CeedVectorScale(y, 1));
  STEP(&column, "100 elements, from offsets to an apply", operator_use_once(&boundary, basis, data, x, y));
  space.offsets[1] = space.offsets[0];
  STEP(&column, "one repeated node, from offsets to a diagonal", operator_use_once(&space, basis, data, NULL, y));
  CeedOperatorDestroy(&composite);
  CeedOperatorDestroy(&op);
  CeedBasisDestroy(&basis);
  CeedElemRestrictionDestroy(&restriction);
  CeedVectorDestroy(&data);
  CeedVectorDestroy(&x);
  CeedVectorDestroy(&y);
  free(space.offsets);
  free(boundary.offsets);
  return column;
}

int main(int argc, char **argv) {
  const int degree = argc > 2 ? atoi(argv[2]) : 0, num_sizes = argc - 3;
  Column    columns[MAX_SIZES];

  if (degree < 1 || num_sizes < 1 || num_sizes > MAX_SIZES) {
    fprintf(stderr, "usage: %s RESOURCE DEGREE SIZE...   (up to %d sizes, in unknowns; times are in ms)\n", argv[0], MAX_SIZES);
    return 2;
  }
  CeedInit(argv[1], &ceed);
  fence = ones_create(1);
  column_time(degree, atof(argv[3]));
  for (int i = 0; i < num_sizes; i++) columns[i] = column_time(degree, atof(argv[3 + i]));
  printf("%-46s", "step");
  for (int i = 0; i < num_sizes; i++) printf("%10s", argv[3 + i]);
  for (int step = 0; step < columns[0].count; step++) {
    printf("\n%-46s", columns[0].names[step]);
    for (int i = 0; i < num_sizes; i++) printf("%10.2f", 1e3 * columns[i].seconds[step]);
  }
  putchar('\n');
  CeedVectorDestroy(&fence);
  CeedDestroy(&ceed);
  return 0;
}
