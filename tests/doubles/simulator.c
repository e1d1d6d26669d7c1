// The simulated GPU's handles, memory and queues.
#include "tests/doubles/simulator.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };

typedef struct Record {
  struct Record *next, *owner;
  const char    *kind;
  char          *handle;
  long           num_users;
  char          *storage;  // of an allocation, which ends at a guard page
  size_t         bytes;
} Record;

struct Pending {
  Pending *next;
  size_t   serial;
  bool     is_kernel;
  int      num_held;
  Record  *held[SIMULATOR_MAX_ARGUMENTS + 1];
  Command  command;
};

SimulatorControl       simulator_control;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Record         *records;
static size_t          bytes_in_use;
static bool            has_failed;

int  simulator_lock(void) { return pthread_mutex_lock(&lock); }
void simulator_unlock(const int *guard) {
  if (*guard == 0) pthread_mutex_unlock(&lock);
}

void simulator_require(bool condition, const char *format, ...) {
  if (condition) return;
  va_list arguments;
  va_start(arguments, format);
  fputs("simulated GPU: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

bool simulator_injects_failure(void) { return simulator_control.calls_to_failure > 0 && --simulator_control.calls_to_failure == 0; }

const char *simulator_devices(void) {
  const char *devices = getenv("SIMULATOR_DEVICES");
  simulator_require(!devices || strlen(devices) <= SIMULATOR_MAX_DEVICES, "too many devices");
  return devices ? devices : "ggf";
}

__attribute__((destructor)) static void handles_report(void) {
  if (!records || !getenv("SIMULATOR_COUNTS_HANDLES")) return;
  for (const Record *record = records; record; record = record->next) fprintf(stderr, "simulated GPU: a %s has leaked\n", record->kind);
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

// Handles

static Record **record_find(const void *handle, const char *kind) {
  Record **link = &records;
  while (*link && (*link)->handle != handle) link = &(*link)->next;
  simulator_require(*link && (!kind || strcmp((*link)->kind, kind) == 0), "%p is not a live %s", handle, kind ? kind : "handle");
  return link;
}

static Record *record_add(const char *kind, void *handle, void *owner) {
  Record *record = malloc(sizeof *record);
  simulator_require(record && handle, "out of host memory");
  *record = (Record){.next = records, .owner = owner ? *record_find(owner, NULL) : NULL, .kind = kind, .handle = handle};
  if (owner) record->owner->num_users++;
  simulator_control.num_handles++;
  return records = record;
}

static Record record_remove(const void *handle, const char *kind) {
  Record     **link   = record_find(handle, kind);
  const Record record = **link;
  simulator_require(!record.num_users, "a %s is destroyed while %ld commands or objects use it", kind, record.num_users);
  if (record.owner) record.owner->num_users--;
  simulator_control.num_handles--;
  free(*link);
  *link = record.next;
  return record;
}

void *handle_create(const char *kind, size_t bytes, void *owner) { return record_add(kind, calloc(1, bytes), owner)->handle; }
void *handle_check(const void *handle, const char *kind) { return (*record_find(handle, kind))->handle; }
void *handle_owner(const void *handle) { return (*record_find(handle, NULL))->owner->handle; }
void  handle_destroy(void *handle, const char *kind) { free(record_remove(handle, kind).handle); }

// Memory: one mapping, of which the first half gives the addresses and stays inaccessible, and the second holds the data.

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }
static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t mapping_size(size_t bytes) { return 2 * round_up(bytes, page_size()) + page_size(); }

void *memory_allocate(size_t bytes, void *owner) {
  if (bytes > SIMULATOR_MEMORY_BYTES - bytes_in_use) return NULL;
  const size_t half    = round_up(bytes, page_size());
  char        *address = mmap(NULL, mapping_size(bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  simulator_require(address != MAP_FAILED && mprotect(address + half, half, PROT_READ | PROT_WRITE) == 0, "cannot map %zu bytes", bytes);
  memset(address + half, 0xff, half);
  Record *record  = record_add("device allocation", address, owner);
  record->storage = address + 2 * half - round_up(bytes, ALIGNMENT);
  record->bytes   = bytes;
  bytes_in_use += bytes;
  return address;
}

void memory_free(void *address) {
  const Record record = record_remove(address, "device allocation");
  for (size_t i = record.bytes; i % ALIGNMENT; i++) simulator_require(record.storage[i] == (char)0xff, "a write past an allocation's end");
  bytes_in_use -= record.bytes;
  munmap(address, mapping_size(record.bytes));
}

void *memory_start(const void *address) {
  for (const Record *record = records; record; record = record->next) {
    if (record->storage && (uintptr_t)address - (uintptr_t)record->handle < record->bytes) return record->handle;
  }
  return NULL;
}

// Queues

static Pending *pending_push(Queue *queue, const Command *command) {
  Pending *pending = malloc(sizeof *pending);
  simulator_require(pending, "out of host memory");
  *pending = (Pending){.next = queue->newest, .serial = queue->num_pushed++, .command = *command};
  if (command->object) (pending->held[pending->num_held++] = *record_find(command->object, NULL))->num_users++;
  return queue->newest = pending;
}

// If the argument is a device address, holds its allocation and puts the storage in its place.
static bool argument_resolve(Pending *pending, int index, size_t bytes) {
  uint64_t *argument = &pending->command.arguments[index];
  for (Record *record = records; record; record = record->next) {
    const uint64_t offset = *argument - (uintptr_t)record->handle;
    if (!record->storage || offset > record->bytes) continue;
    simulator_require(bytes <= record->bytes - offset, "%zu bytes at %zu overrun an allocation of %zu", bytes, (size_t)offset,
                      record->bytes);
    (pending->held[pending->num_held++] = record)->num_users++;
    *argument = (uintptr_t)record->storage + offset;
    return true;
  }
  return false;
}

static char *argument_pointer(const Command *command, int index) { return (char *)(uintptr_t)command->arguments[index]; }

static void copy_run(const Command *command) {
  const uint64_t to = command->arguments[0], from = command->arguments[1];
  simulator_require((to > from ? to - from : from - to) >= command->count, "the ranges of a copy overlap");
  memcpy(argument_pointer(command, 0), argument_pointer(command, 1), command->count);
}

static void fill_run(const Command *command) {
  const char *pattern = argument_pointer(command, 1);
  memset(argument_pointer(command, 0), pattern ? *pattern : 0, command->count);
}

void queue_push(Queue *queue, const Command *command) { pending_push(queue, command); }

void queue_copy(Queue *queue, void *to, const void *from, size_t bytes) {
  Pending  *pending       = pending_push(queue, &(Command){.run = copy_run, .count = bytes, .arguments = {(uintptr_t)to, (uintptr_t)from}});
  const int num_on_device = argument_resolve(pending, 0, bytes) + argument_resolve(pending, 1, bytes);
  simulator_require(num_on_device > 0, "a copy from %p to %p has no device address", from, to);
  simulator_control.num_host_copies += num_on_device == 1;
}

void queue_fill(Queue *queue, void *to, const char *pattern, size_t bytes) {
  Pending *pending = pending_push(queue, &(Command){.run = fill_run, .count = bytes, .arguments = {(uintptr_t)to, (uintptr_t)pattern}});
  simulator_require(argument_resolve(pending, 0, bytes), "a fill of %p, which is no device address", to);
}

void queue_launch(Queue *queue, const Command *command, const Parameter *parameters) {
  Pending *pending   = pending_push(queue, command);
  pending->is_kernel = true;
  for (int i = 0; i < command->num_arguments; i++) {
    if (!parameters[i].is_pointer || !command->arguments[i]) continue;
    simulator_require(argument_resolve(pending, i, 0), "argument %d of a kernel is no device address", i);
  }
}

static void pending_run(Pending *pending) {
  if (pending->is_kernel && simulator_control.fails_next_kernel) {
    simulator_control.fails_next_kernel = false;
    has_failed                          = true;
  } else if (pending->command.run && !(pending->is_kernel && getenv("SIMULATOR_SKIPS_KERNELS"))) {
    pending->command.run(&pending->command);
  }
  for (int i = 0; i < pending->num_held; i++) pending->held[i]->num_users--;
  free(pending);
}

void queue_run(Queue *queue, size_t count) {
  Pending **link = &queue->newest;
  while (*link && (*link)->serial >= count) link = &(*link)->next;
  Pending *rest = *link, *order = NULL;
  *link = NULL;

  // Reverses the list in runs: a run of unordered commands keeps its direction, which is newest first.
  while (rest) {
    Pending *first = rest, *last = rest;
    while (queue->is_out_of_order && last->command.run && last->next && last->next->command.run) last = last->next;
    rest       = last->next;
    last->next = order;
    order      = first;
  }
  while (order) {
    Pending *next = order->next;
    pending_run(order);
    order = next;
  }
}

bool queue_wait(Queue *queue, size_t count) {
  simulator_control.num_waits++;
  queue_run(queue, count);
  const bool is_ok = !has_failed;
  has_failed       = false;
  return is_ok;
}
