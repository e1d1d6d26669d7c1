// The Level Zero runtime: the loader, its GPUs and their contexts.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/gpu/runtime/level-zero/level-zero.h"

enum { MAX_DRIVERS = 16, MAX_DEVICES = 128, MAX_QUEUE_GROUPS = 16, MAX_MEMORIES = 8, THREAD_REGISTERS = 128 };

// As in jit-source/dialect/level-zero.h. Every Intel GPU has it.
enum { SUBGROUP_WIDTH = 16 };

// Kernels index arrays of any size with 64 bits.
#define BUILD_FLAGS "-ze-opt-greater-than-4GB-buffer-required"

LevelZeroFunctions ze;

static const char *const loader_files[] = {"libze_loader.so.1", NULL};
static const char *const loader_names[] = {LEVEL_ZERO_FUNCTIONS(LIBRARY_NAME) NULL};
static Library           loader = {"the Level Zero loader (libze1)", loader_files, loader_names, &ze, PTHREAD_MUTEX_INITIALIZER, NULL};

// The devices of all drivers, in the loader's order, and after them their parts.
static struct {
  ze_result_t        result;
  uint32_t           count;
  ze_device_handle_t devices[MAX_DEVICES];
  ze_driver_handle_t drivers[MAX_DEVICES];
  DeviceRange        parts[MAX_DEVICES];
  uint64_t           all_versions;  // changes when any driver does
} found;

static const char *result_meaning(ze_result_t result) {
  switch (result) {
    case ZE_RESULT_ERROR_DEVICE_LOST: return "the device was lost";
    case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY: return "out of memory on the host";
    case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY: return "out of memory on the device";
    case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return "the size is above the device's limit";
    case ZE_RESULT_ERROR_MODULE_BUILD_FAILURE: return "the module does not build";
    case ZE_RESULT_ERROR_INVALID_KERNEL_NAME: return "the module has no such kernel";
    case ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION: return "the kernel cannot run with this group size";
    case ZE_RESULT_ERROR_UNINITIALIZED:
      return "libze_loader.so.1 found no driver with a GPU; install libze-intel-gpu1 or intel-level-zero-gpu";
    default: return "see ze_result_t";
  }
}

bool level_zero_check(ze_result_t result, const char *action, Fault *fault) {
  return result == ZE_RESULT_SUCCESS ||
         fault_set(fault, "Level Zero failed in %s: %s (0x%x)", action, result_meaning(result), (unsigned)result);
}

static void driver_add(ze_driver_handle_t driver) {
  ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  const uint32_t         room       = MAX_DEVICES - found.count;
  uint32_t               count      = room;
  if (ze.zeDriverGetProperties(driver, &properties) || ze.zeDeviceGet(driver, &count, found.devices + found.count)) return;
  found.all_versions = found.all_versions * 1000003 + properties.driverVersion;
  for (uint32_t i = 0; i < count && i < room; i++) found.drivers[found.count++] = driver;
}

// zeInitDrivers replaces zeInit and zeDriverGet from release 1.10 of the interface on, and a process must keep to one way or the other.
// Its types are spelled out, since the headers may be older than the loader.
static bool drivers_init(ze_driver_handle_t drivers[MAX_DRIVERS], uint32_t *count) {
  enum { DRIVER_TYPE_DESCRIPTION = 0x20021, GPU_DRIVERS = 1 };
  struct {
    ze_structure_type_t stype;
    const void         *pNext;
    uint32_t            flags;
  } wanted                                                      = {(ze_structure_type_t)DRIVER_TYPE_DESCRIPTION, NULL, GPU_DRIVERS};
  ze_result_t (*init)(uint32_t *, ze_driver_handle_t *, void *) = dlsym(loader.handle, "zeInitDrivers");
  *count                                                        = 0;
  if (!init || init(count, NULL, &wanted) != ZE_RESULT_SUCCESS || !*count) return false;
  if (*count > MAX_DRIVERS) *count = MAX_DRIVERS;
  return init(count, drivers, &wanted) == ZE_RESULT_SUCCESS;
}

// For an older loader, or an older driver behind a new one.
static ze_result_t drivers_init_as_before(ze_driver_handle_t drivers[MAX_DRIVERS], uint32_t *count) {
  ze_result_t result = ze.zeInit(ZE_INIT_FLAG_GPU_ONLY);
  *count             = 0;
  if (result == ZE_RESULT_SUCCESS) result = ze.zeDriverGet(count, NULL);
  if (*count > MAX_DRIVERS) *count = MAX_DRIVERS;
  return result == ZE_RESULT_SUCCESS ? ze.zeDriverGet(count, drivers) : result;
}

