// A Ceed's pool of work vectors.
//
// A lent vector is an ordinary one, whose one reference the client holds. An idle one has given up its reference to the Ceed, which can
// therefore die with it in the pool.
#include <stdlib.h>

#include "interface/vector/vector.h"

void work_pool_remove(CeedVector vec) {
  CeedVector *link = &vec->object.ceed->work_vectors;

  while (*link != vec) link = &(*link)->next_in_pool;
  *link        = vec->next_in_pool;
  vec->is_lent = false;
}

void work_pool_trim(Ceed ceed, CeedSize min_length) {
  for (CeedVector *link = &ceed->work_vectors, vec; (vec = *link);) {
    if (vec->is_lent || vec->length >= min_length) {
      link = &vec->next_in_pool;
    } else {
      *link = vec->next_in_pool;
      mirror_release(ceed, &vec->data);
      free(vec);
    }
  }
}

int CeedGetWorkVector(Ceed ceed, CeedSize len, CeedVector *vec) {
  REQUIRE(ceed, vec);
  CeedCheck(len >= 0, ceed, CEED_ERROR_UNSUPPORTED, "A work vector must have length >= 0, not %" CeedSize_FMT, len);
  CeedVector *link = &ceed->work_vectors;

  while (*link && ((*link)->is_lent || (*link)->length < len)) link = &(*link)->next_in_pool;
  if (*link)
    object_reference(ceed);
  else
    CeedCall(CeedVectorCreate(ceed, len, link));
  (*link)->is_lent = true;
  *vec             = *link;
  return CEED_ERROR_SUCCESS;
}

int CeedRestoreWorkVector(Ceed ceed, CeedVector *vec) {
  REQUIRE(ceed, vec);
  REQUIRE(ceed, *vec);
  CeedVector lent = *vec;

  CeedCheck(lent->is_lent && lent->object.ceed == ceed, ceed, CEED_ERROR_MAJOR,
            "The vector was not lent by CeedGetWorkVector on this Ceed");
  CeedCall(vector_check_access(lent, ACCESS_OVERWRITE));
  // One that is still held elsewhere cannot be lent again.
  if (lent->object.ref_count > 1) {
    work_pool_remove(lent);
    return object_destroy(vec);
  }
  for (int type = CEED_MEM_HOST; type <= CEED_MEM_DEVICE; type++) {
    MirrorSide *side = &lent->data.sides[type];

    if (side->borrowed) *side = (MirrorSide){.owned = side->owned};
  }
  lent->is_lent = false;
  *vec          = NULL;
  return object_destroy(&ceed);
}

int CeedClearWorkVectors(Ceed ceed, CeedSize min_len) {
  REQUIRE(ceed);
  work_pool_trim(ceed, min_len);
  return CEED_ERROR_SUCCESS;
}

int CeedGetWorkVectorMemoryUsage(Ceed ceed, CeedScalar *usage_mb) {
  double bytes = 0;

  REQUIRE(ceed, usage_mb);
  for (CeedVector vec = ceed->work_vectors; vec; vec = vec->next_in_pool) bytes += (double)vec->data.bytes;
  *usage_mb = (CeedScalar)(bytes * 1e-6);
  return CEED_ERROR_SUCCESS;
}
