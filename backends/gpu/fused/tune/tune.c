// Walks from the default schedule to ever faster neighbours, for a few rounds.
#include "backends/gpu/fused/tune/tune.h"

#include <math.h>
#include <stdlib.h>

#include "backends/gpu/fused/tune/trial.h"

enum { MAX_ROUNDS = 3 };
// A schedule must take less than this share of another's time to count as faster, so that noise decides nothing.
static const double faster = 0.98;

typedef struct {
  Request        request;
  Sizes          sizes;
  Trial          trial;
  FusedRoute     best;  // with no route while the default is the best
  Schedule       best_schedule;
  double         best_seconds;
  const NodeMap *former_maps[PLAN_MAX];  // the newest of each restriction before the tuning
  int            num_tried;
  Schedule       tried[1 + MAX_ROUNDS * (MAX_NEIGHBOURS + 1)];
  Kernel         kernels[MAX_NEIGHBOURS];
} Tuner;

static void route_drop(const Plan *plan, FusedRoute *answer) {
  if (answer->route) gpu_unfuse(answer->route, plan);
  answer->route = NULL;
}

static bool route_has_map(const GpuRoute *route, const NodeMap *map) {
  for (int i = 0; route && i < route->num_groups; i++) {
    if (route->groups[i].map == map) return true;
  }
  return false;
}

// Frees the node maps that were made for the losers, each of which is as large as a restriction's offsets.
static void maps_trim(const Tuner *tuner, const Plan *plan, const GpuRoute *winner) {
  for (int i = 0; i < plan->shape.num_restrictions; i++) {
    for (const NodeMap *map = node_map_newest(plan->restrictions[i]), *next; map != tuner->former_maps[i]; map = next) {
      next = map->next;
      if (!route_has_map(winner, map)) node_map_destroy(plan->restrictions[i], map);
    }
  }
}

// Notes a schedule, unless it has been tried.
static bool tuner_note(Tuner *tuner, const Schedule *schedule) {
  for (int i = 0; i < tuner->num_tried; i++) {
    int member = 0;

    while (member < SCHEDULE_MEMBERS && schedule_get(schedule, member) == schedule_get(&tuner->tried[i], member)) member++;
    if (member == SCHEDULE_MEMBERS) return false;
  }
  tuner->tried[tuner->num_tried++] = *schedule;
  return true;
}

// A kernel that gives no route, or another result, takes for ever.
static int kernel_try(Tuner *tuner, Kernel *kernel, double *seconds) {
  const Plan *plan   = tuner->trial.plan;
  FusedRoute  answer = {0};
  bool        agrees = false;

  *seconds = INFINITY;
  if (kernel->function) CeedCall(route_create(plan, kernel, &answer));
  if (!answer.route) return CEED_ERROR_SUCCESS;
  int error = trial_check(&tuner->trial, answer.route, &agrees);

  if (!error && agrees) error = trial_time(&tuner->trial, answer.route, seconds);
  CeedDebug(plan->ceed, "Tuning: %.4f ms, %d registers, %d bytes spilled, with %s", 1e3 * *seconds, kernel->usage.registers,
            kernel->usage.spilled_bytes, schedule_spell(&kernel->design.schedule).text);
  if (!error && *seconds < tuner->best_seconds) {
    route_drop(plan, &tuner->best);
    tuner->best          = answer;
    tuner->best_schedule = kernel->design.schedule;
    tuner->best_seconds  = *seconds;
  } else {
    route_drop(plan, &answer);
  }
  return error;
}

// Compiles the new schedules side by side, and times them in turn.
static int schedules_try(Tuner *tuner, const Schedule *schedules, int count, double *seconds) {
  const Plan *plan                   = tuner->trial.plan;
  int         errors[MAX_NEIGHBOURS] = {0}, error = CEED_ERROR_SUCCESS;
  bool        is_new[MAX_NEIGHBOURS];

  for (int i = 0; i < count; i++) is_new[i] = tuner_note(tuner, &schedules[i]);
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#endif
  for (int i = 0; i < count; i++) {
    if (is_new[i]) errors[i] = kernel_build(plan, &tuner->request, &schedules[i], &tuner->kernels[i], &(FusedRoute){0});
  }
  for (int i = 0; i < count; i++) {
    if (!error) error = errors[i] ? errors[i] : kernel_try(tuner, &tuner->kernels[i], &seconds[i]);
    kernel_release(plan->ceed, &tuner->kernels[i]);
  }
  return error;
}

