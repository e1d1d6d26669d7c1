// A block of bytes with a host side and a device side, and the record of which is current: the storage of vectors, contexts,
// restrictions and bases. It has no locks. A zeroed Mirror with `bytes` set is ready, and not valid.
#pragma once

#include "interface/core/ceed.h"

typedef struct {
  void *owned, *borrowed;  // the side's storage is `borrowed` if that is set
  bool  is_current;
} MirrorSide;

typedef struct {
  size_t     bytes;
  MirrorSide sides[2];  // by CeedMemType
} Mirror;

typedef enum {
  ACCESS_READ,       // brings the side up to date
  ACCESS_UPDATE,     // the same, and makes the other side stale
  ACCESS_OVERWRITE,  // makes the side current and the other stale, with no copy
} Access;

// Valid means that some side is current, or that there are no bytes.
bool mirror_is_valid(const Mirror *mirror);
// As CeedVectorSetArray. On failure nothing has changed, and an OWN_POINTER array is still the caller's.
int mirror_set(Ceed ceed, Mirror *mirror, CeedMemType type, CeedCopyMode mode, const void *array);
// Stores the side's address, or NULL if there are no bytes, in the pointer at `pointer`. On failure nothing has changed.
int  mirror_get(Ceed ceed, Mirror *mirror, CeedMemType type, Access access, void *pointer);
void mirror_release(Ceed ceed, Mirror *mirror);

// As CeedVectorTakeArray. `pointer` may be NULL.
int mirror_take(Ceed ceed, Mirror *mirror, CeedMemType type, void *pointer);
// Whether the client's array is attached on that side.
bool mirror_is_borrowed(const Mirror *mirror, CeedMemType type);
// Of the host side's bytes, or 0 if it has no storage.
uint64_t mirror_checksum(const Mirror *mirror);

// The side's array, current or not, or NULL if it has none yet.
static inline void *mirror_storage(const Mirror *mirror, CeedMemType type) {
  return mirror->sides[type].borrowed ? mirror->sides[type].borrowed : mirror->sides[type].owned;
}
