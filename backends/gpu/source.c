// Joins the dialect, our kernels and the user's QFunction into one source.
#include "backends/gpu/source.h"

#include <string.h>
#include <sys/types.h>

#include "backends/jit/embedded.h"
#include "backends/jit/idioms.h"
#include "backends/jit/translate.h"
#include "backends/user-source.h"
#include "jit-source/probe/context.h"

// The kernels call the user's function through this one, which is defined last.
#define CALL_SIGNATURE \
  "SF_INLINE void sf_call(void *sf_context, CeedInt sf_count, const CeedScalar *const *sf_in, CeedScalar *const *sf_out)"
#define CALL_DECLARATION CALL_SIGNATURE ";\n#define SF_QFUNCTION sf_call\n"

#define HOST_INTEGER(type) \
  { #type, sizeof(type), (type)-1 < 1 }

// The C library chooses these sizes, and a context may hold them.
static const struct {
  const char *name;
  size_t      bytes;
  bool        is_signed;
} host_integers[] = {HOST_INTEGER(int_least8_t),  HOST_INTEGER(uint_least8_t),  HOST_INTEGER(int_least16_t), HOST_INTEGER(uint_least16_t),
                     HOST_INTEGER(int_least32_t), HOST_INTEGER(uint_least32_t), HOST_INTEGER(int_least64_t), HOST_INTEGER(uint_least64_t),
                     HOST_INTEGER(int_fast8_t),   HOST_INTEGER(uint_fast8_t),   HOST_INTEGER(int_fast16_t),  HOST_INTEGER(uint_fast16_t),
                     HOST_INTEGER(int_fast32_t),  HOST_INTEGER(uint_fast32_t),  HOST_INTEGER(int_fast64_t),  HOST_INTEGER(uint_fast64_t),
                     HOST_INTEGER(intmax_t),      HOST_INTEGER(uintmax_t),      HOST_INTEGER(ssize_t),       HOST_INTEGER(wchar_t)};

// Defines those that the source names, and a long double with the host's layout and no arithmetic.
static void host_types_write(const char *user, Text *flat) {
  text_printf(flat, "typedef struct { char bytes[%zu]; } __attribute__((aligned(%zu))) sf_long_double;\n", sizeof(long double),
              _Alignof(long double));
  for (size_t i = 0; i < sizeof host_integers / sizeof *host_integers; i++) {
    const char *name = host_integers[i].name;
    if (!strstr(user, name)) continue;
    text_printf(flat, "typedef %sint%zu_t sf_%s;\n", host_integers[i].is_signed ? "" : "u", 8 * host_integers[i].bytes, name);
    text_printf(flat, "#undef %s\n#define %s sf_%s\n", name, name, name);
  }
}

// `user` is the flat source that defines the function `name`.
static bool qfunction_write(const Text *user, const char *name, size_t context_bytes, Text *flat, Fault *fault) {
  Text       prelude = {0}, translated = {0};
  const bool is_ok = jit_flatten_file("jit-source/dialect/qfunction/prelude.h", NULL, &prelude, fault);
  if (is_ok) {
    translate_free_macros(user->data, &prelude);
    translate_source(user->data, name, &translated);
    text_printf(flat, "#define SF_HOST_CONTEXT_BYTES %zu\n#define SF_HOST_POINTER_BYTES %zu\n", context_bytes, sizeof(void *));
    text_append(flat, prelude.data, prelude.length);
    host_types_write(user->data, flat);
    idioms_mark(text_string(&translated), flat);
    text_printf(flat, "#line 1 \"the call of %s\"\n" CALL_SIGNATURE " {\n", name);
    text_printf(flat, "  %s%s(sf_context, sf_count, sf_in, sf_out);\n}\n", translate_prefix(name), name);
  }
  flat->has_failed |= prelude.has_failed || translated.has_failed;
  text_release(&prelude);
  text_release(&translated);
  return is_ok && (!flat->has_failed || fault_no_memory(fault));
}

static bool source_join(const void *data, Text *flat, Fault *fault) {
  const GpuSource    *source  = data;
  const GpuProgram   *program = source->program;
  const CeedQFunction qf      = program->qf;
  if (!jit_flatten_file(source->dialect, NULL, flat, fault)) return false;
  if (program->library && !jit_flatten(program->library, NULL, flat, fault)) return false;
  if (qf) text_printf(flat, CALL_DECLARATION);
  if (!jit_flatten(program->kernels ? program->kernels : "", NULL, flat, fault)) return false;
  if (qf && !qfunction_write(&source->user, qf->kernel_name, qfunction_context_size(qf), flat, fault)) return false;
  return !flat->has_failed || fault_no_memory(fault);
}

static Digest string_digest(const char *text) { return digest_bytes(text ? text : "", text ? strlen(text) : 0); }

// The digest has to cover everything that source_join reads.
bool gpu_source_read(const char *dialect, const GpuProgram *program, GpuSource *source, Fault *fault) {
  const CeedQFunction qf       = program->qf;
  Text                settings = {0};
  *source                      = (GpuSource){.dialect = dialect, .program = program};
  if (qf && !user_source_write(qf, false, &source->user, fault)) return false;
  text_printf(&settings, "%s %s %zu\n", jit_text_version, dialect, sizeof(void *));
  if (qf) text_printf(&settings, "%s %zu\n", qf->kernel_name, qfunction_context_size(qf));
  host_types_write(text_string(&source->user), &settings);

  const Digest parts[]    = {string_digest(settings.data), string_digest(program->library), string_digest(program->kernels),
                             string_digest(source->user.data)};
  const bool   has_memory = !settings.has_failed && !source->user.has_failed;
  source->lazy            = (LazySource){digest_bytes(parts, sizeof parts), source_join, source};
  text_release(&settings);
  return has_memory || fault_no_memory(fault);
}

void gpu_source_release(GpuSource *source) { text_release(&source->user); }

bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault) {
  GpuSource  source;
  const bool is_ok = gpu_source_read(dialect, program, &source, fault) && source_join(&source, flat, fault);
  gpu_source_release(&source);
  return is_ok;
}

bool gpu_probe_write(const char *dialect, const Capabilities *capabilities, Text *flat, Fault *fault) {
  if (!jit_flatten_file(dialect, NULL, flat, fault)) return false;
  text_printf(flat, CALL_DECLARATION "#define SF_PROBE_CONTEXT_BYTES %zu\n", sizeof(ProbeContext));
  if (capabilities->has_atomic_add) text_printf(flat, "#define SF_PROBES_ATOMIC_ADD\n");
  if (!jit_flatten_file("jit-source/probe/kernel.h", NULL, flat, fault)) return false;

  Text user = {0};
  text_printf(&user, "#define PROBE_HOST_BYTES %zu\n", sizeof(ProbeContext));
  const bool is_ok = jit_flatten_file("jit-source/probe/qfunction.h", NULL, &user, fault) &&
                     qfunction_write(&user, "Probe", sizeof(ProbeContext), flat, fault);
  text_release(&user);
  return is_ok;
}
