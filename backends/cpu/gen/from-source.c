// QFunctions that come as text, with no function pointer. On a CPU the host's compiler supplies one.
#include <sumfact.h>

#include "backends/cpu/gen/recompiled.h"
#include "backends/jit/scan.h"
#include "interface/core/ceed.h"

enum { MAX_NAME_LENGTH = 255 };

static int function_compile(CeedQFunction qf) {
  Recompiled built = {.qf = qf};
  Text       log   = {0};
  Fault      fault;
  int        error = CEED_ERROR_SUCCESS;

  if (recompiled_build(&built, &log, &fault)) {
    qf->function = built.function;
  } else {
    error = CeedError(qf->object.ceed, CEED_ERROR_BACKEND, "Cannot compile QFunction '%s': %s\n%s", qf->kernel_name, fault.text,
                      text_string(&log));
  }
  qf->library = built.library;
  text_release(&log);
  return error;
}

int SumfactQFunctionCreateFromSource(Ceed ceed, const char *source, const char *name, CeedQFunction *qf) {
  char          locator[MAX_NAME_LENGTH + sizeof "generated:"];
  CeedQFunction created;

  REQUIRE(ceed, source, name, qf);
  const size_t length = scan_word(name);

  CeedCheck(length > 0 && length <= MAX_NAME_LENGTH && !name[length], ceed, CEED_ERROR_MINOR,
            "The QFunction's name '%s' must be a C identifier of at most %d characters", name, MAX_NAME_LENGTH);
  snprintf(locator, sizeof locator, "generated:%s", name);
  CeedCall(CeedQFunctionCreateInterior(ceed, 1, NULL, locator, &created));
  int error = string_copy(ceed, source, &created->source_text);

  if (!error && !ceed_has_device(ceed)) error = function_compile(created);
  return object_deliver(created, error, qf);
}
