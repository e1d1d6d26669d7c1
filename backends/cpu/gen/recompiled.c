// Writes a QFunction's wrapper, builds it, and tries it against the function pointer.
#include "backends/cpu/gen/recompiled.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/gen/audit.h"
#include "backends/cpu/gen/compiler.h"
#include "backends/cpu/gen/conditions.h"
#include "backends/user-source.h"

// On trial every field has room for this many components, in case the source is that of a function with larger fields.
enum { TRIAL_COMPONENTS = 128 };

static const Kernels *kernels_of(CeedQFunction qf) {
  return qf->object.ceed->backend == &cpu_backend ? cpu_get(qf->object.ceed)->kernels : &baseline_kernels;
}

// The fields become restrict parameters, so that a loop vectorises with no pragma. A block of zeros stands in for a missing context, so
// that the source of the wrong function fails its trial rather than crashes.
static void wrapper_write(const Recompiled *recompiled, Text *text) {
  const int alignment = (recompiled->num_points ? kernels_of(recompiled->qf)->lanes : 1) * (int)sizeof(CeedScalar);
  text_printf(text, "static inline int sumfact_fields(void *__restrict context, CeedInt count");
  for (int i = 0; i < CEED_FIELD_MAX; i++) text_printf(text, ", const CeedScalar *__restrict in%d, CeedScalar *__restrict out%d", i, i);
  text_printf(text, ") {\n  const CeedScalar *in[] = {");
  for (int i = 0; i < CEED_FIELD_MAX; i++) text_printf(text, "(const CeedScalar *)__builtin_assume_aligned(in%d, %d), ", i, alignment);
  text_printf(text, "};\n  CeedScalar *out[] = {");
  for (int i = 0; i < CEED_FIELD_MAX; i++) text_printf(text, "(CeedScalar *)__builtin_assume_aligned(out%d, %d), ", i, alignment);
  text_printf(text, "};\n  return sumfact_call(context, count, in, out);\n}\n");
  text_printf(text, "static __attribute__((flatten, noinline)) int sumfact_points(SUMFACT_PARAMETERS) {\n");
  text_printf(text, "  static double no_context[512];\n  return sumfact_fields(context ? context : no_context, ");
  text_printf(text, recompiled->num_points ? "%" CeedInt_FMT : "count", recompiled->num_points);
  for (int i = 0; i < CEED_FIELD_MAX; i++) text_printf(text, ", in[%d], out[%d]", i, i);
  text_printf(text, ");\n}\n#include <jit-source/host/entry.h>\n");
}

// Our text comes before the user's, out of reach of its macros.
static bool source_write(const Recompiled *recompiled, bool is_for_audit, Text *flat, Fault *fault) {
  Text ours = {0}, user = {0};
  text_printf(&ours, "#include <jit-source/host/prelude.h>\n");
  if (is_for_audit)
    text_printf(&ours, "SUMFACT_EXPORT int sumfact_audit(SUMFACT_PARAMETERS) { return sumfact_call(context, count, in, out); }\n");
  else
    wrapper_write(recompiled, &ours);
  const bool is_ok = jit_flatten(text_string(&ours), &(IncludePath){.keeps_system_includes = true}, flat, fault) &&
                     user_source_write(recompiled->qf, true, &user, fault);
  if (is_for_audit)
    conditions_mark(text_string(&user), flat);
  else
    text_append(flat, text_string(&user), user.length);
  const char *name = recompiled->qf->kernel_name;
  text_printf(flat, "#line 1 \"the call of %s\"\nSUMFACT_CALL { return %s(sumfact_context, sumfact_count, sumfact_in, sumfact_out); }\n",
              name, name);
  const bool has_memory = !ours.has_failed && !user.has_failed && !flat->has_failed;
  text_release(&ours);
  text_release(&user);
  return has_memory ? is_ok : fault_no_memory(fault);
}

static HostTarget target_of(CeedQFunction qf, const char *const *instruction_set) {
  Ceed ceed           = qf->object.ceed;
  bool names_compiler = false;

  CeedGetIsSetCpuJitCxx(ceed, &names_compiler);
  return (HostTarget){instruction_set, names_compiler ? ceed->cpu_jit_compiler : NULL, ceed->cpu_jit_options};
}

bool recompiled_build(Recompiled *recompiled, Text *log, Fault *fault) {
  const HostTarget target = target_of(recompiled->qf, kernels_of(recompiled->qf)->options);
  Text             flat = {0}, binary = {0};
  const bool       is_loaded = source_write(recompiled, false, &flat, fault) &&
                         jit_build(&host_compiler, &target, flat.data, &binary, log, fault) &&
                         host_library_load(&binary, &recompiled->library, fault);
  text_release(&flat);
  text_release(&binary);
  if (is_loaded) recompiled->function = (CeedQFunctionUser)dlsym(recompiled->library, "sumfact_qfunction");
  return is_loaded && (recompiled->function || fault_set(fault, "its library has no entry point"));
}

// The gallery's sources are those that the library was built from.
static bool recompiled_audit(const Recompiled *recompiled, char doubt[DOUBT_SIZE], Text *log, Fault *fault) {
  if (recompiled->qf->gallery_name) return true;
  const HostTarget target = target_of(recompiled->qf, NULL);
  Text             flat = {0}, binary = {0};
  const bool is_built = source_write(recompiled, true, &flat, fault) && jit_build(&host_compiler, &target, flat.data, &binary, log, fault);
  if (is_built) {
    audit_read(&binary, log, !recompiled->qf->source_text, doubt);
    text_truncate(log, 0);
  }
  text_release(&flat);
  text_release(&binary);
  return is_built;
}

