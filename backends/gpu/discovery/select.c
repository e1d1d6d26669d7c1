// The runtimes of this build, and the choice of a device among them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/backends.h"
#include "backends/gpu/discovery/discovery.h"
#include "backends/gpu/discovery/selector.h"

const RuntimeEntry runtime_entries[NUM_RUNTIMES] = {
    {"cuda", "CUDA",
#ifdef SUMFACT_HAVE_CUDA
     .runtime = &cuda_runtime,
#endif
     .needs = "the headers of libcuda and libnvrtc; install the CUDA toolkit"},
    {"hip", "HIP",
#ifdef SUMFACT_HAVE_HIP
     .runtime = &hip_runtime,
#endif
     .needs = "the headers of libamdhip64; install ROCm's hip-dev or Debian's libamdhip64-dev"},
    {"level-zero", "Level Zero",
#ifdef SUMFACT_HAVE_LEVEL_ZERO
     .runtime = &level_zero_runtime,
#endif
     .needs = "the headers of libze_loader; install libze-dev"},
    {"opencl", "OpenCL",
#ifdef SUMFACT_HAVE_OPENCL
     .runtime = &opencl_runtime,
#endif
     .needs = "the headers of libOpenCL; install ocl-icd-opencl-dev"},
};

enum { MAX_CANDIDATES = 128 };

// The devices of one runtime that a `device_id` counts: those of the wanted kind, usable or not, that the selector accepts.
typedef struct {
  const RuntimeEntry *entry;
  int                 count, indices[MAX_CANDIDATES];
  bool                looks_usable;  // one of them, by its description
} Candidates;

static bool runtime_check_built(const RuntimeEntry *entry, Fault *fault) {
  return entry->runtime || fault_set(fault, "this build lacks %s, which needs %s, and build again", entry->title, entry->needs);
}

bool runtime_count_devices(const RuntimeEntry *entry, int *count, Fault *fault) {
  *count = 0;
  if (!runtime_check_built(entry, fault)) return false;
  return entry->runtime->count_devices(count, fault) && (*count || fault_set(fault, "%s finds no device", entry->title));
}

static bool is_sycl(const Policy *policy) { return policy->runtime && strcmp(policy->runtime, "sycl") == 0; }

static bool runtime_is_wanted(const char *name, const Policy *policy) {
  if (is_sycl(policy)) return strcmp(name, "opencl") == 0 || (strcmp(name, "level-zero") == 0 && !policy->wants_cpu_device);
  return !policy->runtime || strcmp(name, policy->runtime) == 0;
}

// Adds the device, and then its parts, as far as the selector accepts them. The selector is known to be well formed.
static void candidates_add(Candidates *candidates, const char *selector, const SelectorDevice *device, int index, bool looks_usable) {
  bool is_accepted = false;
  selector_accepts(selector, device, &is_accepted, &(Fault){0});
  if (is_accepted && candidates->count < MAX_CANDIDATES) {
    candidates->indices[candidates->count++] = index;
    candidates->looks_usable |= looks_usable;
  }
  const DeviceRange parts = runtime_sub_devices(candidates->entry->runtime, index);
  for (int i = 0; i < parts.count && device->depth < SELECTOR_MAX_DEPTH; i++) {
    SelectorDevice part      = *device;
    part.parts[part.depth++] = i;
    candidates_add(candidates, selector, &part, parts.first + i, looks_usable);
  }
}

