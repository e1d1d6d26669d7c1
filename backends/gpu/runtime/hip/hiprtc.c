// HIP C++ to a code object. The cache knows hipRTC by the release of HIP that it comes with, so a warm start never opens it.
#include "backends/gpu/runtime/hip/hiprtc.h"

#include <hip/hiprtc.h>
#include <stdio.h>
#include <string.h>

#include "backends/gpu/runtime/library.h"

// clang-format off
#define HIPRTC_FUNCTIONS(X)                                                                                                 \
  X(hiprtcGetErrorString) X(hiprtcCreateProgram) X(hiprtcDestroyProgram) X(hiprtcCompileProgram) X(hiprtcGetProgramLogSize) \
  X(hiprtcGetProgramLog) X(hiprtcGetCodeSize) X(hiprtcGetCode)
// clang-format on
// Early releases of ROCm 5 have hipRTC only inside the runtime's library.
LIBRARY_DEFINE(hiprtc, HIPRTC_FUNCTIONS, "ROCm's hip-runtime-amd, or Debian's libamdhip64-5", SUMFACT_ROCM_DIR "/lib/libhiprtc.so",
               "libamdhip64.so.6", "libamdhip64.so.5");

// Without the last, an atomic addition of doubles is a loop of compare-exchanges even where the GPU has an instruction.
static const char *const options[] = {"-O3", "-std=c++20", "-w", "-munsafe-fp-atomics"};

enum { NUM_OPTIONS = sizeof options / sizeof *options };

static bool hiprtc_identify(const void *opaque, Text *identity, Fault *fault) {
  (void)fault;
  const HiprtcTarget *target = opaque;
  text_printf(identity, "%d %s %d", target->release, target->architecture, target->wavefront_width);
  for (int i = 0; i < NUM_OPTIONS; i++) text_printf(identity, " %s", options[i]);
  return true;
}

static hiprtcResult output_append(hiprtcProgram program, hiprtcResult (*get_size)(hiprtcProgram, size_t *),
                                  hiprtcResult (*get)(hiprtcProgram, char *), Text *text) {
  size_t             size   = 0;
  const hiprtcResult result = get_size(program, &size);
  if (result != HIPRTC_SUCCESS || !size) return result;
  char *room = text_extend(text, size);
  return room ? get(program, room) : HIPRTC_ERROR_OUT_OF_MEMORY;
}

static bool hiprtc_compile(const void *opaque, const char *source, Text *binary, Text *log, Fault *fault) {
  const HiprtcTarget *target = opaque;
  char                file[32], width[48], machine[sizeof target->architecture + 32];
  const char         *arguments[NUM_OPTIONS + 2] = {machine, width};
  snprintf(file, sizeof file, "libhiprtc.so.%d", target->release / RELEASE_MAJOR_UNIT);
  if (!library_open_preferring(&hiprtc_library, file, fault)) return false;
  snprintf(machine, sizeof machine, "--gpu-architecture=%s", target->architecture);
  snprintf(width, sizeof width, "-DSF_WAVEFRONT_WIDTH=%d", target->wavefront_width);
  memcpy(arguments + 2, options, sizeof options);

  hiprtcProgram program = NULL;
  hiprtcResult  result  = hiprtc.hiprtcCreateProgram(&program, source, "generated", 0, NULL, NULL);
  if (result == HIPRTC_SUCCESS) {
    result = hiprtc.hiprtcCompileProgram(program, NUM_OPTIONS + 2, arguments);
    if (output_append(program, hiprtc.hiprtcGetProgramLogSize, hiprtc.hiprtcGetProgramLog, log) == HIPRTC_SUCCESS && log->data) {
      text_truncate(log, strlen(log->data));
    }
    if (result == HIPRTC_SUCCESS) result = output_append(program, hiprtc.hiprtcGetCodeSize, hiprtc.hiprtcGetCode, binary);
    hiprtc.hiprtcDestroyProgram(&program);
  }
  return result == HIPRTC_SUCCESS || fault_set(fault, "hipRTC failed with %s", hiprtc.hiprtcGetErrorString(result));
}

const Compiler hiprtc_compiler = {.name = "hiprtc", .identify = hiprtc_identify, .compile = hiprtc_compile};
