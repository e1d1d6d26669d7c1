// When a device compiles, and when it need not.
#include <pthread.h>

#include "tests/device/device.h"

static const char *source_write(int factor) {
  char text[64];
  snprintf(text, sizeof text, "#define FACTOR %d\n", factor);
  file_write("factor.h", text);
  file_write("f.h",
             "#include \"factor.h\"\n"
             "CEED_QFUNCTION(f)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {\n"
             "  for (CeedInt i = 0; i < Q; i++) out[0][i] = FACTOR * in[0][i];\n  return 0;\n}\n");
  return file_path("f.h:f");
}

// Returns the debug output.
static const char *scaling_run(Ceed ceed, int factor) {
  Pointwise pointwise = pointwise_create(ceed, host_refuse, source_write(factor), 1);
  CHECK_OK(pointwise_apply(&pointwise));
  for (int i = 0; i < NUM_POINTS; i++) CHECK(pointwise.v[i] == factor * pointwise.u[i]);
  pointwise_destroy(&pointwise);
  return test_output();
}

// Destroying a device's last Ceed unloads its modules, so the next one starts as a new process would.
static bool runs_check(const char *resource) {
  Ceed        ceed;
  const char *handler   = variable_swap("CEED_ERROR_HANDLER", "return");
  const char *debug     = variable_swap("CEED_DEBUG", "1");
  const bool  is_usable = CeedInit(resource, &ceed) == CEED_ERROR_SUCCESS;
  if (is_usable) {
    CHECK_CONTAINS(scaling_run(ceed, 2), "): compiled");
    CHECK(!strstr(scaling_run(ceed, 2), "): compiled"));
    CHECK_OK(CeedDestroy(&ceed));

    CHECK_OK(CeedInit(resource, &ceed));
    const char *output = scaling_run(ceed, 2);
    CHECK(strstr(output, "loaded from the cache") && !strstr(output, "): compiled"));
    CHECK_CONTAINS(scaling_run(ceed, 4), "): compiled");
    CHECK_OK(CeedDestroy(&ceed));
  }
  variable_swap("CEED_DEBUG", debug);
  variable_swap("CEED_ERROR_HANDLER", handler);
  test_output();
  return is_usable;
}

TEST_ONCE(a_second_run_compiles_nothing_until_a_header_changes_on_opencl) {
  if (!runs_check("/cpu/opencl")) SKIP_MISSING("an OpenCL CPU device");
}

TEST_ONCE(a_second_run_compiles_nothing_until_a_header_changes_on_cuda) {
  if (!runs_check("/gpu/cuda")) SKIP("it needs a CUDA device");
}

typedef struct {
  pthread_t  thread;
  CeedScalar value, norm;
} Worker;

static void *worker_run(void *opaque) {
  Worker    *worker = opaque;
  Ceed       ceed;
  CeedVector vector;
  if (CeedInit(test_resource(), &ceed)) return NULL;
  CeedVectorCreate(ceed, 1000, &vector);
  for (int i = 0; i < 20; i++) {
    CeedVectorSetValue(vector, worker->value);
    CeedVectorScale(vector, 2);
  }
  CeedVectorNorm(vector, CEED_NORM_1, &worker->norm);
  CeedVectorDestroy(&vector);
  CeedDestroy(&ceed);
  return NULL;
}

TEST(threads_with_a_ceed_each_share_a_device_and_its_kernels) {
  device_require();
  Worker workers[8];
  for (int i = 0; i < 8; i++) {
    workers[i] = (Worker){.value = i + 1};
    CHECK(pthread_create(&workers[i].thread, NULL, worker_run, &workers[i]) == 0);
  }
  for (int i = 0; i < 8; i++) pthread_join(workers[i].thread, NULL);
  for (int i = 0; i < 8; i++) CHECK(workers[i].norm == 2000 * workers[i].value);
}
