// Allocating and copying memory on the host and on a Ceed's device.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "interface/core/ceed.h"

// From this size on, an array is worth huge pages and a comparison with the machine's memory.
enum { LARGE_BYTES = 4 << 20 };

static int raise_out_of_memory(Ceed ceed, size_t count, size_t unit) {
  return CeedError(ceed, CEED_ERROR_MAJOR, "Out of host memory: cannot allocate %zu items of size %zu", count, unit);
}

// A kernel that overcommits would grant more than the machine has, and kill the process when it is touched.
static bool host_can_hold(size_t count, size_t unit) {
  size_t bytes;

  if (__builtin_mul_overflow(count, unit, &bytes)) return false;
  return bytes < LARGE_BYTES || bytes / (size_t)sysconf(_SC_PAGESIZE) < (size_t)sysconf(_SC_PHYS_PAGES);
}

static void host_advise_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t skipped = -(uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);

  madvise(block + skipped, bytes - skipped, MADV_HUGEPAGE);
#else
  (void)block, (void)bytes;
#endif
}

static int host_adopt(Ceed ceed, void *block, size_t count, size_t unit, void *pointer) {
  if (!block) return raise_out_of_memory(ceed, count, unit);
  if (count * unit >= LARGE_BYTES) host_advise_huge_pages(block, count * unit);
  memcpy(pointer, &block, sizeof block);
  return CEED_ERROR_SUCCESS;
}

static size_t at_least_one(size_t bytes) { return bytes ? bytes : 1; }

static int host_allocate_aligned(Ceed ceed, size_t count, size_t unit, void *pointer) {
  void *block;

  if (!host_can_hold(count, unit) || posix_memalign(&block, CEED_ALIGN, at_least_one(count * unit))) block = NULL;
  return host_adopt(ceed, block, count, unit, pointer);
}

int host_allocate(Ceed ceed, size_t count, size_t unit, void *pointer) {
  return host_adopt(ceed, host_can_hold(count, unit) ? calloc(1, at_least_one(count * unit)) : NULL, count, unit, pointer);
}

int host_reallocate(Ceed ceed, size_t count, size_t unit, void *pointer) {
  void *block;

  memcpy(&block, pointer, sizeof block);
  return host_adopt(ceed, host_can_hold(count, unit) ? realloc(block, at_least_one(count * unit)) : NULL, count, unit, pointer);
}

int string_copy_start(Ceed ceed, const char *text, size_t length, char **copy) {
  CeedCall(ALLOCATE(ceed, length + 1, copy));
  memcpy(*copy, text, length);
  return CEED_ERROR_SUCCESS;
}

int string_copy(Ceed ceed, const char *text, char **copy) { return string_copy_start(ceed, text, strlen(text), copy); }

int memory_check_type(Ceed ceed, CeedMemType type, const char *verb) {
  CeedCheck(type == CEED_MEM_HOST || type == CEED_MEM_DEVICE, ceed, CEED_ERROR_MINOR, "Invalid CeedMemType %d", (int)type);
  CeedCheck(type == CEED_MEM_HOST || ceed_has_device(ceed), ceed, CEED_ERROR_BACKEND, "Can only %s HOST memory for this backend", verb);
  return CEED_ERROR_SUCCESS;
}

int memory_allocate(Ceed ceed, CeedMemType type, size_t bytes, void *pointer) {
  void *block;

  if (type == CEED_MEM_HOST) return host_allocate_aligned(ceed, bytes, 1, pointer);
  CeedCall(memory_check_type(ceed, type, "provide"));
  CeedCall(ceed->backend->allocate(ceed, at_least_one(bytes), &block));
  memcpy(pointer, &block, sizeof block);
  return CEED_ERROR_SUCCESS;
}

void memory_release(Ceed ceed, CeedMemType type, void *pointer) {
  if (type == CEED_MEM_HOST)
    free(pointer);
  else if (pointer)
    ceed->backend->release(ceed, pointer);
}

int memory_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes) {
  if (!bytes || (to == from && to_type == from_type)) return CEED_ERROR_SUCCESS;
  if (to_type == CEED_MEM_DEVICE || from_type == CEED_MEM_DEVICE) return ceed->backend->copy(ceed, to, to_type, from, from_type, bytes);
  memmove(to, from, bytes);
  return CEED_ERROR_SUCCESS;
}

static void *pointer_load(const void *pointer) {
  void *array;

  memcpy(&array, pointer, sizeof array);
  return array;
}

int array_provide(Ceed ceed, CeedSize count, size_t unit, void *pointer) {
  if (pointer_load(pointer)) return CEED_ERROR_SUCCESS;
  return memory_allocate(ceed, ceed->backend->mem_type, count * unit, pointer);
}

int array_upload(Ceed ceed, const void *host, CeedSize count, size_t unit, void *pointer) {
  CeedCall(array_provide(ceed, count, unit, pointer));
  return memory_copy(ceed, pointer_load(pointer), ceed->backend->mem_type, host, CEED_MEM_HOST, count * unit);
}

void array_release(Ceed ceed, void *pointer) {
  memory_release(ceed, ceed->backend->mem_type, pointer_load(pointer));
  memcpy(pointer, &(void *){NULL}, sizeof(void *));
}

int array_copy(Ceed ceed, void *to, const void *from, size_t bytes) {
  return memory_copy(ceed, to, ceed->backend->mem_type, from, ceed->backend->mem_type, bytes);
}

int array_read(Ceed ceed, const CeedScalar *array, CeedSize count, CeedScalar *host) {
  return memory_copy(ceed, host, CEED_MEM_HOST, array, ceed->backend->mem_type, count * sizeof *host);
}

int array_fill(Ceed ceed, CeedScalar *array, CeedSize count, CeedScalar value) {
  if (!count) return CEED_ERROR_SUCCESS;
  return ceed->backend->vector_update(ceed, &(VectorUpdate){VECTOR_SET, count, 1, .alpha = value, .w = array});
}

int CeedMallocArray(size_t n, size_t unit, void *p) {
  REQUIRE_ON(NULL, p);
  return host_allocate_aligned(NULL, n, unit, p);
}

int CeedCallocArray(size_t n, size_t unit, void *p) {
  REQUIRE_ON(NULL, p);
  return host_allocate(NULL, n, unit, p);
}

int CeedReallocArray(size_t n, size_t unit, void *p) {
  REQUIRE_ON(NULL, p);
  return host_reallocate(NULL, n, unit, p);
}

int CeedStringAllocCopy(const char *source, char **copy) {
  REQUIRE_ON(NULL, source, copy);
  return string_copy(NULL, source, copy);
}

int CeedFree(void *p) {
  void *block;

  REQUIRE_ON(NULL, p);
  memcpy(&block, p, sizeof block);
  free(block);
  memcpy(p, &(void *){NULL}, sizeof block);
  return CEED_ERROR_SUCCESS;
}
