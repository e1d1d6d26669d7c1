// The default schedule of FAMILY_LINES, and where it is the fastest.
#include "backends/gpu/fused/schedule/rules.h"

// The slots that leave the fewest threads of a usual block idle. More slots win where they leave hardly more.
static int slots_to_fill(const Facts *facts, int lines) {
  const double hardly   = 0.05;
  int          best     = 1;
  double       best_use = 0;

  for (int slots = 1; slots * lines <= facts->fit->block_threads; slots++) {
    const double use = (double)slots * lines / ceil_multiple(slots * lines, facts->subgroup);

    if (use > best_use - hardly) best = slots;
    if (use > best_use) best_use = use;
  }
  return best;
}

// With no derivatives a thread has little to do, so it asks for its stored data at once, and takes several lines if they are short.
static void lines_suit_mass(const Facts *facts, Schedule *schedule) {
  const Sizes *sizes = facts->sizes;
  const Fit   *fit   = facts->fit;
  const int    side  = sizes->points_1d;
  // A scalar takes two registers, and those of a line a third of one more for their addresses.
  int need = fit->mass_base_registers + 7 * sizes->point_values * side / 3 + 2 * sizes->field_values;

  if (need > fit->mass_few_registers) need = CeedIntMax(need, fit->mass_many_registers);
  schedule->registers = registers_round(fit, CeedIntMax(need, fit->mass_side_registers * side));
  schedule->preload   = sizes->stored_values * side <= fit->mass_preload_values ? PRELOAD_FIRST : PRELOAD_NEVER;
  // One scalar is bound by the cache's requests, of which the scatter makes fewer in the order of the L-vector.
  schedule->sorts_nodes = sizes->dim == 3 && sizes->point_values == 1 && facts->points > fit->small_points;
  if (schedule->sorts_nodes && side < fit->mass_long_side) {
    const int for_two_lines = CeedIntMax(fit->mass_double_registers, fit->mass_double_side_registers * side);

    schedule->slots *= 2;
    schedule->registers = CeedIntMax(schedule->registers, registers_round(fit, for_two_lines));
  }
  if (!facts->is_small || sizes->field_values > fit->mass_small_field_values) return;
  schedule->slots     = CeedIntMax(schedule->slots, facts->subgroup);
  schedule->threads   = fit->block_threads;
  schedule->registers = sizes->num_comp > 1 ? fit->mass_many_registers : fit->mass_few_registers;
  if (schedule->sorts_nodes) schedule->registers = fit->mass_sorting_registers;
}

// With one gradient, memory is the limit, and the registers are best spent on having the stored data in flight from the start.
// Long lines that are also interpolated have none to spare for that.
static void lines_suit_light(const Facts *facts, Schedule *schedule) {
  const Fit *fit  = facts->fit;
  const int  side = facts->sizes->points_1d;

  if (side > fit->light_interpolated_side && !facts->sizes->is_collocated) {
    schedule->registers  = fit->light_registers;
    schedule->prefetches = facts->sizes->stored_values && facts->sizes->dim == 3;
  } else if (facts->sizes->stored_values * side <= fit->preload_values) {
    schedule->preload   = PRELOAD_FIRST;
    schedule->registers = side <= fit->preload_side ? fit->preload_registers : fit->long_preload_registers;
  }
}

static int lines_registers(const Facts *facts) {
  const Sizes *sizes  = facts->sizes;
  const Fit   *fit    = facts->fit;
  const int    side   = sizes->points_1d;
  const int    unheld = CeedIntMin(sizes->point_values, sizes->stored_values ? fit->unheld_stored_values : fit->unheld_values);
  const int    line   = 2 * CeedIntMax(sizes->held_values, unheld) * side + (side > fit->long_line_points ? fit->long_line_registers : 0);
  const int    count  = registers_round(fit, fit->line_base_registers + line + fit->field_registers * sizes->field_values);

  if (sizes->held_values == sizes->point_values) return count;
  return CeedIntMax(count, side > 3 ? fit->long_vertex_registers : fit->vertex_registers);
}

