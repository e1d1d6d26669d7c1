// Seeded random operators against a dense evaluation: apply, transpose, matrix, diagonal and point blocks.
// The QFunction is singular where a passive input is zero, which no real point has, so padding would show as a NaN or a trap.
//
// SUMFACT_TEST_SEED is the first seed and SUMFACT_TEST_CASES their number. Where kernels are compiled, a default run has few cases, and
// each takes one of the checks that need another kernel; with SUMFACT_TEST_CASES set it takes them all.
#include <fenv.h>

#include "tests/operator/fixture.h"
#include "tests/operator/model.h"

// Bounds on the work of an assembly check.
#define MAX_MATRIX_ENTRIES 1e6
#define MAX_DIAGONAL_COST  1e6

typedef struct {
  Ceed         ceed;
  Model        model;
  CeedOperator op;
  CeedSize     lengths[2];  // of the vectors, which may be longer than the operator needs
  CeedScalar  *x, *y;       // y = A x by the oracle
} Case;

// Compares a vector with `base + factor * expected`, relative to the largest entry.
static void check_vector(const char *what, CeedVector vector, const CeedScalar *expected, CeedScalar factor, CeedScalar base) {
  const CeedScalar *values;
  CeedSize          length, worst = 0;
  double            scale = 1, error = 0, found = 0;

  CHECK_OK(CeedVectorGetLength(vector, &length));
  CHECK_OK(CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < length && !isnan(error); i++) {
    const double gap = fabs(values[i] - base - factor * expected[i]);

    scale = fmax(scale, fabs(expected[i]));
    if (gap <= error) continue;
    error = gap;
    found = values[worst = i];
  }
  CHECK_OK(CeedVectorRestoreArrayRead(vector, &values));
  if (!(error <= 10 * TEST_TOLERANCE * scale))
    FAIL("%s: entry %td of %td is %.16g, not %.16g", what, worst, length, found, base + factor * expected[worst]);
}

static void check_passive_outputs(const Model *model, CeedScalar factor) {
  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    for (const Space *space = part->spaces; space < part->spaces + part->num_spaces; space++) {
      if (space->vectors[OUT]) check_vector("passive output", space->vectors[OUT], space->passive[OUT], factor, 0);
    }
  }
}

static void check_repeatable(Case *c, CeedVector x, CeedVector y) {
  CeedScalar *first  = model_allocate(&c->model, c->lengths[OUT], sizeof *first),
             *second = model_allocate(&c->model, c->lengths[OUT], sizeof *second);
  bool is_deterministic;

  CHECK_OK(CeedIsDeterministic(c->ceed, &is_deterministic));
  vector_read(y, first);
  CHECK_OK(CeedVectorSetValue(y, NAN));
  CHECK_OK(CeedOperatorApply(c->op, x, y, CEED_REQUEST_IMMEDIATE));
  check_vector("second Apply", y, c->y, 1, 0);
  vector_read(y, second);
  if (is_deterministic) CHECK(!memcmp(first, second, c->lengths[OUT] * sizeof *first));
}

static void check_apply(Case *c) {
  CeedVector x = vector_of(c->ceed, c->lengths[IN], c->x), y = vector_of(c->ceed, c->lengths[OUT], NULL);

  model_note(&c->model, "apply");
  CHECK_OK(CeedOperatorApply(c->op, c->model.lengths[IN] < 0 ? CEED_VECTOR_NONE : x, y, CEED_REQUEST_IMMEDIATE));
  check_vector("Apply", y, c->y, 1, 0);
  check_passive_outputs(&c->model, 1);
  check_repeatable(c, x, y);

  CHECK_OK(CeedVectorSetValue(y, 2));
  CHECK_OK(CeedOperatorApplyAdd(c->op, x, y, CEED_REQUEST_ORDERED));
  check_vector("ApplyAdd", y, c->y, 1, 2);
  check_passive_outputs(&c->model, 2);
  CHECK_OK(CeedOperatorApplyAddActive(c->op, x, y, CEED_REQUEST_ORDERED));
  check_vector("ApplyAddActive", y, c->y, 2, 2);
  check_passive_outputs(&c->model, 1);
  CHECK_OK(CeedVectorDestroy(&x));
  CHECK_OK(CeedVectorDestroy(&y));
}

