// Evaluating a QFunction: by its backend, or by the host function on copies of the data.
#include <stdlib.h>
#include <string.h>

#include "interface/qfunction/context.h"
#include "interface/qfunction/qfunction.h"
#include "interface/vector/vector.h"

int qfunction_absent(void *context, const CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context, (void)count, (void)in, (void)out;
  return CEED_ERROR_MINOR;
}

int qfunction_check_status(CeedQFunction qf, int result) {
  CeedCheck(!result || qf->function != qfunction_absent, qf->object.ceed, CEED_ERROR_MINOR,
            "QFunction '%s' has to run on the host, but its function is NULL", qfunction_name(qf));
  CeedCheck(!result, qf->object.ceed, CEED_ERROR_BACKEND, "QFunction '%s' returned the error %d", qfunction_name(qf), result);
  return CEED_ERROR_SUCCESS;
}

int qfunction_call(CeedQFunction qf, void *context, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  return qfunction_check_status(qf, qf->function(context, count, in, out));
}

int qfunction_prepare(CeedQFunction qf, const char **host_reason) {
  Ceed ceed = qf->object.ceed;

  *host_reason = NULL;
  CeedCall(gallery_check_complete(qf));
  if (ceed->backend->qfunction_prepare) CeedCall(ceed->backend->qfunction_prepare(qf, host_reason));
  if (*host_reason && !qf->has_warned) {
    fprintf(stderr, "Sumfact warning: QFunction '%s' runs on the host, which is slow, because %s cannot compile it: %s\n",
            qfunction_name(qf), ceed->resource, *host_reason);
    qf->has_warned = true;
  }
  return CEED_ERROR_SUCCESS;
}

int evaluator_open(CeedQFunction qf, Evaluator *evaluator) {
  *evaluator = (Evaluator){.qf = qf};
  CeedCall(qfunction_prepare(qf, &evaluator->host_reason));
  return CeedQFunctionGetContextData(qf, evaluator->host_reason ? CEED_MEM_HOST : qf->object.ceed->backend->mem_type, &evaluator->context);
}

void evaluator_close(Evaluator *evaluator) { CeedQFunctionRestoreContextData(evaluator->qf, &evaluator->context); }

// Copies a field to the host, spreading its components from `count` points to `padded` and repeating the last point.
static int field_copy_in(Ceed ceed, CeedSize size, CeedSize count, CeedSize padded, const CeedScalar *field, CeedScalar *copy) {
  CeedCall(memory_copy(ceed, copy, CEED_MEM_HOST, field, ceed->backend->mem_type, size * count * sizeof *copy));
  for (CeedSize j = size - 1; j >= 0 && padded > count; j--) {
    CeedScalar *row = memmove(copy + j * padded, copy + j * count, count * sizeof *copy);

    for (CeedSize i = count; i < padded; i++) row[i] = row[count - 1];
  }
  return CEED_ERROR_SUCCESS;
}

static int field_copy_out(Ceed ceed, CeedSize size, CeedSize count, CeedSize padded, CeedScalar *copy, CeedScalar *field) {
  for (CeedSize j = 1; j < size && padded > count; j++) memmove(copy + j * count, copy + j * padded, count * sizeof *copy);
  return memory_copy(ceed, field, ceed->backend->mem_type, copy, CEED_MEM_HOST, size * count * sizeof *copy);
}

static int evaluator_call_on(const Evaluator *evaluator, CeedScalar *space, CeedInt count, CeedInt padded, const CeedScalar *const *in,
                             CeedScalar *const *out) {
  CeedQFunction     qf                         = evaluator->qf;
  Ceed              ceed                       = qf->object.ceed;
  const CeedScalar *in_copies[CEED_FIELD_MAX]  = {NULL};
  CeedScalar       *out_copies[CEED_FIELD_MAX] = {NULL};

  for (CeedInt i = 0; i < qf->num_inputs; i++) {
    CeedCall(field_copy_in(ceed, qf->inputs[i]->size, count, padded, in[i], space));
    in_copies[i] = space;
    space += (CeedSize)qf->inputs[i]->size * padded;
  }
  for (CeedInt i = 0; i < qf->num_outputs; i++) {
    out_copies[i] = space;
    space += (CeedSize)qf->outputs[i]->size * padded;
  }
  CeedCall(qfunction_call(qf, evaluator->context, padded, in_copies, out_copies));
  for (CeedInt i = 0; i < qf->num_outputs; i++) CeedCall(field_copy_out(ceed, qf->outputs[i]->size, count, padded, out_copies[i], out[i]));
  return CEED_ERROR_SUCCESS;
}

static int evaluator_run_on_copies(const Evaluator *evaluator, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  CeedQFunction  qf     = evaluator->qf;
  const CeedSize padded = ((CeedSize)count + qf->vector_length - 1) / qf->vector_length * qf->vector_length;
  CeedSize       size   = 0;
  CeedScalar    *space;

  CeedCheck(padded <= INT32_MAX, qf->object.ceed, CEED_ERROR_DIMENSION,
            "Cannot pad %" CeedInt_FMT " points to a multiple of the vector length %" CeedInt_FMT, count, qf->vector_length);
  for (CeedInt i = 0; i < qf->num_inputs; i++) size += qf->inputs[i]->size;
  for (CeedInt i = 0; i < qf->num_outputs; i++) size += qf->outputs[i]->size;
  CeedCall(host_allocate(qf->object.ceed, size, padded * sizeof *space, &space));
  const int error = evaluator_call_on(evaluator, space, count, (CeedInt)padded, in, out);

  free(space);
  return error;
}