// Lists the parts of each device, and of each part in turn.
static void parts_list(void) {
  for (uint32_t i = 0, end = found.count; i < end; i++) {
    uint32_t count = 0;
    if (ze.zeDeviceGetSubDevices(found.devices[i], &count, NULL) || !count || count > MAX_DEVICES - end) continue;
    if (ze.zeDeviceGetSubDevices(found.devices[i], &count, found.devices + end)) continue;
    found.parts[i] = (DeviceRange){(int)end, (int)count};
    while (count--) found.drivers[end++] = found.drivers[i];
  }
}

static void devices_list(void) {
  ze_driver_handle_t drivers[MAX_DRIVERS];
  uint32_t           count;
  if (!drivers_init(drivers, &count)) found.result = drivers_init_as_before(drivers, &count);
  if (found.result != ZE_RESULT_SUCCESS) return;
  for (uint32_t i = 0; i < count && found.count < MAX_DEVICES; i++) driver_add(drivers[i]);
  parts_list();
}

static DeviceRange level_zero_sub_devices(int index) { return found.parts[index]; }

static bool level_zero_count_devices(int *count, Fault *fault) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  *count                     = 0;
  if (!library_open(&loader, fault)) return false;
  pthread_once(&once, devices_list);
  *count = (int)found.count;
  return level_zero_check(found.result, "zeInit", fault);
}

// From Xe-HP on, which has eight threads in an execution unit, a kernel can take twice the registers for half the threads.
static bool has_large_registers(const ze_device_properties_t *properties) { return properties->numThreadsPerEU >= 8; }

