// Vector operations on threads. They are bound by memory, so each thread runs the plain loop on its part.
#include "backends/cpu/cpu.h"
#include "backends/ref/ref.h"
#include "backends/resource.h"

typedef struct {
  Ceed                ceed;
  const VectorUpdate *update;
} UpdateJob;

typedef struct {
  Ceed              ceed;
  CeedNormType      type;
  const CeedScalar *x;
  CeedSize          count;
  CeedScalar        norms[RESOURCE_MAX_THREADS];
} NormJob;

static void part_update(void *handle, int part, int num_parts) {
  const UpdateJob *job    = handle;
  VectorUpdate     update = *job->update;
  const CeedSize   begin = part_begin(update.count, part, num_parts), shift = begin * update.step;
  update.count = part_begin(update.count, part + 1, num_parts) - begin;
  update.w += shift;
  if (update.x) update.x += shift;
  if (update.y) update.y += shift;
  ref_vector_update(job->ceed, &update);
}

int cpu_vector_update(Ceed ceed, const VectorUpdate *update) {
  parts_run(parts_count(ceed, update->count), part_update, &(UpdateJob){ceed, update});
  return CEED_ERROR_SUCCESS;
}

static void part_norm(void *handle, int part, int num_parts) {
  NormJob       *job   = handle;
  const CeedSize begin = part_begin(job->count, part, num_parts);
  ref_vector_norm(job->ceed, job->type, job->x + begin, part_begin(job->count, part + 1, num_parts) - begin, &job->norms[part]);
}

// Each of the three norms is that of the parts' norms.
int cpu_vector_norm(Ceed ceed, CeedNormType type, const CeedScalar *x, CeedSize count, CeedScalar *norm) {
  const int num_parts = parts_count(ceed, count);
  if (num_parts == 1) return ref_vector_norm(ceed, type, x, count, norm);
  NormJob job = {.ceed = ceed, .type = type, .x = x, .count = count};
  parts_run(num_parts, part_norm, &job);
  return ref_vector_norm(ceed, type, job.norms, num_parts, norm);
}
