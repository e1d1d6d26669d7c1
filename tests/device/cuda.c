// Living beside a client's own CUDA code: its streams, contexts, memory and kernels.
#ifdef SUMFACT_HAVE_CUDA

#include <ceed/cuda.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/device/device.h"

#define QUOTE(name) #name
// Calls the driver, which the tests do not link with.
#define CUDA(name, ...) ((__typeof__(name) *)driver_find(QUOTE(name)))(__VA_ARGS__)

static void *driver_find(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *function = driver ? dlsym(driver, name) : NULL;
  CHECK(function);
  return function;
}

static void cuda_require(void) {
  if (!strstr(test_resource(), "/gpu/cuda")) SKIP("it needs a CUDA device");
}

static CeedVector vector_of_ones(Ceed ceed) {
  CeedVector vector;
  CHECK_OK(CeedVectorCreate(ceed, NUM_POINTS, &vector));
  CHECK_OK(CeedVectorSetValue(vector, 1));
  return vector;
}

static void check_sum(CeedVector vector, CeedScalar expected) {
  CeedScalar norm;
  CHECK_OK(CeedVectorNorm(vector, CEED_NORM_1, &norm));
  CHECK_NEAR(norm, expected * NUM_POINTS, 0);
}

// Holds a stream until it is opened. It gives up after 10 s, so that a wrong wait fails the test and does not hang it.
typedef struct {
  atomic_bool is_open, has_given_up;
} Gate;

static void gate_wait(void *opaque) {
  Gate *gate = opaque;
  for (int i = 0; i < 10000 && !gate->is_open; i++) usleep(1000);
  gate->has_given_up = !gate->is_open;
}

TEST(work_is_ordered_on_the_callers_stream_with_no_wider_wait) {
  cuda_require();
  static Gate gate, other_gate;
  CUstream    stream, other;
  CeedVector  vector = vector_of_ones(ceed);
  CeedScalar *array, seen;
  check_sum(vector, 1);
  CHECK(CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) == 0 && CUDA(cuStreamCreate, &other, CU_STREAM_NON_BLOCKING) == 0);
  CHECK(CUDA(cuLaunchHostFunc, other, gate_wait, &other_gate) == 0);
  CHECK_OK(CeedVectorScale(vector, 2));
  CHECK_OK(CeedSetStream(ceed, stream));
  check_sum(vector, 2);
  // The driver runs host functions one at a time, so only one gate can be shut.
  other_gate.is_open = true;
  CHECK(CUDA(cuStreamSynchronize, other) == 0 && !other_gate.has_given_up);

  CHECK(CUDA(cuLaunchHostFunc, stream, gate_wait, &gate) == 0);
  CHECK_OK(CeedVectorScale(vector, 3));
  CHECK_OK(CeedVectorGetArray(vector, CEED_MEM_DEVICE, &array));
  CHECK(CUDA(cuStreamQuery, stream) == CUDA_ERROR_NOT_READY);
  gate.is_open = true;
  CHECK(CUDA(cuMemcpyDtoHAsync, &seen, (CUdeviceptr)array, sizeof seen, stream) == 0 && CUDA(cuStreamSynchronize, stream) == 0 &&
        seen == 6);
  CHECK_OK(CeedVectorRestoreArray(vector, &array));

  CHECK(!gate.has_given_up);
  CHECK_OK(CeedSetStream(ceed, CU_STREAM_LEGACY));
  CHECK(CUDA(cuStreamDestroy, stream) == 0 && CUDA(cuStreamDestroy, other) == 0);
  check_sum(vector, 6);
  CHECK_OK(CeedVectorDestroy(&vector));
}