// Fails if there are none.
static bool candidates_list(const RuntimeEntry *entry, const Policy *policy, const char *selector, Candidates *candidates, Fault *fault) {
  int count, num_of_kind = 0;
  *candidates = (Candidates){.entry = entry};
  if (!runtime_count_devices(entry, &count, fault)) return false;
  for (int i = 0; i < count; i++) {
    Capabilities capabilities;
    const bool   looks_usable = device_describe(entry->runtime, i, &capabilities, fault);
    if (!(policy->wants_cpu_device ? capabilities.is_cpu : capabilities.is_gpu)) continue;
    num_of_kind++;
    candidates_add(candidates, selector, &(SelectorDevice){.runtime = entry->name, .index = i, .is_gpu = capabilities.is_gpu}, i,
                   looks_usable);
  }
  const char *kind = policy->wants_cpu_device ? "CPU" : "GPU";
  if (!num_of_kind) return fault_set(fault, "%s finds no %s device", entry->title, kind);
  return candidates->count || fault_set(fault, "ONEAPI_DEVICE_SELECTOR=%.200s excludes every %s of %s", selector, kind, entry->title);
}

static GpuDevice *candidate_acquire(const Candidates *candidates, int id, Fault *fault) {
  const Runtime *runtime = candidates->entry->runtime;
  Capabilities   capabilities;
  if (id >= candidates->count) {
    fault_set(fault, "device_id is %d, but %s has %d device%s", id, candidates->entry->title, candidates->count,
              candidates->count > 1 ? "s" : "");
    return NULL;
  }
  const int index = candidates->indices[id];
  return device_describe(runtime, index, &capabilities, fault) ? device_acquire(runtime, index, &capabilities, fault) : NULL;
}

// The client's current device, or else the first that works. The fault is that of the first choice.
static GpuDevice *default_acquire(const Candidates *candidates, Fault *fault) {
  const Runtime *runtime = candidates->entry->runtime;
  const int      current = runtime->current_device ? runtime->current_device() : 0;
  GpuDevice     *device  = candidate_acquire(candidates, current, fault);
  for (int id = 0; !device && id < candidates->count; id++) {
    if (id != current) device = candidate_acquire(candidates, id, &(Fault){0});
  }
  return device;
}

static GpuDevice *native_acquire(const Policy *policy, Fault *fault) {
  for (const RuntimeEntry *entry = runtime_entries; policy->runtime && entry < runtime_entries + NUM_RUNTIMES; entry++) {
    if (strcmp(entry->name, policy->runtime) != 0) continue;
    return runtime_check_built(entry, fault) ? device_adopt(entry->runtime, policy->native, fault) : NULL;
  }
  fault_set(fault, "native handles need a resource that names their runtime: /gpu/cuda, /gpu/hip, /gpu/level-zero or /gpu/opencl");
  return NULL;
}

GpuDevice *device_select(const Policy *policy, Fault *fault) {
  if (policy->native) return native_acquire(policy, fault);
  const char *selector = is_sycl(policy) ? getenv("ONEAPI_DEVICE_SELECTOR") : NULL;
  if (!selector_accepts(selector, &(SelectorDevice){.runtime = ""}, &(bool){false}, fault)) return NULL;

  Fault causes = {0};
  for (const RuntimeEntry *entry = runtime_entries; entry < runtime_entries + NUM_RUNTIMES; entry++) {
    if (!runtime_is_wanted(entry->name, policy)) continue;
    Candidates candidates;
    Fault      cause;
    if (candidates_list(entry, policy, selector, &candidates, &cause)) {
      const bool has_id = policy->device_id >= 0;
      GpuDevice *device = has_id ? candidate_acquire(&candidates, policy->device_id, &cause) : default_acquire(&candidates, &cause);
      if (device) return device;
      // The same number in the next runtime would be some other device.
      if (has_id && candidates.looks_usable) {
        *fault = cause;
        break;
      }
    }
    fault_set(fault, "%s%s%s", causes.text, causes.text[0] ? ". " : "", cause.text);
    causes = *fault;
  }
  return NULL;
}

bool gpu_backend_is_usable(const Policy *policy, const char **runtime, char reason[REASON_SIZE]) {
  Fault      fault;
  GpuDevice *device = device_select(policy, &fault);
  if (!device) {
    snprintf(reason, REASON_SIZE, "%s", fault.text);
    return false;
  }
  *runtime = device->runtime->name;
  device_release(device);
  return true;
}
