// The allocator that the linker gives the library, and a runtime that forwards to the real one.
#include "tests/robustness/watch.h"

#include <errno.h>
#include <malloc.h>

#include "backends/gpu/device.h"

enum { MAX_DEVICE_BLOCKS = 256 };

atomic_long bytes_held, peak_bytes_held;
int         num_device_blocks;

static _Thread_local FaultKind armed_kind;
static _Thread_local int       calls_left;
static _Thread_local bool      is_getting_module;

void fault_arm(FaultKind kind, int n) { armed_kind = kind, calls_left = n; }

bool fault_is_pending(void) { return calls_left > 0; }

static bool fault_strikes(FaultKind kind) { return kind == armed_kind && calls_left > 0 && --calls_left == 0; }

static void bytes_add(long bytes) {
  const long held = atomic_fetch_add(&bytes_held, bytes) + bytes;

  if (held > peak_bytes_held) peak_bytes_held = held;
}

static bool allocation_fails(void) {
  if (!fault_strikes(is_getting_module ? FAULT_MODULE_ALLOCATION : FAULT_HOST_ALLOCATION)) return false;
  errno = ENOMEM;
  return true;
}

static void *counted(void *block) {
  bytes_add((long)malloc_usable_size(block));
  return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t unit);
void *__real_realloc(void *block, size_t bytes);
int   __real_posix_memalign(void **block, size_t alignment, size_t bytes);
void  __real_free(void *block);
int   __real_gpu_module_get(Ceed ceed, const GpuProgram *program, GpuModule **module, char failure[REASON_SIZE], bool *may_pass);

void *__wrap_malloc(size_t bytes) { return allocation_fails() ? NULL : counted(__real_malloc(bytes)); }

void *__wrap_calloc(size_t count, size_t unit) { return allocation_fails() ? NULL : counted(__real_calloc(count, unit)); }

void *__wrap_realloc(void *block, size_t bytes) {
  const long before = (long)malloc_usable_size(block);
  void      *moved  = allocation_fails() ? NULL : __real_realloc(block, bytes);

  if (moved) bytes_add(-before);
  return counted(moved);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
  const int error = allocation_fails() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);

  if (!error) counted(*block);
  return error;
}

void __wrap_free(void *block) {
  bytes_add(-(long)malloc_usable_size(block));
  __real_free(block);
}

int __wrap_gpu_module_get(Ceed ceed, const GpuProgram *program, GpuModule **module, char failure[REASON_SIZE], bool *may_pass) {
  is_getting_module = true;
  const int error   = __real_gpu_module_get(ceed, program, module, failure, may_pass);

  is_getting_module = false;
  return error;
}
// NOLINTEND(bugprone-reserved-identifier)

static const Runtime *real;
static Runtime        watched;
static struct {
  void  *pointer;
  size_t bytes;
} device_blocks[MAX_DEVICE_BLOCKS];

static bool call_proceeds(Fault *fault) { return !fault_strikes(FAULT_RUNTIME_CALL) || fault_set(fault, "the test fails this call"); }

static bool watched_allocate(RuntimeQueue *queue, size_t bytes, void **pointer, Fault *fault) {
  if (num_device_blocks == MAX_DEVICE_BLOCKS) return fault_set(fault, "the test follows at most %d blocks", MAX_DEVICE_BLOCKS);
  if (!call_proceeds(fault) || !real->allocate(queue, bytes, pointer, fault)) return false;
  device_blocks[num_device_blocks].pointer = *pointer;
  device_blocks[num_device_blocks++].bytes = bytes;
  bytes_add((long)bytes);
  return true;
}

static void watched_release(RuntimeQueue *queue, void *pointer) {
  for (int i = 0; i < num_device_blocks; i++) {
    if (device_blocks[i].pointer != pointer) continue;
    bytes_add(-(long)device_blocks[i].bytes);
    device_blocks[i] = device_blocks[--num_device_blocks];
  }
  real->release(queue, pointer);
}

static bool watched_copy(RuntimeQueue *queue, CopyDirection direction, void *to, const void *from, size_t bytes, Fault *fault) {
  return call_proceeds(fault) && real->copy(queue, direction, to, from, bytes, fault);
}

static bool watched_zero(RuntimeQueue *queue, void *pointer, size_t bytes, Fault *fault) {
  return call_proceeds(fault) && real->zero(queue, pointer, bytes, fault);
}

static bool watched_wait(RuntimeQueue *queue, Fault *fault) { return call_proceeds(fault) && real->wait(queue, fault); }

static bool watched_load_module(RuntimeDevice *device, const void *binary, size_t bytes, RuntimeModule **module, Fault *fault) {
  return call_proceeds(fault) && real->load_module(device, binary, bytes, module, fault);
}

static bool watched_find_kernel(RuntimeModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage, Fault *fault) {
  return call_proceeds(fault) && real->find_kernel(module, name, kernel, usage, fault);
}

static bool watched_launch(RuntimeQueue *queue, RuntimeKernel *kernel, const Launch *launch, Fault *fault) {
  return call_proceeds(fault) && real->launch(queue, kernel, launch, fault);
}

void device_watch(Ceed ceed) {
  if (!ceed_has_device(ceed) || gpu_of(ceed)->device->runtime == &watched) return;
  real                          = gpu_of(ceed)->device->runtime;
  watched                       = *real;
  watched.allocate              = watched_allocate;
  watched.release               = watched_release;
  watched.copy                  = watched_copy;
  watched.zero                  = watched_zero;
  watched.wait                  = watched_wait;
  watched.load_module           = watched_load_module;
  watched.find_kernel           = watched_find_kernel;
  watched.launch                = watched_launch;
  gpu_of(ceed)->device->runtime = &watched;
  num_device_blocks             = 0;
}

void device_unwatch(Ceed ceed) {
  if (ceed_has_device(ceed)) gpu_of(ceed)->device->runtime = real;
}

void device_forget_modules(Ceed ceed) {
  if (ceed_has_device(ceed)) gpu_modules_unload(gpu_of(ceed)->device);
}
