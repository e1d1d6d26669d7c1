// A queue on Level Zero: an immediate command list, kept in order by a barrier after each command, and an event to wait on.
#include <stdlib.h>

#include "backends/gpu/runtime/level-zero/level-zero.h"

enum { ALIGNMENT = 64, MAX_HELD_MODULES = 64 };

struct RuntimeQueue {
  RuntimeDevice           *device;
  ze_command_list_handle_t own_list, list;  // the second may be the client's
  ze_event_pool_handle_t   pool;
  ze_event_handle_t        event;
  ze_result_t              unreported;              // what the device said to a wait that had no way to report it
  RuntimeModule           *held[MAX_HELD_MODULES];  // those of the kernels launched since the last wait
  int                      num_held;
};

// Returns false if the wait could not be made. Otherwise the list is idle, and `unreported` has the first error of its work.
static bool queue_drain(RuntimeQueue *queue, Fault *fault) {
  if (!ZE_CALL(fault, zeCommandListAppendBarrier, queue->list, queue->event, 0, NULL)) return false;
  const ze_result_t result = ze.zeEventHostSynchronize(queue->event, UINT64_MAX);
  if (queue->unreported == ZE_RESULT_SUCCESS) queue->unreported = result;
  while (queue->num_held) level_zero_unload_module(queue->held[--queue->num_held]);
  return ZE_CALL(fault, zeEventHostReset, queue->event);
}

// Queued work may hold memory that the caller is about to free, so a wait that could not be made is tried once more.
static bool queue_finish(RuntimeQueue *queue, Fault *fault) { return queue_drain(queue, &(Fault){0}) || queue_drain(queue, fault); }

static bool queue_order(RuntimeQueue *queue, Fault *fault) {
  return ze.zeCommandListAppendBarrier(queue->list, NULL, 0, NULL) == ZE_RESULT_SUCCESS || queue_finish(queue, fault);
}

bool level_zero_wait(RuntimeQueue *queue, Fault *fault) {
  if (!queue_finish(queue, fault)) return false;
  const ze_result_t result = queue->unreported;
  queue->unreported        = ZE_RESULT_SUCCESS;
  return level_zero_check(result, "work on the device", fault);
}

void level_zero_close_queue(RuntimeQueue *queue) {
  if (queue->event) {
    queue_finish(queue, &(Fault){0});
    ze.zeEventDestroy(queue->event);
  }
  if (queue->pool) ze.zeEventPoolDestroy(queue->pool);
  if (queue->own_list) ze.zeCommandListDestroy(queue->own_list);
  free(queue);
}

bool level_zero_open_queue(RuntimeDevice *device, RuntimeQueue **queue, Fault *fault) {
  const ze_command_queue_desc_t list = {
      .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = device->compute_group, .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  const ze_event_pool_desc_t pool  = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1};
  const ze_event_desc_t      event = {
           .stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST, .wait = ZE_EVENT_SCOPE_FLAG_HOST};

  RuntimeQueue *opened = calloc(1, sizeof *opened);
  if (!opened) return fault_no_memory(fault);
  if (!ZE_CALL(fault, zeCommandListCreateImmediate, device->context, device->handle, &list, &opened->own_list) ||
      !ZE_CALL(fault, zeEventPoolCreate, device->context, &pool, 1, &device->handle, &opened->pool) ||
      !ZE_CALL(fault, zeEventCreate, opened->pool, &event, &opened->event)) {
    level_zero_close_queue(opened);
    return false;
  }
  opened->device = device;
  opened->list   = opened->own_list;
  *queue         = opened;
  return true;
}

bool level_zero_set_stream(RuntimeQueue *queue, void *handle, Fault *fault) {
  ze_command_list_handle_t list = handle ? handle : queue->own_list;
  if (list != queue->list && !level_zero_wait(queue, fault)) return false;
  queue->list = list;
  return true;
}

void level_zero_native_handles(RuntimeQueue *queue, NativeHandles *handles) {
  *handles = (NativeHandles){.context = queue->device->context, .device = queue->device->handle, .queue = queue->list};
}

bool level_zero_wait_event(RuntimeQueue *queue, void *handle, Fault *fault) {
  ze_event_handle_t event = handle;
  return ZE_CALL(fault, zeCommandListAppendBarrier, queue->list, NULL, 1, &event);
}

bool level_zero_record_event(RuntimeQueue *queue, void **event, Fault *fault) {
  if (!*event) return fault_set(fault, "a Level Zero event lives in a pool, so *event must be one of the caller's");
  return ZE_CALL(fault, zeCommandListAppendBarrier, queue->list, *event, 0, NULL);
}

bool level_zero_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  const RuntimeDevice                          *device      = queue->device;
  const ze_relaxed_allocation_limits_exp_desc_t large       = {.stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                                               .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const ze_device_mem_alloc_desc_t              description = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                                               .pNext = bytes >= device->max_allocation_bytes ? &large : NULL};
  return ZE_CALL(fault, zeMemAllocDevice, device->context, &description, bytes ? bytes : 1, ALIGNMENT, device->handle, pointer);
}

void level_zero_release(RuntimeQueue *queue, void *pointer) {
  queue_finish(queue, &(Fault){0});
  ze.zeMemFree(queue->device->context, pointer);
}

bool level_zero_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  return ZE_CALL(fault, zeCommandListAppendMemoryCopy, queue->list, to, from, bytes, NULL, 0, NULL) &&
         (direction == COPY_ON_DEVICE ? queue_order(queue, fault) : level_zero_wait(queue, fault));
}

bool level_zero_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  static const char zero = 0;
  return ZE_CALL(fault, zeCommandListAppendMemoryFill, queue->list, pointer, &zero, 1, bytes, NULL, 0, NULL) && queue_order(queue, fault);
}

static bool module_hold(RuntimeQueue *queue, RuntimeModule *module, Fault *fault) {
  for (int i = 0; i < queue->num_held; i++) {
    if (queue->held[i] == module) return true;
  }
  if (queue->num_held == MAX_HELD_MODULES && !queue_finish(queue, fault)) return false;
  level_zero_hold_module(module);
  queue->held[queue->num_held++] = module;
  return true;
}

bool level_zero_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault) {
  return module_hold(queue, kernel->module, fault) && level_zero_append_kernel(queue->list, kernel, launch, fault) &&
         queue_order(queue, fault);
}
