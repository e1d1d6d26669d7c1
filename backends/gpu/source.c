// Joins the dialect, our kernels and the user's QFunction into one source.
#include "backends/gpu/source.h"

#include <string.h>

#include "backends/jit/idioms.h"
#include "backends/jit/scan.h"
#include "interface/qfunction/qfunction.h"

static bool user_source_write(CeedQFunction qf, Text *user, Fault *fault) {
  Ceed              ceed = object_ceed(qf);
  const IncludePath path = {.roots = (const char *const *)ceed->jit_roots.items, .num_roots = ceed->jit_roots.count};
  for (CeedInt i = 0; i < ceed->jit_defines.count && !qf->gallery_name; i++) {
    if (!jit_append_define(ceed->jit_defines.items[i], user, fault)) return false;
  }
  return qf->source_text ? jit_flatten(qf->source_text, &path, user, fault) : jit_flatten_file(qf->source_file, &path, user, fault);
}

static bool qfunction_write(CeedQFunction qf, Text *flat, Fault *fault) {
  const char *name = qf->kernel_name;
  if (!qf->source_file[0]) return fault_set(fault, "the QFunction was created with no source file");
  if (!name[0] || name[scan_word(name)])
    return fault_set(fault, "the QFunction's source '%s:%s' does not end in :name", qf->source_file, name);
  if (!jit_flatten_file("jit-source/dialect/qfunction/prelude.h", NULL, flat, fault)) return false;

  Text       user  = {0};
  const bool is_ok = user_source_write(qf, &user, fault);
  if (is_ok) idioms_mark(user.data, flat);
  flat->has_failed |= user.has_failed;
  text_release(&user);
  text_printf(flat, "#define SF_QFUNCTION %s\n", name);
  return is_ok;
}

bool gpu_source_write(const char *dialect, const GpuProgram *program, Text *flat, Fault *fault) {
  return jit_flatten_file(dialect, NULL, flat, fault) && (!program->library || jit_flatten(program->library, NULL, flat, fault)) &&
         (!program->qf || qfunction_write(program->qf, flat, fault)) &&
         jit_flatten(program->kernels ? program->kernels : "", NULL, flat, fault);
}
