// The pool of scratch blocks in a backend's memory.
#include <stdlib.h>

#include "interface/core/ceed.h"

static const size_t max_idle_bytes = (size_t)1 << 30;

struct ScratchBlock {
  ScratchBlock *next;
  CeedScalar   *values;
  size_t        bytes;
  bool          is_taken;
};

// Frees idle blocks until those left hold at most `max_bytes`. The caller holds the mutex.
static void scratch_limit(Ceed ceed, size_t max_bytes) {
  for (ScratchBlock **link = &ceed->scratch, *block; (block = *link);) {
    if (block->is_taken || block->bytes <= max_bytes) {
      if (!block->is_taken) max_bytes -= block->bytes;
      link = &block->next;
    } else {
      *link = block->next;
      memory_release(ceed, ceed->backend->mem_type, block->values);
      free(block);
    }
  }
}

void scratch_trim(Ceed ceed) {
  pthread_mutex_lock(&ceed->scratch_mutex);
  scratch_limit(ceed, 0);
  pthread_mutex_unlock(&ceed->scratch_mutex);
}

static ScratchBlock *scratch_reuse(Ceed ceed, size_t bytes) {
  ScratchBlock *best = NULL;

  pthread_mutex_lock(&ceed->scratch_mutex);
  for (ScratchBlock *block = ceed->scratch; block; block = block->next) {
    if (!block->is_taken && block->bytes >= bytes && (!best || block->bytes < best->bytes)) best = block;
  }
  // On a miss every idle block is too small. Dropping them keeps a growing problem's peak near that of its largest step.
  if (best)
    best->is_taken = true;
  else
    scratch_limit(ceed, 0);
  pthread_mutex_unlock(&ceed->scratch_mutex);
  return best;
}

static int scratch_add(Ceed ceed, size_t bytes, ScratchBlock **added) {
  ScratchBlock *block;

  CeedCall(ALLOCATE(ceed, 1, &block));
  *block          = (ScratchBlock){.bytes = bytes, .is_taken = true};
  const int error = memory_allocate(ceed, ceed->backend->mem_type, bytes, &block->values);

  if (error) {
    free(block);
    return error;
  }
  pthread_mutex_lock(&ceed->scratch_mutex);
  block->next   = ceed->scratch;
  ceed->scratch = *added = block;
  pthread_mutex_unlock(&ceed->scratch_mutex);
  return CEED_ERROR_SUCCESS;
}

int scratch_take(Ceed ceed, CeedSize count, CeedScalar **values) {
  CeedCheck((size_t)count <= PTRDIFF_MAX / sizeof(CeedScalar), ceed, CEED_ERROR_MAJOR,
            "Out of memory: cannot allocate scratch of %" CeedSize_FMT " entries", count);
  const size_t  bytes = (count ? count : 1) * sizeof(CeedScalar);
  ScratchBlock *block = scratch_reuse(ceed, bytes);

  if (!block) CeedCall(scratch_add(ceed, bytes, &block));
  *values = block->values;
  return CEED_ERROR_SUCCESS;
}

void scratch_return(Ceed ceed, CeedScalar *values) {
  if (!values) return;
  pthread_mutex_lock(&ceed->scratch_mutex);
  for (ScratchBlock *block = ceed->scratch; block; block = block->next) {
    if (block->values == values) block->is_taken = false;
  }
  scratch_limit(ceed, max_idle_bytes);
  pthread_mutex_unlock(&ceed->scratch_mutex);
}
