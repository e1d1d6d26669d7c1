// The modules that a device keeps in memory, on a runtime that only counts them.
#include "backends/gpu/device.h"
#include "tests/jit/files.h"

static atomic_int         num_compiled, num_loaded;
static bool               is_disk_full;
static pthread_barrier_t *meeting;  // if set, a compilation ends only once another has begun

static bool counter_identify(const void *target, Text *identity, Fault *fault) { return true; }

static bool counter_compile(const void *target, const char *source, Text *binary, Text *log, Fault *fault) {
  num_compiled++;
  if (meeting) pthread_barrier_wait(meeting);
  if (!is_disk_full && !strstr(source, "kernel -1")) return true;
  text_printf(log, is_disk_full ? "k.c:1:1: fatal error: error writing to k.s: No space left on device" : "error: negative");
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

static const Runtime runtime = {
    .dialect = "ceed/ceed-f64.h", .compiler = counter_compiler, .load_module = counter_load, .unload_module = counter_unload};
static GpuDevice           device = {.runtime = &runtime, .lock = PTHREAD_MUTEX_INITIALIZER, .module_built = PTHREAD_COND_INITIALIZER};
static GpuCeed             gpu    = {.device = &device};
static struct Ceed_private ceed   = {.backend_data = &gpu};

static _Thread_local char failure[REASON_SIZE];
static _Thread_local bool may_pass;

static GpuModule *module_get(int number) {
  char       text[32];
  GpuModule *module;
  snprintf(text, sizeof text, "kernel %d", number);
  return gpu_module_get(&ceed, &(GpuProgram){.kernels = text}, &module, failure, &may_pass) ? NULL : module;
}

// Turns the disk cache off, and returns the setting for `counting_end`.
static const char *counting_begin(void) {
  num_compiled = 0;
  return variable_swap("SUMFACT_CACHE_MB", "0");
}

static void counting_end(const char *limit) {
  gpu_modules_unload(&device);
  CHECK(num_loaded == 0);
  variable_swap("SUMFACT_CACHE_MB", limit);
}

TEST_ONCE(idle_modules_are_bounded_and_those_in_use_stay) {
  const char *limit = counting_begin();
  GpuModule  *held  = module_get(0);
  for (int i = 1; i <= 200; i++) gpu_module_release(&ceed, module_get(i));
  CHECK(num_compiled == 201 && num_loaded == 65);
  CHECK(module_get(0) == held && module_get(200) && num_compiled == 201);
  CHECK(module_get(1) && num_compiled == 202);

  CHECK(!module_get(-1) && !module_get(-1) && num_compiled == 203);
  CHECK_CONTAINS(failure, "error: negative");
  CHECK(!may_pass);
  counting_end(limit);
}

TEST_ONCE(a_failure_of_the_machine_is_not_remembered) {
  const char *limit = counting_begin();
  is_disk_full      = true;
  CHECK(!module_get(1) && may_pass);
  CHECK_CONTAINS(failure, "No space left");
  is_disk_full = false;
  CHECK(module_get(1) && num_compiled == 2);
  counting_end(limit);
}

static void *module_get_on_thread(void *number) { return module_get((int)(intptr_t)number); }

TEST_ONCE(threads_compile_different_programs_at_once_and_the_same_one_once) {
  enum { NUM_PROGRAMS = 2, NUM_THREADS = 3 * NUM_PROGRAMS };
  const char       *limit = counting_begin();
  pthread_barrier_t barrier;
  pthread_t         threads[NUM_THREADS];
  void             *modules[NUM_THREADS];
  pthread_barrier_init(&barrier, NULL, NUM_PROGRAMS);
  meeting = &barrier;
  for (intptr_t i = 0; i < NUM_THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, module_get_on_thread, (void *)(i % NUM_PROGRAMS)) == 0);
  for (int i = 0; i < NUM_THREADS; i++) pthread_join(threads[i], &modules[i]);
  meeting = NULL;
  pthread_barrier_destroy(&barrier);
  for (int i = 0; i < NUM_THREADS; i++) CHECK(modules[i] && modules[i] == modules[i % NUM_PROGRAMS]);
  CHECK(num_compiled == NUM_PROGRAMS);
  counting_end(limit);
}
