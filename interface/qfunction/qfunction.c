// A QFunction's life, its source, its context and its properties.
#include "interface/qfunction/qfunction.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interface/qfunction/context.h"

static struct CeedQFunction_private qfunction_none = {.source_file = "", .kernel_name = ""};

const CeedQFunction CEED_QFUNCTION_NONE = &qfunction_none;

static int qfunction_view(CeedObject object, FILE *stream) { return CeedQFunctionView((CeedQFunction)object, stream); }

static void qfunction_release(CeedObject object) {
  CeedQFunction qf = (CeedQFunction)object;

  if (qf->attachment.destroy) qf->attachment.destroy(object->ceed, qf->attachment.data);
  for (CeedInt i = 0; i < qf->num_inputs; i++) free(qf->inputs[i]);
  for (CeedInt i = 0; i < qf->num_outputs; i++) free(qf->outputs[i]);
  object_destroy(&qf->context);
  free(qf->source_file);
  free(qf->kernel_name);
  free(qf->source_path);
  free(qf->source_text);
  if (qf->library) dlclose(qf->library);
}

static const ObjectKind qfunction_kind = {.name = "CeedQFunction", .view = qfunction_view, .release = qfunction_release};

int qfunction_check_real(CeedQFunction qf) {
  REQUIRE(qf);
  CeedCheck(qf != CEED_QFUNCTION_NONE, NULL, CEED_ERROR_MINOR, "CEED_QFUNCTION_NONE cannot be changed or applied");
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionCreateInterior(Ceed ceed, CeedInt vec_length, CeedQFunctionUser f, const char *source, CeedQFunction *qf) {
  CeedQFunction created;

  REQUIRE(ceed, source, qf);
  const char *colon = strrchr(source, ':');

  CeedCheck(vec_length > 0, ceed, CEED_ERROR_DIMENSION, "Vector length must be positive, not %" CeedInt_FMT, vec_length);
  CeedCheck(colon || !*source, ceed, CEED_ERROR_INCOMPLETE, "QFunction source '%s' must have the form 'path:function_name', or be empty",
            source);
  CeedCall(object_create(ceed, &qfunction_kind, sizeof *created, &created));
  created->function            = f ? f : qfunction_absent;
  created->vector_length       = vec_length;
  created->flops               = -1;
  created->is_context_writable = true;
  int error                    = string_copy_start(ceed, source, colon ? colon - source : 0, &created->source_file);

  if (!error) error = string_copy(ceed, colon ? colon + 1 : "", &created->kernel_name);
  return object_deliver(created, error, qf);
}

int CeedQFunctionDestroy(CeedQFunction *qf) { return object_destroy(qf); }

int CeedQFunctionReference(CeedQFunction qf) {
  REQUIRE(qf);
  object_reference(qf);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionReferenceCopy(CeedQFunction qf, CeedQFunction *qf_copy) { return object_reference_copy(qf, qf_copy); }

int CeedQFunctionGetCeed(CeedQFunction qf, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)qf, ceed); }

Ceed CeedQFunctionReturnCeed(CeedQFunction qf) { return object_ceed(qf); }