static void check_adjoint(Case *c) {
  for (int i = 0; i < c->model.num_parts; i++) {
    if (!part_is_active(&c->model.parts[i], IN, NULL) || !part_is_active(&c->model.parts[i], OUT, NULL)) return;
  }
  model_note(&c->model, "transpose");

  CeedScalar  *v = model_random(&c->model, c->lengths[OUT], 1), *u = model_allocate(&c->model, c->lengths[IN], sizeof *u);
  CeedVector   in = vector_of(c->ceed, c->lengths[OUT], v), out = vector_of(c->ceed, c->lengths[IN], NULL);
  CeedOperator transpose = model_operator(c->ceed, &c->model, true);
  double       gap = 0, squares = 1;

  CHECK_OK(CeedOperatorApply(transpose, in, out, CEED_REQUEST_IMMEDIATE));
  vector_read(out, u);
  for (CeedSize i = 0; i < c->lengths[IN]; i++) gap += (double)u[i] * c->x[i];
  for (CeedSize i = 0; i < c->lengths[OUT]; i++) {
    gap -= (double)v[i] * c->y[i];
    squares += (double)c->y[i] * c->y[i];
  }
  CHECK_NEAR(gap / sqrt(squares), 0, 10 * TEST_TOLERANCE);
  CHECK_OK(CeedOperatorDestroy(&transpose));
  CHECK_OK(CeedVectorDestroy(&in));
  CHECK_OK(CeedVectorDestroy(&out));
}

// Lists a side's active spaces in order of first appearance, and returns their number.
static int part_groups(const Part *part, int side, const Space **groups) {
  int count = 0;

  for (const Field *field = part->fields[side]; field < part->fields[side] + part->num_fields[side]; field++) {
    bool is_new = field->is_active;

    for (int i = 0; i < count; i++) is_new &= groups[i] != field->space;
    if (is_new) groups[count++] = field->space;
  }
  return count;
}

// Counts the entries of the matrix, and checks their coordinates if those are given.
static CeedSize model_walk_entries(const Model *model, const CeedInt *rows, const CeedInt *cols) {
  CeedSize count = 0;

  for (const Part *part = model->parts; part < model->parts + model->num_parts; part++) {
    const Space *groups[2][MODEL_MAX_SPACES];
    const int    num_in = part_groups(part, IN, groups[IN]), num_out = part_groups(part, OUT, groups[OUT]);

    for (int pair = 0; pair < num_in * num_out; pair++) {
      const Space   *in = groups[IN][pair / num_out], *out = groups[OUT][pair % num_out];
      const CeedSize size = (CeedSize)part->num_elem * in->num_comp * out->num_comp * out->num_nodes * in->num_nodes;

      for (CeedInt i = 0; i < size && rows; i++) {
        const CeedInt line = i / in->num_nodes, block = line / out->num_nodes, elem = block / out->num_comp / in->num_comp;

        CHECK(rows[count + i] == space_entry(part, out, elem, line % out->num_nodes, block % out->num_comp));
        CHECK(cols[count + i] == space_entry(part, in, elem, i % in->num_nodes, block / out->num_comp % in->num_comp));
      }
      count += size;
    }
  }
  return count;
}

// What the assemblies' definitions allow of a model, and what the diagonal costs the oracle.
typedef struct {
  bool         has_matrix, has_diagonal, has_blocks, has_true_diagonal;
  const Space *block_space;
  double       cost;
} Scope;

static void scope_add_part(Scope *scope, const Part *part) {
  const Space *groups[2][MODEL_MAX_SPACES];
  const int    counts[2] = {part_groups(part, IN, groups[IN]), part_groups(part, OUT, groups[OUT])};

  if (!counts[IN] || !counts[OUT]) return;
  if (!scope->block_space) scope->block_space = groups[IN][0];
  for (int i = 0; i < counts[IN] * counts[OUT]; i++) {
    const Space *in = groups[IN][i / counts[OUT]], *out = groups[OUT][i % counts[OUT]], *model = scope->block_space;

    scope->has_matrix &= in->map != MAP_POINTS && out->map != MAP_POINTS;
    scope->has_diagonal &= in->basis != out->basis || part_is_active(part, IN, out);
    scope->has_blocks &=
        in == out && in->offsets && !part->is_at_points && in->num_comp == model->num_comp && in->comp_stride == model->comp_stride;
    scope->has_true_diagonal &= in == out && in->map != MAP_CURL;
    if (in == out)
      scope->cost += (double)part->num_elem * part->num_points * in->num_nodes *
                     (in->num_comp + (in->numbering == NODES_REPEATED) * in->num_nodes / 32.);
  }
}

