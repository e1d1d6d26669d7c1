// A vector's life, its arrays and its locks.
#include "interface/vector/vector.h"

#include <math.h>
#include <string.h>

static struct CeedVector_private vector_active, vector_none;

const CeedVector CEED_VECTOR_ACTIVE = &vector_active;
const CeedVector CEED_VECTOR_NONE   = &vector_none;

// Sentinels are shared by all threads: they act as empty vectors that count no lock.
static bool vector_is_sentinel(CeedVector vec) { return !vec->object.kind; }

static bool vector_has_writer(CeedVector vec) { return vec->state % 2; }

static int vector_view(CeedObject object, FILE *stream) { return CeedVectorView((CeedVector)object, "%12.8f", stream); }

static int vector_check_unused(CeedObject object) {
  CeedVector vec = (CeedVector)object;

  CeedCheck(!vector_has_writer(vec), object->ceed, CEED_ERROR_ACCESS, "Cannot destroy CeedVector, the writable access lock is in use");
  CeedCheck(!vec->num_readers, object->ceed, CEED_ERROR_ACCESS, "Cannot destroy CeedVector, a process has read access");
  return CEED_ERROR_SUCCESS;
}

static void vector_release(CeedObject object) {
  CeedVector vec = (CeedVector)object;

  if (vec->is_lent) work_pool_remove(vec);
  mirror_release(object->ceed, &vec->data);
}

static const ObjectKind vector_kind = {
    .name = "CeedVector", .view = vector_view, .check_unused = vector_check_unused, .release = vector_release};

int CeedVectorCreate(Ceed ceed, CeedSize len, CeedVector *vec) {
  REQUIRE(ceed, vec);
  CeedCheck(len >= 0, ceed, CEED_ERROR_UNSUPPORTED, "CeedVector must have length >= 0, not %" CeedSize_FMT, len);
  CeedCheck((size_t)len <= PTRDIFF_MAX / sizeof(CeedScalar), ceed, CEED_ERROR_MAJOR,
            "CeedVector length %" CeedSize_FMT " is larger than any memory", len);
  CeedCall(object_create(ceed, &vector_kind, sizeof **vec, vec));
  (*vec)->length     = len;
  (*vec)->data.bytes = len * sizeof(CeedScalar);
  return CEED_ERROR_SUCCESS;
}

int CeedVectorDestroy(CeedVector *vec) { return object_destroy(vec); }

int CeedVectorReference(CeedVector vec) {
  REQUIRE(vec);
  object_reference(vec);
  return CEED_ERROR_SUCCESS;
}

int CeedVectorReferenceCopy(CeedVector vec, CeedVector *vec_copy) { return object_reference_copy(vec, vec_copy); }

int CeedVectorGetCeed(CeedVector vec, Ceed *ceed) { return CeedObjectGetCeed((CeedObject)vec, ceed); }

Ceed CeedVectorReturnCeed(CeedVector vec) { return object_ceed(vec); }

