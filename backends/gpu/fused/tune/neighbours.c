// The schedules that the tuner tries next to a given one.
#include "backends/gpu/fused/schedule/fit.h"
#include "backends/gpu/fused/tune/tune.h"

typedef struct {
  const Request *request;
  const Sizes   *sizes;
  Schedule      *items;
  int            count;
} Neighbours;

static void neighbours_add(Neighbours *near, const Schedule *schedule) {
  char reason[REASON_SIZE];

  if (near->count < MAX_NEIGHBOURS && schedule_is_legal(near->request, near->sizes, schedule, reason))
    near->items[near->count++] = *schedule;
}

// The slots and the threads are scaled by so many halves.
static void add_blocks(Neighbours *near, const Schedule *centre) {
  static const int halves[][2] = {{4, 4}, {1, 1}, {3, 3}, {2, 4}, {2, 3}, {2, 1}, {4, 2}, {1, 2}};
  // The threads of pieces are a multiple of the slots instead.
  const int subgroup = centre->family == FAMILY_PIECES ? 1 : fit_subgroup(near->request->device);

  for (size_t i = 0; i < sizeof halves / sizeof *halves; i++) {
    Schedule schedule = *centre;

    schedule.slots   = ceil_div(centre->slots * halves[i][0], 2);
    schedule.threads = ceil_multiple(ceil_div(centre->threads * halves[i][1], 2), subgroup);
    neighbours_add(near, &schedule);
  }
}

static void add_registers(Neighbours *near, const Schedule *centre) {
  const int *steps = fit_of(near->request->device)->register_steps;
  Schedule   fewer = *centre, more = *centre;

  for (int i = 0; i < FIT_REGISTER_STEPS; i++) {
    if (steps[i] < centre->registers) fewer.registers = steps[i];
    if (steps[i] > centre->registers && more.registers == centre->registers) more.registers = steps[i];
  }
  if (fewer.registers == centre->registers) fewer.registers = centre->registers * 3 / 4;
  neighbours_add(near, &fewer);
  neighbours_add(near, &more);
}

static void add_choices(Neighbours *near, const Schedule *centre) {
  for (int member = SCHEDULE_FIRST_CHOICE; member < SCHEDULE_MEMBERS; member++) {
    Schedule schedule = *centre;

    for (int value = 0; schedule_set(&schedule, member, value); value++) {
      if (value != schedule_get(centre, member) && schedule.is_compact == centre->is_compact) neighbours_add(near, &schedule);
    }
  }
}

int schedules_near(const Request *request, const Sizes *sizes, const Schedule *centre, Schedule near[MAX_NEIGHBOURS]) {
  Neighbours neighbours = {request, sizes, near, 0};

  for (Family family = 0; family < FAMILY_COUNT; family++) {
    const Schedule schedule = schedule_of_family(request, sizes, family);

    if (family != centre->family) neighbours_add(&neighbours, &schedule);
  }
  add_blocks(&neighbours, centre);
  add_registers(&neighbours, centre);
  add_choices(&neighbours, centre);
  return neighbours.count;
}
