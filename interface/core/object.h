// The first member of every public object: its Ceed, its kind and its reference count.
#pragma once

#include <ceed/backend.h>
#include <stdatomic.h>

typedef struct {
  const char *name;  // as "CeedVector"
  int (*view)(CeedObject object, FILE *stream);
  // Optional: raises the error that forbids the last Destroy, such as a lock. The object then stays as it was.
  int (*check_unused)(CeedObject object);
  // Frees what a whole or half-built object holds, but not the object itself.
  void (*release)(CeedObject object);
} ObjectKind;

struct CeedObject_private {
  Ceed              ceed;  // a reference; a Ceed points at itself and holds none. NULL in a sentinel
  const ObjectKind *kind;  // NULL in a sentinel, which is never counted or freed
  atomic_int        ref_count;
  CeedInt           num_view_tabs;
};

// Allocates `size` zeroed bytes that start with a CeedObject_private holding one reference. `handle` is the address of a handle.
int object_create(Ceed ceed, const ObjectKind *kind, size_t size, void *handle);
// Adds a reference and returns its argument. Accepts NULL and sentinels.
void *object_reference(void *object);
// Drops the reference in the handle at this address and clears it. Accepts NULL handles and sentinels.
int object_destroy(void *handle);
// Ends a Create whose outcome is `error`, and returns that: the object goes into the handle, or is destroyed.
int object_deliver(void *object, int error, void *handle);
// The body of every ReferenceCopy.
int object_reference_copy(void *object, void *handle);
// The Ceed of an object, or NULL for NULL and for sentinels.
static inline Ceed object_ceed(const void *object) { return object ? ((const struct CeedObject_private *)object)->ceed : NULL; }
// Prints the start of a line of the object's view, after its view tabs.
void object_print(const void *object, FILE *stream, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Returns an error that names the first NULL among the arguments, of which the first is a handle: REQUIRE(vec, length).
#define REQUIRE(...) REQUIRE_ON(object_ceed(REQUIRE_FIRST(__VA_ARGS__, 0)), __VA_ARGS__)
// The same for arguments that need not start with a handle, raising the error on `ceed`, which may be NULL.
#define REQUIRE_ON(ceed, ...)                                                       \
  do {                                                                              \
    const void *const required_[] = {__VA_ARGS__};                                  \
    for (size_t at_ = 0; at_ < sizeof required_ / sizeof *required_; at_++) {       \
      if (!required_[at_]) {                                                        \
        argument_raise_null(ceed, __FILE__, __LINE__, __func__, #__VA_ARGS__, at_); \
        return CEED_ERROR_MINOR;                                                    \
      }                                                                             \
    }                                                                               \
  } while (0)
#define REQUIRE_FIRST(first, ...) first

void argument_raise_null(Ceed ceed, const char *file, int line, const char *function, const char *names, size_t index);

// Zeroed host memory for free(), with the item size taken from **pointer. Overflow and exhaustion are raised on `ceed`.
#define ALLOCATE(ceed, count, pointer) host_allocate(ceed, count, sizeof **(pointer), pointer)
int host_allocate(Ceed ceed, size_t count, size_t unit, void *pointer);
// A copy of `text` for free().
int string_copy(Ceed ceed, const char *text, char **copy);
// The same for its first `length` characters.
int string_copy_start(Ceed ceed, const char *text, size_t length, char **copy);
// As realloc, on the pointer at `pointer`, which a failure leaves as it was.
int host_reallocate(Ceed ceed, size_t count, size_t unit, void *pointer);
