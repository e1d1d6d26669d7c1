// A QFunction by itself on a device: a thread loads a point's inputs, calls the user's function, and stores its outputs.
#include "interface/qfunction/qfunction.h"

#include <stdlib.h>

#include "backends/gpu/device.h"

enum { BLOCK_THREADS = 128 };

// A QFunction's attachment.
typedef struct {
  bool           is_built;
  size_t         context_size;
  bool           is_context_writable;
  CeedInt        num_fields;
  void          *user_kernel;
  unsigned       num_user_kernels;
  GpuModule     *module;
  RuntimeModule *wrapper;  // around a client's kernel, on runtimes that need one
  int            block_threads;
  RuntimeKernel *kernel;  // NULL if the source is missing or does not compile
  char           failure[REASON_SIZE];
} Compiled;

static void fields_declare(Text *text, const char *side, CeedInt count, const CeedQFunctionField *fields) {
  for (CeedInt i = 0; i < count; i++) text_printf(text, "  CeedScalar sf_%s_%d[%d];\n", side, i, CeedIntMax(fields[i]->size, 1));
  text_printf(text, "  CeedScalar *const sf_%s[] = {", side);
  for (CeedInt i = 0; i < count; i++) text_printf(text, "sf_%s_%d, ", side, i);
  text_printf(text, "0};\n");
}

GpuProgram staged_qfunction_program(CeedQFunction qf, size_t context_size, Text *text) {
  text_printf(text, "SF_KERNEL(%d, 1) sf_qfunction(SF_GLOBAL char *sf_data, int sf_count", BLOCK_THREADS);
  for (CeedInt i = 0; i < qf->num_inputs; i++) text_printf(text, ", SF_GLOBAL const CeedScalar *sf_from_%d", i);
  for (CeedInt i = 0; i < qf->num_outputs; i++) text_printf(text, ", SF_GLOBAL CeedScalar *sf_to_%d", i);
  text_printf(text, ") {\n  const CeedSize sf_at = (CeedSize)sf_block() * %d + sf_thread();\n", BLOCK_THREADS);
  text_printf(text, "  if (sf_at >= sf_count) return;\n");
  fields_declare(text, "in", qf->num_inputs, qf->inputs);
  fields_declare(text, "out", qf->num_outputs, qf->outputs);
  for (CeedInt i = 0; i < qf->num_inputs; i++) {
    text_printf(text, "  sf_point_load(%d, sf_count, sf_from_%d + sf_at, sf_in_%d);\n", qf->inputs[i]->size, i, i);
  }
  text_printf(text, "  SF_CONTEXT_OPEN(sf_context, sf_data, %zu);\n", context_size);
  text_printf(text, "  SF_QFUNCTION(sf_context, 1, (const CeedScalar *const *)sf_in, sf_out);\n");
  if (qf->is_context_writable) text_printf(text, "  SF_CONTEXT_CLOSE(sf_context, sf_data, %zu);\n", context_size);
  for (CeedInt i = 0; i < qf->num_outputs; i++) {
    text_printf(text, "  sf_point_store(%d, sf_count, sf_out_%d, sf_to_%d + sf_at);\n", qf->outputs[i]->size, i, i);
  }
  text_printf(text, "}\n");
  return (GpuProgram){.library = "#include <jit-source/staged/point.h>\n", .qf = qf, .kernels = text->data};
}

static void compiled_release(Ceed ceed, Compiled *compiled) {
  gpu_module_release(ceed, compiled->module);
  if (compiled->user_kernel) gpu_of(ceed)->device->num_frees++;
  if (compiled->wrapper) gpu_runtime(ceed)->unload_module(compiled->wrapper);
}

static void compiled_destroy(Ceed ceed, void *data) {
  compiled_release(ceed, data);
  free(data);
}

static int user_kernel_adopt(CeedQFunction qf, Compiled *compiled) {
  Ceed             ceed   = object_ceed(qf);
  const GpuDevice *device = gpu_of(ceed)->device;
  Launch           launch = {.block_threads = BLOCK_THREADS, .num_arguments = 2 + compiled->num_fields};
  Fault            fault;
  compiled->kernel = qf->user_kernel;
  const bool is_ok = !device->runtime->adopt_kernel ||
                     device->runtime->adopt_kernel(device->handle, qf->user_kernel, &launch, &compiled->wrapper, &compiled->kernel, &fault);
  CeedCheck(is_ok, ceed, CEED_ERROR_BACKEND, "Cannot use the native kernel of the QFunction '%s': %s", qfunction_name(qf), fault.text);
  compiled->block_threads = launch.block_threads;
  compiled->is_built      = true;
  return CEED_ERROR_SUCCESS;
}

