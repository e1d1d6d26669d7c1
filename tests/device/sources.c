// QFunction sources as users write them, and what happens to those that a device cannot compile.
#include "tests/device/device.h"
#include "tests/device/sources/context.h"
#include "tests/device/sources/extended.h"
#include "tests/device/sources/idioms.h"
#include "tests/device/sources/mathematics.h"
#include "tests/device/sources/types.h"

static Ceed ceed_with_fallback(const char *must_succeed) {
  const char *setting = variable_swap("CEED_JIT_ERROR_ON_FAILURE", must_succeed);
  Ceed        ceed    = test_ceed(test_resource());
  variable_swap("CEED_JIT_ERROR_ON_FAILURE", setting);
  return ceed;
}

// What plain-cpp.h and templates.h compute.
static int weighted_square(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < Q; i++) out[0][i] = *(CeedScalar *)ctx * in[0][i] * in[0][i] + fabs(in[0][Q + i]);
  return 0;
}

static void check_weighted_square(Ceed ceed, CeedQFunctionUser host, const char *source) {
  CeedScalar density   = 3;
  Pointwise  pointwise = pointwise_create(ceed, host, source, 1);
  pointwise_set_context(&pointwise, &density, sizeof density);
  pointwise_check(&pointwise, weighted_square, &density);
  pointwise_check(&pointwise, weighted_square, &density);
  pointwise_destroy(&pointwise);
}

static void check_warned_once(const char *phrase) {
  const char *output = test_output();
  CHECK_CONTAINS(output, "runs on the host");
  CHECK_CONTAINS(output, phrase);
  CHECK(!strstr(strstr(output, "runs on the host") + 1, "runs on the host"));
}

TEST(c_idioms_run_on_the_device) {
  device_require();
  struct Material_ material  = {.kernel = 2, .half = 0.5, .count = 4, .is_local = true};
  Pointwise        pointwise = pointwise_create(ceed, host_refuse, norm_loc, 5);
  pointwise_set_context(&pointwise, &material, sizeof material);
  pointwise_check(&pointwise, norm, &material);
  pointwise_destroy(&pointwise);
}

TEST(the_functions_of_math_h_agree_with_the_hosts) {
  device_require();
  Pointwise   pointwise = pointwise_create(ceed, host_refuse, Mathematics_loc, 1);
  CeedScalar *expected  = test_allocate(NUM_POINTS, sizeof *expected);
  CHECK_OK(pointwise_apply(&pointwise));
  CHECK(Mathematics(NULL, NUM_POINTS, (const CeedScalar *[]){pointwise.u}, &expected) == 0);
  // Some of the terms are in single precision.
  for (int i = 0; i < NUM_POINTS; i++) CHECK_NEAR(pointwise.v[i], expected[i], 1e-5);
  pointwise_destroy(&pointwise);
}

TEST(cpp_that_is_nearly_c_runs_on_the_device) {
  device_require();
  check_weighted_square(ceed, host_refuse, "tests/device/sources/plain-cpp.h:mass");
}

TEST(templates_run_on_the_device_or_else_on_the_host) {
  device_require();
  check_weighted_square(ceed_with_fallback(NULL), resource_compiles_cpp() ? host_refuse : weighted_square,
                        "tests/device/sources/templates.h:Templated");
  if (!resource_compiles_cpp()) check_warned_once("templates.h");
}

TEST(a_missing_source_runs_on_the_host_with_one_warning) {
  device_require();
  ceed = ceed_with_fallback(NULL);
  check_weighted_square(ceed, weighted_square, "no/such/file.h:f");
  check_warned_once("no/such/file.h");
  check_weighted_square(ceed, weighted_square, "");
  check_warned_once("no source");
}

TEST(a_compile_error_names_file_and_line_and_the_mended_source_runs) {
  device_require();
  file_write("my root/lib/scale.h", "#pragma once\n\nstatic CeedScalar Scale(CeedScalar x) { return FACTOR * x; }\n");
  file_write("my root/f.h",
             "\xEF\xBB\xBF#include <ceed.h>\r\n#include <lib/scale.h> // \xE2\x88\x87\r\n#include \"lib/../lib/scale.h\"\r\n"
             "CEED_QFUNCTION(setup)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\r\n"
             "  for (CeedInt i = 0; i < Q; i++) out[0][i] = Scale(in[0][i]);\r\n  return 0;\r\n}");
  ceed                = ceed_with_fallback("true");
  Pointwise pointwise = pointwise_create(ceed, host_refuse, "f.h:setup", 1);
  CHECK_ERROR(pointwise_apply(&pointwise), CEED_ERROR_BACKEND, "CeedAddJitSourceRoot");
  CHECK_OK(CeedAddJitSourceRoot(ceed, file_path("my root")));
  const char *message;
  CHECK(pointwise_apply(&pointwise) == CEED_ERROR_BACKEND);
  CHECK_OK(CeedGetErrorMessage(ceed, &message));
  CHECK(strstr(message, "scale.h:3") || strstr(message, "scale.h(3)"));
  test_output();  // some drivers print a count of errors
  CHECK_OK(CeedAddJitDefine(ceed, "FACTOR=4"));
  CHECK_OK(pointwise_apply(&pointwise));
  for (int i = 0; i < NUM_POINTS; i++) CHECK(pointwise.v[i] == 4 * pointwise.u[i]);
  pointwise_destroy(&pointwise);
}

