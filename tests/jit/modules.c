// The modules that a device keeps in memory, on a runtime that only counts them.
#include "backends/gpu/device.h"
#include "tests/jit/files.h"

static int num_compiled, num_loaded;

static bool counter_identify(const void *target, Text *identity, Fault *fault) { return true; }

static bool counter_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  num_compiled++;
  if (!strstr(source, "kernel -1")) return true;
  text_printf(log, "error: negative");
  return fault_set(fault, "refused");
}

static const Compiler *counter_compiler(RuntimeDevice *device, const void **target) {
  static const Compiler compiler = {"counter", counter_identify, counter_compile};
  *target                        = NULL;
  return &compiler;
}

static bool counter_load(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault) {
  *module = (RuntimeModule *)&num_loaded;
  return ++num_loaded;
}

static void counter_unload(RuntimeModule *module) { num_loaded--; }

static GpuModule *module_get(Ceed ceed, int number, char failure[REASON_SIZE]) {
  char       text[32];
  GpuModule *module;
  snprintf(text, sizeof text, "kernel %d", number);
  CHECK_OK(gpu_module_get(ceed, &(GpuProgram){.kernels = text}, &module, failure));
  return module;
}

TEST_ONCE(idle_modules_are_bounded_and_those_in_use_stay) {
  const Runtime runtime = {
      .dialect = "ceed/ceed-f64.h", .compiler = counter_compiler, .load_module = counter_load, .unload_module = counter_unload};
  GpuDevice           device = {.runtime = &runtime, .lock = PTHREAD_MUTEX_INITIALIZER};
  struct Ceed_private ceed   = {.backend_data = &(GpuCeed){.device = &device}};
  char                failure[REASON_SIZE];
  const char         *limit = variable_swap("SUMFACT_CACHE_MB", "0");

  GpuModule *held = module_get(&ceed, 0, failure);
  for (int i = 1; i <= 200; i++) gpu_module_release(&ceed, module_get(&ceed, i, failure));
  CHECK(num_compiled == 201 && num_loaded == 65);
  CHECK(module_get(&ceed, 0, failure) == held && module_get(&ceed, 200, failure) && num_compiled == 201);
  CHECK(module_get(&ceed, 1, failure) && num_compiled == 202);

  CHECK(!module_get(&ceed, -1, failure) && !module_get(&ceed, -1, failure) && num_compiled == 203);
  CHECK_CONTAINS(failure, "error: negative");
  gpu_modules_unload(&device);
  CHECK(num_loaded == 0);
  variable_swap("SUMFACT_CACHE_MB", limit);
}