TEST(a_request_is_complete_after_its_wait) {
  cuda_require();
  CUstream            stream;
  CeedElemRestriction restriction;
  CeedRequest         request;
  CeedVector          e = vector_of_ones(ceed), l = vector_of_ones(ceed);
  CHECK_OK(CeedElemRestrictionCreateStrided(ceed, NUM_POINTS, 1, 1, NUM_POINTS, CEED_STRIDES_BACKEND, &restriction));
  CHECK(CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) == 0);
  CHECK_OK(CeedSetStream(ceed, stream));
  CHECK_OK(CeedElemRestrictionApply(restriction, CEED_TRANSPOSE, e, l, &request));
  CHECK_OK(CeedRequestWait(&request));
  CHECK(CUDA(cuStreamQuery, stream) == CUDA_SUCCESS);
  check_sum(l, 2);
  CHECK_OK(CeedSetStream(ceed, CU_STREAM_LEGACY));
  CHECK(CUDA(cuStreamDestroy, stream) == 0);
  CHECK_OK(CeedElemRestrictionDestroy(&restriction));
  CHECK_OK(CeedVectorDestroy(&e));
  CHECK_OK(CeedVectorDestroy(&l));
}

TEST(another_librarys_context_does_no_harm_and_stays_current) {
  cuda_require();
  CUcontext  other, current;
  CUdevice   device;
  CeedVector before = vector_of_ones(ceed);
  CHECK(CUDA(cuCtxGetDevice, &device) == 0);
#if CUDA_VERSION >= 13000
  CHECK(CUDA(cuCtxCreate, &other, NULL, 0, device) == 0);
#else
  CHECK(CUDA(cuCtxCreate, &other, 0, device) == 0);
#endif
  CeedVector during = vector_of_ones(ceed);
  CHECK_OK(CeedVectorAXPY(during, 2, before));
  check_sum(during, 3);
  CHECK(CUDA(cuCtxGetCurrent, &current) == 0 && current == other && CUDA(cuCtxDestroy, other) == 0);
  CHECK(CUDA(cuCtxSetCurrent, NULL) == 0);
  check_sum(during, 3);
  CHECK_OK(CeedVectorDestroy(&before));
  CHECK_OK(CeedVectorDestroy(&during));
}

TEST(running_out_of_device_memory_is_recoverable) {
  cuda_require();
  size_t     available, total;
  CeedVector huge;
  CHECK(CUDA(cuMemGetInfo, &available, &total) == 0);
  CHECK_OK(CeedVectorCreate(ceed, (CeedSize)(total / sizeof(CeedScalar)), &huge));
  CHECK_ERROR(CeedVectorSetValue(huge, 1), CEED_ERROR_MAJOR, "out of memory");
  CHECK_OK(CeedVectorDestroy(&huge));
  CeedVector vector = vector_of_ones(ceed);
  check_sum(vector, 1);
  CHECK_OK(CeedVectorDestroy(&vector));
}

// kernel(void *context, int count, struct { const CeedScalar *in[16]; CeedScalar *out[16]; }) copies in[0] to out[0].
static const char copy_ptx[] =
    ".version 6.0\n.target sm_60\n.address_size 64\n"
    ".visible .entry copy(.param .u64 context, .param .u32 count, .param .align 8 .b8 fields[256]) {\n"
    "  .reg .pred past; .reg .b32 i, a, b, n; .reg .b64 from, to, at, value;\n"
    "  mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 i, %tid.x; mad.lo.u32 i, a, b, i;\n"
    "  ld.param.u32 n, [count]; setp.ge.u32 past, i, n; @past ret;\n"
    "  ld.param.u64 from, [fields]; ld.param.u64 to, [fields+128]; mul.wide.u32 at, i, 8;\n"
    "  add.u64 from, from, at; add.u64 to, to, at; ld.u64 value, [from]; st.u64 [to], value; ret;\n}\n";

TEST(a_clients_kernel_runs_in_place_of_the_source) {
  cuda_require();
  if (sizeof(CeedScalar) != 8) SKIP("the kernel is written for double precision");
  CUmodule   module;
  CUfunction function;
  Pointwise  pointwise = pointwise_create(ceed, host_refuse, "", 1);
  CHECK(CUDA(cuModuleLoadData, &module, copy_ptx) == 0 && CUDA(cuModuleGetFunction, &function, module, "copy") == 0);
  CHECK_OK(CeedQFunctionSetCUDAUserFunction(pointwise.qf, function));
  CHECK_OK(pointwise_apply(&pointwise));
  for (int i = 0; i < NUM_POINTS; i++) CHECK(pointwise.v[i] == pointwise.u[i]);
  pointwise_destroy(&pointwise);
  CHECK(CUDA(cuModuleUnload, module) == 0);
}

#endif
