// A device's modules, known by the hash of their whole source. Those that nobody holds stay loaded, up to a bound.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/device.h"
#include "backends/gpu/source.h"
#include "backends/jit/digest.h"

enum { MAX_IDLE_MODULES = 64 };

struct GpuModule {
  GpuModule     *next;
  Digest         key;
  int            num_users;
  RuntimeModule *handle;  // NULL if the source does not compile, which is worth remembering too
  char           failure[REASON_SIZE];
};

static void module_destroy(const GpuDevice *device, GpuModule **link) {
  GpuModule *module = *link;
  *link             = module->next;
  if (module->handle) device->runtime->unload_module(module->handle);
  free(module);
}

void gpu_modules_unload(GpuDevice *device) {
  while (device->modules) module_destroy(device, &device->modules);
}

static void modules_trim(GpuDevice *device) {
  int num_idle = 0;
  for (GpuModule **link = &device->modules; *link;) {
    if (!(*link)->num_users && ++num_idle > MAX_IDLE_MODULES)
      module_destroy(device, link);
    else
      link = &(*link)->next;
  }
}

// Takes the module off the list.
static GpuModule *module_take(GpuDevice *device, Digest key) {
  GpuModule **link = &device->modules;
  while (*link && strcmp((*link)->key.hex, key.hex) != 0) link = &(*link)->next;
  GpuModule *module = *link;
  if (module) *link = module->next;
  return module;
}

typedef enum { BUILD_SETTLED, BUILD_WORTH_REPEATING, BUILD_OUT_OF_MEMORY } BuildOutcome;

static BuildOutcome module_build(Ceed ceed, const char *source, GpuModule *module) {
  const GpuDevice *device = gpu_of(ceed)->device;
  const void      *target;
  const Compiler  *compiler = device->runtime->compiler(device->handle, &target);
  Text             binary = {0}, log = {0};
  Fault            fault;
  const bool       is_built = jit_build_digested(compiler, target, source, module->key, &binary, &log, &fault);
  const bool is_loaded      = is_built && device->runtime->load_module(device->handle, binary.data, binary.length, &module->handle, &fault);
  const bool is_refused     = !is_built && strstr(text_string(&log), "error");
  if (!is_loaded) {
    module->handle = NULL;
    snprintf(module->failure, REASON_SIZE, "%.300s%s%.700s", fault.text, is_refused ? ":\n" : "", is_refused ? log.data : "");
  }
  if (log.length > 1) CeedDebug(ceed, "%s", log.data);
  text_release(&binary);
  text_release(&log);
  return is_loaded || is_refused ? BUILD_SETTLED : fault.is_out_of_memory ? BUILD_OUT_OF_MEMORY : BUILD_WORTH_REPEATING;
}

// Compiling under the lock makes threads that want the same module wait for one build. False if memory ran out.
static bool module_acquire(Ceed ceed, const Text *source, GpuModule **result, char failure[REASON_SIZE]) {
  GpuDevice   *device = gpu_of(ceed)->device;
  const Digest key    = digest_bytes(source->data, source->length);
  pthread_mutex_lock(&device->lock);
  GpuModule   *module  = module_take(device, key);
  const bool   is_new  = !module;
  BuildOutcome outcome = BUILD_SETTLED;
  if (is_new && (module = calloc(1, sizeof *module))) {
    module->key = key;
    outcome     = module_build(ceed, source->data, module);
  }
  const bool has_memory = module && outcome != BUILD_OUT_OF_MEMORY;
  if (module) {
    memcpy(failure, module->failure, REASON_SIZE);
    if (module->handle) (*result = module)->num_users++;
    module->next    = device->modules;
    device->modules = module;
    if (outcome != BUILD_SETTLED) module_destroy(device, &device->modules);
    modules_trim(device);
  }
  pthread_mutex_unlock(&device->lock);
  if (!is_new && *result) CeedDebug(ceed, "Module already in memory");
  return has_memory;
}

int gpu_module_get(Ceed ceed, const GpuProgram *program, GpuModule **module, char failure[REASON_SIZE]) {
  Text  source = {0};
  Fault fault;
  *module               = NULL;
  const bool is_written = gpu_source_write(gpu_of(ceed)->device->runtime->dialect, program, &source, &fault);
  if (!is_written) snprintf(failure, REASON_SIZE, "%s", fault.text);
  const bool has_memory = !source.has_failed && (is_written ? module_acquire(ceed, &source, module, failure) : !fault.is_out_of_memory);
  text_release(&source);
  return has_memory ? CEED_ERROR_SUCCESS : CeedError(ceed, CEED_ERROR_MAJOR, "Out of memory while building a kernel");
}

void gpu_module_release(Ceed ceed, GpuModule *module) {
  if (!module) return;
  GpuDevice *device = gpu_of(ceed)->device;
  pthread_mutex_lock(&device->lock);
  module->num_users--;
  modules_trim(device);
  pthread_mutex_unlock(&device->lock);
}

int gpu_kernel_find(Ceed ceed, GpuModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage) {
  GpuDevice  *device = gpu_of(ceed)->device;
  KernelUsage unused;
  Fault       fault;
  pthread_mutex_lock(&device->lock);
  const bool is_found = device->runtime->find_kernel(module->handle, name, kernel, usage ? usage : &unused, &fault);
  pthread_mutex_unlock(&device->lock);
  if (is_found) return CEED_ERROR_SUCCESS;
  *kernel = NULL;
  return CeedError(ceed, CEED_ERROR_BACKEND, "Kernel %s: %s", name, fault.text);
}
