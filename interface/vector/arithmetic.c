// Arithmetic on vectors: each call checks its arguments and becomes one primitive of the backend.
#include <math.h>

#include "interface/vector/vector.h"

static bool operation_reads_target(VectorOperation operation) {
  return operation != VECTOR_SET && operation != VECTOR_COPY && operation != VECTOR_PRODUCT;
}

// An operation on whole vectors, or on every `update.step`-th entry from `start` on. `x` and `y` may be NULL, or be `w`.
typedef struct {
  VectorUpdate update;
  CeedSize     start;
  CeedVector   w, x, y;
} Statement;

static int statement_run(const Statement *statement, CeedScalar *w, const CeedScalar *x, const CeedScalar *y) {
  Ceed         ceed   = statement->w->object.ceed;
  VectorUpdate update = statement->update;

  if (!update.count) return CEED_ERROR_SUCCESS;
  update.w = w + statement->start;
  if (statement->x) update.x = (x ? x : w) + statement->start;
  if (statement->y) update.y = (y ? y : w) + statement->start;
  return ceed->backend->vector_update(ceed, &update);
}

static int statement_execute(Statement statement) {
  CeedVector        w = statement.w, sources[2] = {statement.x, statement.y};
  const bool        reads_w   = operation_reads_target(statement.update.operation) || sources[0] == w || sources[1] == w;
  const CeedScalar *arrays[2] = {NULL, NULL};
  CeedScalar       *target;
  int               error = vector_check_access(w, reads_w ? ACCESS_UPDATE : ACCESS_OVERWRITE);

  for (int i = 0; i < 2 && !error; i++) {
    if (!sources[i] || sources[i] == w) continue;
    error = sources[i]->length ? vector_lock(sources[i], vector_memory(w), ACCESS_READ, &arrays[i])
                               : vector_check_access(sources[i], ACCESS_READ);
  }
  const bool was_valid = mirror_is_valid(&w->data);

  if (!error)
    error = reads_w ? vector_lock(w, vector_memory(w), ACCESS_UPDATE, &target)
                    : vector_get_for_writing(w, vector_memory(w), statement.update.count, &target);
  if (!error) {
    error = statement_run(&statement, target, arrays[0], arrays[1]);
    if (error && !was_valid) w->data.sides[vector_memory(w)].is_current = false;
    CeedVectorRestoreArray(w, &target);
  }
  for (int i = 0; i < 2; i++) {
    if (arrays[i]) CeedVectorRestoreArrayRead(sources[i], &arrays[i]);
  }
  return error;
}

static int vector_update_whole(CeedVector w, VectorOperation operation, CeedScalar alpha) {
  return statement_execute((Statement){.update = {.operation = operation, .count = w->length, .step = 1, .alpha = alpha}, .w = w});
}

int CeedVectorSetValue(CeedVector vec, CeedScalar value) {
  REQUIRE(vec);
  return vector_update_whole(vec, VECTOR_SET, value);
}

int CeedVectorScale(CeedVector x, CeedScalar alpha) {
  REQUIRE(x);
  return vector_update_whole(x, VECTOR_SCALE, alpha);
}

int CeedVectorFilter(CeedVector x, CeedScalar threshold) {
  REQUIRE(x);
  return vector_update_whole(x, VECTOR_FILTER, threshold);
}

int CeedVectorReciprocal(CeedVector vec) {
  REQUIRE(vec);
  return vector_update_whole(vec, VECTOR_RECIPROCAL, CEED_EPSILON);
}