static Scope model_scope(const Model *model) {
  Scope scope = {model->lengths[IN] >= 0 && model->lengths[OUT] >= 0, model->lengths[IN] == model->lengths[OUT], true, true, NULL, 0};

  for (int i = 0; i < model->num_parts; i++) scope_add_part(&scope, &model->parts[i]);
  scope.has_diagonal &= scope.has_matrix;
  scope.has_blocks &= scope.has_diagonal && scope.block_space;
  scope.has_true_diagonal &= scope.has_diagonal;
  return scope;
}

static void check_matrix_diagonal(Case *c, const CeedScalar *expected) {
  CeedVector diagonal = vector_of(c->ceed, c->model.lengths[IN], NULL);

  CHECK_OK(CeedOperatorLinearAssembleDiagonal(c->op, diagonal, CEED_REQUEST_IMMEDIATE));
  check_vector("the diagonal against the matrix's", diagonal, expected, 1, 0);
  CHECK_OK(CeedVectorDestroy(&diagonal));
}

static void check_matrix(Case *c, bool compares_diagonal) {
  const Scope    scope = model_scope(&c->model);
  const CeedSize count = model_walk_entries(&c->model, NULL, NULL), length = count + test_random_int(0, 2);
  CeedSize       reported;
  CeedInt       *rows, *cols;

  if (!scope.has_matrix) return;
  model_note(&c->model, "matrix");
  CHECK_OK(CeedOperatorLinearAssembleGetNumEntries(c->op, &reported));
  CHECK(reported == count);
  if (count > MAX_MATRIX_ENTRIES) return;

  CeedScalar *values = model_random(&c->model, length, 1), *product = model_allocate(&c->model, c->lengths[OUT], sizeof *product);
  CeedScalar *diagonal = model_allocate(&c->model, c->lengths[OUT], sizeof *diagonal);
  CeedVector  vector   = vector_of(c->ceed, length, values);

  CHECK_OK(CeedOperatorLinearAssembleSymbolic(c->op, &reported, &rows, &cols));
  CHECK(reported == model_walk_entries(&c->model, rows, cols));
  CHECK_OK(CeedOperatorLinearAssemble(c->op, vector));
  vector_read(vector, values);
  CHECK_OK(CeedVectorDestroy(&vector));
  for (CeedSize i = count; i < length; i++) CHECK(values[i] == 0);
  for (CeedSize i = 0; i < count; i++) {
    product[rows[i]] += values[i] * c->x[cols[i]];
    if (rows[i] == cols[i]) diagonal[rows[i]] += values[i];
  }
  free(rows);
  free(cols);
  vector = vector_of(c->ceed, c->lengths[OUT], product);
  check_vector("the matrix times x", vector, c->y, 1, 0);
  CHECK_OK(CeedVectorDestroy(&vector));
  if (compares_diagonal && scope.has_true_diagonal) check_matrix_diagonal(c, diagonal);
}

static void check_diagonal(Case *c, bool is_blocks) {
  const Scope scope = model_scope(&c->model);

  if (!(is_blocks ? scope.has_blocks : scope.has_diagonal)) return;

  const CeedInt width = is_blocks ? scope.block_space->num_comp : 1;

  if (scope.cost * width > MAX_DIAGONAL_COST) return;
  model_note(&c->model, is_blocks ? "point blocks" : "diagonal");

  CeedScalar *expected = model_allocate(&c->model, c->lengths[IN] * width, sizeof *expected);
  CeedVector  diagonal = vector_of(c->ceed, c->lengths[IN] * width, NULL);

  oracle_diagonal(&c->model, is_blocks, expected);
  CHECK_OK(CeedVectorSetValue(diagonal, NAN));
  CHECK_OK((is_blocks ? CeedOperatorLinearAssemblePointBlockDiagonal : CeedOperatorLinearAssembleDiagonal)(c->op, diagonal,
                                                                                                           CEED_REQUEST_IMMEDIATE));
  check_vector("overwriting", diagonal, expected, 1, 0);
  // The second time goes through the cached QFunction in a third of the cases.
  CHECK_OK(CeedOperatorSetQFunctionAssemblyReuse(c->op, !test_random_int(0, 2)));
  CHECK_OK((is_blocks ? CeedOperatorLinearAssembleAddPointBlockDiagonal : CeedOperatorLinearAssembleAddDiagonal)(c->op, diagonal,
                                                                                                                 CEED_REQUEST_IMMEDIATE));
  check_vector("adding", diagonal, expected, 2, 0);
  CHECK_OK(CeedOperatorAssemblyDataStrip(c->op));
  CHECK_OK(CeedVectorDestroy(&diagonal));
}