// With no stored data to wait for, a thread does well to take several lines: a plane of a small element, or else two.
static void lines_suit_bare(const Facts *facts, Schedule *schedule) {
  const bool is_single = facts->request->shape->is_single;

  if (facts->is_small && (is_single || facts->sizes->points_1d > 2)) {
    schedule->slots   = facts->subgroup;
    schedule->threads = facts->subgroup * facts->sizes->points_1d;
    schedule->preload = PRELOAD_NEVER;
  } else if (!facts->is_small && facts->is_light && !is_single) {
    schedule->slots *= 2;
  }
}

// The cap would be every register otherwise, which leaves too few blocks.
static void lines_suit_rich(const Facts *facts, Schedule *schedule) {
  schedule->registers  = facts->fit->rich_line_registers;
  schedule->prefetches = true;
  if (facts->sizes->stored_values * facts->sizes->points_1d <= facts->fit->rich_preload_values) schedule->preload = PRELOAD_FIRST;
}

Schedule schedule_lines(const Facts *facts) {
  const Sizes *sizes       = facts->sizes;
  const int    lines       = CeedIntPow(sizes->points_1d, sizes->dim - 1);
  const int    small_slots = ceil_multiple(CeedIntMax(1, facts->fit->small_block_lines / lines), facts->fit->small_block_slots);
  Schedule     schedule    = schedule_tensor(facts, FAMILY_LINES);

  schedule.slots     = slots_limit(facts, facts->is_small ? small_slots : slots_to_fill(facts, lines));
  schedule.threads   = ceil_multiple(schedule.slots * lines, facts->subgroup);
  schedule.registers = lines_registers(facts);
  if (!sizes->has_derivatives) lines_suit_mass(facts, &schedule);
  if (facts->is_light) lines_suit_light(facts, &schedule);
  if (facts->is_rich && sizes->points_1d == 2) lines_suit_rich(facts, &schedule);
  const bool is_crowded = schedule.registers >= facts->fit->crowded_registers;

  if (is_crowded && facts->is_small) {
    schedule.threads = CeedIntMin(schedule.threads, ceil_multiple(facts->fit->crowded_threads, facts->subgroup));
  }
  if (is_crowded && sizes->dim == 3 && !facts->is_small && facts->is_short && sizes->stored_values && !sizes->has_factors) {
    schedule.slots   = CeedIntMax(1, schedule.slots / 2);
    schedule.threads = ceil_multiple(schedule.slots * lines, facts->subgroup);
  }
  if (facts->is_bare && sizes->dim == 3) lines_suit_bare(facts, &schedule);
  if (!schedule.preload) schedule.prefetches |= facts->is_small || (sizes->has_derivatives && facts->is_short);
  schedule.slots = slots_limit(facts, schedule.slots);
  return schedule;
}

// The most values that a thread should hold in its line.
static int lines_value_limit(const Facts *facts) {
  const Sizes *sizes = facts->sizes;
  const Fit   *fit   = facts->fit;

  if (facts->is_rich && sizes->points_1d == 2) return fit->lines_rich_values;
  if (sizes->dim == 3 && !sizes->has_derivatives) return fit->lines_mass_values;
  if (sizes->dim < 3 || sizes->held_values < sizes->point_values) return fit->lines_mixed_values;
  if (sizes->num_comp > 1 || sizes->has_factors)
    return sizes->is_collocated ? fit->lines_collocated_vector_values : fit->lines_vector_values;
  return facts->is_light && !sizes->is_collocated ? fit->lines_light_values : fit->lines_scalar_values;
}

bool lines_are_fastest(const Facts *facts) {
  const Sizes *sizes = facts->sizes;

  if (!sizes->dim || sizes->field_values > facts->fit->lines_field_values) return false;
  if (CeedIntPow(sizes->points_1d, sizes->dim - 1) > facts->fit->lines_per_element) return false;
  if (sizes->has_factors && facts->is_small) return false;
  // A heavy QFunction leaves no registers for a line.
  if (facts->is_heavy && sizes->points_1d > 2) return false;
  return sizes->held_values * sizes->points_1d <= lines_value_limit(facts);
}
