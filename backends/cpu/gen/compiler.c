// Runs cc or c++, and loads what they make.
#include "backends/cpu/gen/compiler.h"

#include <dlfcn.h>
#include <string.h>

#include "backends/jit/program.h"

enum { MAX_ARGUMENTS = 48 };

static const struct {
  const char *program, *file, *standard;
} languages[] = {{"cc", "qfunction.c", "-std=gnu11"}, {"c++", "qfunction.cpp", "-std=gnu++17"}};

// No option reorders arithmetic. Without errno and traps, calls such as sqrt and branches can be vectorised. The parameters let a
// point's small loops unroll whole, which the loop over points needs if it is to vectorise.
static const char *const options[] = {"-O3",
                                      "-ffp-contract=fast",
                                      "-fno-math-errno",
                                      "-fno-trapping-math",
                                      "-fno-strict-aliasing",
                                      "-fopenmp-simd",
                                      "--param=max-completely-peeled-insns=4000",
                                      "--param=max-completely-peel-times=32",
                                      "-w",
                                      "-shared",
                                      "-fPIC",
                                      "-Wl,-z,defs",
                                      NULL};

static bool host_identify(const void *target, Text *identity, Fault *fault) {
  bool is_found = false;
  for (size_t i = 0; i < sizeof languages / sizeof *languages; i++) {
    char path[PROGRAM_PATH_SIZE];
    if (!program_find(languages[i].program, path)) continue;
    program_identify(path, identity);
    is_found = true;
  }
  for (const char *const *option = options; *option; option++) text_printf(identity, "%s\n", *option);
  for (const char *const *option = target; *option; option++) text_printf(identity, "%s\n", *option);
  return is_found || fault_set(fault, "neither cc nor c++ is on the PATH");
}

static bool language_compile(size_t language, const void *target, const Workspace *workspace, const char *source, Text *log, Fault *fault) {
  char        input[PROGRAM_PATH_SIZE], output[PROGRAM_PATH_SIZE];
  const char *arguments[MAX_ARGUMENTS] = {languages[language].program,
                                          languages[language].standard,
                                          workspace_path(workspace, languages[language].file, input),
                                          "-o",
                                          workspace_path(workspace, "qfunction.so", output),
                                          "-lm"};
  int         count                    = 0;
  while (arguments[count]) count++;
  for (const char *const *option = options; *option; option++) arguments[count++] = *option;
  for (const char *const *option = target; *option; option++) arguments[count++] = *option;
  return workspace_write(workspace, languages[language].file, source, strlen(source), fault) && program_run(arguments, log, fault);
}

static bool host_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  Workspace workspace;
  bool      is_compiled = false;
  if (!workspace_create(&workspace, fault)) return false;
  for (size_t i = 0; i < sizeof languages / sizeof *languages && !is_compiled; i++) {
    is_compiled = language_compile(i, target, &workspace, source, log, fault);
  }
  if (is_compiled) text_truncate(log, 0);
  is_compiled = is_compiled && workspace_read(&workspace, "qfunction.so", binary, fault);
  workspace_remove(&workspace);
  return is_compiled;
}

const Compiler host_compiler = {"host", host_identify, host_compile};

bool host_library_load(const Text *binary, void **library, Fault *fault) {
  Workspace workspace;
  char      path[PROGRAM_PATH_SIZE];
  *library = NULL;
  if (!workspace_create(&workspace, fault)) return false;
  if (workspace_write(&workspace, "qfunction.so", binary->data, binary->length, fault)) {
    *library = dlopen(workspace_path(&workspace, "qfunction.so", path), RTLD_NOW | RTLD_LOCAL);
    if (!*library) fault_set(fault, "%s", dlerror());
  }
  workspace_remove(&workspace);
  return *library;
}
