// The HIP double's hipRTC: the host's C++ compiler makes a shared object, and the code object is its size and its bytes.
#include <hip/hiprtc.h>
#include <stdlib.h>
#include <string.h>

#include "backends/jit/program.h"
#include "tests/doubles/hip/double.h"

struct _hiprtcProgram {
  Text        source, code, log;
  const char *definition;  // the one option that starts with -D
};

static const char kernel_mark[] = "__attribute__((hot, used))", bounds_mark[] = "__attribute__((deprecated(\"threads \" \"";

static void entries_write(const char *text, Text *entries) {
  for (const char *at = text; (at = strstr(at, kernel_mark));) {
    at += strlen(kernel_mark);
    const char *bounds = strstr(at, bounds_mark), *threads = "1024";
    if (bounds && bounds < strchr(at, '(')) {
      threads = bounds + strlen(bounds_mark);
      at      = strchr(threads, '"');
    }
    const char *end = strchr(at, '(');
    while (end[-1] == ' ') end--;
    const char *name = end;
    while (!strchr(" \n)", name[-1])) name--;
    const int length = (int)(end - name);
    text_printf(entries, "extern \"C\" const KernelEntry %.*s_entry = hip_entry<%.*s>(%.*s, %.*s);\n", length, name, length, name, length,
                name, (int)strcspn(threads, "\""), threads);
  }
}

static bool program_build(hiprtcProgram program, const Workspace *workspace, Fault *fault) {
  char source[PROGRAM_PATH_SIZE], expanded[PROGRAM_PATH_SIZE], object[PROGRAM_PATH_SIZE];
  workspace_path(workspace, "source.cpp", source);
  workspace_path(workspace, "source.ii", expanded);
  workspace_path(workspace, "module.so", object);
  const char *const expand[]  = {"g++", "-std=c++20", "-w", "-nostdinc", "-include",          DEVICE_LANGUAGE,
                                 "-E",  source,       "-o", expanded,    program->definition, NULL};
  const char *const compile[] = {"g++",
                                 "-std=c++20",
                                 "-w",
                                 "-fPIC",
                                 "-shared",
                                 "-Wl,-Bsymbolic",
                                 "-fno-exceptions",
                                 "-fno-gnu-unique",
                                 "-fno-threadsafe-statics",
                                 "-nodefaultlibs",
                                 expanded,
                                 "-lm",
                                 "-lc",
                                 "-o",
                                 object,
                                 NULL};

  Text text = {0}, entries = {0}, code = {0};
  bool is_ok = workspace_write(workspace, "source.cpp", program->source.data, program->source.length, fault) &&
               program_run(expand, &program->log, fault) && workspace_read(workspace, "source.ii", &text, fault);
  entries_write(text_string(&text), &entries);
  text_printf(&text, "%s", text_string(&entries));
  is_ok = is_ok && workspace_write(workspace, "source.ii", text.data, text.length, fault) && program_run(compile, &program->log, fault) &&
          workspace_read(workspace, "module.so", &code, fault);
  text_append(&program->code, &code.length, sizeof code.length);
  text_append(&program->code, text_string(&code), code.length);
  text_release(&text);
  text_release(&entries);
  text_release(&code);
  return is_ok;
}

const char *hiprtcGetErrorString(hiprtcResult result) {
  return result == HIPRTC_ERROR_COMPILATION ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_ERROR_OUT_OF_MEMORY";
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int num_headers, const char **headers,
                                 const char **header_names) {
  SIMULATOR_LOCK();
  if (simulator_injects_failure()) return HIPRTC_ERROR_OUT_OF_MEMORY;
  simulator_require(name && !num_headers && !headers && !header_names, "this hipRTC takes no headers");
  *program = handle_create("program", sizeof **program, NULL);
  text_printf(&(*program)->source, "%s", source);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int num_options, const char **options) {
  SIMULATOR_LOCK();
  static const char target_option[] = "--gpu-architecture=";
  const char       *target          = NULL;
  for (int i = 0; i < num_options; i++) {
    if (strncmp(options[i], target_option, strlen(target_option)) == 0) target = options[i] + strlen(target_option);
    if (strncmp(options[i], "-D", 2) == 0) program->definition = options[i];
  }
  simulator_require(target, "a program has no target");
  simulator_control.num_translations++;

  Workspace workspace;
  Fault     fault;
  simulator_require(workspace_create(&workspace, &fault), "%s", fault.text);
  const bool is_ok = strcmp(target, HIP_GOOD_TARGET) == 0 ? program_build(handle_check(program, "program"), &workspace, &fault)
                                                          : fault_set(&fault, "error: the simulated compiler refuses this module");
  workspace_remove(&workspace);
  if (!is_ok) text_printf(&program->log, "%s\n", fault.text);
  return is_ok ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  *size = program->log.length;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
  memcpy(log, text_string(&program->log), program->log.length);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
  *size = program->code.length;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
  memcpy(code, text_string(&program->code), program->code.length);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
  SIMULATOR_LOCK();
  text_release(&(*program)->source);
  text_release(&(*program)->code);
  text_release(&(*program)->log);
  handle_destroy(*program, "program");
  return HIPRTC_SUCCESS;
}