TEST(a_context_with_a_tail_is_read_and_written_at_any_size) {
  device_require();
  Pointwise     pointwise = pointwise_create(ceed, host_refuse, Mixed_loc, 2);
  const CeedInt sizes[]   = {5, 1000};
  for (int i = 0; i < 2; i++) {
    const size_t bytes = offsetof(Table, data) + sizes[i] * sizeof(CeedScalar);
    Table       *table = test_allocate(bytes, 1), *written;
    CeedScalar  *data  = (CeedScalar *)((char *)table + offsetof(Table, data));
    *table             = (Table){.size = sizes[i], .is_negated = true};
    for (CeedInt k = 0; k < sizes[i]; k++) data[k] = 1 + k % 7;
    CeedQFunctionContext context = pointwise_set_context(&pointwise, table, bytes);
    pointwise_check(&pointwise, Mixed, table);
    CHECK_OK(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, &written));
    CHECK(written->num_seen == sizes[i] && written->was_called && written->is_negated && written->last == data[sizes[i] - 1]);
    CHECK_OK(CeedQFunctionContextRestoreDataRead(context, &written));
  }
  pointwise_destroy(&pointwise);
}

TEST(a_context_may_be_absent_or_of_an_odd_size) {
  device_require();
  Pointwise pointwise = pointwise_create(ceed, host_refuse, Small_loc, 1);
  pointwise_check(&pointwise, Small, NULL);
  CeedInt              numbers[3] = {-3, 100000, 1}, *written;
  CeedQFunctionContext context    = pointwise_set_context(&pointwise, numbers, sizeof numbers);
  pointwise_check(&pointwise, Small, numbers);
  CHECK_OK(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, &written));
  CHECK(memcmp(written, numbers, sizeof numbers) == 0);
  CHECK_OK(CeedQFunctionContextRestoreDataRead(context, &written));
  pointwise_destroy(&pointwise);
}

TEST(every_type_in_a_context_has_the_hosts_layout) {
  device_require();
  Everything all       = {'a', -3, true, 5, -7, 11, -13, 17, 200, 23, 0.5f, &all, SHADE_LIGHT, -31, 37, -41, 43, -47, 53, -59, 61};
  Pointwise  pointwise = pointwise_create(ceed, host_refuse, ReadEverything_loc, NUM_TYPE_OUTPUTS);
  pointwise_set_context(&pointwise, &all, sizeof all);
  pointwise_check(&pointwise, ReadEverything, &all);
  pointwise_destroy(&pointwise);
}

TEST(a_long_double_in_a_context_is_read_on_the_host) {
  device_require();
  Extended  extended  = {1, 2.5L};
  Pointwise pointwise = pointwise_create(ceed_with_fallback(NULL), ReadExtended, ReadExtended_loc, 1);
  pointwise_set_context(&pointwise, &extended, sizeof extended);
  pointwise_check(&pointwise, ReadExtended, &extended);
  pointwise_destroy(&pointwise);
  check_warned_once("long_double");
}

// As when the client was compiled with -fshort-enums, or with a macro that the device lacks.
TEST(a_context_that_is_smaller_than_the_kernels_type_is_refused) {
  device_require();
  static const char *const conversions[] = {"Handle triple = (Handle)ctx;", "const Triple *triple = ctx;"};
  for (size_t i = 0; i < sizeof conversions / sizeof *conversions; i++) {
    char text[512];
    snprintf(text, sizeof text,
             "typedef struct { int first, second, third; } Triple, *Handle;\n"
             "CEED_QFUNCTION(f)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
             "  %s\n  out[0][0] = triple->third;\n  return 0;\n}\n",
             conversions[i]);
    file_write("f.h", text);
    Pointwise pointwise = pointwise_create(ceed, host_refuse, file_path("f.h:f"), 1);
    pointwise_set_context(&pointwise, (int[2]){0}, 2 * sizeof(int));
    CHECK(pointwise_apply(&pointwise) == CEED_ERROR_BACKEND);
    const char *message;
    CHECK_OK(CeedGetErrorMessage(ceed, &message));
    CHECK_CONTAINS(message, "does not fit the 8 bytes");
    test_output();  // some drivers print a count of errors
    pointwise_destroy(&pointwise);
  }
}
