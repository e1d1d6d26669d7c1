// OpenCL C to SPIR-V. Intel's libocloc runs behind its own program, ocloc: in the client's process it would print on failure and replace
// the handlers of signals.
#include "backends/gpu/runtime/level-zero/spirv.h"

#include <stdio.h>
#include <string.h>

#include "backends/jit/program.h"

enum { OLDEST_LLVM = 14, NEWEST_LLVM = 24 };

typedef struct {
  char compiler[PROGRAM_PATH_SIZE], translator[PROGRAM_PATH_SIZE];  // ocloc needs no translator
} Tools;

// The translator reads the bitcode of its own release of LLVM, so the two come with one suffix.
static bool llvm_find(const char *suffix, Tools *tools) {
  char clang[32], translator[32];
  snprintf(clang, sizeof clang, "clang%s", suffix);
  snprintf(translator, sizeof translator, "llvm-spirv%s", suffix);
  return program_find(translator, tools->translator) && program_find(clang, tools->compiler);
}

static bool tools_find(Tools *tools, Fault *fault) {
  tools->translator[0] = '\0';
  if (program_find("ocloc", tools->compiler)) return true;
  for (int release = NEWEST_LLVM; release >= OLDEST_LLVM; release--) {
    char suffix[16];
    snprintf(suffix, sizeof suffix, "-%d", release);
    if (llvm_find(suffix, tools)) return true;
  }
  return llvm_find("", tools) ||
         fault_set(fault,
                   "there is no ocloc on the PATH, and no clang with llvm-spirv; install intel-ocloc (on Debian 12, "
                   "intel-opencl-icd)");
}

static bool spirv_identify(const void *target, Text *identity, Fault *fault) {
  Tools tools;
  if (!tools_find(&tools, fault)) return false;
  text_printf(identity, "FP64: %d\n", ((const SpirvTarget *)target)->has_fp64);
  program_identify(tools.compiler, identity);
  if (tools.translator[0]) program_identify(tools.translator, identity);
  return true;
}

static bool tools_run(const Tools *tools, const SpirvTarget *target, const Workspace *workspace, Text *log, Fault *fault) {
  char source[PROGRAM_PATH_SIZE], bitcode[PROGRAM_PATH_SIZE], spirv[PROGRAM_PATH_SIZE];
  workspace_path(workspace, "kernel.cl", source);
  workspace_path(workspace, "kernel.bc", bitcode);
  workspace_path(workspace, "kernel.spv", spirv);
  const char *language = target->has_fp64 ? "-cl-std=CL1.2" : "-cl-std=CL1.2 -cl-single-precision-constant";
  // The SPIR-V suits any device, but ocloc allows FP64 only for one that has it.
  const char *const ocloc[] = {tools->compiler, "compile",  "-file",         source,    "-spv_only", "-device",           "pvc", "-options",
                               language,        "-out_dir", workspace->path, "-output", "kernel",    "-output_no_suffix", NULL};
  // Optimised bitcode may hold what SPIR-V cannot express, so optimising is left to the driver.
  const char *const clang[]      = {tools->compiler,
                                    "-c",
                                    "-target",
                                    "spir64",
                                    "-cl-std=CL1.2",
                                    "-O2",
                                    "-Xclang",
                                    "-disable-llvm-passes",
                                    "-emit-llvm",
                                    source,
                                    "-o",
                                    bitcode,
                               target->has_fp64 ? NULL : "-cl-single-precision-constant",
                                    NULL};
  const char *const translator[] = {tools->translator, "--spirv-max-version=1.2", bitcode, "-o", spirv, NULL};
  if (!tools->translator[0]) return program_run(ocloc, log, fault);
  return program_run(clang, log, fault) && program_run(translator, log, fault);
}

static bool spirv_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  Tools     tools;
  Workspace workspace;
  if (!tools_find(&tools, fault) || !workspace_create(&workspace, fault)) return false;
  const bool is_ok = workspace_write(&workspace, "kernel.cl", source, strlen(source), fault) &&
                     tools_run(&tools, target, &workspace, log, fault) && workspace_read(&workspace, "kernel.spv", binary, fault);
  workspace_remove(&workspace);
  return is_ok;
}

const Compiler spirv_compiler = {.name = "spirv", .identify = spirv_identify, .compile = spirv_compile};
