// Builds and launches the staged kernels. Most have a module of their own, so a program compiles only what it runs.
#include "backends/gpu/device.h"
#include "jit-source/staged/constants.h"

#define KERNEL(name) \
  { "#include <jit-source/staged/" name ".h>\n", "sf_" name, 0 }

#define PASS_KERNEL(work) \
  { "#define SF_WORK " work "\n#include <jit-source/staged/pass.h>\n", "sf_pass", 0 }

// Nearly every program runs both, and starting the compiler costs as much as either.
#define VECTOR_SOURCE "#include <jit-source/staged/update.h>\n#include <jit-source/staged/norm.h>\n"

static const struct {
  const char *source, *name;
  size_t      shared_scalars;
} kernels[STAGED_COUNT] = {
    [STAGED_UPDATE]      = {VECTOR_SOURCE, "sf_update", 0},
    [STAGED_NORM]        = {VECTOR_SOURCE, "sf_norm", SF_STAGED_THREADS},
    [STAGED_CONTRACT]    = KERNEL("contract"),
    [STAGED_CHEBYSHEV]   = KERNEL("chebyshev"),
    [STAGED_GATHER]      = KERNEL("gather"),
    [STAGED_SCATTER]     = KERNEL("scatter"),
    [STAGED_ORIENT]      = KERNEL("orient"),
    [STAGED_SURVEY_PASS] = PASS_KERNEL("sf_survey_pass_work"),
    [STAGED_CHAIN_PASS]  = PASS_KERNEL("sf_chain_pass_work"),
    [STAGED_MAP_PASS]    = PASS_KERNEL("sf_map_pass_work"),
    [STAGED_OWNER_PASS]  = PASS_KERNEL("sf_owner_pass_work"),
    [STAGED_PAD]         = KERNEL("pad"),
    [STAGED_CELLS]       = KERNEL("cells"),
};

const char *staged_source(StagedKernel which) { return kernels[which].source; }

static int kernel_build(Ceed ceed, StagedKernel which, StagedState *state) {
  // The survey comes first in a large problem. The others that it will need are ready in the same time.
  const GpuProgram usual[] = {{.kernels = staged_source(STAGED_SURVEY_PASS)}, {.kernels = staged_source(STAGED_MAP_PASS)},
                              {.kernels = staged_source(STAGED_OWNER_PASS)},  {.kernels = VECTOR_SOURCE},
                              {.kernels = staged_source(STAGED_SCATTER)},     {.kernels = staged_source(STAGED_CONTRACT)},
                              {.kernels = staged_source(STAGED_CELLS)}};
  char             failure[REASON_SIZE];
  if (which == STAGED_SURVEY_PASS) gpu_modules_preload(ceed, usual, (int)(sizeof usual / sizeof *usual));
  if (!state->modules[which])
    CeedCall(gpu_module_get(ceed, &(GpuProgram){.kernels = staged_source(which)}, &state->modules[which], failure, NULL));
  CeedCheck(state->modules[which], ceed, CEED_ERROR_BACKEND, "Cannot build the kernel %s: %s", kernels[which].name, failure);
  return gpu_kernel_find(ceed, state->modules[which], kernels[which].name, &state->kernels[which], NULL);
}

int staged_launch(Ceed ceed, StagedKernel which, CeedSize num_threads, const KernelArgument *arguments, int num_arguments) {
  StagedState *state = &gpu_of(ceed)->staged;
  if (num_threads <= 0) return CEED_ERROR_SUCCESS;
  if (!state->kernels[which]) CeedCall(kernel_build(ceed, which, state));
  const Launch launch = {.num_blocks    = (size_t)(num_threads - 1) / SF_STAGED_THREADS + 1,
                         .block_threads = SF_STAGED_THREADS,
                         .shared_bytes  = kernels[which].shared_scalars * sizeof(CeedScalar),
                         .arguments     = arguments,
                         .num_arguments = num_arguments};
  return gpu_launch(ceed, state->kernels[which], &launch);
}

void staged_release(Ceed ceed) {
  StagedState *state = &gpu_of(ceed)->staged;
  for (int i = 0; i < STAGED_COUNT; i++) gpu_module_release(ceed, state->modules[i]);
  memory_release(ceed, CEED_MEM_DEVICE, state->partial_norms);
}
