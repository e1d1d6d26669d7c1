// Gathers a QFunction's source from its file or its text.
#include "backends/user-source.h"

#include "backends/jit/scan.h"

bool user_source_write(CeedQFunction qf, bool keeps_system_includes, Text *flat, Fault *fault) {
  const Ceed        ceed = object_ceed(qf);
  const char       *name = qf->kernel_name;
  const IncludePath path = {(const char *const *)ceed->jit_roots.items, ceed->jit_roots.count, keeps_system_includes};
  if (!qf->source_file[0]) return fault_set(fault, "the QFunction was created with no source file");
  if (!name[0] || name[scan_word(name)])
    return fault_set(fault, "the QFunction's source '%s:%s' does not end in :name", qf->source_file, name);
  if (qf->gallery_name) return jit_flatten_file(qf->source_file, NULL, flat, fault);
  for (CeedInt i = 0; i < ceed->jit_defines.count; i++) {
    if (!jit_append_define(ceed->jit_defines.items[i], flat, fault)) return false;
  }
  return qf->source_text ? jit_flatten(qf->source_text, &path, flat, fault) : jit_flatten_file(qf->source_file, &path, flat, fault);
}
