// A QFunction by itself on a device: a thread loads a point's inputs, calls the user's function, and stores its outputs.
#include "interface/qfunction/qfunction.h"

#include <stdlib.h>
#include <string.h>

#include "backends/gpu/device.h"

enum { BLOCK_THREADS = 128 };

// A QFunction's attachment.
typedef struct {
  bool           is_built;
  size_t         context_size;
  bool           is_context_writable;
  CeedInt        num_fields;
  GpuModule     *module;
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

static void compiled_destroy(Ceed ceed, void *data) {
  gpu_module_release(ceed, ((Compiled *)data)->module);
  free(data);
}

static int compiled_build(CeedQFunction qf, size_t context_size, Compiled *compiled) {
  Ceed ceed = object_ceed(qf);
  gpu_module_release(ceed, compiled->module);
  *compiled = (Compiled){
      .context_size = context_size, .is_context_writable = qf->is_context_writable, .num_fields = qf->num_inputs + qf->num_outputs};

  Text             text     = {0};
  bool             may_pass = false;
  const GpuProgram program  = staged_qfunction_program(qf, context_size, &text);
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

static bool has_user_kernel(CeedQFunction qf) {
  const char *runtime = gpu_of(object_ceed(qf))->device->runtime->name;
  return qf->user_kernel && (strcmp(runtime, "cuda") == 0 || strcmp(runtime, "hip") == 0);
}

int staged_qfunction_prepare(CeedQFunction qf, size_t context_size, const char **failure) {
  *failure = NULL;
  if (has_user_kernel(qf)) return CEED_ERROR_SUCCESS;
  Compiled *compiled = qf->attachment.data;
  if (!compiled) {
    CeedCall(ALLOCATE(object_ceed(qf), 1, &compiled));
    qf->attachment = (Attachment){compiled, compiled_destroy};
  }
  if (!compiled->is_built || compiled->context_size != context_size || compiled->is_context_writable != qf->is_context_writable ||
      compiled->num_fields != qf->num_inputs + qf->num_outputs) {
    CeedCall(compiled_build(qf, context_size, compiled));
  }
  if (!compiled->kernel) *failure = compiled->failure;
  return CEED_ERROR_SUCCESS;
}

int staged_qfunction_apply(CeedQFunction qf, void *context, size_t context_size, CeedInt count, const CeedScalar *const *in,
                           CeedScalar *const *out) {
  Ceed        ceed = object_ceed(qf);
  const char *failure;
  CeedCall(staged_qfunction_prepare(qf, context_size, &failure));
  CeedCheck(!failure, ceed, CEED_ERROR_BACKEND, "Cannot compile the QFunction %s: %s", qf->kernel_name, failure);

  KernelArgument arguments[2 + 2 * CEED_FIELD_MAX] = {GPU_POINTER(context), GPU_VALUE(count)};
  Launch         launch                            = {.num_blocks    = ((size_t)count + BLOCK_THREADS - 1) / BLOCK_THREADS,
                                                      .block_threads = BLOCK_THREADS,
                                                      .arguments     = arguments,
                                                      .num_arguments = 2};
  if (has_user_kernel(qf)) {
    // A client's kernel takes all the fields' addresses in one struct.
    const CeedScalar *fields[2][CEED_FIELD_MAX] = {{0}};
    for (CeedInt i = 0; i < qf->num_inputs; i++) fields[0][i] = in[i];
    for (CeedInt i = 0; i < qf->num_outputs; i++) fields[1][i] = out[i];
    arguments[launch.num_arguments++] = GPU_VALUE(fields);
    return gpu_launch(ceed, qf->user_kernel, &launch);
  }
  for (CeedInt i = 0; i < qf->num_inputs; i++) arguments[launch.num_arguments++] = GPU_POINTER(in[i]);
  for (CeedInt i = 0; i < qf->num_outputs; i++) arguments[launch.num_arguments++] = GPU_POINTER(out[i]);
  return gpu_launch(ceed, ((Compiled *)qf->attachment.data)->kernel, &launch);
}
