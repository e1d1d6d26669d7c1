// Vectors: a mirror with locks. Other objects reach the data through the public Get and Restore calls.
#pragma once

#include "interface/core/mirror.h"

struct CeedVector_private {
  struct CeedObject_private object;
  CeedSize                  length;
  Mirror                    data;
  uint64_t                  state;  // odd while write-locked
  atomic_int                num_readers;
  uint64_t                  seal;     // memcheck: the checksum of the data under a read lock
  bool                      is_lent;  // out of its Ceed's pool of work vectors
  CeedVector                next_in_pool;
};

// Raises the error, if any, that taking this access now would raise for a lock or for missing data. Changes nothing.
int vector_check_access(CeedVector vector, Access access);
// The body of the three Get calls, which leaves an array to overwrite untouched. `array` is the address of a pointer.
int vector_lock(CeedVector vector, CeedMemType type, Access access, void *array);

// The side on which the vector's backend computes.
static inline CeedMemType vector_memory(CeedVector vector) {
  return vector->object.ceed ? vector->object.ceed->backend->mem_type : CEED_MEM_HOST;
}

// Whether `ceed` can compute with the vector. A host Ceed can with any, through its host side.
static inline bool vector_serves(CeedVector vector, Ceed ceed) {
  return !ceed_has_device(ceed) || !vector->object.ceed || ceeds_work_together(ceed, vector->object.ceed);
}

// Write-locks one side of the vector, to overwrite `count` of its entries. The others keep their values, or are zero if the
// vector had none. CeedVectorRestoreArray follows.
int vector_get_for_writing(CeedVector vector, CeedMemType type, CeedSize count, CeedScalar **array);

// Takes a lent vector out of its Ceed's pool of work vectors for good.
void work_pool_remove(CeedVector vector);
// Frees the pool's idle vectors that are shorter than `min_length`.
void work_pool_trim(Ceed ceed, CeedSize min_length);
