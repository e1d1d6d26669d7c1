// The rules behind the default schedules. They go by an operator's sizes and the fitted numbers of its device.
#pragma once

#include "backends/gpu/fused/schedule/fit.h"
#include "backends/gpu/fused/schedule/schedule.h"

// What the rules go by. fit.h defines the kinds of operator.
typedef struct {
  const Request *request;
  const Sizes   *sizes;
  const Fit     *fit;
  int            subgroup, points;
  bool           is_light, is_heavy, is_rich, is_bare, is_small, is_short;
} Facts;

// rules.c
Facts    facts_gather(const Request *request, const Sizes *sizes);
int      slots_limit(const Facts *facts, int slots);
int      registers_round(const Fit *fit, int count);
Schedule schedule_tensor(const Facts *facts, Family family);

// rules-lines.c
Schedule schedule_lines(const Facts *facts);
bool     lines_are_fastest(const Facts *facts);

// rules-points.c
Schedule schedule_points(const Facts *facts);
Schedule schedule_slabs(const Facts *facts, const Schedule *points, int planes);

// rules-dense.c
Schedule schedule_elements(const Facts *facts);
Schedule schedule_tiles(const Facts *facts);
bool     elements_are_fastest(const Facts *facts);