// Counts the entries start, start + step, .. below `stop`, where -1 stands for `length`.
static int range_count(Ceed ceed, CeedSize start, CeedSize stop, CeedSize step, CeedSize length, CeedSize *count) {
  CeedCheck(start >= 0 && stop >= -1 && stop <= length && step > 0, ceed, CEED_ERROR_ACCESS,
            "Invalid range for length %" CeedSize_FMT ": start %" CeedSize_FMT ", stop %" CeedSize_FMT ", step %" CeedSize_FMT, length,
            start, stop, step);
  if (stop == -1) stop = length;
  *count = start < stop ? (stop - start - 1) / step + 1 : 0;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorSetValueStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step, CeedScalar value) {
  Statement statement = {.update = {.operation = VECTOR_SET, .step = step, .alpha = value}, .start = start, .w = vec};

  REQUIRE(vec);
  if (vec->length) CeedCall(range_count(vec->object.ceed, start, stop, step, vec->length, &statement.update.count));
  return statement_execute(statement);
}

// Two Ceeds share no memory but the host's.
static int vector_copy_on_host(const Statement *statement) {
  const CeedSize    count = statement->update.count;
  const CeedScalar *x;
  CeedScalar       *w;

  CeedCall(vector_lock(statement->x, CEED_MEM_HOST, ACCESS_READ, &x));
  const int error = vector_get_for_writing(statement->w, CEED_MEM_HOST, count, &w);

  if (!error) {
    for (CeedSize i = 0; i < count; i++) {
      const CeedSize at = statement->start + i * statement->update.step;

      w[at] = x[at];
    }
    CeedVectorRestoreArray(statement->w, &w);
  }
  CeedVectorRestoreArrayRead(statement->x, &x);
  return error;
}

static int vector_copy(CeedVector from, CeedSize start, CeedSize count, CeedSize step, CeedVector to) {
  const Statement statement = {.update = {.operation = VECTOR_COPY, .count = count, .step = step}, .start = start, .w = to, .x = from};

  if (from == to) return vector_check_access(to, ACCESS_UPDATE);
  return from->object.ceed == to->object.ceed ? statement_execute(statement) : vector_copy_on_host(&statement);
}

int CeedVectorCopy(CeedVector vec, CeedVector vec_copy) {
  REQUIRE_ON(object_ceed(vec ? vec : vec_copy), vec, vec_copy);
  CeedCheck(vec->length == vec_copy->length, object_ceed(vec->object.ceed ? vec : vec_copy), CEED_ERROR_INCOMPATIBLE,
            "Cannot copy a CeedVector of length %" CeedSize_FMT " to one of length %" CeedSize_FMT, vec->length, vec_copy->length);
  return vector_copy(vec, 0, vec->length, 1, vec_copy);
}

int CeedVectorCopyStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step, CeedVector vec_copy) {
  CeedSize count;

  REQUIRE_ON(object_ceed(vec ? vec : vec_copy), vec, vec_copy);
  const CeedSize length = vec->length < vec_copy->length ? vec->length : vec_copy->length, end = stop == -1 ? length : stop;

  if (!length) return CEED_ERROR_SUCCESS;
  CeedCall(range_count(vec->object.ceed, start, stop, step, length, &count));
  CeedCheck(start <= end, vec->object.ceed, CEED_ERROR_ACCESS, "Invalid range: start %" CeedSize_FMT " is past the end %" CeedSize_FMT,
            start, end);
  return vector_copy(vec, start, count, step, vec_copy);
}

int CeedVectorAXPBY(CeedVector y, CeedScalar alpha, CeedScalar beta, CeedVector x) {
  REQUIRE_ON(object_ceed(y ? y : x), y, x);
  Ceed ceed = object_ceed(y->object.ceed ? y : x);

  CeedCheck(x->length == y->length, ceed, CEED_ERROR_UNSUPPORTED,
            "Cannot add vectors of different lengths: x has %" CeedSize_FMT " entries and y has %" CeedSize_FMT, x->length, y->length);
  CeedCheck(x != y, ceed, CEED_ERROR_UNSUPPORTED, "Cannot use the same vector for x and y");
  CeedCheck(x->object.ceed == y->object.ceed, ceed, CEED_ERROR_INCOMPATIBLE, "Vectors x and y must be created by the same Ceed");
  return statement_execute(
      (Statement){.update = {.operation = VECTOR_AXPBY, .count = y->length, .step = 1, .alpha = alpha, .beta = beta}, .w = y, .x = x});
}

