// Runs cc or c++, and loads what they make.
#include "backends/cpu/gen/compiler.h"

#include <dlfcn.h>
#include <string.h>

#include "backends/jit/program.h"

enum { MAX_ARGUMENTS = 48 };

static const struct {
  const char *program, *file, *standard;
} languages[] = {{"cc", "qfunction.c", "-std=gnu11"}, {"c++", "qfunction.cpp", "-std=gnu++17"}};

// What C lets pass and C++ reads otherwise, as `auto x = 0.5`, is an error in C. A function of the source's never gives way to the C
// library's of that name.
static const char *const common_options[] = {"-Werror=implicit-int",
                                             "-Werror=implicit-function-declaration",
                                             "-fno-strict-aliasing",
                                             "-fopenmp-simd",
                                             "-shared",
                                             "-fPIC",
                                             "-fvisibility=hidden",
                                             "-Wl,-Bsymbolic",
                                             "-lm",
                                             NULL};

// No option reorders arithmetic. Without errno and traps, calls such as sqrt and branches can be vectorised; jit-source/host/entry.h
// keeps such code from trapping. The parameters let a point's small loops unroll whole, which the loop over points needs if it is to
// vectorise.
static const char *const speed_options[] = {"-O3",
                                            "-ffp-contract=fast",
                                            "-fno-math-errno",
#ifdef __x86_64__
                                            "-fno-trapping-math",
#endif
                                            "--param=max-completely-peeled-insns=4000",
                                            "--param=max-completely-peel-times=32",
                                            "-Wl,-z,defs",
                                            NULL};

// Nothing is optimised away but what the exported functions cannot reach, and nothing but libm and libgcc is linked.
static const char *const audit_options[] = {"-O0",
                                            "-Wundef",
                                            "-fno-exceptions",
                                            "-fno-stack-protector",
                                            "-ffunction-sections",
                                            "-fdata-sections",
                                            "-Wl,--gc-sections",
                                            "-nostdlib",
                                            "-lgcc",
                                            NULL};

enum { NUM_OPTION_LISTS = 3 };

// The lists of options for a target, each of which ends with NULL.
static void options_list(const void *target, const char *const *lists[NUM_OPTION_LISTS]) {
  static const char *const none[] = {NULL};
  lists[0]                        = common_options;
  lists[1]                        = target ? speed_options : audit_options;
  lists[2]                        = target ? target : none;
}

static bool host_identify(const void *target, Text *identity, Fault *fault) {
  bool is_found = false;
  for (size_t i = 0; i < sizeof languages / sizeof *languages; i++) {
    char path[PROGRAM_PATH_SIZE];
    if (!program_find(languages[i].program, path)) continue;
    program_identify(path, identity);
    is_found = true;
  }
  const char *const *lists[NUM_OPTION_LISTS];
  options_list(target, lists);
  for (int i = 0; i < NUM_OPTION_LISTS; i++) {
    for (const char *const *option = lists[i]; *option; option++) text_printf(identity, "%s\n", *option);
  }
  return is_found || fault_set(fault, "neither cc nor c++ is on the PATH");
}

static bool language_compile(size_t language, const void *target, const Workspace *workspace, const char *source, Text *log, Fault *fault) {
  char        input[PROGRAM_PATH_SIZE], output[PROGRAM_PATH_SIZE];
  const char *arguments[MAX_ARGUMENTS] = {languages[language].program, languages[language].standard,
                                          workspace_path(workspace, languages[language].file, input), "-o",
                                          workspace_path(workspace, "qfunction.so", output)};
  int         count                    = 0;
  while (arguments[count]) count++;
  const char *const *lists[NUM_OPTION_LISTS];
  options_list(target, lists);
  for (int i = 0; i < NUM_OPTION_LISTS; i++) {
    for (const char *const *option = lists[i]; *option; option++) arguments[count++] = *option;
  }
  return workspace_write(workspace, languages[language].file, source, strlen(source), fault) && program_run(arguments, log, fault);
}

static bool host_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  Workspace workspace;
  bool      is_compiled = false;
  if (!workspace_create(&workspace, fault)) return false;
  for (size_t i = 0; i < sizeof languages / sizeof *languages && !is_compiled; i++) {
    // If the machine kept C from compiling, C++ might succeed with another meaning.
    if (i && (fault->may_pass || message_blames_machine(text_string(log)) || message_blames_machine(fault->text))) break;
    Text output = {0};
    is_compiled = language_compile(i, target, &workspace, source, &output, fault);
    if (is_compiled) text_truncate(log, 0);
    text_append(log, text_string(&output), output.length);
    log->has_failed |= output.has_failed;
    text_release(&output);
  }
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