static int compiled_build(CeedQFunction qf, Compiled *compiled) {
  Ceed ceed = object_ceed(qf);
  compiled_release(ceed, compiled);
  *compiled = (Compiled){.context_size        = qfunction_context_size(qf),
                         .is_context_writable = qf->is_context_writable,
                         .num_fields          = qf->num_inputs + qf->num_outputs,
                         .user_kernel         = qf->user_kernel,
                         .num_user_kernels    = qf->num_user_kernels,
                         .block_threads       = BLOCK_THREADS};
  if (qf->user_kernel) return user_kernel_adopt(qf, compiled);

  Text             text     = {0};
  bool             may_pass = false;
  const GpuProgram program  = staged_qfunction_program(qf, compiled->context_size, &text);
  const int        error    = text.has_failed ? CeedError(ceed, CEED_ERROR_MAJOR, "Out of memory while building a kernel")
                                              : gpu_module_get(ceed, &program, &compiled->module, compiled->failure, &may_pass);
  text_release(&text);
  CeedCall(error);
  CeedCheck(compiled->module || !ceed->jit_must_succeed, ceed, CEED_ERROR_BACKEND, "Cannot compile the QFunction %s: %s", qf->kernel_name,
            compiled->failure);
  if (compiled->module) CeedCall(gpu_kernel_find(ceed, compiled->module, "sf_qfunction", &compiled->kernel, NULL));
  compiled->is_built = !may_pass;
  return CEED_ERROR_SUCCESS;
}

static bool compiled_is_current(const Compiled *compiled, CeedQFunction qf) {
  const bool has_same_context =
      compiled->context_size == qfunction_context_size(qf) && compiled->is_context_writable == qf->is_context_writable;
  const bool has_same_kernel = compiled->user_kernel == qf->user_kernel && compiled->num_user_kernels == qf->num_user_kernels;
  return compiled->is_built && has_same_context && has_same_kernel && compiled->num_fields == qf->num_inputs + qf->num_outputs;
}

int staged_qfunction_prepare(CeedQFunction qf, const char **failure) {
  *failure           = NULL;
  Compiled *compiled = qf->attachment.data;
  if (!compiled) {
    CeedCall(ALLOCATE(object_ceed(qf), 1, &compiled));
    qf->attachment = (Attachment){compiled, compiled_destroy};
  }
  if (!compiled_is_current(compiled, qf)) CeedCall(compiled_build(qf, compiled));
  if (!compiled->kernel) *failure = compiled->failure;
  return CEED_ERROR_SUCCESS;
}

int staged_qfunction_apply(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  Ceed        ceed = object_ceed(qf);
  const char *failure;
  CeedCall(staged_qfunction_prepare(qf, &failure));
  CeedCheck(!failure, ceed, CEED_ERROR_BACKEND, "Cannot compile the QFunction %s: %s", qf->kernel_name, failure);

  const Compiled *compiled                          = qf->attachment.data;
  KernelArgument  arguments[2 + 2 * CEED_FIELD_MAX] = {GPU_POINTER(context), GPU_VALUE(count)};
  Launch          launch                            = {.num_blocks    = ((size_t)count - 1) / (size_t)compiled->block_threads + 1,
                                                       .block_threads = compiled->block_threads,
                                                       .arguments     = arguments,
                                                       .num_arguments = 2};
  if (qf->user_kernel && !compiled->wrapper) {
    // A client's CUDA or HIP kernel takes all the fields' addresses in one struct.
    const CeedScalar *fields[2][CEED_FIELD_MAX] = {{0}};
    for (CeedInt i = 0; i < qf->num_inputs; i++) fields[0][i] = in[i];
    for (CeedInt i = 0; i < qf->num_outputs; i++) fields[1][i] = out[i];
    arguments[launch.num_arguments++] = GPU_VALUE(fields);
    return gpu_launch(ceed, compiled->kernel, &launch);
  }
  for (CeedInt i = 0; i < qf->num_inputs; i++) arguments[launch.num_arguments++] = GPU_POINTER(in[i]);
  for (CeedInt i = 0; i < qf->num_outputs; i++) arguments[launch.num_arguments++] = GPU_POINTER(out[i]);
  return gpu_launch(ceed, compiled->kernel, &launch);
}
