// The default schedule of FAMILY_POINTS, whole and in slabs.
#include "backends/gpu/fused/schedule/rules.h"

// Preloading unrolls the loop over points, which a heavy QFunction cannot afford.
static void points_preload(const Facts *facts, Schedule *schedule) {
  const Fit *fit = facts->fit;
  const int  stored =
      (facts->sizes->stored_values + facts->sizes->cell_values) * ceil_div(schedule->slots * facts->points, schedule->threads);

  if (!stored || facts->is_heavy || facts->sizes->has_factors || facts->request->task != TASK_APPLY) return;
  if (facts->is_light && stored <= fit->preload_values) {
    const bool is_lean = facts->sizes->stored_values && facts->sizes->dim == 3 && facts->sizes->points_1d <= fit->preload_side;

    schedule->preload     = PRELOAD_FIRST;
    schedule->registers   = is_lean ? fit->preload_registers : fit->long_preload_registers;
    schedule->sorts_nodes = facts->sizes->stored_values && facts->sizes->dim == 3 && facts->sizes->points_1d >= fit->light_sorting_side;
  } else if (stored <= fit->late_preload_values) {
    schedule->preload   = PRELOAD_LAST;
    schedule->registers = fit->late_preload_registers + 4 * stored / 3;
    if (facts->is_small && facts->sizes->is_collocated) schedule->prefetches_maps = false;
    if (!facts->is_small && facts->is_short && !facts->sizes->is_collocated) schedule->prefetches_maps = false;
  }
  schedule->waits_late = schedule->preload != PRELOAD_NEVER;
}

// Its threads take so many registers that only small blocks leave room for several.
static void points_suit_rich(const Facts *facts, Schedule *schedule) {
  const Fit *fit = facts->fit;

  if (facts->is_small) {
    schedule->slots      = CeedIntMin(schedule->slots, fit->rich_small_slots);
    schedule->threads    = ceil_multiple(fit->rich_small_threads, facts->subgroup);
    schedule->registers  = fit->rich_small_registers;
    schedule->prefetches = true;
  } else if (!facts->is_short && schedule->threads <= fit->block_threads) {
    schedule->threads = ceil_multiple(schedule->threads / 2, facts->subgroup);
  }
}

// A thread for each line of each component keeps many subgroups in flight on few registers.
static void points_suit_tensors(const Facts *facts, Schedule *schedule) {
  const Sizes *sizes       = facts->sizes;
  const Fit   *fit         = facts->fit;
  const int    lines       = sizes->num_comp * facts->points / sizes->points_1d;
  const int    block_lines = facts->is_light && sizes->dim == 3 ? fit->light_block_lines : fit->block_threads;
  const int    slots       = CeedIntMax(1, block_lines / lines);
  const int    threads     = facts->is_small ? fit->small_threads : CeedIntMin(slots * lines, fit->max_threads);

  // Floats leave room for twice the elements, which fill the threads better where a stage has fewer lines than they.
  const bool has_room = facts->is_bare && facts->request->shape->is_single && lines < block_lines;
  // A short element with nothing to interpolate is over too soon.
  const bool is_brief = facts->is_short && sizes->is_collocated && sizes->stored_values && sizes->dim == 3 && !facts->is_heavy;
  const int  copies   = sizes->num_comp > 1 && (has_room || is_brief) ? 2 : 1;

  schedule->slots      = slots_limit(facts, facts->is_small ? CeedIntMax(slots, fit->small_block_slots) : copies * slots);
  schedule->threads    = ceil_multiple(threads, facts->subgroup);
  schedule->prefetches = facts->is_heavy && facts->is_short && facts->points > fit->small_points;
  // The blocks of a factored basis have more points than lines to share out.
  if (sizes->has_factors && !facts->is_short) schedule->threads *= 2;
  if (facts->is_rich && facts->is_heavy && sizes->dim == 3) points_suit_rich(facts, schedule);
  points_preload(facts, schedule);
}

Schedule schedule_points(const Facts *facts) {
  const Sizes *sizes    = facts->sizes;
  const Fit   *fit      = facts->fit;
  const bool   is_plain = sizes->field_values <= fit->plain_field_values;
  Schedule     schedule = schedule_tensor(facts, FAMILY_POINTS);

  schedule.registers     = registers_round(fit, is_plain ? fit->plain_registers : fit->field_registers * sizes->field_values);
  schedule.streams       = true;
  schedule.pools_entries = true;
  if (sizes->dim) {
    points_suit_tensors(facts, &schedule);
  } else {
    schedule.slots   = slots_limit(facts, CeedIntMax(sizes->has_dense ? fit->dense_min_slots : 1, fit->dense_block_points / facts->points));
    schedule.threads = fit->block_threads;
    schedule.is_slot_fastest        = sizes->is_elem_fastest;
    schedule.is_gather_slot_fastest = sizes->is_elem_fastest;
  }
  schedule.threads = CeedIntMin(schedule.threads, facts->request->device->max_block_threads);
  return schedule;
}

Schedule schedule_slabs(const Facts *facts, const Schedule *points, int planes) {
  Schedule schedule = *points;

  schedule.slab_planes     = planes;
  schedule.first_direction = 2;
  schedule.preload         = PRELOAD_NEVER;
  schedule.sorts_nodes     = false;
  schedule.threads         = CeedIntMin(points->threads, ceil_multiple(facts->fit->slab_threads, facts->subgroup));
  return schedule;
}
