// Joins the dialect, our kernels and the user's QFunction into one source.
#include "backends/gpu/source.h"

#include "backends/jit/idioms.h"
#include "backends/user-source.h"

static bool qfunction_write(CeedQFunction qf, Text *flat, Fault *fault) {
  if (!jit_flatten_file("jit-source/dialect/qfunction/prelude.h", NULL, flat, fault)) return false;

  Text       user  = {0};
  const bool is_ok = user_source_write(qf, false, &user, fault);
  if (is_ok) idioms_mark(user.data, flat);
  flat->has_failed |= user.has_failed;
  text_release(&user);
  text_printf(flat, "#define SF_QFUNCTION %s\n", qf->kernel_name);
  return is_ok;
}

bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault) {
  return jit_flatten_file(dialect, NULL, flat, fault) && (!program->library || jit_flatten(program->library, NULL, flat, fault)) &&
         (!program->qf || qfunction_write(program->qf, flat, fault)) &&
         jit_flatten(program->kernels ? program->kernels : "", NULL, flat, fault);
}