int recompiled_open(Recompiled *recompiled, CeedQFunction qf, CeedInt num_points, char reason[REASON_SIZE]) {
  Text  log = {0};
  Fault fault;
  char  doubt[DOUBT_SIZE] = "";
  *recompiled             = (Recompiled){.qf = qf, .num_points = num_points};
  const bool is_ok        = recompiled_audit(recompiled, doubt, &log, &fault) && (*doubt || recompiled_build(recompiled, &log, &fault));
  if (!is_ok) {
    recompiled->may_pass = fault.may_pass;
    snprintf(reason, REASON_SIZE, "QFunction '%.60s' is called through its pointer, as it cannot be recompiled: %.280s\n%.600s",
             qfunction_name(qf), fault.text, text_string(&log));
  } else if (*doubt) {
    snprintf(reason, REASON_SIZE, "QFunction '%.60s' is called through its pointer, as %s", qfunction_name(qf), doubt);
  } else {
    *(CeedQFunctionUser *)dlsym(recompiled->library, "sumfact_pointer") = qf->function;
  }
  text_release(&log);
  CeedCheck(is_ok || !qf->object.ceed->jit_must_succeed, qf->object.ceed, CEED_ERROR_BACKEND, "Cannot recompile QFunction '%s': %s",
            qfunction_name(qf), strstr(reason, "recompiled: ") + strlen("recompiled: "));
  return CEED_ERROR_SUCCESS;
}

// Agreement is to half the digits of the field's largest entry, which allows for cancellation. Notes whether that is more than zero.
static bool field_agrees(CeedSize count, const CeedScalar *truth, const CeedScalar *values, bool *is_telling) {
  double largest = 0;
  for (CeedSize i = 0; i < count; i++) largest = isfinite(truth[i]) ? fmax(largest, fabs(truth[i])) : largest;
  for (CeedSize i = 0; i < count; i++) {
    const bool is_same = truth[i] == values[i] || (isnan(truth[i]) && isnan(values[i]));
    if (!is_same && !(fabs(truth[i] - values[i]) <= sqrt(CEED_EPSILON) / 16 * largest)) return false;
  }
  *is_telling |= largest > 0;
  return true;
}

static int call_keeping_context(const Recompiled *recompiled, CeedQFunctionUser function, void *context, void *saved,
                                const CeedScalar *const *in, CeedScalar *const *out) {
  const size_t size = context ? qfunction_context_size(recompiled->qf) : 0;
  if (size) memcpy(saved, context, size);
  const int status = function(context, recompiled->num_points, in, out);
  if (size && memcmp(saved, context, size) != 0) memcpy(context, saved, size);
  return status;
}

// `space` has `width` scalars for each field and one more, and then room for the context.
static bool trial_passes(Recompiled *recompiled, void *context, const CeedScalar *const *in, CeedScalar *const *out, CeedScalar *space,
                         CeedSize width) {
  const CeedQFunction qf    = recompiled->qf;
  const CeedSize      count = recompiled->num_points;
  CeedScalar         *spare = space + (qf->num_inputs + qf->num_outputs) * width, *in_copies[CEED_FIELD_MAX], *out_copies[CEED_FIELD_MAX];
  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    in_copies[i]  = i < qf->num_inputs ? memcpy(space + i * width, in[i], qf->inputs[i]->size * count * sizeof *space) : spare;
    out_copies[i] = i < qf->num_outputs ? space + (qf->num_inputs + i) * width : spare;
  }
  // A failure of the pointer proves nothing, and the run reports it.
  if (call_keeping_context(recompiled, qf->function, context, spare + width, in, out)) return true;
  if (call_keeping_context(recompiled, recompiled->function, context, spare + width, (const CeedScalar *const *)in_copies, out_copies))
    return false;
  for (int i = 0; i < qf->num_outputs; i++) {
    if (!field_agrees(qf->outputs[i]->size * count, out[i], out_copies[i], &recompiled->is_proven)) return false;
  }
  return true;
}

int recompiled_compare(Recompiled *recompiled, void *context, const CeedScalar *const *in, CeedScalar *const *out,
                       char reason[REASON_SIZE]) {
  const CeedQFunction qf         = recompiled->qf;
  CeedInt             components = TRIAL_COMPONENTS;
  char               *memory;
  if (!recompiled->function) return CEED_ERROR_SUCCESS;
  for (int i = 0; i < qf->num_inputs; i++) components = CeedIntMax(components, qf->inputs[i]->size);
  for (int i = 0; i < qf->num_outputs; i++) components = CeedIntMax(components, qf->outputs[i]->size);
  const CeedSize width = (CeedSize)components * recompiled->num_points;
  const size_t   bytes = (qf->num_inputs + qf->num_outputs + 1) * width * sizeof(CeedScalar) + qfunction_context_size(qf);
  CeedCall(ALLOCATE(qf->object.ceed, bytes + CACHE_LINE, &memory));
  if (!trial_passes(recompiled, context, in, out, (CeedScalar *)(memory + -(uintptr_t)memory % CACHE_LINE), width)) {
    recompiled->function = NULL;
    snprintf(reason, REASON_SIZE, "QFunction '%.60s' is called through its pointer, as its source in %.800s gives different results",
             qfunction_name(qf), qf->source_file);
    CeedDebug(qf->object.ceed, "%s", reason);
  }
  free(memory);
  return CEED_ERROR_SUCCESS;
}

void recompiled_close(Recompiled *recompiled) {
  if (recompiled->library) dlclose(recompiled->library);
}
