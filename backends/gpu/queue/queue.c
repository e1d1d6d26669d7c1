// Memory, copies and launches on a Ceed's queue.
#include "backends/gpu/queue/queue.h"

#include <string.h>

// Starts a step in which the host has a part. Refusing it before the vendor does leaves the client's capture valid.
static int host_step_begin(Ceed ceed, const char *action) {
  recordings_spoil();
  CeedCheck(!gpu_is_captured(ceed), ceed, CEED_ERROR_UNSUPPORTED,
            "Cannot %s while the Ceed's stream is being captured. Make the same calls once before the capture, and keep vectors and "
            "contexts on the device during it",
            action);
  return CEED_ERROR_SUCCESS;
}

int gpu_allocate(Ceed ceed, size_t bytes, void **pointer) {
  Fault fault;
  *pointer = NULL;
  CeedCall(host_step_begin(ceed, "allocate device memory"));
  if (gpu_runtime(ceed)->allocate(gpu_of(ceed)->queue, bytes ? bytes : 1, pointer, &fault)) return CEED_ERROR_SUCCESS;
  *pointer = NULL;
  return CeedError(ceed, CEED_ERROR_MAJOR, "Cannot allocate %zu bytes on %s: %s", bytes, gpu_capabilities(ceed)->name, fault.text);
}

void gpu_release(Ceed ceed, void *pointer) {
  GpuDevice *device = gpu_of(ceed)->device;
  if (!pointer) return;
  device->num_frees++;
  if (!capture_keeps(ceed, pointer)) device->runtime->release(gpu_of(ceed)->queue, pointer);
}

bool command_issue(const Runtime *runtime, RuntimeQueue *queue, const Command *command, Fault *fault) {
  if (command->kind == COMMAND_LAUNCH) return runtime->launch(queue, command->kernel, &command->launch, fault);
  if (command->kind == COMMAND_ZERO) return runtime->zero(queue, command->to, command->bytes, fault);
  return runtime->copy(queue, COPY_ON_DEVICE, command->to, command->from, command->bytes, fault);
}

int command_submit(Ceed ceed, const Command *command) {
  Fault fault;
  if (gpu_is_captured(ceed)) CeedCall(capture_note(ceed, command));
  if (!command_issue(gpu_runtime(ceed), gpu_of(ceed)->queue, command, &fault)) return gpu_raise(ceed, &fault);
  recordings_add(ceed, command);
  return CEED_ERROR_SUCCESS;
}

int gpu_zero(Ceed ceed, void *pointer, size_t bytes) {
  if (!bytes) return CEED_ERROR_SUCCESS;
  return command_submit(ceed, &(Command){.kind = COMMAND_ZERO, .to = pointer, .bytes = bytes});
}

int gpu_launch(Ceed ceed, RuntimeKernel *kernel, const Launch *launch) {
  if (!launch->num_blocks) return CEED_ERROR_SUCCESS;
  return command_submit(ceed, &(Command){.kind = COMMAND_LAUNCH, .kernel = kernel, .launch = *launch});
}

int gpu_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes) {
  if (!bytes || (to == from && to_type == from_type)) return CEED_ERROR_SUCCESS;
  if (to_type == from_type) return command_submit(ceed, &(Command){.kind = COMMAND_COPY, .to = to, .from = from, .bytes = bytes});

  const CopyDirection direction = from_type == CEED_MEM_HOST ? COPY_TO_DEVICE : COPY_TO_HOST;
  Fault               fault;
  CeedCall(host_step_begin(ceed, direction == COPY_TO_DEVICE ? "copy data from the host" : "copy data to the host"));
  return gpu_runtime(ceed)->copy(gpu_of(ceed)->queue, direction, to, from, bytes, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
}

int gpu_wait(Ceed ceed) {
  Fault fault;
  CeedCall(host_step_begin(ceed, "wait for the device"));
  return gpu_runtime(ceed)->wait(gpu_of(ceed)->queue, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
}

int gpu_set_stream(Ceed ceed, void *handle) {
  Fault fault;
  // There libCEED's clients pass a pointer to a sycl::queue, which C cannot look into.
  CeedCheck(!ceed->policy.runtime || strcmp(ceed->policy.runtime, "sycl") != 0, ceed, CEED_ERROR_UNSUPPORTED,
            "%s takes no sycl::queue; give the queue's native handles to SumfactInitNative", ceed->resource);
  recordings_spoil();
  return gpu_runtime(ceed)->set_stream(gpu_of(ceed)->queue, handle, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
}

bool gpu_shares_queue(Ceed ceed, Ceed other) {
  NativeHandles own, others;
  if (gpu_of(ceed)->device != gpu_of(other)->device) return false;
  gpu_runtime(ceed)->native_handles(gpu_of(ceed)->queue, &own);
  gpu_runtime(other)->native_handles(gpu_of(other)->queue, &others);
  return own.queue == others.queue;
}
