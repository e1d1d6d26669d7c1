// Gallery operators on the unit interval, square or cube, whose objects are destroyed after the test.
#pragma once

#include "tests/operator/fixture.h"

#define NOW CEED_REQUEST_IMMEDIATE

static CeedObject kept_objects[256];
static int        num_kept;

// Returns an object, and destroys it at the end of the BOX_TEST.
static inline void *keep(void *object) {
  CHECK(num_kept < 256);
  return kept_objects[num_kept++] = object;
}

// The objects go in the order of their creation, so each goes before those that refer to it.
static inline void kept_destroy(void) {
  for (int i = 0; i < num_kept; i++) CHECK_OK(CeedObjectDestroy(&kept_objects[i]));
  num_kept = 0;
}

#define BOX_TEST(name)           \
  static void body_##name(Ceed); \
  TEST(name) {                   \
    num_kept = 0;                \
    body_##name(ceed);           \
    kept_destroy();              \
  }                              \
  static void body_##name(Ceed ceed)

static inline CeedVector new_vector(Ceed ceed, CeedSize length, const CeedScalar *values) { return keep(vector_of(ceed, length, values)); }

static inline CeedVector new_constant(Ceed ceed, CeedSize length, CeedScalar value) {
  CeedVector vector = new_vector(ceed, length, NULL);

  CHECK_OK(CeedVectorSetValue(vector, value));
  return vector;
}

static inline CeedVector new_random(Ceed ceed, CeedSize length) {
  CeedScalar *values = test_allocate(length, sizeof *values);

  for (CeedSize i = 0; i < length; i++) values[i] = test_random();
  return new_vector(ceed, length, values);
}

static inline CeedSize length_of(CeedVector vector) {
  CeedSize length;

  CHECK_OK(CeedVectorGetLength(vector, &length));
  return length;
}

static inline CeedScalar *values_of(CeedVector vector) {
  CeedScalar *values = test_allocate(length_of(vector) + 1, sizeof *values);

  vector_read(vector, values);
  return values;
}

static inline double dot(CeedVector a, CeedVector b) {
  const CeedScalar *x = values_of(a), *y = b ? values_of(b) : NULL;
  double            total = 0;

  for (CeedSize i = 0; i < length_of(a); i++) total += x[i] * (y ? y[i] : 1);
  return total;
}

static inline double sum(CeedVector vector) { return dot(vector, NULL); }

static inline void check_values(CeedVector vector, const CeedScalar *expected, CeedScalar factor) {
  const CeedScalar *values = values_of(vector);

  for (CeedSize i = 0; i < length_of(vector); i++) CHECK_NEAR(values[i], factor * expected[i], TEST_TOLERANCE);
}

static inline CeedElemRestriction new_strided(Ceed ceed, CeedInt num_elem, CeedInt size, CeedInt num_comp) {
  CeedElemRestriction restriction;

  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, num_elem, size, num_comp, (CeedSize)num_elem * size * num_comp, CEED_STRIDES_BACKEND,
                                            &restriction));
  return keep(restriction);
}

static inline CeedQFunction new_gallery(Ceed ceed, const char *name) {
  CeedQFunction qf;

  CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, name, &qf));
  return keep(qf);
}

static inline CeedOperator new_operator(Ceed ceed, CeedQFunction qf) {
  CeedOperator op;

  CHECK_OK(CeedOperatorCreate(ceed, qf, NULL, NULL, &op));
  return keep(op);
}

// Either sub-operator may be NULL.
static inline CeedOperator new_composite(Ceed ceed, CeedOperator first, CeedOperator second) {
  CeedOperator op;

  CHECK_OK(CeedOperatorCreateComposite(ceed, &op));
  if (first) CHECK_OK(CeedOperatorCompositeAddSub(op, first));
  if (second) CHECK_OK(CeedOperatorCompositeAddSub(op, second));
  return keep(op);
}

// A Lagrange space on `cells` equal elements in each direction, with interleaved components.
typedef struct {
  Ceed    ceed;
  CeedInt dim, cells, degree, points_1d, num_comp;
  bool    is_periodic;

  CeedInt             num_elem, num_points, length;
  CeedElemRestriction restriction;
  CeedBasis           basis;
} Box;

static inline Box box_build(Box box) {
  const CeedInt nodes_1d = box.degree + 1, nodes = CeedIntPow(nodes_1d, box.dim), side = box.cells * box.degree + !box.is_periodic;

  box.num_elem   = CeedIntPow(box.cells, box.dim);
  box.num_points = CeedIntPow(box.points_1d, box.dim);
  box.length     = CeedIntPow(side, box.dim) * box.num_comp;

  CeedInt *offsets = test_allocate(box.num_elem * nodes + 1, sizeof *offsets);

  for (CeedInt i = 0; i < box.num_elem * nodes; i++) {
    for (CeedInt d = 0, elem = i / nodes, node = i % nodes; d < box.dim; d++, elem /= box.cells, node /= nodes_1d) {
      offsets[i] += (elem % box.cells * box.degree + node % nodes_1d) % side * CeedIntPow(side, d) * box.num_comp;
    }
  }
  CHECK_OK(CeedElemRestrictionCreate(box.ceed, box.num_elem, nodes, box.num_comp, 1, box.length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                                     &box.restriction));
  CHECK_OK(CeedBasisCreateTensorH1Lagrange(box.ceed, box.dim, box.num_comp, nodes_1d, box.points_1d, CEED_GAUSS, &box.basis));
  keep(box.restriction);
  keep(box.basis);
  return box;
}

