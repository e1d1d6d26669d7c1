// The test driver's devices, contexts and memory.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/doubles/level-zero/driver.h"

// Small, so that tests reach the extension for larger allocations.
enum { MAX_ALLOCATION_BYTES = 1 << 20 };
enum { NUM_TILES = 2 };

// A device's handle is the start of its row, and the rest are those of its tiles.
static char driver, devices[SIMULATOR_MAX_DEVICES][1 + NUM_TILES];

static int device_index(ze_device_handle_t device) {
  const uintptr_t index = ((uintptr_t)device - (uintptr_t)devices) / sizeof *devices;
  simulator_require(index < strlen(simulator_devices()), "%p is not a device", (void *)device);
  return (int)index;
}

// -1 for a whole device.
static int device_tile(ze_device_handle_t device) { return (int)((char *)device - devices[device_index(device)]) - 1; }

char device_kind(ze_device_handle_t device) { return simulator_devices()[device_index(device)]; }

// Answers a query for a list of `total` items, and returns how many to fill in.
static uint32_t list_size(uint32_t *count, const void *items, uint32_t total) {
  const bool is_size_query = !*count || !items;
  if (is_size_query || *count > total) *count = total;
  return is_size_query ? 0 : *count;
}

static ze_result_t driver_init(ze_init_flags_t flags) {
  (void)flags;
  return *simulator_devices() ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

// SIMULATOR_STARTS_BY=zeInit or zeInitDrivers leaves the other way with no driver.
static bool starts_by(const char *function) {
  const char *only = getenv("SIMULATOR_STARTS_BY");
  return *simulator_devices() && (!only || strcmp(only, function) == 0);
}

static ze_result_t drivers_init(uint32_t *count, ze_driver_handle_t *drivers, const ze_base_desc_t *wanted) {
  (void)wanted;
  if (!starts_by("zeInitDrivers")) return ZE_RESULT_ERROR_UNINITIALIZED;
  if (list_size(count, drivers, 1)) *drivers = (ze_driver_handle_t)&driver;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t driver_get(uint32_t *count, ze_driver_handle_t *drivers) {
  if (!starts_by("zeInit")) return ZE_RESULT_ERROR_UNINITIALIZED;
  if (list_size(count, drivers, 1)) *drivers = (ze_driver_handle_t)&driver;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t driver_get_properties(ze_driver_handle_t handle, ze_driver_properties_t *properties) {
  simulator_require((char *)handle == &driver, "%p is not the driver", (void *)handle);
  REQUIRE_TYPE(properties, DRIVER_PROPERTIES);
  memcpy(properties->uuid.id, "Sumfact's double", ZE_MAX_DRIVER_UUID_SIZE);
  properties->driverVersion = 1;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get(ze_driver_handle_t handle, uint32_t *count, ze_device_handle_t *found) {
  simulator_require((char *)handle == &driver, "%p is not the driver", (void *)handle);
  for (uint32_t i = list_size(count, found, (uint32_t)strlen(simulator_devices())); i--;) found[i] = (ze_device_handle_t)devices[i];
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get_tiles(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *tiles) {
  const uint32_t total = device_kind(device) == 't' && device_tile(device) < 0 ? NUM_TILES : 0;
  for (uint32_t i = list_size(count, tiles, total); i--;) tiles[i] = (ze_device_handle_t)&devices[device_index(device)][1 + i];
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get_properties(ze_device_handle_t device, ze_device_properties_t *properties) {
  REQUIRE_TYPE(properties, DEVICE_PROPERTIES);
  *properties = (ze_device_properties_t){.stype                = properties->stype,
                                         .pNext                = properties->pNext,
                                         .type                 = ZE_DEVICE_TYPE_GPU,
                                         .deviceId             = (uint32_t)device_kind(device),
                                         .maxMemAllocSize      = MAX_ALLOCATION_BYTES,
                                         .numThreadsPerEU      = 8,
                                         .physicalEUSimdWidth  = 16,
                                         .numEUsPerSubslice    = 8,
                                         .numSubslicesPerSlice = SIMULATOR_UNITS,
                                         .numSlices            = 1};
  snprintf(properties->name, sizeof properties->name, device_tile(device) < 0 ? "Simulated GPU %d" : "Simulated GPU %d.%d",
           device_index(device), device_tile(device));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get_compute_properties(ze_device_handle_t device, ze_device_compute_properties_t *properties) {
  device_index(device);
  REQUIRE_TYPE(properties, DEVICE_COMPUTE_PROPERTIES);
  properties->maxTotalGroupSize = properties->maxGroupSizeX = properties->maxGroupSizeY = properties->maxGroupSizeZ = SIMULATOR_MAX_THREADS;
  properties->maxGroupCountX = properties->maxGroupCountY = properties->maxGroupCountZ = UINT32_MAX;
  properties->maxSharedLocalMemory                                                     = DRIVER_SHARED_BYTES;
  properties->numSubGroupSizes                                                         = 2;
  properties->subGroupSizes[0]                                                         = 16;
  properties->subGroupSizes[1]                                                         = 32;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get_module_properties(ze_device_handle_t device, ze_device_module_properties_t *properties) {
  REQUIRE_TYPE(properties, DEVICE_MODULE_PROPERTIES);
  properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
  properties->flags                 = ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS | (device_kind(device) == 'f' ? 0 : ZE_DEVICE_MODULE_FLAG_FP64);
  properties->maxArgumentsSize      = SIMULATOR_MAX_ARGUMENTS * sizeof(uint64_t);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_get_memory_properties(ze_device_handle_t device, uint32_t *count, ze_device_memory_properties_t *properties) {
  device_index(device);
  if (!list_size(count, properties, 1)) return ZE_RESULT_SUCCESS;
  REQUIRE_TYPE(properties, DEVICE_MEMORY_PROPERTIES);
  properties->totalSize = SIMULATOR_MEMORY_BYTES;
  return ZE_RESULT_SUCCESS;
}

// Group 0 only copies, so a client has to look for the one that computes.
static ze_result_t device_get_queue_groups(ze_device_handle_t device, uint32_t *count, ze_command_queue_group_properties_t *groups) {
  device_index(device);
  for (uint32_t i = list_size(count, groups, 2); i--;) {
    REQUIRE_TYPE(&groups[i], COMMAND_QUEUE_GROUP_PROPERTIES);
    groups[i].flags                    = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | (i ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
    groups[i].maxMemoryFillPatternSize = groups[i].numQueues = 1;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t context_create(ze_driver_handle_t handle, const ze_context_desc_t *description, ze_context_handle_t *context) {
  DRIVER_ENTER();
  simulator_require((char *)handle == &driver, "%p is not the driver", (void *)handle);
  REQUIRE_TYPE(description, CONTEXT_DESC);
  simulator_control.num_contexts++;
  *context = handle_create("context", 1, NULL);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t context_destroy(ze_context_handle_t context) {
  SIMULATOR_LOCK();
  handle_destroy(context, "context");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t device_allocate(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *description, size_t bytes,
                                   size_t alignment, ze_device_handle_t device, void **pointer) {
  DRIVER_ENTER();
  device_index(device);
  REQUIRE_TYPE(description, DEVICE_MEM_ALLOC_DESC);
  const ze_relaxed_allocation_limits_exp_desc_t *limits = description->pNext;
  if (limits) REQUIRE_TYPE(limits, RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  if (alignment & (alignment - 1)) return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  if (!bytes || (bytes > MAX_ALLOCATION_BYTES && !limits)) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  *pointer = memory_allocate(bytes, handle_check(context, "context"));
  return *pointer ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

static ze_result_t device_free(ze_context_handle_t context, void *pointer) {
  SIMULATOR_LOCK();
  simulator_require(handle_owner(pointer) == context, "memory is freed on another context");
  memory_free(pointer);
  return ZE_RESULT_SUCCESS;
}

// From release 1.10 of the interface the table has a second entry, which these headers may lack.
ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *table) {
  table->pfnInit = driver_init;
  if (version >= ZE_MAKE_VERSION(1, 10)) ((void **)table)[1] = (void *)drivers_init;
  return ZE_RESULT_SUCCESS;
}

DRIVER_TABLE(Driver, driver, .pfnGet = driver_get, .pfnGetProperties = driver_get_properties)
DRIVER_TABLE(Device, device, .pfnGet = device_get, .pfnGetSubDevices = device_get_tiles, .pfnGetProperties = device_get_properties,
             .pfnGetComputeProperties = device_get_compute_properties, .pfnGetModuleProperties = device_get_module_properties,
             .pfnGetMemoryProperties = device_get_memory_properties, .pfnGetCommandQueueGroupProperties = device_get_queue_groups)
DRIVER_TABLE(Context, context, .pfnCreate = context_create, .pfnDestroy = context_destroy)
DRIVER_TABLE(Mem, mem, .pfnAllocDevice = device_allocate, .pfnFree = device_free)
