// Designs, prints and compiles the kernel of a schedule, and works through the default schedules until one serves.
#include "backends/gpu/fused/build.h"

#include <string.h>

#include "backends/gpu/fused/schedule/fit.h"

// Compilers hand out registers this many at a time.
enum { REGISTER_GRAIN = 8 };

void kernel_release(Ceed ceed, Kernel *kernel) {
  gpu_module_release(ceed, kernel->module);
  design_release(&kernel->design);
  kernel_text_release(&kernel->text);
  memset(kernel, 0, sizeof *kernel);
}

int kernel_build(const Plan *plan, const Request *request, const Schedule *schedule, Kernel *kernel, FusedRoute *answer) {
  const Ceed ceed = plan->ceed;

  if (!design_create(request, schedule, &kernel->design, answer->reason)) {
    CeedCheck(!kernel->design.has_failed, ceed, CEED_ERROR_MAJOR, "No memory for the tables of a fused kernel");
    return CEED_ERROR_SUCCESS;
  }
  CeedCheck(kernel_text_print(&kernel->design, &kernel->text), ceed, CEED_ERROR_MAJOR, "No memory for the source of a fused kernel");
  const GpuProgram program = {kernel->text.library.data, plan->qf, kernel->text.kernels.data};

  CeedCall(gpu_module_get(ceed, &program, &kernel->module, answer->reason, &answer->may_pass));
  if (kernel->module) return gpu_kernel_find(ceed, kernel->module, "sf_fused", &kernel->function, &kernel->usage);
  CeedCheck(!ceed->jit_must_succeed || plan->qf->user_kernel, ceed, CEED_ERROR_BACKEND, "%s", answer->reason);
  return CEED_ERROR_SUCCESS;
}

// A schedule that spills is given more registers before the next is tried.
int kernel_build_default(const Plan *plan, const Request *request, const Sizes *sizes, Kernel *best, Kernel *trial, FusedRoute *answer) {
  const Fit *fit = fit_of(request->device);
  Schedule   schedules[MAX_DEFAULT_SCHEDULES];
  const int  count = schedules_default(request, sizes, schedules);

  for (Schedule *schedule = schedules; schedule < schedules + count;) {
    kernel_release(plan->ceed, trial);
    CeedCall(kernel_build(plan, request, schedule, trial, answer));
    if (!trial->function) {
      // Text that does not compile has the QFunction in it, under any schedule.
      if (trial->text.kernels.length) break;
      schedule++;
      continue;
    }
    const KernelUsage usage = trial->usage;

    // If more registers do not help much, or some are left over, it is the QFunction's own arrays that lie in memory.
    if (best->function && 3 * usage.spilled_bytes >= 2 * best->usage.spilled_bytes) break;
    kernel_release(plan->ceed, best);
    *best = *trial;
    memset(trial, 0, sizeof *trial);
    if (usage.registers + REGISTER_GRAIN < schedule->registers || usage.spilled_bytes <= fit->harmless_spill_bytes) break;
    if (schedule_relax(request, usage.spilled_bytes, schedule)) continue;
    if (usage.spilled_bytes <= fit->tolerated_spill_bytes) break;
    schedule++;
  }
  return CEED_ERROR_SUCCESS;
}
