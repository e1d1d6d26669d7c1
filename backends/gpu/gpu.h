// What the parts of the GPU backend share: a Ceed's device, and building and launching kernels on it.
#pragma once

#include "backends/gpu/runtime/runtime.h"
#include "interface/plan/plan.h"

const Capabilities *gpu_capabilities(Ceed ceed);

// A program to build. Its source is, in this order: the dialect, `library`, `kernels`, and then the Ceed's defines and the QFunction's
// file. So nothing of the user's reaches our text, whose macros and names at file scope all start with sf_ or SF_. Both texts may include
// embedded files.
typedef struct {
  const char   *library;
  CeedQFunction qf;  // or NULL. With one, `kernels` calls it as SF_QFUNCTION(context, 1, in, out)
  const char   *kernels;
} GpuProgram;

typedef struct GpuModule GpuModule;

// Gets a reference to the program's module from the device's cache, the disk or the compiler. If the source is missing or does not compile
// or load, `*module` is NULL, `failure` has the cause and the start of the log, and no error is raised. `*may_pass`, unless NULL, then
// tells that the machine is at fault and not the source, so the failure must not be remembered. Threads compile side by side.
int  gpu_module_get(Ceed ceed, const GpuProgram *program, GpuModule **module, char failure[REASON_SIZE], bool *may_pass);
void gpu_module_release(Ceed ceed, GpuModule *module);
// Builds the modules of programs that will soon be asked for, side by side. A failure shows only then. It touches nothing but the device.
void gpu_modules_preload(Ceed ceed, const GpuProgram *programs, int count);
// `usage` may be NULL.
int gpu_kernel_find(Ceed ceed, GpuModule *module, const char *name, RuntimeKernel **kernel, KernelUsage *usage);

int gpu_launch(Ceed ceed, RuntimeKernel *kernel, const Launch *launch);
int gpu_zero(Ceed ceed, void *pointer, size_t bytes);

// The KernelArgument for a variable.
#define GPU_VALUE(variable)   ((KernelArgument){&(variable), sizeof(variable), false})
#define GPU_POINTER(variable) ((KernelArgument){&(variable), sizeof(void *), true})

// The fused route, in fused/: the members of Backend with these names.
int  gpu_fuse(const Plan *plan, Task task, FusedRoute *answer);
int  gpu_tune(const Plan *plan, const Bindings *bindings, FusedRoute *answer);
int  gpu_run(void *route, const Plan *plan, const Bindings *bindings);
int  gpu_run_together(const RouteRun *runs, int count);
void gpu_unfuse(void *route, const Plan *plan);