// With one component, and quadrature that is exact for the mass matrix.
static inline Box box_of(Ceed ceed, CeedInt dim, CeedInt cells, CeedInt degree) {
  return box_build((Box){.ceed = ceed, .dim = dim, .cells = cells, .degree = degree, .points_1d = degree + 2, .num_comp = 1});
}

// The values of x^power at the nodes of a box with one component.
static inline CeedVector box_monomial(const Box *box, int power) {
  const CeedInt side   = box->cells * box->degree + 1;
  CeedScalar   *values = test_allocate(box->length, sizeof *values), nodes[32];

  CHECK_OK(CeedLobattoQuadrature(box->degree + 1, nodes, NULL));
  for (CeedInt i = 0; i < box->length; i++) {
    const CeedInt cell = i % side / box->degree;

    values[i] = pow((cell + (nodes[i % side % box->degree] + 1) / 2) / box->cells, power);
  }
  return new_vector(box->ceed, box->length, values);
}

// Stored data for the gallery's mass or Poisson operator, worked out from the cells' width.
static inline CeedVector box_data(const Box *box, bool is_poisson, CeedElemRestriction *restriction) {
  const CeedInt     size = is_poisson ? box->dim * (box->dim + 1) / 2 : 1, count = box->num_elem * box->num_points;
  CeedScalar       *values = test_allocate(count * size + 1, sizeof *values);
  const CeedScalar *weights;
  CeedInt           layout[3];

  *restriction = new_strided(box->ceed, box->num_elem, box->num_points, size);
  CHECK_OK(CeedElemRestrictionGetLLayout(*restriction, layout));
  CHECK_OK(CeedBasisGetQWeights(box->basis, &weights));
  for (CeedInt i = 0; i < count; i++) {
    double value = pow(0.5 / box->cells, box->dim - 2 * is_poisson);

    for (CeedInt d = 0, rest = i; d < box->dim; d++, rest /= box->points_1d) value *= weights[rest % box->points_1d];
    for (CeedInt c = 0; c < (is_poisson ? box->dim : 1); c++)
      values[i % box->num_points * layout[0] + c * layout[1] + i / box->num_points * layout[2]] = value;
  }
  return new_vector(box->ceed, count * size, values);
}

// An operator with the fields of "MassApply". NULL `data` stands for the box's own.
static inline CeedOperator box_operator(const Box *box, CeedQFunction qf, CeedVector u, CeedVector data, CeedVector v) {
  CeedElemRestriction stored;
  CeedVector          own = box_data(box, false, &stored);
  CeedOperator        op  = new_operator(box->ceed, qf);

  CHECK_OK(CeedOperatorSetField(op, "u", box->restriction, box->basis, u));
  CHECK_OK(CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, data ? data : own));
  CHECK_OK(CeedOperatorSetField(op, "v", box->restriction, box->basis, v));
  return op;
}

static inline CeedOperator box_mass_between(const Box *box, CeedVector u, CeedVector v) {
  return box_operator(box, new_gallery(box->ceed, box->num_comp == 3 ? "Vector3MassApply" : "MassApply"), u, NULL, v);
}

static inline CeedOperator box_mass(const Box *box) { return box_mass_between(box, CEED_VECTOR_ACTIVE, CEED_VECTOR_ACTIVE); }

static inline CeedOperator box_poisson(const Box *box) {
  static const char *const names[] = {"Poisson1DApply", "Poisson2DApply", "Poisson3DApply"};
  CeedElemRestriction      stored;
  CeedVector               data = box_data(box, true, &stored);
  CeedOperator             op   = new_operator(box->ceed, new_gallery(box->ceed, names[box->dim - 1]));

  CHECK_OK(CeedOperatorSetField(op, "du", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  CHECK_OK(CeedOperatorSetField(op, "qdata", stored, CEED_BASIS_NONE, data));
  CHECK_OK(CeedOperatorSetField(op, "dv", box->restriction, box->basis, CEED_VECTOR_ACTIVE));
  return op;
}

// A new vector with A x.
static inline CeedVector applied(CeedOperator op, CeedVector x) {
  CeedSize length;

  CHECK_OK(CeedOperatorGetActiveVectorLengths(op, NULL, &length));

  CeedVector y = new_vector(CeedOperatorReturnCeed(op), length, NULL);

  CHECK_OK(CeedOperatorApply(op, x, y, NOW));
  return y;
}
