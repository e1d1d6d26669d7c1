// SumfactGetPlatforms: a census of all runtimes, taken once.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/discovery/discovery.h"
#include "interface/core/object.h"

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256 };

typedef struct {
  SumfactDeviceInfo info;
  Capabilities      capabilities;
  Fault             fault;
  char              resource[48];
} DeviceRecord;

// Every text is static or inside the census, so it is one allocation.
typedef struct Census {
  const struct Census       *previous;  // whose records a client may still hold
  CeedInt                    num_platforms, num_devices;
  SumfactPlatformInfo        platforms[MAX_PLATFORMS];
  const SumfactPlatformInfo *platform_list[MAX_PLATFORMS];
  DeviceRecord               devices[MAX_DEVICES];
  const SumfactDeviceInfo   *device_list[MAX_DEVICES];
  Fault                      runtime_faults[NUM_RUNTIMES];
} Census;

// `next_ids` counts the CPUs and the GPUs so far.
static void device_record(const RuntimeEntry *entry, int index, int next_ids[2], DeviceRecord *record) {
  const Capabilities *found     = &record->capabilities;
  const bool          is_known  = device_describe(entry->runtime, index, &record->capabilities, &record->fault);
  GpuDevice          *device    = is_known ? device_acquire(entry->runtime, index, found, &record->fault) : NULL;
  const bool          is_usable = device;
  if (device) device_release(device);
  if (found->is_gpu || found->is_cpu) {
    snprintf(record->resource, sizeof record->resource, "/%s/%s:device_id=%d", found->is_gpu ? "gpu" : "cpu", entry->name,
             next_ids[found->is_gpu]++);
  }
  record->info = (SumfactDeviceInfo){
      .name                  = found->name,
      .runtime               = entry->name,
      .resource              = record->resource,
      .reason                = is_usable ? "" : record->fault.text,
      .is_usable             = is_usable,
      .is_gpu                = found->is_gpu,
      .has_fp64              = found->has_fp64,
      .has_atomic_add        = found->has_atomic_add,
      .has_native_atomic_add = found->has_native_atomic_add,
      .compute_units         = found->compute_units,
      .subgroup_width        = found->subgroup_width,
      .max_block_threads     = found->max_block_threads,
      .shared_bytes          = (CeedSize)found->max_shared_bytes,
      .global_bytes          = (CeedSize)found->global_bytes,
      .max_grid_blocks       = (CeedSize)found->max_grid_blocks,
      .num_sub_devices       = runtime_sub_devices(entry->runtime, index).count,
  };
}

static SumfactPlatformInfo *platform_add(Census *census, const RuntimeEntry *entry, const char *name, const char *reason) {
  SumfactPlatformInfo *platform = &census->platforms[census->num_platforms];
  *platform =
      (SumfactPlatformInfo){.name = name, .runtime = entry->name, .reason = reason, .devices = &census->device_list[census->num_devices]};
  census->platform_list[census->num_platforms++] = platform;
  return platform;
}

// A runtime lists the devices of a platform together. Only OpenCL, which is last, has several, so only it can meet the limit on them.
static void runtime_record(Census *census, const RuntimeEntry *entry, Fault *fault) {
  SumfactPlatformInfo *platform = NULL;
  int                  count, next_ids[2] = {0};
  if (!runtime_count_devices(entry, &count, fault)) platform_add(census, entry, entry->title, fault->text);
  for (int i = 0; i < count && census->num_devices < MAX_DEVICES && census->num_platforms < MAX_PLATFORMS; i++) {
    DeviceRecord *record = &census->devices[census->num_devices];
    device_record(entry, i, next_ids, record);
    const char *name = record->capabilities.platform[0] ? record->capabilities.platform : entry->title;
    if (!platform || strcmp(platform->name, name) != 0) platform = platform_add(census, entry, name, "");
    census->device_list[census->num_devices++] = &record->info;
    platform->num_devices++;
  }
}

// Returns NULL if memory ran out, since a device must not stay on record as unusable for that.
static Census *census_take(void) {
  Census *census = calloc(1, sizeof *census);
  for (int i = 0; census && i < NUM_RUNTIMES; i++) runtime_record(census, &runtime_entries[i], &census->runtime_faults[i]);
  for (CeedInt i = 0; census && i < census->num_devices; i++) {
    if (census->devices[i].info.is_usable || !census->devices[i].fault.is_out_of_memory) continue;
    free(census);
    return NULL;
  }
  return census;
}

// The devices that are unusable for a reason that may pass, such as a full disk.
static int census_count_hindered(const Census *census) {
  int count = 0;
  for (CeedInt i = 0; i < census->num_devices; i++) count += !census->devices[i].info.is_usable && census->devices[i].fault.may_pass;
  return count;
}

// Returns the census to keep, which is `kept` unless there is none or a hindrance has passed.
static const Census *census_update(const Census *kept) {
  if (kept && !census_count_hindered(kept)) return kept;
  Census *census = census_take();
  if (census && (!kept || census_count_hindered(census) < census_count_hindered(kept))) {
    census->previous = kept;
    return census;
  }
  free(census);
  return kept;
}

int SumfactGetPlatforms(CeedInt *num_platforms, const SumfactPlatformInfo *const **platforms) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static const Census   *kept;
  REQUIRE_ON(NULL, num_platforms, platforms);
  pthread_mutex_lock(&lock);
  kept                 = census_update(kept);
  const Census *census = kept;
  pthread_mutex_unlock(&lock);
  CeedCheck(census, NULL, CEED_ERROR_MAJOR, "Out of memory while listing the devices");
  *num_platforms = census->num_platforms;
  *platforms     = census->platform_list;
  return CEED_ERROR_SUCCESS;
}
