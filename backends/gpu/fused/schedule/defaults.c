// Picks the family of an operator, and lists its default schedules with their last resorts.
#include "backends/gpu/fused/points/points.h"
#include "backends/gpu/fused/schedule/rules.h"

static Family family_fastest(const Facts *facts) {
  if (lines_are_fastest(facts)) return FAMILY_LINES;
  if (elements_are_fastest(facts)) return FAMILY_ELEMENTS;
  return facts->sizes->point_values <= facts->fit->tiles_point_values ? FAMILY_TILES : FAMILY_POINTS;
}

static void schedule_adapt(const Request *request, Schedule *schedule) {
  // A CPU's OpenCL compiler takes seconds over what only hides a GPU's latency.
  schedule->is_compact = !request->device->is_gpu;
  if (schedule->is_compact || request->task == TASK_MATRIX) schedule->preload = PRELOAD_NEVER;
  // One apply would not repay a node map, so the gather takes the offsets in their own order.
  if (request->only_stores) {
    schedule->gathers_lines          = false;
    schedule->is_gather_slot_fastest = false;
    schedule->sorts_nodes            = false;
  }
  if (request->task != TASK_MATRIX) return;
  // Neighbouring columns of a matrix are neighbours in memory, and read the same stored data.
  schedule->is_slot_fastest        = true;
  schedule->is_gather_slot_fastest = true;
  schedule->streams                = false;
  schedule->sorts_nodes            = false;
  schedule->prefetches_maps        = false;
}

Schedule schedule_of_family(const Request *request, const Sizes *sizes, Family family) {
  if (request->shape->is_at_points) {
    Schedule pieces[MAX_DEFAULT_SCHEDULES] = {0};

    pieces_default_schedules(request, pieces);
    pieces[0].family = family;
    return pieces[0];
  }
  const Facts facts    = facts_gather(request, sizes);
  Schedule    schedule = schedule_points(&facts);

  if (family == FAMILY_LINES && sizes->dim) schedule = schedule_lines(&facts);
  if (family == FAMILY_ELEMENTS) schedule = schedule_elements(&facts);
  if (family == FAMILY_TILES) schedule = schedule_tiles(&facts);
  schedule.family = family;
  schedule_adapt(request, &schedule);
  return schedule;
}

int schedules_default(const Request *request, const Sizes *sizes, Schedule schedules[MAX_DEFAULT_SCHEDULES]) {
  if (request->shape->is_at_points) return pieces_default_schedules(request, schedules);

  const Facts facts  = facts_gather(request, sizes);
  Schedule    points = schedule_of_family(request, sizes, FAMILY_POINTS);
  char        reason[REASON_SIZE];
  int         count = 0;

  schedules[0] = schedule_of_family(request, sizes, family_fastest(&facts));
  if (schedules[0].family != FAMILY_POINTS && schedule_is_legal(request, sizes, &schedules[0], reason)) count++;
  schedules[count++] = points;
  // The last resorts ask for ever less shared memory: one element, and then thinner and thinner slabs of one.
  points.slots       = 1;
  schedules[count++] = points;
  for (int planes = sizes_allow_slabs(sizes) ? sizes->points_1d : 1; planes > 1 && count < MAX_DEFAULT_SCHEDULES;) {
    planes             = ceil_div(planes, 2);
    schedules[count++] = schedule_slabs(&facts, &points, planes);
  }
  return count;
}

bool schedule_relax(const Request *request, int spilled_bytes, Schedule *schedule) {
  const Fit *fit    = fit_of(request->device);
  const int  needed = schedule->registers + (spilled_bytes - fit->harmless_spill_bytes) / (int)sizeof(uint32_t);
  // Each step costs a compilation, so none is small.
  const int more = registers_round(fit, CeedIntMax(needed, schedule->registers * 3 / 2));

  if (more <= schedule->registers) return false;
  schedule->registers = more;
  return true;
}
