// A strict GPU for the test doubles. The host cannot touch its memory, nothing runs before a wait, and every handle is tracked. A use that
// a vendor's API leaves undefined aborts the process with a message.
//
// SIMULATOR_DEVICES lists the devices, a letter each: `g` is good, `f` lacks FP64 and `b` builds nothing. On Level Zero, `t` has
// two tiles. The default is "ggf".
// With SIMULATOR_COUNTS_HANDLES set, a process that exits with live handles fails. With SIMULATOR_SKIPS_KERNELS set, kernels do nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tests/doubles/control.h"

#define SIMULATOR_EXPORT __attribute__((visibility("default")))

enum { SIMULATOR_MAX_DEVICES = 8, SIMULATOR_MAX_ARGUMENTS = 256, SIMULATOR_MAX_THREADS = 1024, SIMULATOR_UNITS = 2 };
#define SIMULATOR_MEMORY_BYTES ((size_t)2 << 30)

extern SIMULATOR_EXPORT SimulatorControl simulator_control;

// Holds the one lock, which is recursive, to the end of the block. Everything below needs it.
#define SIMULATOR_LOCK() __attribute__((cleanup(simulator_unlock), unused)) int simulator_guard = simulator_lock()
int  simulator_lock(void);
void simulator_unlock(const int *guard);

void simulator_require(bool condition, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Whether this call is the one that the test wants to fail.
bool simulator_injects_failure(void);
// A letter for each device.
const char *simulator_devices(void);

// Handles are zeroed blocks. A handle with an `owner` must be destroyed first, as must the commands that use one.
void *handle_create(const char *kind, size_t bytes, void *owner);
void *handle_check(const void *handle, const char *kind);
void *handle_owner(const void *handle);
void  handle_destroy(void *handle, const char *kind);

// Returns an address that faults on the host, or NULL if the device is full. New memory reads as NaN.
void *memory_allocate(size_t bytes, void *owner);
void  memory_free(void *address);
// The allocation that holds the address, or NULL.
void *memory_start(const void *address);

typedef struct {
  int  size;
  bool is_pointer;
} Parameter;

typedef struct Command Command;
struct Command {
  void (*run)(const Command *command);  // NULL for a barrier
  void    *object;                      // a handle that must outlive the command, or NULL
  void    *subject;
  size_t   count;
  int      threads;
  int      num_arguments;
  uint64_t arguments[SIMULATOR_MAX_ARGUMENTS];  // with device addresses replaced by their storage
};

typedef struct Pending Pending;
typedef struct {
  Pending *newest;
  size_t   num_pushed;
  bool     is_out_of_order;  // then the commands between two barriers run in reverse
} Queue;

void queue_push(Queue *queue, const Command *command);
void queue_copy(Queue *queue, void *to, const void *from, size_t bytes);
// `pattern` is read when the command runs; NULL stands for zero.
void queue_fill(Queue *queue, void *to, const char *pattern, size_t bytes);
// Every pointer among the command's arguments must be NULL or a device address.
void queue_launch(Queue *queue, const Command *command, const Parameter *parameters);
// Runs what is left of the first `count` commands ever pushed.
void queue_run(Queue *queue, size_t count);
// The same for the host. Returns false if a kernel has failed since the last wait.
bool queue_wait(Queue *queue, size_t count);
