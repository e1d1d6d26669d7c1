// sumfact-info: prints this machine's devices, the resources that work on it, and the state of the kernel cache.
#include <ceed/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumfact.h>

#include "backends/jit/cache.h"

static const char usage[] =
    "usage: sumfact-info [--clear-cache | --help]\n"
    "Lists the devices, the usable resource strings, and the kernel cache's place and size.\n"
    "  --clear-cache  remove the compiled kernels instead\n";

static double mebibytes(double bytes) { return bytes / (1 << 20); }

static void device_print(const SumfactDeviceInfo *device) {
  printf("  %s\n", device->name);
  printf("    resource: %s\n", device->resource);
  printf("    usable: %s%s\n", device->is_usable ? "yes" : "no: ", device->reason);
  printf("    kind: %s\n", device->is_gpu ? "GPU" : device->resource[0] ? "CPU" : "other");
  printf("    compute units: %d\n", (int)device->compute_units);
  printf("    subgroup width: %d\n", (int)device->subgroup_width);
  printf("    threads in a group: %d\n", (int)device->max_block_threads);
  printf("    groups in a grid: %lld\n", (long long)device->max_grid_blocks);
  printf("    sub-devices: %d\n", (int)device->num_sub_devices);
  printf("    global memory: %.0f MiB\n", mebibytes((double)device->global_bytes));
  printf("    local memory: %lld KiB\n", (long long)device->shared_bytes >> 10);
  printf("    FP64: %s\n", device->has_fp64 ? "yes" : "no");
  printf("    atomic add: %s\n", device->has_native_atomic_add ? "native" : device->has_atomic_add ? "by compare-exchange" : "no");
}

static int platforms_print(void) {
  const SumfactPlatformInfo *const *platforms;
  CeedInt                           count;
  CeedCall(SumfactGetPlatforms(&count, &platforms));
  for (CeedInt i = 0; i < count; i++) {
    printf("\nplatform: %s (runtime %s)\n", platforms[i]->name, platforms[i]->runtime);
    if (!platforms[i]->num_devices) printf("  no devices: %s\n", platforms[i]->reason);
    for (CeedInt k = 0; k < platforms[i]->num_devices; k++) device_print(platforms[i]->devices[k]);
  }
  return CEED_ERROR_SUCCESS;
}

static int resources_print(void) {
  size_t      count;
  char      **names;
  Ceed        ceed;
  const char *best;
  CeedCall(CeedRegistryGetList(&count, &names, NULL));
  printf("\nresources:\n");
  for (size_t i = 0; i < count; i++) printf("  %s\n", names[i]);
  free(names);
  CeedCall(CeedInit("/auto", &ceed));
  if (CeedGetResource(ceed, &best) == CEED_ERROR_SUCCESS) printf("/auto selects: %s\n", best);
  return CeedDestroy(&ceed);
}

static void cache_print(void) {
  CacheStatus status;
  Fault       fault;
  const bool  is_used = cache_get_status(&status, &fault);
  printf("cache: %s\n", status.folder[0] ? status.folder : "none");
  if (is_used) {
    printf("cache size: %llu entries, %.1f of %.0f MiB\n", (unsigned long long)status.num_entries, mebibytes((double)status.bytes),
           mebibytes((double)status.limit_bytes));
  } else {
    printf("cache not used: %s\n", fault.text);
  }
}

static int cache_empty(void) {
  Fault fault;
  if (!cache_clear(&fault)) {
    fprintf(stderr, "sumfact-info: cannot clear the cache: %s\n", fault.text);
    return EXIT_FAILURE;
  }
  cache_print();
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--clear-cache") == 0) return cache_empty();
  if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) return fputs(usage, stdout) < 0;
  if (argc > 1) {
    fprintf(stderr, "sumfact-info: unexpected argument '%s'\n%s", argv[argc - 1], usage);
    return 2;
  }
  printf("Sumfact %d.%d.%d, %s precision\n", SUMFACT_VERSION_MAJOR, SUMFACT_VERSION_MINOR, SUMFACT_VERSION_PATCH,
         sizeof(CeedScalar) == sizeof(double) ? "double" : "single");
  if (platforms_print() || resources_print()) return EXIT_FAILURE;
  putchar('\n');
  cache_print();
  return EXIT_SUCCESS;
}