// Gives `joined` the members in which `step` left the centre, unless `joined` has left it there too.
static void steps_join(const Schedule *centre, const Schedule *step, Schedule *joined) {
  for (int member = 0; member < SCHEDULE_MEMBERS; member++) {
    if (schedule_get(joined, member) == schedule_get(centre, member)) schedule_set(joined, member, schedule_get(step, member));
  }
}

// Tries each step from the best schedule, and then all the steps that gained at once.
static int round_run(Tuner *tuner) {
  const Schedule centre = tuner->best_schedule;
  const double   limit  = faster * tuner->best_seconds;
  Schedule       near[MAX_NEIGHBOURS];
  double         seconds[MAX_NEIGHBOURS];
  const int      count = schedules_near(&tuner->request, &tuner->sizes, &centre, near);
  char           reason[REASON_SIZE];

  CeedCall(schedules_try(tuner, near, count, seconds));
  Schedule joined = tuner->best_schedule;

  for (int i = 0; i < count && joined.family == centre.family; i++) {
    if (seconds[i] < limit && near[i].family == centre.family) steps_join(&centre, &near[i], &joined);
  }
  return schedule_is_legal(&tuner->request, &tuner->sizes, &joined, reason) ? schedules_try(tuner, &joined, 1, seconds)
                                                                            : CEED_ERROR_SUCCESS;
}

// The least of many times flatters, so the winner meets the default once more.
static int winner_confirm(Tuner *tuner, FusedRoute *answer) {
  const Plan *plan = tuner->trial.plan;
  double      before, after;

  if (!tuner->best.route) return CEED_ERROR_SUCCESS;
  CeedCall(trial_time(&tuner->trial, answer->route, &before));
  CeedCall(trial_time(&tuner->trial, tuner->best.route, &after));
  if (after >= faster * before) return CEED_ERROR_SUCCESS;
  route_drop(plan, answer);
  *answer           = tuner->best;
  tuner->best.route = NULL;
  CeedDebug(plan->ceed, "Tuned from %.4f to %.4f ms with %s", 1e3 * before, 1e3 * after, schedule_spell(&tuner->best_schedule).text);
  return CEED_ERROR_SUCCESS;
}

static int tuner_run(Tuner *tuner, const Plan *plan, const Bindings *bindings, FusedRoute *answer) {
  const GpuRoute *route = answer->route;

  CeedCall(trial_open(&tuner->trial, plan, bindings, route));
  if (!tuner->trial.can_check) return CEED_ERROR_SUCCESS;
  answer->is_tuning_due = false;
  tuner->best_schedule  = route->schedule;
  tuner_note(tuner, &route->schedule);
  CeedCall(trial_time(&tuner->trial, route, &tuner->best_seconds));
  CeedDebug(plan->ceed, "Tuning: %.4f ms with the default, %s", 1e3 * tuner->best_seconds, schedule_spell(&route->schedule).text);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    const double limit = faster * tuner->best_seconds;

    CeedCall(round_run(tuner));
    if (tuner->best_seconds >= limit) break;
  }
  CeedCall(winner_confirm(tuner, answer));
  record_store(plan, &tuner->request, &tuner->sizes, &((const GpuRoute *)answer->route)->schedule);
  return CEED_ERROR_SUCCESS;
}

// Replaces the route in `answer` if it finds a faster one, and stores the record. It writes none of the arrays of `bindings`.
// While the default's result is all zeros or not finite, no other can be checked against it, and the tuning stays due.
int gpu_tune(const Plan *plan, const Bindings *bindings, FusedRoute *answer) {
  const GpuRoute *route = answer->route;
  Tuner          *tuner;

  if (ceed_is_captured(plan->ceed)) return CEED_ERROR_SUCCESS;
  // Small parts share a launch only while they have the same kernel, which is worth more than any schedule.
  if (bindings->is_part && route->merging.capacity) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(plan->ceed, 1, &tuner));
  request_create(plan, route->task, &tuner->request);
  // The sizes are within the limits, since the plan has a route.
  sizes_measure(&tuner->request, &tuner->sizes, answer->reason);
  for (int i = 0; i < plan->shape.num_restrictions; i++) tuner->former_maps[i] = node_map_newest(plan->restrictions[i]);
  const int error = tuner_run(tuner, plan, bindings, answer);

  route_drop(plan, &tuner->best);
  maps_trim(tuner, plan, answer->route);
  trial_close(&tuner->trial);
  free(tuner);
  return error;
}