int CeedVectorGetLength(CeedVector vec, CeedSize *length) {
  REQUIRE(vec, length);
  *length = vec->length;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorGetState(CeedVector vec, uint64_t *state) {
  REQUIRE(vec, state);
  *state = vec->state;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorHasValidArray(CeedVector vec, bool *has_valid_array) {
  REQUIRE(vec, has_valid_array);
  *has_valid_array = mirror_is_valid(&vec->data);
  return CEED_ERROR_SUCCESS;
}

int CeedVectorHasBorrowedArrayOfType(CeedVector vec, CeedMemType mem, bool *has_borrowed_array_of_type) {
  REQUIRE(vec, has_borrowed_array_of_type);
  *has_borrowed_array_of_type = mirror_is_borrowed(&vec->data, mem);
  return CEED_ERROR_SUCCESS;
}

int vector_check_access(CeedVector vec, Access access) {
  Ceed ceed = vec->object.ceed;

  CeedCheck(!vector_has_writer(vec), ceed, CEED_ERROR_ACCESS, "Cannot grant CeedVector %sarray access, the access lock is already in use",
            access == ACCESS_READ ? "read-only " : "");
  CeedCheck(access == ACCESS_READ || !vec->num_readers, ceed, CEED_ERROR_ACCESS,
            "Cannot grant CeedVector array access, a process has read access");
  CeedCheck(access == ACCESS_OVERWRITE || mirror_is_valid(&vec->data), ceed, CEED_ERROR_BACKEND,
            "CeedVector has no valid data to read: set its %" CeedSize_FMT " entries with CeedVectorSetValue or CeedVectorSetArray",
            vec->length);
  return CEED_ERROR_SUCCESS;
}

int CeedVectorSetArray(CeedVector vec, CeedMemType mem, CeedCopyMode mode, CeedScalar *array) {
  REQUIRE(vec);
  if (vector_is_sentinel(vec)) return CEED_ERROR_SUCCESS;
  CeedCall(vector_check_access(vec, ACCESS_OVERWRITE));
  CeedCall(mirror_set(vec->object.ceed, &vec->data, mem, mode, array));
  vec->state += 2;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorTakeArray(CeedVector vec, CeedMemType mem, CeedScalar **array) {
  REQUIRE(vec);
  if (vector_is_sentinel(vec)) {
    if (array) *array = NULL;
    return CEED_ERROR_SUCCESS;
  }
  CeedCall(vector_check_access(vec, ACCESS_UPDATE));
  return mirror_take(vec->object.ceed, &vec->data, mem, array);
}

int CeedVectorSyncArray(CeedVector vec, CeedMemType mem) {
  CeedScalar *array;

  REQUIRE(vec);
  CeedCheck(!vector_has_writer(vec), vec->object.ceed, CEED_ERROR_ACCESS, "Cannot sync CeedVector, the access lock is already in use");
  CeedCall(vector_check_access(vec, ACCESS_READ));
  return mirror_get(vec->object.ceed, &vec->data, mem, ACCESS_READ, &array);
}

int vector_lock(CeedVector vec, CeedMemType type, Access access, void *array) {
  Ceed ceed = vec->object.ceed;

  CeedCall(vector_check_access(vec, access));
  CeedCall(mirror_get(ceed, &vec->data, type, access, array));
  if (vector_is_sentinel(vec)) return CEED_ERROR_SUCCESS;
  if (access != ACCESS_READ)
    vec->state++;
  else if (!vec->num_readers++ && ceed->policy.checks_access)
    vec->seal = mirror_checksum(&vec->data);
  return CEED_ERROR_SUCCESS;
}

int CeedVectorGetArray(CeedVector vec, CeedMemType mem, CeedScalar **array) {
  REQUIRE(vec, array);
  return vector_lock(vec, mem, ACCESS_UPDATE, array);
}

int CeedVectorGetArrayRead(CeedVector vec, CeedMemType mem, const CeedScalar **array) {
  REQUIRE(vec, array);
  return vector_lock(vec, mem, ACCESS_READ, array);
}

int CeedVectorGetArrayWrite(CeedVector vec, CeedMemType mem, CeedScalar **array) {
  REQUIRE(vec, array);
  const bool is_new = mem == CEED_MEM_HOST && !mirror_storage(&vec->data, mem);

  CeedCall(vector_lock(vec, mem, ACCESS_OVERWRITE, array));
  if (!vec->length) return CEED_ERROR_SUCCESS;
  // Clients that fill part of a new vector find zeros in the rest with libCEED; memcheck exposes that reliance.
  if (vec->object.ceed->policy.checks_access) {
    for (CeedSize i = 0; i < vec->length; i++) (*array)[i] = NAN;
  } else if (is_new && ceed_has_device(vec->object.ceed)) {
    memset(*array, 0, vec->data.bytes);
  } else if (is_new) {
    // The backend's threads share the work of mapping the pages, and each page ends up near the thread that will use it.
    return array_fill(vec->object.ceed, *array, vec->length, 0);
  }
  return CEED_ERROR_SUCCESS;
}

int vector_get_for_writing(CeedVector vec, CeedMemType type, CeedSize count, CeedScalar **array) {
  const bool is_whole = count == vec->length;

  if (!is_whole && !mirror_is_valid(&vec->data)) CeedCall(CeedVectorSetValue(vec, 0));
  return vector_lock(vec, type, is_whole ? ACCESS_OVERWRITE : ACCESS_UPDATE, array);
}

int CeedVectorRestoreArray(CeedVector vec, CeedScalar **array) {
  REQUIRE(vec, array);
  if (!vector_is_sentinel(vec)) {
    CeedCheck(vector_has_writer(vec), vec->object.ceed, CEED_ERROR_ACCESS,
              "Cannot restore CeedVector array access, access was not granted");
    vec->state++;
  }
  *array = NULL;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorRestoreArrayRead(CeedVector vec, const CeedScalar **array) {
  REQUIRE(vec, array);
  Ceed ceed = vec->object.ceed;

  CeedCheck(vec->num_readers || vector_is_sentinel(vec), ceed, CEED_ERROR_ACCESS,
            "Cannot restore CeedVector array read access, access was not granted");
  *array = NULL;
  if (vector_is_sentinel(vec) || --vec->num_readers || !ceed->policy.checks_access) return CEED_ERROR_SUCCESS;
  CeedCheck(vec->seal == mirror_checksum(&vec->data), ceed, CEED_ERROR_BACKEND, "Array data changed while accessed in read-only mode");
  return CEED_ERROR_SUCCESS;
}
