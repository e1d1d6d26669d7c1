// Builds and launches merged kernels.
#include <string.h>

#include "backends/gpu/fused/launch/route.h"
#include "backends/gpu/fused/text/writer.h"
#include "interface/plan/deferred.h"

// Every runtime promises a kernel PORTABLE_BYTES of arguments, and ours take up to 8 each.
enum { PORTABLE_BYTES = 1024, ARGUMENT_BYTES = 8, MAX_MERGED_ARGUMENTS = 256, MAX_PARTS = 16 };
// With more threads than this for each compute unit, a part takes longer than its launch.
enum { MAX_UNIT_THREADS = 4096 };

// No merged part overwrites or clears, so the arguments that concern this are passed once.
static bool argument_is_common(Argument argument) {
  return argument.kind == ARGUMENT_OVERWRITE || (argument.kind >= ARGUMENT_PAGES && argument.kind < ARGUMENT_INPUT);
}

// Each part also has the number of its first block.
static int capacity_find(const KernelText *text, const Capabilities *device) {
  const int room       = CeedIntMin(MAX_MERGED_ARGUMENTS, CeedIntMax(PORTABLE_BYTES, device->max_argument_bytes) / ARGUMENT_BYTES);
  int       num_common = 0;

  for (int i = 0; i < text->num_arguments; i++) num_common += argument_is_common(text->arguments[i]);
  return CeedIntMin(MAX_PARTS, (room - num_common) / (text->num_arguments - num_common + 1));
}

void merging_prepare(Kernel *kernel, size_t num_blocks, Merging *merging) {
  const Design  *design  = &kernel->design;
  const Request *request = design->request;

  if (request->task != TASK_APPLY || request->is_ordered || request->shape->is_at_points) return;
  if (num_blocks * design->schedule.threads > (size_t)request->device->compute_units * MAX_UNIT_THREADS) return;
  // Parts run at the same time, so they must add atomically.
  for (const GroupDesign *group = design->groups; group < design->groups + design->num_groups; group++) {
    if (group->is_output && group->addressing != ADDRESS_OFFSETS) return;
  }
  *merging             = (Merging){kernel->text.library, kernel->text.kernels, .capacity = capacity_find(&kernel->text, request->device)};
  kernel->text.library = kernel->text.kernels = (Text){0};
}

void merging_release(Ceed ceed, Merging *merging) {
  text_release(&merging->library);
  text_release(&merging->kernels);
  gpu_module_release(ceed, merging->module);
}

// Declares a variable with the value of the block's part.
static void choice_print(const char *declaration, int capacity, Text *text) {
  const char *name = strrchr(declaration, ' ') + 1;

  text_printf(text, "  %s =", declaration);
  for (int part = capacity - 1; part > 0; part--) text_printf(text, " sf_grid_block >= sf_part_start_%d ? %s_%d :", part, name, part);
  text_printf(text, " %s_0;\n", name);
}

// Copies the route's kernel, with other parameters and a start that picks among them.
static void merged_print(const GpuRoute *route, Text *text) {
  const char *own        = route->merging.kernels.data;
  const char *parameters = strstr(own, "sf_fused(") + strlen("sf_fused(");
  const int   capacity   = route->merging.capacity;

  text_append(text, own, parameters - own);
  for (int part = 0; part < capacity; part++) {
    text_printf(text, "%s\n    int sf_part_start_%d", part ? "," : "", part);
    for (const Argument *argument = route->arguments; argument < route->arguments + route->num_arguments; argument++) {
      if (!argument_is_common(*argument))
        text_printf(text, ", %s_%d", argument_declaration(*argument).text, part);
      else if (!part)
        text_printf(text, ", %s", argument_declaration(*argument).text);
    }
  }
  text_printf(text, ")\n{\n  // Several parts of a composite share this launch. The block takes the arguments of its own.\n");
  text_printf(text, "  const int sf_grid_block = sf_block();\n");
  choice_print("const int sf_part_start", capacity, text);
  for (const Argument *argument = route->arguments; argument < route->arguments + route->num_arguments; argument++) {
    if (!argument_is_common(*argument)) choice_print(argument_declaration(*argument).text, capacity, text);
  }
  text_printf(text, "#define sf_block() (sf_grid_block - sf_part_start)\n%s\n#undef sf_block\n", strchr(parameters, '{') + 1);
}

// It is tried once. Without it the parts run one by one.
static void merged_build(const Plan *plan, GpuRoute *route) {
  Merging *merging = &route->merging;
  Text     text    = {0};
  char     failure[REASON_SIZE];

  if (!merging->kernels.data || plan->ceed->backend->is_captured(plan->ceed)) return;
  const bool was_muted = errors_mute(true);

  merged_print(route, &text);
  if (!text.has_failed)
    gpu_module_get(plan->ceed, &(GpuProgram){merging->library.data, plan->qf, text.data}, &merging->module, failure, NULL);
  if (merging->module) gpu_kernel_find(plan->ceed, merging->module, "sf_fused", &merging->function, NULL);
  errors_mute(was_muted);
  text_release(&text);
  text_release(&merging->library);
  text_release(&merging->kernels);
}

// Spare parts repeat the last, and start past the end of the grid.
static int merged_launch(const RouteRun *const *runs, int count, const GpuRoute *first) {
  const int      capacity = first->merging.capacity;
  KernelArgument arguments[MAX_MERGED_ARGUMENTS];
  int            starts[MAX_PARTS];
  Launch         launch = first->launch;

  launch.num_blocks    = 0;
  launch.arguments     = arguments;
  launch.num_arguments = 0;
  for (int part = 0; part < capacity; part++) {
    const RouteRun *run   = runs[CeedIntMin(part, count - 1)];
    const GpuRoute *route = run->route;

    starts[part]                      = (int)launch.num_blocks;
    arguments[launch.num_arguments++] = GPU_VALUE(starts[part]);
    if (part < count) launch.num_blocks += route->launch.num_blocks;
    for (const Argument *argument = route->arguments; argument < route->arguments + route->num_arguments; argument++) {
      if (part && argument_is_common(*argument)) continue;
      route_bind_adding(route, &run->bindings, *argument, &arguments[launch.num_arguments++]);
    }
  }
  return gpu_launch(runs[0]->plan->ceed, first->merging.function, &launch);
}

static bool runs_can_merge(const RouteRun *a, const RouteRun *b) {
  const GpuRoute *first = a->route, *second = b->route;

  return second->merging.capacity && first->module == second->module && first->launch.shared_bytes == second->launch.shared_bytes;
}

int gpu_run_together(const RouteRun *runs, int count) {
  bool is_taken[MAX_DEFERRED] = {false};

  for (int i = 0; i < count; i++) {
    if (is_taken[i]) continue;
    GpuRoute       *route            = runs[i].route;
    const RouteRun *parts[MAX_PARTS] = {&runs[i]};
    const int       capacity         = route->merging.capacity;
    int             num_parts        = 1;

    for (int j = i + 1; j < count && num_parts < capacity; j++) {
      if (!is_taken[j] && runs_can_merge(&runs[i], &runs[j])) parts[num_parts++] = &runs[j];
    }
    if (num_parts > 1) merged_build(runs[i].plan, route);
    if (num_parts == 1 || !route->merging.function) {
      CeedCall(gpu_run(route, runs[i].plan, &runs[i].bindings));
      continue;
    }
    for (int part = 0; part < num_parts; part++) is_taken[parts[part] - runs] = true;
    CeedCall(merged_launch(parts, num_parts, route));
  }
  return CEED_ERROR_SUCCESS;
}
