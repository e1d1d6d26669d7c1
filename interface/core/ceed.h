// The library context: its backend, error state and JIT settings, and memory on its backend.
#pragma once

#include <pthread.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "interface/backend.h"
#include "interface/core/object.h"

typedef struct {
  char  **items;
  CeedInt count, num_readers;
} StringList;

typedef struct ScratchBlock ScratchBlock;

enum { ERROR_MESSAGE_SIZE = 1024 };

struct Ceed_private {
  struct CeedObject_private object;
  const Backend            *backend;
  Policy                    policy;
  void                     *backend_data;
  const char               *resource;
  bool                      is_debug;
  StringList                jit_roots, jit_defines;
  bool                      is_open;
  CeedErrorHandler          error_handler;
  char                      error_message[ERROR_MESSAGE_SIZE];  // "" if none is stored
  CeedVector                work_vectors;                       // a list, through `next_in_pool`
  ScratchBlock             *scratch;                            // a list, guarded by `scratch_mutex`
  pthread_mutex_t           scratch_mutex;

  // The settings of ceed/ceed-env.h, which settings.c lists with their variables. A string may be NULL.
  bool     jit_must_succeed, allows_graphs, uses_even_odd, is_clang;
  char    *cpu_jit_compiler, *cpu_jit_options, *clang_compiler, *rust_toolchain;
  uint32_t given_settings;  // a bit for each that the environment or the client has set
};

// CeedInit, on the client's own device handles if `native` is not NULL.
int ceed_create(const char *resource, const void *native, Ceed *ceed);

static inline bool ceed_has_device(Ceed ceed) { return ceed->backend->mem_type == CEED_MEM_DEVICE; }
static inline bool ceed_is_captured(Ceed ceed) { return ceed_has_device(ceed) && ceed->backend->is_captured(ceed); }

// Whether the objects of two Ceeds can take part in one computation: both are on the host, or on one queue of one device.
static inline bool ceeds_work_together(Ceed a, Ceed b) {
  if (a == b || (!ceed_has_device(a) && !ceed_has_device(b))) return true;
  return a->backend == b->backend && a->backend->shares_queue(a, b);
}

// Whether the caller is one of a team of OpenMP threads, which may all be adding to one array.
static inline bool caller_is_parallel(void) {
#ifdef _OPENMP
  return omp_in_parallel();
#else
  return false;
#endif
}

// Ends a call that takes a request. For a client's own request it waits for the queue and stores NULL; otherwise, or for NULL, it does
// nothing.
int request_finish(Ceed ceed, CeedRequest *request);

// While they are muted, this thread's errors reach no handler. Returns what the setting was.
bool errors_mute(bool mutes);
// The handler that CEED_ERROR_HANDLER names, or CeedErrorAbort. "return" counts only until the client has a Ceed.
CeedErrorHandler error_handler_from_environment(bool has_ceed);

// Takes the settings from the environment.
int  settings_create(Ceed ceed);
void settings_release(Ceed ceed);

// Starts the JIT source roots with the library's include directory.
int  jit_settings_create(Ceed ceed);
void jit_settings_release(Ceed ceed);
// The path of `file` under the first root that has it, for free(); NULL, with no error, if none has.
int jit_find_under_roots(Ceed ceed, const char *file, char **path);

// The E layout of this Ceed: (1, P, P nc) on the host and (1, ne P, P) on a device.
Strides ceed_element_layout(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp);

// Raises an error unless the Ceed has that side. `verb` is "set" for memory that the client brings, else "provide".
int memory_check_type(Ceed ceed, CeedMemType type, const char *verb);
// Uninitialised memory on one side, aligned to CEED_ALIGN. `pointer` is the address of a pointer. Releasing NULL does nothing.
int  memory_allocate(Ceed ceed, CeedMemType type, size_t bytes, void *pointer);
void memory_release(Ceed ceed, CeedMemType type, void *pointer);
int  memory_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes);

// Arrays in the backend's memory. This allocates the one whose pointer is at `pointer`, unless it exists. Its entries are not initialised.
int array_provide(Ceed ceed, CeedSize count, size_t unit, void *pointer);
// The same, and copies host memory into it.
int array_upload(Ceed ceed, const void *host, CeedSize count, size_t unit, void *pointer);
// Frees that array, if it exists, and clears the pointer.
void array_release(Ceed ceed, void *pointer);
int  array_fill(Ceed ceed, CeedScalar *array, CeedSize count, CeedScalar value);
int  array_copy(Ceed ceed, void *to, const void *from, size_t bytes);
// Waits for the device.
int array_read(Ceed ceed, const CeedScalar *array, CeedSize count, CeedScalar *host);

// Scratch in the backend's memory, for the length of one public call. Returned blocks are kept for reuse, within a bound, so a steady
// sequence of calls neither allocates nor waits. Queued work may still be using a block when it is returned. NULL may be returned.
int  scratch_take(Ceed ceed, CeedSize count, CeedScalar **block);
void scratch_return(Ceed ceed, CeedScalar *block);
// Frees the blocks that are not in use.
void scratch_trim(Ceed ceed);
