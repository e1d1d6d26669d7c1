// Vector arithmetic and norms on a device.
#include <math.h>

#include "backends/gpu/device.h"
#include "jit-source/staged/constants.h"

_Static_assert(SF_SET == VECTOR_SET && SF_COPY == VECTOR_COPY && SF_SCALE == VECTOR_SCALE && SF_AXPBY == VECTOR_AXPBY &&
                   SF_PRODUCT == VECTOR_PRODUCT && SF_RECIPROCAL == VECTOR_RECIPROCAL && SF_FILTER == VECTOR_FILTER,
               "the kernel numbers the operations as the interface does");

enum { BLOCK_ENTRIES = SF_STAGED_THREADS * SF_THREAD_ENTRIES, MAX_NORM_BLOCKS = 1024 };

static CeedSize blocks_count(CeedSize entries) { return (entries + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES; }

int staged_vector_update(Ceed ceed, const VectorUpdate *update) {
  const int    operation = (int)update->operation;
  const size_t bytes     = (size_t)update->count * sizeof(CeedScalar);
  if (update->step == 1 && operation == VECTOR_SET && update->alpha == 0 && !signbit(update->alpha))
    return gpu_zero(ceed, update->w, bytes);
  if (update->step == 1 && operation == VECTOR_COPY)
    return memory_copy(ceed, update->w, CEED_MEM_DEVICE, update->x, CEED_MEM_DEVICE, bytes);

  const KernelArgument arguments[] = {GPU_VALUE(operation),    GPU_VALUE(update->count), GPU_VALUE(update->step), GPU_VALUE(update->alpha),
                                      GPU_VALUE(update->beta), GPU_POINTER(update->x),   GPU_POINTER(update->y),  GPU_POINTER(update->w)};
  return STAGED_LAUNCH(ceed, STAGED_UPDATE, blocks_count(update->count) * SF_STAGED_THREADS, arguments);
}

// The host has to wait for the result in any case, so it combines the blocks' results itself, in order, and saves a launch.
int staged_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm) {
  StagedState   *state = &gpu_of(ceed)->staged;
  CeedScalar     partial[MAX_NORM_BLOCKS];
  const int      kind       = (int)type;
  const CeedSize num_blocks = blocks_count(count) < MAX_NORM_BLOCKS ? blocks_count(count) : MAX_NORM_BLOCKS;
  if (!state->partial_norms) CeedCall(memory_allocate(ceed, CEED_MEM_DEVICE, sizeof partial, &state->partial_norms));

  const KernelArgument arguments[] = {GPU_VALUE(kind), GPU_VALUE(count), GPU_POINTER(x), GPU_POINTER(state->partial_norms)};
  CeedCall(STAGED_LAUNCH(ceed, STAGED_NORM, num_blocks * SF_STAGED_THREADS, arguments));
  CeedCall(memory_copy(ceed, partial, CEED_MEM_HOST, state->partial_norms, CEED_MEM_DEVICE, (size_t)num_blocks * sizeof *partial));

  long double total = 0;
  for (CeedSize i = 0; i < num_blocks; i++) {
    if (type != CEED_NORM_MAX)
      total += partial[i];
    else if (partial[i] > total || isnan(partial[i]))
      total = partial[i];
  }
  *norm = (CeedScalar)(type == CEED_NORM_2 ? sqrt((double)total) : total);
  return CEED_ERROR_SUCCESS;
}
