// The built-in QFunctions, against the geometry that they stand for.
#include "tests/vector/vectors.h"

enum { Q = 5 };

static CeedScalar *random_field(CeedInt size) {
  CeedScalar *values = test_allocate((size_t)size * Q, sizeof *values);

  for (CeedInt i = 0; i < size * Q; i++) values[i] = test_random();
  return values;
}

// Applies the function of two inputs whose name is `format` with the dimension, and returns its output.
static CeedScalar *gallery_apply(Ceed ceed, const char *format, int dim, CeedScalar *first, CeedScalar *second) {
  CeedQFunction       qf;
  CeedQFunctionField *inputs, *outputs;
  CeedInt             sizes[3];
  char                name[32];

  snprintf(name, sizeof name, format, dim);
  test_note("%s", name);
  CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, name, &qf));
  CHECK_OK(CeedQFunctionGetFields(qf, NULL, &inputs, NULL, &outputs));
  for (int i = 0; i < 3; i++) CHECK_OK(CeedQFunctionFieldGetData(i < 2 ? inputs[i] : outputs[0], NULL, &sizes[i], NULL));
  CeedScalar *result = random_field(sizes[2]);
  CeedVector  in[]   = {vector_from(ceed, sizes[0] * Q, first), vector_from(ceed, sizes[1] * Q, second)};
  CeedVector  out    = vector_from(ceed, sizes[2] * Q, NULL);

  CHECK_OK(CeedVectorSetArray(out, CEED_MEM_HOST, CEED_USE_POINTER, result));
  CHECK_OK(CeedQFunctionApply(qf, Q, in, &out));
  CHECK_OK(CeedVectorTakeArray(out, CEED_MEM_HOST, NULL));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(in[0], in[1], out);
  return result;
}

// Fills in Jacobians J = L U, with L lower and U unit upper triangular, whose determinants are the products of L's diagonal.
static CeedScalar *random_jacobians(int dim, double determinants[Q]) {
  CeedScalar *dx = test_allocate((size_t)dim * dim * Q, sizeof *dx);

  for (int i = 0; i < Q; i++) {
    determinants[i] = 1;
    for (int k = 0; k < dim; k++) {
      double column[3] = {0}, row[3] = {0};

      for (int m = k; m < dim; m++) column[m] = test_random(), row[m] = test_random();
      column[k] += i % 2 ? 2 : -2;
      row[k] = 1;
      determinants[i] *= column[k];
      for (int c = k; c < dim; c++) {
        for (int d = k; d < dim; d++) dx[(d * dim + c) * Q + i] += column[c] * row[d];
      }
    }
  }
  return dx;
}

TEST(mass_functions_weigh_by_the_signed_determinant) {
  for (int dim = 1; dim <= 3; dim++) {
    double      det[Q];
    CeedScalar *w = random_field(1), *u = random_field(3), *qdata = gallery_apply(ceed, "Mass%dDBuild", dim, random_jacobians(dim, det), w);
    CeedScalar *v = gallery_apply(ceed, "MassApply", dim, u, qdata), *v3 = gallery_apply(ceed, "Vector3MassApply", dim, u, qdata);

    for (int i = 0; i < Q; i++) CHECK_NEAR(v[i], w[i] * det[i] * u[i], TEST_TOLERANCE);
    for (int i = 0; i < 3 * Q; i++) CHECK_NEAR(v3[i], w[i % Q] * det[i % Q] * u[i], TEST_TOLERANCE);
  }
}

// With the physical gradient g, the reference one is du = J^T g, and J dv = w det(J) g.
static void check_poisson(Ceed ceed, int dim, int num_comp) {
  double      det[Q];
  CeedScalar *dx = random_jacobians(dim, det), *w = random_field(1), *g = random_field(dim * num_comp);
  CeedScalar *du = test_allocate((size_t)dim * num_comp * Q, sizeof *du);
  const int   n  = num_comp * Q;

  for (int i = 0; i < n; i++) {
    for (int entry = 0; entry < dim * dim; entry++) du[entry / dim * n + i] += dx[entry * Q + i % Q] * g[entry % dim * n + i];
  }
  CeedScalar *qdata = gallery_apply(ceed, "Poisson%dDBuild", dim, dx, w);
  CeedScalar *dv    = gallery_apply(ceed, num_comp == 1 ? "Poisson%dDApply" : "Vector3Poisson%dDApply", dim, du, qdata);

  for (int i = 0; i < n; i++) {
    for (int c = 0; c < dim; c++) {
      double flux = 0;

      for (int d = 0; d < dim; d++) flux += dx[(d * dim + c) * Q + i % Q] * dv[d * n + i];
      CHECK_NEAR(flux, w[i % Q] * det[i % Q] * g[c * n + i], TEST_TOLERANCE);
    }
  }
}

TEST(poisson_functions_give_the_physical_flux) {
  for (int dim = 1; dim <= 3; dim++) {
    check_poisson(ceed, dim, 1);
    check_poisson(ceed, dim, 3);
  }
}