int evaluator_run(const Evaluator *evaluator, CeedInt count, const CeedScalar *const *in, CeedScalar *const *out) {
  CeedQFunction qf   = evaluator->qf;
  Ceed          ceed = qf->object.ceed;

  if (!count) return CEED_ERROR_SUCCESS;
  // A device evaluates one point at a time, whatever the vector length.
  if (evaluator->host_reason || (!ceed_has_device(ceed) && count % qf->vector_length)) {
    CeedCall(evaluator_run_on_copies(evaluator, count, in, out));
  } else {
    CeedCall(ceed->backend->qfunction_apply(qf, evaluator->context, count, in, out));
  }
  return qf->context ? context_check_unchanged(qf->context) : CEED_ERROR_SUCCESS;
}

static int field_check_vector(CeedQFunction qf, CeedQFunctionField field, CeedInt Q, CeedVector vec, Access access) {
  Ceed ceed = qf->object.ceed;

  CeedCheck(field->size >= 0, ceed, CEED_ERROR_DIMENSION, "Field '%s' has the negative size %" CeedInt_FMT, field->name, field->size);
  CeedCheck(vec, ceed, CEED_ERROR_MINOR, "The vector for field '%s' must not be NULL", field->name);
  CeedCheck(vec->length >= (CeedSize)field->size * Q, ceed, CEED_ERROR_DIMENSION,
            "The vector for field '%s' has length %" CeedSize_FMT ", too short for %" CeedInt_FMT " values at %" CeedInt_FMT " points",
            field->name, vec->length, field->size, Q);
  CeedCheck(!vec->length || vector_serves(vec, ceed), ceed, CEED_ERROR_INCOMPATIBLE,
            "The vector for field '%s' belongs to %s, but the QFunction to %s", field->name, vec->object.ceed->resource, ceed->resource);
  return vector_check_access(vec, access);
}

static int qfunction_check_vectors(CeedQFunction qf, CeedInt Q, const CeedVector *u, const CeedVector *v) {
  if (qf->num_inputs) REQUIRE(qf, u);
  if (qf->num_outputs) REQUIRE(qf, v);
  for (CeedInt i = 0; i < qf->num_inputs; i++) CeedCall(field_check_vector(qf, qf->inputs[i], Q, u[i], ACCESS_READ));
  for (CeedInt i = 0; i < qf->num_outputs; i++) {
    bool is_shared = false;

    CeedCall(field_check_vector(qf, qf->outputs[i], Q, v[i], ACCESS_OVERWRITE));
    for (CeedInt j = 0; j < qf->num_inputs; j++) is_shared |= u[j] == v[i];
    for (CeedInt j = 0; j < i; j++) is_shared |= v[j] == v[i];
    CeedCheck(!is_shared || v[i] == CEED_VECTOR_NONE, qf->object.ceed, CEED_ERROR_ACCESS,
              "The vector for output '%s' is also that of another field", qf->outputs[i]->name);
  }
  return CEED_ERROR_SUCCESS;
}

static int evaluator_run_on_vectors(const Evaluator *evaluator, CeedInt Q, const CeedVector *u, const CeedVector *v) {
  CeedQFunction     qf                  = evaluator->qf;
  const CeedMemType type                = qf->object.ceed->backend->mem_type;
  const CeedScalar *in[CEED_FIELD_MAX]  = {NULL};
  CeedScalar       *out[CEED_FIELD_MAX] = {NULL};
  CeedInt           num_read = 0, num_written = 0;
  int               error = CEED_ERROR_SUCCESS;

  while (!error && num_read < qf->num_inputs) {
    error = CeedVectorGetArrayRead(u[num_read], type, &in[num_read]);
    if (!error) num_read++;
  }
  while (!error && num_written < qf->num_outputs) {
    error = vector_get_for_writing(v[num_written], type, (CeedSize)qf->outputs[num_written]->size * Q, &out[num_written]);
    if (!error) num_written++;
  }
  if (!error) error = evaluator_run(evaluator, Q, in, out);
  for (CeedInt i = 0; i < num_written; i++) CeedVectorRestoreArray(v[i], &out[i]);
  for (CeedInt i = 0; i < num_read; i++) {
    const int restore_error = CeedVectorRestoreArrayRead(u[i], &in[i]);

    if (!error) error = restore_error;
  }
  return error;
}

int CeedQFunctionApply(CeedQFunction qf, CeedInt Q, CeedVector *u, CeedVector *v) {
  Evaluator evaluator;

  CeedCall(qfunction_check_real(qf));
  CeedCheck(Q >= 0 && Q % qf->vector_length == 0, qf->object.ceed, CEED_ERROR_DIMENSION,
            "Number of points %" CeedInt_FMT " must be a non-negative multiple of the vector length %" CeedInt_FMT, Q, qf->vector_length);
  CeedCall(qfunction_check_vectors(qf, Q, u, v));
  if (Q) CeedCall(evaluator_open(qf, &evaluator));
  qf->is_frozen = true;
  if (!Q) return CEED_ERROR_SUCCESS;
  const int error = evaluator_run_on_vectors(&evaluator, Q, u, v);

  evaluator_close(&evaluator);
  return error;
}
