// The runtimes of this build, and the choice of a device among them.
#include "backends/gpu/select.h"

#include <stdio.h>
#include <string.h>

#include "backends/backends.h"

// In order of preference.
static const Runtime *const runtimes[] = {
#ifdef SUMFACT_HAVE_CUDA
    &cuda_runtime,
#endif
#ifdef SUMFACT_HAVE_OPENCL
    &opencl_runtime,
#endif
    NULL,
};

static bool runtime_is_wanted(const Runtime *runtime, const char *wanted) {
  if (wanted && strcmp(wanted, "sycl") == 0) return strcmp(runtime->name, "level-zero") == 0 || strcmp(runtime->name, "opencl") == 0;
  return !wanted || strcmp(runtime->name, wanted) == 0;
}

// `device_id` counts the usable devices of the wanted kind.
static bool runtime_select(const Runtime *runtime, const Policy *policy, Selection *selection, Fault *fault) {
  int count, num_usable = 0;
  if (!runtime->count_devices(&count, fault)) return false;
  const int wanted = policy->device_id >= 0 ? policy->device_id : count && runtime->current_device ? runtime->current_device() : 0;
  Fault     cause  = {{0}};
  for (int i = 0; i < count; i++) {
    *selection = (Selection){.runtime = runtime, .index = i};
    if (!runtime->describe(i, &selection->capabilities, &cause) || selection->capabilities.is_gpu == policy->wants_cpu_device) continue;
    if (sizeof(CeedScalar) == 8 && !selection->capabilities.has_fp64)
      fault_set(&cause, "%s has no double precision", selection->capabilities.name);
    else if (num_usable++ == wanted)
      return true;
  }
  if (num_usable) return fault_set(fault, "device_id is %d, but %s has %d such devices", wanted, runtime->name, num_usable);
  return fault_set(fault, "%s has no usable %s device%s%s", runtime->name, policy->wants_cpu_device ? "CPU" : "GPU",
                   cause.text[0] ? ": " : "", cause.text);
}

bool device_select(const Policy *policy, Selection *selection, Fault *fault) {
  Fault all = {{0}}, cause;
  for (const Runtime *const *runtime = runtimes; *runtime; runtime++) {
    if (!runtime_is_wanted(*runtime, policy->runtime)) continue;
    if (runtime_select(*runtime, policy, selection, &cause)) return true;
    fault_set(fault, "%s%s%s", all.text, all.text[0] ? "; " : "", cause.text);
    all = *fault;
  }
  return all.text[0] ? false
                     : fault_set(fault, "this build has no %s runtime; see `make info`", policy->runtime ? policy->runtime : "device");
}

bool gpu_backend_is_usable(const Policy *policy, const char **runtime, char reason[REASON_SIZE]) {
  Selection  selection;
  Fault      fault;
  const bool is_usable = device_select(policy, &selection, &fault);
  if (is_usable)
    *runtime = selection.runtime->name;
  else
    snprintf(reason, REASON_SIZE, "%s", fault.text);
  return is_usable;
}
