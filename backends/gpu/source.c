// Joins the dialect, our kernels and the user's QFunction into one source.
#include "backends/gpu/source.h"

#include <string.h>
#include <sys/types.h>

#include "backends/jit/idioms.h"
#include "backends/jit/translate.h"
#include "backends/user-source.h"

// The kernels call the user's function through this one, which is defined last.
#define CALL_SIGNATURE \
  "SF_INLINE void sf_call(void *sf_context, CeedInt sf_count, const CeedScalar *const *sf_in, CeedScalar *const *sf_out)"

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

static bool qfunction_write(CeedQFunction qf, Text *flat, Fault *fault) {
  Text       prelude = {0}, user = {0}, translated = {0};
  const bool is_ok =
      jit_flatten_file("jit-source/dialect/qfunction/prelude.h", NULL, &prelude, fault) && user_source_write(qf, false, &user, fault);
  if (is_ok) {
    translate_free_macros(user.data, &prelude);
    translate_source(user.data, qf->kernel_name, &translated);
    text_printf(flat, "#define SF_HOST_CONTEXT_BYTES %zu\n#define SF_HOST_POINTER_BYTES %zu\n", qfunction_context_size(qf), sizeof(void *));
    text_append(flat, prelude.data, prelude.length);
    host_types_write(user.data, flat);
    idioms_mark(text_string(&translated), flat);
    text_printf(flat, "#line 1 \"the call of %s\"\n" CALL_SIGNATURE " {\n  %s%s(sf_context, sf_count, sf_in, sf_out);\n}\n",
                qf->kernel_name, translate_prefix(qf->kernel_name), qf->kernel_name);
  }
  flat->has_failed |= prelude.has_failed || user.has_failed || translated.has_failed;
  text_release(&prelude);
  text_release(&user);
  text_release(&translated);
  return is_ok;
}

bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault) {
  if (!jit_flatten_file(dialect, NULL, flat, fault)) return false;
  if (program->library && !jit_flatten(program->library, NULL, flat, fault)) return false;
  if (program->qf) text_printf(flat, CALL_SIGNATURE ";\n#define SF_QFUNCTION sf_call\n");
  if (!jit_flatten(program->kernels ? program->kernels : "", NULL, flat, fault)) return false;
  return !program->qf || qfunction_write(program->qf, flat, fault);
}
