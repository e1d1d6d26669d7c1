// A client's capture of the Ceed's stream. Its graph names our scratch and maps, and may run after we have let go of them. We are not
// told when it is destroyed, so memory that captured work has used is freed only with the Ceed.
#include "backends/gpu/queue/queue.h"

static void **pointers_of(const Text *array) { return (void **)array->data; }

static size_t pointers_count(const Text *array) { return array->length / sizeof(void *); }

static bool pointers_hold(const Text *array, const void *pointer) {
  for (size_t i = 0; i < pointers_count(array); i++) {
    if (pointers_of(array)[i] == pointer) return true;
  }
  return false;
}

bool gpu_is_captured(Ceed ceed) {
  const GpuCeed *gpu     = gpu_of(ceed);
  const Runtime *runtime = gpu->device->runtime;
  if (!runtime->is_captured || !runtime->is_captured(gpu->queue)) return false;
  gpu->device->was_captured = true;
  return true;
}

static void address_note(GpuCeed *gpu, const void *address) {
  void *start = address ? gpu->device->runtime->allocation_start(gpu->queue, address) : NULL;
  if (start && !pointers_hold(&gpu->captured.used, start)) text_append(&gpu->captured.used, &start, sizeof start);
}

int capture_note(Ceed ceed, const Command *command) {
  GpuCeed *gpu = gpu_of(ceed);
  pthread_mutex_lock(&gpu->device->lock);
  address_note(gpu, command->to);
  address_note(gpu, command->from);
  for (int i = 0; i < command->launch.num_arguments; i++) {
    const KernelArgument *argument = &command->launch.arguments[i];
    if (argument->is_pointer) address_note(gpu, *(void *const *)argument->value);
  }
  const bool has_failed = gpu->captured.used.has_failed;
  pthread_mutex_unlock(&gpu->device->lock);
  CeedCheck(!has_failed, ceed, CEED_ERROR_MAJOR, "Out of memory while the Ceed's stream is being captured");
  return CEED_ERROR_SUCCESS;
}

bool capture_keeps(Ceed ceed, void *pointer) {
  GpuCeed *gpu = gpu_of(ceed);
  if (!gpu->device->was_captured) return false;
  pthread_mutex_lock(&gpu->device->lock);
  const bool is_used = pointers_hold(&gpu->captured.used, pointer);
  if (is_used) text_append(&gpu->captured.kept, &pointer, sizeof pointer);
  pthread_mutex_unlock(&gpu->device->lock);
  return is_used;
}

void capture_close(Ceed ceed) {
  GpuCeed *gpu  = gpu_of(ceed);
  Text    *kept = &gpu->captured.kept;
  for (size_t i = 0; i < pointers_count(kept); i++) gpu->device->runtime->release(gpu->queue, pointers_of(kept)[i]);
  text_release(kept);
  text_release(&gpu->captured.used);
}
