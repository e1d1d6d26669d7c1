// Long copies between the device and pageable memory. The driver passes those through pinned memory on one thread, at a fraction of the
// bus's speed. Here several threads do, each through a buffer of its own.
#include <sched.h>
#include <string.h>

#include "backends/gpu/runtime/cuda/driver.h"

// On an H100 with 16 cores, these reach 19 GB/s where the driver has 5. More or larger buffers gain little, and take longer to pin.
enum { MAX_THREADS = 12, BUFFER_BYTES = 1 << 20 };
// Pinning them takes about as long as the driver does over a copy of this size.
enum { MIN_BYTES = 16 << 20 };

typedef struct {
  const RuntimeQueue *queue;
  CopyDirection       direction;
  char               *to;
  const char         *from;
  size_t              bytes;
  atomic_size_t       num_claimed;  // of the bytes
  atomic_int          num_buffers_taken, result;
} LongCopy;

static CUresult piece_copy(const LongCopy *copy, size_t start, size_t bytes, char *buffer) {
  const CUstream stream = copy->queue->stream;
  CUresult       result;
  if (copy->direction == COPY_TO_DEVICE) {
    memcpy(buffer, copy->from + start, bytes);
    result = cuda.cuMemcpyHtoDAsync((uintptr_t)copy->to + start, buffer, bytes, stream);
  } else {
    result = cuda.cuMemcpyDtoHAsync(buffer, (uintptr_t)copy->from + start, bytes, stream);
  }
  if (result == CUDA_SUCCESS) result = cuda.cuStreamSynchronize(stream);
  if (result == CUDA_SUCCESS && copy->direction == COPY_TO_HOST) memcpy(copy->to + start, buffer, bytes);
  return result;
}

static void *pieces_copy(void *data) {
  LongCopy *copy   = data;
  char     *buffer = (char *)copy->queue->device->copy_buffers + (size_t)copy->num_buffers_taken++ * BUFFER_BYTES;
  cuda_enter(copy->queue->device);
  while (copy->result == CUDA_SUCCESS) {
    const size_t start = atomic_fetch_add(&copy->num_claimed, BUFFER_BYTES);
    if (start >= copy->bytes) break;
    const size_t   rest   = copy->bytes - start;
    const CUresult result = piece_copy(copy, start, rest < BUFFER_BYTES ? rest : BUFFER_BYTES, buffer);
    if (result != CUDA_SUCCESS) copy->result = result;
  }
  return NULL;
}

static CUresult long_copy_run(LongCopy *copy, int num_threads) {
  pthread_t helpers[MAX_THREADS];
  int       num_helpers = 0;
  // A per-thread stream is another one on each thread, so earlier work has to be over.
  copy->result = cuda.cuStreamSynchronize(copy->queue->stream);
  while (num_helpers + 1 < num_threads && !pthread_create(&helpers[num_helpers], NULL, pieces_copy, copy)) num_helpers++;
  pieces_copy(copy);
  while (num_helpers) pthread_join(helpers[--num_helpers], NULL);
  return copy->result;
}

static bool is_pinned(const void *host) {
  unsigned flags;
  return cuda.cuMemHostGetFlags(&flags, (void *)host) == CUDA_SUCCESS;
}

bool cuda_try_long_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, CUresult *result) {
  RuntimeDevice *device = queue->device;
  cpu_set_t      cpus;
  if (direction == COPY_ON_DEVICE || bytes < MIN_BYTES || is_pinned(direction == COPY_TO_DEVICE ? from : to)) return false;
  if (sched_getaffinity(0, sizeof cpus, &cpus) || CPU_COUNT(&cpus) < 2) return false;
  if (atomic_exchange(&device->is_copying, true)) return false;

  const bool has_buffers =
      device->copy_buffers || cuda.cuMemHostAlloc(&device->copy_buffers, (size_t)MAX_THREADS * BUFFER_BYTES, 0) == CUDA_SUCCESS;
  if (has_buffers) {
    LongCopy copy = {.queue = queue, .direction = direction, .to = to, .from = from, .bytes = bytes};
    *result       = long_copy_run(&copy, CPU_COUNT(&cpus) < MAX_THREADS ? CPU_COUNT(&cpus) : MAX_THREADS);
  }
  device->is_copying = false;
  return has_buffers;
}