TEST(the_stored_matrix_is_in_voigt_order) {
  static const int columns[2][3] = {{2, 1}, {5, 1, 3}};

  for (int dim = 2; dim <= 3; dim++) {
    CeedScalar *du = test_allocate((size_t)dim * Q, sizeof *du), *qdata = random_field(6);

    for (int i = 0; i < Q; i++) du[Q + i] = 1;
    CeedScalar *dv = gallery_apply(ceed, "Poisson%dDApply", dim, du, qdata);

    for (int i = 0; i < dim * Q; i++) CHECK(dv[i] == qdata[columns[dim - 2][i / Q] * Q + i % Q]);
  }
}

TEST(identity_copies_every_component) {
  CeedVector    u = VECTOR(ceed, 1, 2, 3, 4, 5, 6), v = vector_from(ceed, 6, NULL);
  CeedQFunction qf;
  bool          is_identity;

  CHECK_OK(CeedQFunctionCreateIdentity(ceed, 3, CEED_EVAL_INTERP, CEED_EVAL_NONE, &qf));
  CHECK_OK(CeedQFunctionApply(qf, 2, &u, &v));
  CHECK_VECTOR(v, 1, 2, 3, 4, 5, 6);
  CHECK_OK(CeedQFunctionIsIdentity(qf, &is_identity));
  CHECK(is_identity);
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(u, v);
}

// Applies a function that comes with no fields to two components at two points. With `scale_size` 0 it has one input and no context.
static CeedVector unshaped_apply(Ceed ceed, const char *name, CeedInt scale_size, CeedInt output_size) {
  CeedVector           in[] = {VECTOR(ceed, 1, 2, 3, 4), VECTOR(ceed, 10, 20, 30, 40)}, out = vector_from(ceed, 2 * output_size, NULL);
  CeedQFunction        qf;
  CeedQFunctionContext ctx;

  CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, name, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "input", 2, CEED_EVAL_NONE));
  CHECK_ERROR(CeedQFunctionApply(qf, 2, in, &out), CEED_ERROR_INCOMPLETE, "but has 1 and 0");
  CHECK_OK(CeedQFunctionAddOutput(qf, "output", output_size, CEED_EVAL_NONE));
  if (scale_size) {
    CHECK_OK(CeedQFunctionAddInput(qf, "scale", scale_size, CEED_EVAL_NONE));
    CHECK_ERROR(CeedQFunctionApply(qf, 2, in, &out), CEED_ERROR_INCOMPLETE, "needs a context");
    CHECK_OK(CeedQFunctionContextCreate(ceed, &ctx));
    CHECK_OK(CeedQFunctionContextSetData(ctx, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof output_size, &output_size));
    CHECK_OK(CeedQFunctionSetContext(qf, ctx));
    CHECK_OK(CeedQFunctionContextDestroy(&ctx));
  }
  CHECK_OK(CeedQFunctionApply(qf, 2, in, &out));
  CHECK_OK(CeedQFunctionDestroy(&qf));
  DESTROY_VECTORS(in[0], in[1]);
  return out;
}

TEST(the_client_shapes_the_scaling_functions) {
  CeedVector first = unshaped_apply(ceed, "Identity to scalar", 0, 1), each = unshaped_apply(ceed, "Scale", 2, 2);
  CeedVector all = unshaped_apply(ceed, "Scale (scalar)", 1, 2);

  CHECK_VECTOR(first, 1, 2);
  CHECK_VECTOR(each, 10, 40, 90, 160);
  CHECK_VECTOR(all, 10, 40, 30, 80);
  DESTROY_VECTORS(first, each, all);
}

TEST_ONCE(a_gallery_function_has_a_name_a_source_and_a_cost) {
  Ceed          ceed = test_ceed("/cpu/self/ref");
  CeedQFunction qf;
  const char   *path;
  CeedSize      flops;

  CHECK_OK(CeedQFunctionRegisterAll());
  CHECK_ERROR(CeedQFunctionCreateInteriorByName(ceed, "Mass", &qf), CEED_ERROR_UNSUPPORTED, "'Mass'");
  CHECK_OK(CeedQFunctionCreateInteriorByName(ceed, "Poisson3DBuild", &qf));
  CHECK_OK(CeedQFunctionGetSourcePath(qf, &path));
  CHECK_CONTAINS(path, "/include/ceed/jit-source/gallery/ceed-poisson3dbuild.h");
  CHECK_OK(CeedQFunctionGetFlopsEstimate(qf, &flops));
  CHECK(flops == 69);
  CHECK_OK(CeedObjectView((CeedObject)qf, stdout));
  CHECK_CONTAINS(test_output(),
                 "Gallery CeedQFunction - Poisson3DBuild\n  2 input fields:\n    Input field 0:\n      Name: \"dx\"\n      Size: 9\n");
  CHECK_OK(CeedQFunctionDestroy(&qf));
}
