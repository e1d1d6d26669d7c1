// Our kernels and users' sources compile for CUDA, which needs no GPU.
#include "backends/gpu/runtime/cuda/nvrtc.h"

#include "backends/gpu/source.h"
#include "backends/gpu/staged/staged.h"
#include "tests/jit/files.h"

// With no program, it compiles the probe.
static bool compiles_for(int architecture, const GpuProgram *program, const char **message) {
#ifdef SUMFACT_HAVE_CUDA
  const NvrtcTarget target = {.architecture = architecture};
  Text              flat = {0}, binary = {0}, log = {0};
  Fault             fault = {0};
  if (!nvrtc_is_present(&target, &fault)) SKIP("it needs NVRTC");
  const char *dialect    = "jit-source/dialect/cuda.h";
  const bool  is_written = program ? gpu_source_write(dialect, program, &flat, &fault)
                                   : gpu_probe_write(dialect, &(Capabilities){.has_atomic_add = true}, &flat, &fault);
  const bool  is_ok =
      is_written && nvrtc_compiler.compile(&target, flat.data, &binary, &log, &fault) && memcmp(binary.data, "\177ELF", 4) == 0;
  text_printf(&log, "%s", fault.text);
  *message = memcpy(test_allocate(log.length + 1, 1), log.data, log.length);
  text_release(&flat);
  text_release(&binary);
  text_release(&log);
  return is_ok;
#else
  SKIP("it needs the CUDA toolkit");
#endif
}

static bool compiles(const GpuProgram *program, const char **message) { return compiles_for(90, program, message); }

static int host_unused(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) { return 1; }

// Destroys the function.
static bool staged_compiles(CeedQFunction qf, const char **message) {
  Text       text    = {0};
  GpuProgram program = staged_qfunction_program(qf, 64, &text);
  program.kernels    = memcpy(test_allocate(text.length + 1, 1), text.data, text.length);
  text_release(&text);
  const bool is_ok = compiles(&program, message);
  CHECK_OK(CeedQFunctionDestroy(&qf));
  return is_ok;
}

static bool qfunction_compiles(const char *source, const char **message) {
  CeedQFunction qf;
  CHECK_OK(CeedQFunctionCreateInterior(test_ceed("/cpu/self/ref"), 1, host_unused, source, &qf));
  CHECK_OK(CeedQFunctionAddInput(qf, "u", 2, CEED_EVAL_NONE));
  CHECK_OK(CeedQFunctionAddOutput(qf, "v", 16, CEED_EVAL_NONE));
  return staged_compiles(qf, message);
}

TEST_ONCE(staged_kernels_compile_for_cuda_without_spills) {
  for (StagedKernel which = 0; which < STAGED_COUNT; which++) {
    const char *log;
    if (!compiles(&(GpuProgram){.kernels = staged_source(which)}, &log)) FAIL("%s", log);
    CHECK_CONTAINS(log, "registers");
    CHECK_CONTAINS(log, " 0 bytes spill stores");
  }
}

TEST_ONCE(the_probe_compiles_for_cuda) {
  static const int architectures[] = {75, 80, 90};
  for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++) {
    const char *log;
    if (!compiles_for(architectures[i], NULL, &log)) FAIL("%s", log);
  }
}

TEST_ONCE(sources_in_c_and_cpp_compile_for_cuda) {
  const char *sources[] = {"tests/device/sources/mathematics.h:Mathematics", "tests/device/sources/context.h:Mixed",
                           "tests/device/sources/templates.h:Templated", "tests/device/sources/plain-cpp.h:mass",
                           "tests/device/sources/types.h:ReadEverything"};
  for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
    const char *log;
    if (!qfunction_compiles(sources[i], &log)) FAIL("%s", log);
  }
}

// Its designators need C++20, which came with NVRTC 12.
TEST_ONCE(the_idioms_of_c_compile_from_nvrtc_12) {
  const char *log;
  if (!qfunction_compiles("tests/device/sources/idioms.h:norm", &log)) FAIL("%s", log);
}

TEST_ONCE(gallery_functions_compile_for_cuda) {
  const char *names[] = {"Mass3DBuild", "Vector3Poisson3DApply"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    CeedQFunction qf;
    const char   *log;
    CHECK_OK(CeedQFunctionCreateInteriorByName(test_ceed("/cpu/self/ref"), names[i], &qf));
    if (!staged_compiles(qf, &log)) FAIL("%s", log);
  }
}

TEST_ONCE(an_nvrtc_error_names_the_users_file_and_line) {
  const char *log;
  file_write("inner.h", "\n\nint broken = undeclared;\n");
  file_write("outer.h", "#include <ceed.h>\n#include \"inner.h\"\n");
  CHECK(!qfunction_compiles(file_path("outer.h:f"), &log));
  CHECK_CONTAINS(log, "inner.h(3)");
}