static bool memory_measure(ze_device_handle_t device, uint64_t *bytes, Fault *fault) {
  ze_device_memory_properties_t memories[MAX_MEMORIES];
  uint32_t                      count = MAX_MEMORIES;
  for (uint32_t i = 0; i < count; i++) memories[i] = (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  if (!ZE_CALL(fault, zeDeviceGetMemoryProperties, device, &count, memories)) return false;
  for (uint32_t i = 0; i < count && i < MAX_MEMORIES; i++) *bytes += memories[i].totalSize;
  return true;
}

static bool handle_describe(ze_device_handle_t device, Capabilities *capabilities, Fault *fault) {
  ze_device_properties_t         general = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t  module  = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  if (!ZE_CALL(fault, zeDeviceGetProperties, device, &general) || !ZE_CALL(fault, zeDeviceGetComputeProperties, device, &compute) ||
      !ZE_CALL(fault, zeDeviceGetModuleProperties, device, &module)) {
    return false;
  }
  // A group must fit a subslice.
  const uint32_t unit_threads = general.numEUsPerSubslice * general.numThreadsPerEU;
  const uint32_t group_limit  = unit_threads * SUBGROUP_WIDTH / (has_large_registers(&general) ? 2 : 1);

  *capabilities = (Capabilities){
      .is_gpu            = general.type == ZE_DEVICE_TYPE_GPU,
      .is_cpu            = general.type == ZE_DEVICE_TYPE_CPU,
      .compute_units     = (int)(general.numSlices * general.numSubslicesPerSlice),
      .subgroup_width    = SUBGROUP_WIDTH,
      .max_block_threads = (int)(group_limit && group_limit < compute.maxGroupSizeX ? group_limit : compute.maxGroupSizeX),
      .max_grid_blocks   = compute.maxGroupCountX,
      .max_shared_bytes  = compute.maxSharedLocalMemory,
      .unit_shared_bytes = compute.maxSharedLocalMemory,
      .unit_registers    = (int)(unit_threads * general.physicalEUSimdWidth * THREAD_REGISTERS),
      .has_fp64          = module.flags & ZE_DEVICE_MODULE_FLAG_FP64,
      .has_atomic_add    = module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
  };
  snprintf(capabilities->name, sizeof capabilities->name, "%.255s", general.name);
  return memory_measure(device, &capabilities->global_bytes, fault) &&
         (module.spirvVersionSupported || fault_set(fault, "%s takes no SPIR-V", capabilities->name));
}

static bool level_zero_describe(int index, Capabilities *capabilities, Fault *fault) {
  return handle_describe(found.devices[index], capabilities, fault);
}

static bool compute_group_find(RuntimeDevice *device, Fault *fault) {
  ze_command_queue_group_properties_t groups[MAX_QUEUE_GROUPS];
  uint32_t                            count = MAX_QUEUE_GROUPS;
  for (uint32_t i = 0; i < count; i++)
    groups[i] = (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
  if (!ZE_CALL(fault, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups)) return false;
  for (device->compute_group = 0; device->compute_group < count && device->compute_group < MAX_QUEUE_GROUPS; device->compute_group++) {
    if (groups[device->compute_group].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) return true;
  }
  return fault_set(fault, "the Level Zero device has no queue that runs kernels");
}

// The driver behind a client's context is not known, but its device names the kind of native code that it takes.
static void identity_write(RuntimeDevice *device, const ze_device_properties_t *general, const ze_device_module_properties_t *module) {
  const unsigned long long versions = device->owns_context ? found.all_versions : 0;
  int length = snprintf(device->identity, sizeof device->identity, "%x:%x %llx ", (unsigned)general->vendorId, (unsigned)general->deviceId,
                        versions);
  for (int i = 0; i < ZE_MAX_NATIVE_KERNEL_UUID_SIZE; i++) {
    length += snprintf(device->identity + length, sizeof device->identity - (size_t)length, "%02x", module->nativeKernelSupported.id[i]);
  }
}

// Makes a context on `driver`, unless the client has given one.
static bool device_open(ze_driver_handle_t driver, ze_context_handle_t context, ze_device_handle_t handle, RuntimeDevice **result,
                        Fault *fault) {
  const ze_context_desc_t       description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_device_properties_t        properties  = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_module_properties_t module      = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  RuntimeDevice                *device      = malloc(sizeof *device);
  if (!device) return fault_no_memory(fault);
  *device = (RuntimeDevice){.handle = handle, .context = context, .owns_context = !context};
  if (!ZE_CALL(fault, zeDeviceGetProperties, handle, &properties) || !ZE_CALL(fault, zeDeviceGetModuleProperties, handle, &module) ||
      !compute_group_find(device, fault) || (!context && !ZE_CALL(fault, zeContextCreate, driver, &description, &device->context))) {
    free(device);
    return false;
  }
  device->max_allocation_bytes = properties.maxMemAllocSize;
  device->build_flags          = has_large_registers(&properties) ? BUILD_FLAGS " -ze-opt-large-register-file" : BUILD_FLAGS;
  device->target.has_fp64      = module.flags & ZE_DEVICE_MODULE_FLAG_FP64;
  identity_write(device, &properties, &module);
  *result = device;
  return true;
}

static bool level_zero_open(int index, RuntimeDevice **device, Fault *fault) {
  return device_open(found.drivers[index], NULL, found.devices[index], device, fault);
}

// The client has started the loader in one of its two ways, so we use neither.
static bool level_zero_adopt(const NativeHandles *handles, Capabilities *capabilities, RuntimeDevice **device, Fault *fault) {
  if (!handles->context || !handles->device) return fault_set(fault, "Level Zero needs a context and a device, and one of them is NULL");
  return library_open(&loader, fault) && handle_describe(handles->device, capabilities, fault) &&
         device_open(NULL, handles->context, handles->device, device, fault);
}

static void level_zero_close(RuntimeDevice *device) {
  if (device->owns_context) ze.zeContextDestroy(device->context);
  free(device);
}

static void level_zero_destroy_handles(const NativeHandles *handles) {
  if (handles->queue) ze.zeCommandListDestroy(handles->queue);
  ze.zeContextDestroy(handles->context);
}

const Runtime level_zero_runtime = {
    .name            = "level-zero",
    .dialect         = "jit-source/dialect/level-zero.h",
    .count_devices   = level_zero_count_devices,
    .sub_devices     = level_zero_sub_devices,
    .describe        = level_zero_describe,
    .open            = level_zero_open,
    .adopt           = level_zero_adopt,
    .close           = level_zero_close,
    .destroy_handles = level_zero_destroy_handles,
    .compiler        = level_zero_compiler,
    .open_queue      = level_zero_open_queue,
    .close_queue     = level_zero_close_queue,
    .set_stream      = level_zero_set_stream,
    .native_handles  = level_zero_native_handles,
    .wait_event      = level_zero_wait_event,
    .record_event    = level_zero_record_event,
    .allocate        = level_zero_allocate,
    .release         = level_zero_release,
    .copy            = level_zero_copy,
    .zero            = level_zero_zero,
    .wait            = level_zero_wait,
    .load_module     = level_zero_load_module,
    .unload_module   = level_zero_unload_module,
    .find_kernel     = level_zero_find_kernel,
    .adopt_kernel    = level_zero_adopt_kernel,
    .launch          = level_zero_launch,
};
