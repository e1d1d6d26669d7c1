// The library context: its backend, error state and JIT settings, and memory on its backend.
#pragma once

#include "interface/backend.h"
#include "interface/core/object.h"

typedef struct {
  char  **items;
  CeedInt count, num_readers;
} StringList;

struct Ceed_private {
  struct CeedObject_private object;
  const Backend            *backend;
  Policy                    policy;
  void                     *backend_data;
  const char               *resource;
  bool                      is_debug;
  bool                      jit_must_succeed;  // CEED_JIT_ERROR_ON_FAILURE
  StringList                jit_roots, jit_defines;
};

// CeedInit, on the client's own device handles if `native` is not NULL.
int ceed_create(const char *resource, const void *native, Ceed *ceed);

static inline bool ceed_has_device(Ceed ceed) { return ceed->backend->mem_type == CEED_MEM_DEVICE; }

// The E layout of this Ceed: (1, P, P nc) on the host and (1, ne P, P) on a device.
Strides ceed_element_layout(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp);

// Uninitialised memory on one side, aligned to CEED_ALIGN. `pointer` is the address of a pointer. Releasing NULL does nothing.
int  memory_allocate(Ceed ceed, CeedMemType type, size_t bytes, void *pointer);
void memory_release(Ceed ceed, CeedMemType type, void *pointer);
int  memory_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes);

// Scratch in the backend's memory, for the length of one public call. Returned blocks are kept for reuse, within a bound, so a steady
// sequence of calls neither allocates nor waits. Queued work may still be using a block when it is returned.
int  scratch_take(Ceed ceed, CeedSize count, CeedScalar **block);
void scratch_return(Ceed ceed, CeedScalar *block);
