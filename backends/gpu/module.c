// A device's modules, known by the digest of their source. Those that nobody holds stay loaded, up to a bound.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/device.h"
#include "backends/gpu/source.h"
#include "backends/jit/digest.h"
#include "interface/core/relay.h"

enum { MAX_IDLE_MODULES = 64 };

struct GpuModule {
  GpuModule     *next;
  Digest         key;
  int            num_users;
  bool           is_building;  // by the thread that listed it
  bool           may_pass;     // its failure is not the source's fault, so the entry goes with its last user
  RuntimeModule *handle;       // NULL if the source does not compile, which is worth remembering too
  char           failure[REASON_SIZE];
};

static void module_destroy(GpuDevice *device, GpuModule **link) {
  GpuModule *module = *link;
  *link             = module->next;
  if (module->handle) {
    device->num_frees++;
    device->runtime->unload_module(module->handle);
  }
  free(module);
}

void gpu_modules_unload(GpuDevice *device) {
  while (device->modules) module_destroy(device, &device->modules);
}

static void modules_trim(GpuDevice *device) {
  int num_idle = 0;
  for (GpuModule **link = &device->modules; *link;) {
    const bool is_idle = !(*link)->num_users;
    if (is_idle && ((*link)->may_pass || (++num_idle > MAX_IDLE_MODULES && !device->was_captured)))
      module_destroy(device, link);
    else
      link = &(*link)->next;
  }
}

// Puts the module with this key first in the list, adding it if need be, and gets a reference to it. NULL if memory ran out.
static GpuModule *module_list(GpuDevice *device, Digest key, bool *is_new) {
  GpuModule **link = &device->modules;
  while (*link && ((*link)->may_pass || strcmp((*link)->key.hex, key.hex) != 0)) link = &(*link)->next;
  *is_new           = !*link;
  GpuModule *module = *is_new ? calloc(1, sizeof *module) : *link;
  if (!module) return NULL;
  if (!*is_new) *link = module->next;
  module->key = key;
  module->is_building |= *is_new;
  module->num_users++;
  module->next           = device->modules;
  return device->modules = module;
}

// Runs without the device's lock. Other threads read nothing that it sets until `is_building` is cleared.
static void module_build(Ceed ceed, const LazySource *source, GpuModule *module, Fault *fault) {
  const GpuDevice *device = gpu_of(ceed)->device;
  const void      *target;
  const Compiler  *compiler = device->runtime->compiler(device->handle, &target);
  Text             binary = {0}, log = {0};
  const bool       is_built = jit_build_lazily(compiler, target, source, &binary, &log, fault);
  if (!is_built || !device->runtime->load_module(device->handle, binary.data, binary.length, &module->handle, fault)) {
    const bool shows_log = !is_built && log.length > 1;
    module->handle       = NULL;
    fault->may_pass |= is_built;
    snprintf(module->failure, REASON_SIZE, "%.300s%s%.700s", fault->text, shows_log ? ":\n" : "", shows_log ? log.data : "");
  }
  if (log.length > 1) CeedDebug(ceed, "%s", log.data);
  text_release(&binary);
  text_release(&log);
}

// Builds a module that this thread has listed, or waits for the thread that has.
static void module_settle(Ceed ceed, const LazySource *source, GpuModule *module, bool is_new, Fault *fault) {
  GpuDevice *device = gpu_of(ceed)->device;
  if (is_new) module_build(ceed, source, module, fault);
  pthread_mutex_lock(&device->lock);
  if (is_new) {
    module->may_pass    = !module->handle && fault->may_pass;
    module->is_building = false;
    modules_trim(device);
    pthread_cond_broadcast(&device->module_built);
  }
  while (module->is_building) pthread_cond_wait(&device->module_built, &device->lock);
  pthread_mutex_unlock(&device->lock);
}

// Returns a reference to the module once its build has ended, well or not. With `steps_aside`, other jobs of a relay go on meanwhile.
static GpuModule *module_acquire(Ceed ceed, const LazySource *source, bool steps_aside, Fault *fault) {
  GpuDevice *device = gpu_of(ceed)->device;
  bool       is_new;
  pthread_mutex_lock(&device->lock);
  GpuModule *module      = module_list(device, source->digest, &is_new);
  const bool is_building = module && module->is_building;
  pthread_mutex_unlock(&device->lock);
  if (!module) {
    fault_no_memory(fault);
    return NULL;
  }
  if (is_building) {
    if (steps_aside) relay_step_aside();
    module_settle(ceed, source, module, is_new, fault);
    if (steps_aside) relay_step_in();
  }
  if (!is_new && module->handle) CeedDebug(ceed, "Module already in memory");
  return module;
}

int gpu_module_get(Ceed ceed, const GpuProgram *program, GpuModule **result, char failure[REASON_SIZE], bool *may_pass) {
  GpuSource  source;
  Fault      fault   = {0};
  const bool is_read = gpu_source_read(gpu_runtime(ceed)->dialect, program, &source, &fault);
  // A program with no QFunction is built in the midst of work on a Ceed or a restriction, which other jobs must not see half done.
  GpuModule *module = is_read ? module_acquire(ceed, &source.lazy, program->qf, &fault) : NULL;
  gpu_source_release(&source);

  const bool is_loaded = module && module->handle;
  snprintf(failure, REASON_SIZE, "%s", module ? module->failure : fault.text);
  if (may_pass) *may_pass = module ? module->may_pass : fault.may_pass;
  *result = is_loaded ? module : NULL;
  if (is_loaded) return CEED_ERROR_SUCCESS;
  gpu_module_release(ceed, module);
  CeedCheck(!fault.is_out_of_memory, ceed, CEED_ERROR_MAJOR, "Out of memory while building a kernel");
  return CEED_ERROR_SUCCESS;
}

typedef struct {
  Ceed              ceed;
  const GpuProgram *programs;
} Preload;

static void preload_job(void *data, int index) {
  const Preload *preload = data;
  GpuSource      source;
  Fault          fault = {0};
  if (gpu_source_read(gpu_runtime(preload->ceed)->dialect, &preload->programs[index], &source, &fault))
    gpu_module_release(preload->ceed, module_acquire(preload->ceed, &source.lazy, true, &fault));
  gpu_source_release(&source);
}

// A CPU device's compiler is slow, and takes the processors that would do the work.
void gpu_modules_preload(Ceed ceed, const GpuProgram *programs, int count) {
  if (gpu_capabilities(ceed)->is_gpu) relay_run(count, preload_job, &(Preload){ceed, programs});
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
