// The test driver's immediate command lists and events. Only barriers order a list, and only a wait on an event runs it.
#include "tests/doubles/level-zero/driver.h"

typedef struct {
  bool   is_signaled;
  Queue *list;  // that will signal it, or NULL
  size_t count;
} Event;

static ze_result_t list_create(ze_context_handle_t context, ze_device_handle_t device, const ze_command_queue_desc_t *description,
                               ze_command_list_handle_t *handle) {
  DRIVER_ENTER();
  device_kind(device);
  REQUIRE_TYPE(description, COMMAND_QUEUE_DESC);
  simulator_require(description->ordinal == 1 && description->index == 0, "a list is not on the compute queue");
  Queue *list           = handle_create("command list", sizeof *list, handle_check(context, "context"));
  list->is_out_of_order = true;
  *handle               = (ze_command_list_handle_t)list;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t list_destroy(ze_command_list_handle_t handle) {
  SIMULATOR_LOCK();
  const Queue *list = handle_check(handle, "command list");
  simulator_require(!list->newest, "a command list is destroyed while it has work");
  handle_destroy(handle, "command list");
  return ZE_RESULT_SUCCESS;
}

static Queue *list_get(ze_command_list_handle_t handle, ze_event_handle_t signal, uint32_t num_waits, const ze_event_handle_t *waits) {
  simulator_require(!signal && !num_waits && !waits, "this driver takes events only at a barrier");
  return handle_check(handle, "command list");
}

static void event_await(const Command *command) {
  const Event *event = command->object;
  simulator_require(event->is_signaled || event->list, "a list waits for an event that nothing will signal");
  if (!event->is_signaled) queue_run(event->list, event->count);
}

static ze_result_t list_append_barrier(ze_command_list_handle_t handle, ze_event_handle_t signal, uint32_t num_waits,
                                       ze_event_handle_t *waits) {
  DRIVER_ENTER();
  Queue *list = list_get(handle, NULL, 0, NULL);
  for (uint32_t i = 0; i < num_waits; i++) queue_push(list, &(Command){.run = event_await, .object = handle_check(waits[i], "event")});
  queue_push(list, &(Command){.object = signal});
  if (!signal) return ZE_RESULT_SUCCESS;
  Event *event = handle_check(signal, "event");
  simulator_require(handle_owner(handle_owner(event)) == handle_owner(list), "an event is from another context");
  if (!event->is_signaled && !event->list) *event = (Event){.list = list, .count = list->num_pushed};
  return ZE_RESULT_SUCCESS;
}

static ze_result_t list_append_copy(ze_command_list_handle_t handle, void *to, const void *from, size_t bytes, ze_event_handle_t signal,
                                    uint32_t num_waits, ze_event_handle_t *waits) {
  DRIVER_ENTER();
  queue_copy(list_get(handle, signal, num_waits, waits), to, from, bytes);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t list_append_fill(ze_command_list_handle_t handle, void *to, const void *pattern, size_t pattern_bytes, size_t bytes,
                                    ze_event_handle_t signal, uint32_t num_waits, ze_event_handle_t *waits) {
  DRIVER_ENTER();
  if (pattern_bytes != 1) return ZE_RESULT_ERROR_INVALID_SIZE;
  queue_fill(list_get(handle, signal, num_waits, waits), to, pattern, bytes);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t list_append_launch(ze_command_list_handle_t handle, ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                                      ze_event_handle_t signal, uint32_t num_waits, ze_event_handle_t *waits) {
  DRIVER_ENTER();
  return kernel_launch(list_get(handle, signal, num_waits, waits), kernel, groups);
}

static ze_result_t pool_create(ze_context_handle_t context, const ze_event_pool_desc_t *description, uint32_t num_devices,
                               ze_device_handle_t *devices, ze_event_pool_handle_t *pool) {
  DRIVER_ENTER();
  for (uint32_t i = 0; i < num_devices; i++) device_kind(devices[i]);
  REQUIRE_TYPE(description, EVENT_POOL_DESC);
  simulator_require(description->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, "the host cannot wait for events of this pool");
  *pool = handle_create("event pool", 1, handle_check(context, "context"));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t pool_destroy(ze_event_pool_handle_t pool) {
  SIMULATOR_LOCK();
  handle_destroy(pool, "event pool");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t event_create(ze_event_pool_handle_t pool, const ze_event_desc_t *description, ze_event_handle_t *event) {
  DRIVER_ENTER();
  REQUIRE_TYPE(description, EVENT_DESC);
  simulator_require(description->signal & ZE_EVENT_SCOPE_FLAG_HOST, "this event would not make results visible to the host");
  *event = handle_create("event", sizeof(Event), handle_check(pool, "event pool"));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t event_destroy(ze_event_handle_t event) {
  SIMULATOR_LOCK();
  handle_destroy(event, "event");
  return ZE_RESULT_SUCCESS;
}

// An event that was not reset is still signaled, and so waits for nothing.
static ze_result_t event_wait(ze_event_handle_t handle, uint64_t timeout) {
  SIMULATOR_LOCK();
  Event *event = handle_check(handle, "event");
  if (event->is_signaled) return ZE_RESULT_SUCCESS;
  if (timeout != UINT64_MAX) return ZE_RESULT_NOT_READY;
  simulator_require(event->list, "a wait for an event that nothing will signal");
  const bool is_ok = queue_wait(event->list, event->count);
  *event           = (Event){.is_signaled = true};
  return is_ok ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_DEVICE_LOST;
}

static ze_result_t event_reset(ze_event_handle_t handle) {
  SIMULATOR_LOCK();
  Event *event = handle_check(handle, "event");
  simulator_require(!event->list, "an event is reset while a command may signal it");
  event->is_signaled = false;
  return ZE_RESULT_SUCCESS;
}

DRIVER_TABLE(CommandList, command_list, .pfnCreateImmediate = list_create, .pfnDestroy = list_destroy,
             .pfnAppendBarrier = list_append_barrier, .pfnAppendMemoryCopy = list_append_copy, .pfnAppendMemoryFill = list_append_fill,
             .pfnAppendLaunchKernel = list_append_launch)
DRIVER_TABLE(EventPool, event_pool, .pfnCreate = pool_create, .pfnDestroy = pool_destroy)
DRIVER_TABLE(Event, event, .pfnCreate = event_create, .pfnDestroy = event_destroy, .pfnHostSynchronize = event_wait,
             .pfnHostReset = event_reset)
