// Chooses the schedule of a plan and builds its fused route. The folders follow the work: schedule/, design/, text/, maps/ and launch/.
#include <stdlib.h>

#include "backends/gpu/fused/tune/tune.h"

// The members that `text` leaves out are those of its family's default.
static int forced_build(const Plan *plan, const Request *request, const Sizes *sizes, const char *text, Kernel *kernel,
                        FusedRoute *answer) {
  Schedule schedules[MAX_DEFAULT_SCHEDULES];

  schedules_default(request, sizes, schedules);
  CeedCheck(schedule_parse(text, schedules, answer->reason), plan->ceed, CEED_ERROR_MINOR, "SUMFACT_SCHEDULE: %s", answer->reason);
  Schedule schedule = schedule_of_family(request, sizes, schedules[0].family);

  schedule_parse(text, &schedule, answer->reason);
  if (!schedule_is_legal(request, sizes, &schedule, answer->reason)) return CEED_ERROR_SUCCESS;
  return kernel_build(plan, request, &schedule, kernel, answer);
}

// Builds the kernel of the first that applies: the forced schedule, the tuned one, and the default.
static int kernel_choose(const Plan *plan, const Request *request, const Sizes *sizes, Kernel *kernel, Kernel *trial, FusedRoute *answer) {
  const char *forced = getenv("SUMFACT_SCHEDULE");
  // Another schedule may round otherwise, so a deterministic resource takes none that was measured.
  const bool may_tune = !plan->ceed->policy.is_deterministic && !request->only_stores && !variable_is("SUMFACT_TUNE", "0");
  Schedule   tuned    = {0};
  FusedRoute attempt  = {0};

  if (forced && *forced)
    CeedCall(forced_build(plan, request, sizes, forced, kernel, &attempt));
  else if (may_tune && record_load(plan, request, sizes, &tuned))
    CeedCall(kernel_build(plan, request, &tuned, kernel, &attempt));
  else
    answer->is_tuning_due = may_tune && variable_is("SUMFACT_TUNE", "1");
  if (kernel->function) return CEED_ERROR_SUCCESS;
  kernel_release(plan->ceed, kernel);
  CeedCall(kernel_build_default(plan, request, sizes, kernel, trial, answer));
  if (!kernel->function) return CEED_ERROR_SUCCESS;
  snprintf(answer->reason, REASON_SIZE, forced && *forced ? "SUMFACT_SCHEDULE does not apply: %.900s" : "%.0s", attempt.reason);
  return CEED_ERROR_SUCCESS;
}

int gpu_fuse(const Plan *plan, Task task, FusedRoute *answer) {
  Request request;
  Sizes   sizes;
  Kernel *kernels;  // the chosen one, and room to try another

  request_create(plan, task, &request);
  if (!sizes_measure(&request, &sizes, answer->reason)) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(plan->ceed, 2, &kernels));
  int error = kernel_choose(plan, &request, &sizes, &kernels[0], &kernels[1], answer);

  if (!error && kernels[0].function) {
    CeedDebug(plan->ceed, "Schedule of %s: %s", plan->qf->kernel_name, schedule_spell(&kernels[0].design.schedule).text);
    error = route_create(plan, &kernels[0], answer);
  }
  for (int i = 0; i < 2; i++) kernel_release(plan->ceed, &kernels[i]);
  free(kernels);
  return error;
}

int gpu_run(void *route, const Plan *plan, const Bindings *bindings) { return route_run(route, plan, bindings); }
