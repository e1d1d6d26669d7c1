// A Level Zero driver for tests. The real loader takes it from ZE_ENABLE_ALT_DRIVERS. Its devices have the limits of an Intel Data Center
// GPU Max, and run their SPIR-V on PoCL.
#pragma once

#include <level_zero/ze_ddi.h>

#include "tests/doubles/simulator.h"

enum { DRIVER_SHARED_BYTES = 128 << 10 };

// Starts an entry point that may run out of memory.
#define DRIVER_ENTER() \
  SIMULATOR_LOCK();    \
  if (simulator_injects_failure()) return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY

#define REQUIRE_TYPE(record, type) simulator_require((record)->stype == ZE_STRUCTURE_TYPE_##type, "stype is not " #type)

// Defines the function from which the loader gets a table of entry points.
#define DRIVER_TABLE(Name, name, ...)                                                               \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, ze_##name##_dditable_t *table) { \
    if (version < ZE_API_VERSION_CURRENT) return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;               \
    *table = (ze_##name##_dditable_t){__VA_ARGS__};                                                 \
    return ZE_RESULT_SUCCESS;                                                                       \
  }

// The device's letter in SIMULATOR_DEVICES.
char device_kind(ze_device_handle_t device);
// Queues the kernel with the arguments and group size that it has now.
ze_result_t kernel_launch(Queue *list, ze_kernel_handle_t kernel, const ze_group_count_t *groups);
