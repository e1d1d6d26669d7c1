// Locking an input and an output together, so that a refusal leaves both as they were.
#include "interface/vector/pair.h"

int vector_check_usable(Ceed ceed, CeedVector vector, const char *name) {
  const Ceed owner = object_ceed(vector);
  CeedCheck(owner, ceed, CEED_ERROR_MINOR, "'%s' must be a vector, not CEED_VECTOR_NONE or CEED_VECTOR_ACTIVE", name);
  CeedCheck(vector_serves(vector, ceed), ceed, CEED_ERROR_INCOMPATIBLE, "'%s' belongs to %s, and cannot be used on %s", name,
            owner->resource, ceed->resource);
  return CEED_ERROR_SUCCESS;
}

static int lock_output(CeedMemType type, VectorPair *pair) {
  if (pair->adds) return CeedVectorGetArray(pair->out, type, &pair->out_array);
  return vector_get_for_writing(pair->out, type, pair->count, &pair->out_array);
}

int vector_pair_lock(Ceed ceed, VectorPair *pair) {
  CeedCheck(pair->in != pair->out, ceed, CEED_ERROR_ACCESS, "Cannot grant CeedVector array access, the output is also the input");
  if (pair->in) CeedCall(CeedVectorGetArrayRead(pair->in, ceed->backend->mem_type, &pair->in_array));
  const int error = lock_output(ceed->backend->mem_type, pair);
  if (error && pair->in) CeedVectorRestoreArrayRead(pair->in, &pair->in_array);
  return error;
}

int vector_pair_unlock(VectorPair *pair, int error) {
  const int out_error = CeedVectorRestoreArray(pair->out, &pair->out_array);
  const int in_error  = pair->in ? CeedVectorRestoreArrayRead(pair->in, &pair->in_array) : CEED_ERROR_SUCCESS;
  return error ? error : out_error ? out_error : in_error;
}