// A kind of operator, and its default counts of cases without and with kernels to compile.
typedef struct {
  void (*draw)(Model *model);
  int  stream;  // of random numbers
  int  num_cases, num_compiled_cases;
  bool must_fuse;
} Family;

static void case_run(Ceed ceed, uint64_t seed, const Family *family, bool checks_all) {
  Case                      *c = test_allocate(1, sizeof *c);
  const SumfactOperatorInfo *info;

  test_seed(2 * seed + family->stream);
  c->ceed       = ceed;
  c->model.seed = seed;
  family->draw(&c->model);
  model_note(&c->model, "set-up");
  model_build(ceed, &c->model);
  c->op = model_operator(ceed, &c->model, false);
  for (int side = IN; side <= OUT; side++)
    c->lengths[side] = (c->model.lengths[side] < 0 ? 2 : c->model.lengths[side]) + (test_random_int(0, 3) ? 0 : 9);
  c->x = model_random(&c->model, c->lengths[IN], 1);
  c->y = model_allocate(&c->model, c->lengths[OUT], sizeof *c->y);
  oracle_apply(&c->model, c->x, c->y);

  feclearexcept(FE_ALL_EXCEPT);
  check_apply(c);
  if (checks_all || seed % 4 == 0) check_adjoint(c);
  if (checks_all || seed % 4 == 1) check_matrix(c, checks_all);
  if (checks_all || seed % 4 == 2) check_diagonal(c, false);
  if (checks_all || seed % 4 == 3) check_diagonal(c, true);
  check_passive_outputs(&c->model, 1);
  // A device's compiler runs in this thread, and raises what it likes.
  if (!resource_is_device()) CHECK(!fetestexcept(FE_INVALID | FE_DIVBYZERO));

  model_note(&c->model, "route");
  CHECK_OK(SumfactOperatorGetInfo(c->op, &info));

  const bool is_empty = c->model.parts[0].is_at_points && !c->model.parts[0].total_points;
  const bool is_fused = resource_fuses() && !is_empty;

  if (info->route == SUMFACT_ROUTE_HOST || (family->must_fuse && is_fused != (info->route == SUMFACT_ROUTE_FUSED))) {
    FAIL("route %d is not the one expected: %s", info->route, info->reason);
  }
  CHECK_OK(CeedOperatorDestroy(&c->op));
  model_destroy(&c->model);
}

static void cases_run(Ceed ceed, const Family *family) {
  const char    *seed = getenv("SUMFACT_TEST_SEED"), *cases = getenv("SUMFACT_TEST_CASES");
  const bool     compiles = resource_compiles();
  const uint64_t first    = seed ? strtoull(seed, NULL, 10) : 1,
                 count    = cases ? strtoull(cases, NULL, 10) : (uint64_t)(compiles ? family->num_compiled_cases : family->num_cases);

  for (uint64_t i = 0; i < count; i++) case_run(ceed, first + i, family, cases || !compiles);
}

TEST(random_mixes_of_fields_agree_with_dense_evaluation) { cases_run(ceed, &(Family){model_draw_mixed, 0, 120, 12, false}); }

TEST(random_mesh_operators_agree_with_dense_evaluation_on_the_fastest_route) {
  cases_run(ceed, &(Family){model_draw_mesh, 1, 40, 12, true});
}

TEST(random_particles_with_empty_and_crowded_cells_agree_with_dense_evaluation) {
  cases_run(ceed, &(Family){model_draw_particles, 1000, 60, 8, true});
}