int CeedVectorAXPY(CeedVector y, CeedScalar alpha, CeedVector x) { return CeedVectorAXPBY(y, alpha, 1, x); }

int CeedVectorPointwiseMult(CeedVector w, CeedVector x, CeedVector y) {
  REQUIRE_ON(object_ceed(w ? w : x), w, x, y);
  Ceed ceed = object_ceed(w->object.ceed ? w : x);

  CeedCheck(x->length >= w->length && y->length >= w->length, ceed, CEED_ERROR_UNSUPPORTED,
            "Cannot multiply vectors of lengths %" CeedSize_FMT " and %" CeedSize_FMT " into one of length %" CeedSize_FMT, x->length,
            y->length, w->length);
  CeedCheck(x->object.ceed == w->object.ceed && y->object.ceed == w->object.ceed, ceed, CEED_ERROR_INCOMPATIBLE,
            "Vectors w, x and y must be created by the same Ceed");
  return statement_execute((Statement){.update = {.operation = VECTOR_PRODUCT, .count = w->length, .step = 1}, .w = w, .x = x, .y = y});
}

static int norm_of_scaled(Ceed ceed, const CeedScalar *x, CeedSize count, CeedScalar scale, CeedScalar *norm) {
  CeedScalar *scaled;

  CeedCall(scratch_take(ceed, count, &scaled));
  VectorUpdate update = {.operation = VECTOR_COPY, .count = count, .step = 1, .alpha = scale, .x = x, .w = scaled};
  int          error  = ceed->backend->vector_update(ceed, &update);

  update.operation = VECTOR_SCALE;
  if (!error) error = ceed->backend->vector_update(ceed, &update);
  if (!error) error = ceed->backend->vector_norm(ceed, CEED_NORM_2, scaled, count, norm);
  scratch_return(ceed, scaled);
  return error;
}

// A backend sums plain squares. If those overflow or vanish, a power of two brings them into range with no rounding.
static int norm_compute(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm) {
  const bool   is_double = sizeof(CeedScalar) > sizeof(float);
  const double smallest = is_double ? 0x1p-480 : 0x1p-45, boost = is_double ? 0x1p600 : 0x1p87;
  CeedScalar   largest;

  CeedCall(ceed->backend->vector_norm(ceed, type, x, count, norm));
  if (type != CEED_NORM_2 || !(*norm < smallest || isinf(*norm))) return CEED_ERROR_SUCCESS;
  CeedCall(ceed->backend->vector_norm(ceed, CEED_NORM_MAX, x, count, &largest));
  if (largest == 0 || isinf(largest)) return CEED_ERROR_SUCCESS;
  const CeedScalar scale = (CeedScalar)(largest < 1 ? boost : 1 / boost);

  CeedCall(norm_of_scaled(ceed, x, count, scale, norm));
  *norm /= scale;
  return CEED_ERROR_SUCCESS;
}

int CeedVectorNorm(CeedVector vec, CeedNormType type, CeedScalar *norm) {
  const CeedScalar *x;
  CeedScalar        result = 0;

  REQUIRE(vec, norm);
  Ceed ceed = vec->object.ceed;

  CeedCheck(type == CEED_NORM_1 || type == CEED_NORM_2 || type == CEED_NORM_MAX, ceed, CEED_ERROR_MINOR, "Invalid CeedNormType %d",
            (int)type);
  CeedCall(vector_lock(vec, vector_memory(vec), ACCESS_READ, &x));
  const int error = vec->length ? norm_compute(ceed, type, x, vec->length, &result) : CEED_ERROR_SUCCESS;

  CeedVectorRestoreArrayRead(vec, &x);
  if (!error) *norm = result;
  return error;
}
