// Runs cc or c++, and loads what they make.
#include "backends/cpu/gen/compiler.h"

#include <dlfcn.h>
#include <string.h>

#include "backends/jit/program.h"

enum { MAX_OWN_ARGUMENTS = 48, MAX_CLIENT_OPTIONS = 128 };

static const struct {
  const char *program, *file, *selection, *standard;
} languages[] = {{"cc", "qfunction.c", "-xc", "-std=gnu11"}, {"c++", "qfunction.cpp", "-xc++", "-std=gnu++17"}};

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
                                            "-DSUMFACT_KEPT=__attribute__((noinline))",
                                            "-Wundef",
                                            "-fno-exceptions",
                                            "-fno-stack-protector",
                                            "-ffunction-sections",
                                            "-fdata-sections",
                                            "-Wl,--gc-sections",
                                            "-nostdlib",
                                            "-lgcc",
                                            NULL};

// A compiler's command line, which ends with NULL.
typedef struct {
  const char *items[MAX_OWN_ARGUMENTS + MAX_CLIENT_OPTIONS];
  int         count;
  Text        words;  // the storage of the client's options, for text_release
} Command;

static void command_add(Command *command, const char *const *list) {
  while (*list) command->items[command->count++] = *list++;
}

static bool command_add_words(Command *command, const char *text, Fault *fault) {
  static const char blanks[] = " \t\r\n";
  const int         end      = command->count + MAX_CLIENT_OPTIONS;
  char             *rest;

  if (!text || !*text) return true;
  text_printf(&command->words, "%s", text);
  if (command->words.has_failed) return fault_no_memory(fault);
  for (char *word = strtok_r(command->words.data, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest)) {
    if (command->count == end) return fault_set(fault, "the setting CpuJitOpt has more than %d options", MAX_CLIENT_OPTIONS);
    command->items[command->count++] = word;
  }
  return true;
}

// The later of two options wins, so the client's follow ours, but not those that an audit needs.
static bool command_add_options(Command *command, const HostTarget *target, Fault *fault) {
  command_add(command, common_options);
  if (target->instruction_set) {
    command_add(command, speed_options);
    command_add(command, target->instruction_set);
  }
  if (!command_add_words(command, target->more_options, fault)) return false;
  if (!target->instruction_set) command_add(command, audit_options);
  return true;
}

static const char *language_program(size_t language, const HostTarget *target) {
  return target->program ? target->program : languages[language].program;
}

static bool host_identify(const void *data, Text *identity, Fault *fault) {
  const HostTarget *target   = data;
  bool              is_found = false;
  for (size_t i = 0; i < sizeof languages / sizeof *languages; i++) {
    char path[PROGRAM_PATH_SIZE];
    if (!program_find(language_program(i, target), path)) continue;
    program_identify(path, identity);
    is_found = true;
  }
  if (!is_found && target->program) return fault_set(fault, "there is no program '%s', which the setting CpuJitCxx names", target->program);
  if (!is_found) return fault_set(fault, "neither cc nor c++ is on the PATH");

  Command    options = {0};
  const bool is_ok   = command_add_options(&options, target, fault);
  for (int i = 0; i < options.count; i++) text_printf(identity, "%s\n", options.items[i]);
  text_release(&options.words);
  return is_ok;
}

static bool language_compile(size_t language, const HostTarget *target, const Workspace *workspace, const char *source, Text *log,
                             Fault *fault) {
  char              input[PROGRAM_PATH_SIZE], output[PROGRAM_PATH_SIZE];
  const char *const start[] = {language_program(language, target),
                               languages[language].selection,
                               languages[language].standard,
                               workspace_path(workspace, languages[language].file, input),
                               "-o",
                               workspace_path(workspace, "qfunction.so", output),
                               NULL};
  Command           command = {0};

  command_add(&command, start);
  const bool is_compiled = command_add_options(&command, target, fault) &&
                           workspace_write(workspace, languages[language].file, source, strlen(source), fault) &&
                           program_run(command.items, log, fault);
  text_release(&command.words);
  return is_compiled;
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
