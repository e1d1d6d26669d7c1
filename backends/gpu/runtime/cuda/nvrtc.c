// CUDA C++ to a cubin. NVRTC is 100 MB and slow to load, so the cache knows it by its file, and a warm start never opens it.
#include "backends/gpu/runtime/cuda/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/gpu/runtime/library.h"

#ifndef SUMFACT_CUDA_DIR
#define SUMFACT_CUDA_DIR "/usr/local/cuda"
#endif

// clang-format off
#define NVRTC_FUNCTIONS(X)                                                                                              \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) X(nvrtcCreateProgram)   \
  X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize)    \
  X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on
LIBRARY_DEFINE(nvrtc, NVRTC_FUNCTIONS, "the CUDA toolkit's NVRTC, or set CUDA_HOME", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
               "libnvrtc.so");

// Each with the first release that has it, as 100 major + minor.
static const struct {
  const char *text;
  int         since;
} options[] = {{"-default-device", 0}, {"-w", 0}, {"--ptxas-options=-v", 0}, {"--minimal", 1204}, {"--no-cache", 1209}};

enum { NUM_OPTIONS = sizeof options / sizeof *options, MAX_ARCHITECTURES = 128 };

// `folders` is separated by colons, and may be NULL.
static bool file_find_in(const char *folders, const char *subfolder, const char *file, char path[PATH_MAX], struct stat *status) {
  for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
    length = strcspn(folders, ":");
    if (length && snprintf(path, PATH_MAX, "%.*s%s/%s", (int)length, folders, subfolder, file) < PATH_MAX && stat(path, status) == 0)
      return true;
  }
  return false;
}

static bool file_find(const NvrtcTarget *target, char path[PATH_MAX], struct stat *status) {
  const char *const places[][2] = {{secure_getenv("LD_LIBRARY_PATH"), ""}, {secure_getenv("CUDA_HOME"), "/lib64"},
                                   {secure_getenv("CUDA_HOME"), "/lib"},   {secure_getenv("CUDA_PATH"), "/lib64"},
                                   {SUMFACT_CUDA_DIR, "/lib64"},           {SUMFACT_CUDA_DIR, "/lib"},
                                   {"/usr/local/cuda", "/lib64"}};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    for (const char *const *file = nvrtc_files; *file; file++) {
      const char *version = strstr(*file, ".so.");
      if (!version || (target->driver_major && strtol(version + 4, NULL, 10) > target->driver_major)) continue;
      if (file_find_in(places[i][0], places[i][1], *file, path, status)) return true;
    }
  }
  return false;
}

// NVRTC opens this library by name when it first compiles, and some releases do not look in their own folder. One that is loaded is found.
static void builtins_load(void) {
  Dl_info     library;
  char        path[PATH_MAX];
  int         major = 0, minor = 0;
  const char *slash = dladdr((void *)nvrtc.nvrtcVersion, &library) ? strrchr(library.dli_fname, '/') : NULL;
  if (!slash) return;
  nvrtc.nvrtcVersion(&major, &minor);
  snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - library.dli_fname), library.dli_fname, major, minor);
  dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static bool nvrtc_open(const NvrtcTarget *target, int *version, Fault *fault) {
  char        path[PATH_MAX];
  struct stat status;
  int         major = 0, minor = 0;
  if (!library_open_preferring(&nvrtc_library, file_find(target, path, &status) ? path : NULL, fault)) return false;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, builtins_load);
  nvrtc.nvrtcVersion(&major, &minor);
  *version = 100 * major + minor;
  return !target->driver_major || major <= target->driver_major ||
         fault_set(fault, "NVRTC %d.%d is newer than the driver, which runs CUDA %d", major, minor, target->driver_major);
}

static bool nvrtc_identify(const void *opaque, Text *identity, Fault *fault) {
  const NvrtcTarget *target = opaque;
  char               path[PATH_MAX];
  struct stat        status;
  int                version = 0;
  if (file_find(target, path, &status))
    text_printf(identity, "%s %lld %lld", path, (long long)status.st_size, (long long)status.st_mtime);
  else if (!nvrtc_open(target, &version, fault))
    return false;
  text_printf(identity, " %d sm_%d", version, target->architecture);
  for (int i = 0; i < NUM_OPTIONS; i++) text_printf(identity, " %s", options[i].text);
  return true;
}

bool nvrtc_is_present(const NvrtcTarget *target, Fault *fault) {
  Text       identity   = {0};
  const bool is_present = nvrtc_identify(target, &identity, fault);
  text_release(&identity);
  return is_present;
}

// The newest that NVRTC knows and the device runs.
static int architecture_choose(int wanted) {
  int known[MAX_ARCHITECTURES], count = 0, best = 0;
  if (nvrtc.nvrtcGetNumSupportedArchs(&count) || count > MAX_ARCHITECTURES || nvrtc.nvrtcGetSupportedArchs(known)) return wanted;
  for (int i = 0; i < count; i++) {
    if (known[i] <= wanted && known[i] > best) best = known[i];
  }
  return best ? best : wanted;
}

static nvrtcResult output_append(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                                 nvrtcResult (*get)(nvrtcProgram, char *), Text *text) {
  size_t            size   = 0;
  const nvrtcResult result = get_size(program, &size);
  if (result != NVRTC_SUCCESS) return result;
  char *room = text_extend(text, size);
  return room ? get(program, room) : NVRTC_ERROR_OUT_OF_MEMORY;
}

static bool nvrtc_compile(const void *opaque, const char *source, Text *binary, Text *log, Fault *fault) {
  const NvrtcTarget *target = opaque;
  int                version;
  if (!nvrtc_open(target, &version, fault)) return false;

  // For a device that is newer than NVRTC, the driver finishes the job from PTX.
  const int   architecture = architecture_choose(target->architecture);
  const bool  is_native    = architecture == target->architecture;
  char        machine[64];
  const char *arguments[NUM_OPTIONS + 2] = {machine, version >= 1200 ? "-std=c++20" : "-std=c++17"};  // 20 has C's designated initialisers
  int         num_arguments              = 2;
  snprintf(machine, sizeof machine, "--gpu-architecture=%s_%d", is_native ? "sm" : "compute", architecture);
  for (int i = 0; i < NUM_OPTIONS; i++) {
    if (version >= options[i].since) arguments[num_arguments++] = options[i].text;
  }

  nvrtcProgram program = NULL;
  nvrtcResult  result  = nvrtc.nvrtcCreateProgram(&program, source, "generated", 0, NULL, NULL);
  if (result == NVRTC_SUCCESS) {
    result = nvrtc.nvrtcCompileProgram(program, num_arguments, arguments);
    if (output_append(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, log) == NVRTC_SUCCESS)
      text_truncate(log, strlen(log->data));
    if (result == NVRTC_SUCCESS) {
      result = is_native ? output_append(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, binary)
                         : output_append(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, binary);
    }
    nvrtc.nvrtcDestroyProgram(&program);
  }
  return result == NVRTC_SUCCESS || fault_set(fault, "NVRTC failed with %s", nvrtc.nvrtcGetErrorString(result));
}

const Compiler nvrtc_compiler = {.name = "nvrtc", .identify = nvrtc_identify, .compile = nvrtc_compile};
