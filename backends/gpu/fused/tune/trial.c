// The scratch arrays of a trial, and its comparison and clock.
#include "backends/gpu/fused/tune/trial.h"

#include <float.h>
#include <math.h>
#include <time.h>

#include "interface/solver/arrays.h"

// A time is the least of a few batches, each so long that the wait at its end hardly counts.
enum { BATCHES = 3, MAX_BATCH_RUNS = 200 };
static const double batch_seconds = 2e-3;

// Schedules differ in the order of their sums. This leaves half the digits for that.
static CeedScalar agreement(const Plan *plan) { return sqrt(plan->shape.is_single ? FLT_EPSILON : CEED_EPSILON); }

static size_t target_bytes(const Plan *plan, const Target *target) { return target->length * real_size(plan->shape.is_single); }

// The largest magnitude; for floats, the sum of the magnitudes.
static int target_measure(const Plan *plan, const Target *target, CeedScalar *size) {
  if (!plan->shape.is_single) return plan->ceed->backend->vector_norm(plan->ceed, CEED_NORM_MAX, target->values, target->length, size);
  return formula_sum(plan->ceed, (Formula){FORMULA_magnitude, true, target->length, .arrays = {target->values}}, size);
}

static int target_subtract(const Plan *plan, const Target *target, const CeedScalar *values) {
  const VectorUpdate difference = {VECTOR_AXPBY, target->length, 1, .alpha = 1, .beta = -1, .x = values, .w = target->values};

  if (!plan->shape.is_single) return plan->ceed->backend->vector_update(plan->ceed, &difference);
  return formula_combine(plan->ceed, true, target->length, target->values, 1, values, -1, target->values);
}

static double clock_seconds(void) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Each run starts from the operator's own context, which the QFunction may write.
static int trial_run_afresh(const Trial *trial, const GpuRoute *route) {
  const Plan *plan     = trial->plan;
  Bindings    bindings = trial->bindings;

  if (bindings.context)
    CeedCall(memory_copy(plan->ceed, bindings.context, CEED_MEM_DEVICE, trial->context, CEED_MEM_DEVICE, plan->shape.context_size));
  for (int i = 0; i < CEED_FIELD_MAX; i++) bindings.out[i].overwrite = true;
  return route_run(route, plan, &bindings);
}

static int outputs_keep(Trial *trial) {
  const Ceed ceed = trial->plan->ceed;
  CeedScalar sum  = 0;

  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    const Target *target = &trial->bindings.out[i];
    const size_t  bytes  = target_bytes(trial->plan, target);

    if (!target->values) continue;
    CeedCall(memory_allocate(ceed, CEED_MEM_DEVICE, bytes, &trial->expected[i]));
    CeedCall(memory_copy(ceed, trial->expected[i], CEED_MEM_DEVICE, target->values, CEED_MEM_DEVICE, bytes));
    CeedCall(target_measure(trial->plan, target, &trial->largest[i]));
    sum += trial->largest[i];
  }
  trial->can_check = sum > 0 && isfinite(sum);
  return CEED_ERROR_SUCCESS;
}

int trial_open(Trial *trial, const Plan *plan, const Bindings *bindings, const GpuRoute *route) {
  *trial                  = (Trial){.plan = plan, .context = bindings->context, .bindings = *bindings};
  trial->bindings.context = NULL;
  for (int i = 0; i < CEED_FIELD_MAX; i++) trial->bindings.out[i].values = NULL;
  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    Target *target = &trial->bindings.out[i];

    if (target->length) CeedCall(memory_allocate(plan->ceed, CEED_MEM_DEVICE, target_bytes(plan, target), &target->values));
  }
  if (trial->context) CeedCall(memory_allocate(plan->ceed, CEED_MEM_DEVICE, plan->shape.context_size, &trial->bindings.context));
  CeedCall(trial_run_afresh(trial, route));
  return outputs_keep(trial);
}

void trial_close(Trial *trial) {
  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    memory_release(trial->plan->ceed, CEED_MEM_DEVICE, trial->bindings.out[i].values);
    memory_release(trial->plan->ceed, CEED_MEM_DEVICE, trial->expected[i]);
  }
  memory_release(trial->plan->ceed, CEED_MEM_DEVICE, trial->bindings.context);
}

int trial_check(Trial *trial, const GpuRoute *route, bool *agrees) {
  CeedCall(trial_run_afresh(trial, route));
  *agrees = true;
  for (int i = 0; i < CEED_FIELD_MAX; i++) {
    const Target *target = &trial->bindings.out[i];

    CeedScalar error;

    if (!target->values) continue;
    CeedCall(target_subtract(trial->plan, target, trial->expected[i]));
    CeedCall(target_measure(trial->plan, target, &error));
    *agrees &= error <= agreement(trial->plan) * trial->largest[i];
  }
  return CEED_ERROR_SUCCESS;
}

static int batch_time(const Trial *trial, const GpuRoute *route, int runs, double *seconds) {
  const Ceed ceed = trial->plan->ceed;

  CeedCall(ceed->backend->wait(ceed));
  const double start = clock_seconds();

  for (int i = 0; i < runs; i++) CeedCall(route_run(route, trial->plan, &trial->bindings));
  CeedCall(ceed->backend->wait(ceed));
  *seconds = (clock_seconds() - start) / runs;
  return CEED_ERROR_SUCCESS;
}

int trial_time(Trial *trial, const GpuRoute *route, double *seconds) {
  CeedCall(batch_time(trial, route, 1, seconds));
  const int runs = (int)fmin(MAX_BATCH_RUNS, ceil(batch_seconds / *seconds));

  for (int batch = 0; batch < BATCHES; batch++) {
    double time;

    CeedCall(batch_time(trial, route, runs, &time));
    *seconds = fmin(*seconds, time);
  }
  return CEED_ERROR_SUCCESS;
}