int CeedQFunctionGetVectorLength(CeedQFunction qf, CeedInt *vec_length) {
  REQUIRE(qf, vec_length);
  *vec_length = qf->vector_length;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetKernelName(CeedQFunction qf, const char **kernel_name) {
  REQUIRE(qf, kernel_name);
  *kernel_name = qf->kernel_name;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetName(CeedQFunction qf, const char **name) {
  REQUIRE(qf, name);
  *name = qfunction_name(qf);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetSourcePath(CeedQFunction qf, const char **source_path) {
  REQUIRE(qf, source_path);
  Ceed        ceed = qf->object.ceed;
  const char *file = qf->source_file;

  if (*file && !qf->source_path) {
    CeedCall(access(file, R_OK) ? jit_find_under_roots(ceed, file, &qf->source_path) : string_copy(ceed, file, &qf->source_path));
    CeedCheck(qf->source_path, ceed, CEED_ERROR_MAJOR, "Couldn't find matching JiT source file: %s", file);
  }
  *source_path = qf->source_path;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetUserFunction(CeedQFunction qf, CeedQFunctionUser *f) {
  REQUIRE(qf, f);
  *f = qf->function == qfunction_absent ? NULL : qf->function;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionIsIdentity(CeedQFunction qf, bool *is_identity) {
  REQUIRE(qf, is_identity);
  *is_identity = qf->is_identity;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionIsImmutable(CeedQFunction qf, bool *is_immutable) {
  REQUIRE(qf, is_immutable);
  *is_immutable = qf->is_frozen;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionSetUserFlopsEstimate(CeedQFunction qf, CeedSize flops) {
  CeedCall(qfunction_check_real(qf));
  CeedCheck(flops >= 0, qf->object.ceed, CEED_ERROR_INCOMPATIBLE, "The flops estimate must be non-negative, not %" CeedSize_FMT, flops);
  qf->flops = flops;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetFlopsEstimate(CeedQFunction qf, CeedSize *flops) {
  REQUIRE(qf, flops);
  *flops = qf->flops;
  return CEED_ERROR_SUCCESS;
}

size_t qfunction_context_size(CeedQFunction qf) { return qf->context ? qf->context->data.bytes : 0; }

int qfunction_create_context(CeedQFunction qf, size_t size, void *data) {
  CeedCall(CeedQFunctionContextCreate(qf->object.ceed, &qf->context));
  return CeedQFunctionContextSetData(qf->context, CEED_MEM_HOST, CEED_COPY_VALUES, size, data);
}

int CeedQFunctionSetContext(CeedQFunction qf, CeedQFunctionContext ctx) {
  CeedCall(qfunction_check_real(qf));
  return ctx ? object_reference_copy(ctx, &qf->context) : object_destroy(&qf->context);
}

int CeedQFunctionGetContext(CeedQFunction qf, CeedQFunctionContext *ctx) {
  REQUIRE(qf, ctx);
  *ctx = object_reference(qf->context);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionSetContextWritable(CeedQFunction qf, bool is_writable) {
  CeedCall(qfunction_check_real(qf));
  qf->is_context_writable = is_writable;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionIsContextWritable(CeedQFunction qf, bool *is_writable) {
  REQUIRE(qf, is_writable);
  *is_writable = qf->is_context_writable;
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionGetContextData(CeedQFunction qf, CeedMemType mem, void *data) {
  REQUIRE(qf, data);
  if (qf->context) return (qf->is_context_writable ? CeedQFunctionContextGetData : CeedQFunctionContextGetDataRead)(qf->context, mem, data);
  memcpy(data, &(void *){NULL}, sizeof(void *));
  return CEED_ERROR_SUCCESS;
}

// The lock that is held decides, since the writable flag may have changed after it was taken.
int CeedQFunctionRestoreContextData(CeedQFunction qf, void *data) {
  REQUIRE(qf, data);
  if (qf->context)
    return (qf->context->num_readers ? CeedQFunctionContextRestoreDataRead : CeedQFunctionContextRestoreData)(qf->context, data);
  memcpy(data, &(void *){NULL}, sizeof(void *));
  return CEED_ERROR_SUCCESS;
}

static int qfunction_set_user_kernel(CeedQFunction qf, const char *runtime, void *kernel) {
  CeedCall(qfunction_check_real(qf));
  const char *own_runtime = qf->object.ceed->policy.runtime;

  if (own_runtime && !strcmp(own_runtime, runtime)) qf->user_kernel = kernel;
  return CEED_ERROR_SUCCESS;
}

// CUfunction and hipFunction_t point at these structures. Naming them here keeps both calls in a library built without the vendors'
// headers.
struct CUfunc_st;
struct ihipModuleSymbol_t;
CEED_EXTERN int CeedQFunctionSetCUDAUserFunction(CeedQFunction qf, struct CUfunc_st *f);
CEED_EXTERN int CeedQFunctionSetHIPUserFunction(CeedQFunction qf, struct ihipModuleSymbol_t *f);

int CeedQFunctionSetCUDAUserFunction(CeedQFunction qf, struct CUfunc_st *f) { return qfunction_set_user_kernel(qf, "cuda", f); }

int CeedQFunctionSetHIPUserFunction(CeedQFunction qf, struct ihipModuleSymbol_t *f) { return qfunction_set_user_kernel(qf, "hip", f); }

int CeedQFunctionSetNumViewTabs(CeedQFunction qf, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)qf, n); }

int CeedQFunctionGetNumViewTabs(CeedQFunction qf, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)qf, n); }

static void fields_view(CeedQFunction qf, const char *side, const char *title, CeedInt count, const CeedQFunctionField *fields,
                        FILE *stream) {
  object_print(qf, stream, "  %" CeedInt_FMT " %s field%s:\n", count, side, count > 1 ? "s" : "");
  for (CeedInt i = 0; i < count; i++) {
    object_print(qf, stream, "    %s field %" CeedInt_FMT ":\n", title, i);
    object_print(qf, stream, "      Name: \"%s\"\n", fields[i]->name);
    object_print(qf, stream, "      Size: %" CeedInt_FMT "\n", fields[i]->size);
    object_print(qf, stream, "      EvalMode: \"%s\"\n", CeedEvalModes[fields[i]->mode]);
  }
}

int CeedQFunctionView(CeedQFunction qf, FILE *stream) {
  REQUIRE(qf, stream);
  object_print(qf, stream, "%s CeedQFunction - %s\n", qf->gallery_name ? "Gallery" : "User", qfunction_name(qf));
  fields_view(qf, "input", "Input", qf->num_inputs, qf->inputs, stream);
  fields_view(qf, "output", "Output", qf->num_outputs, qf->outputs, stream);
  return CEED_ERROR_SUCCESS;
}
