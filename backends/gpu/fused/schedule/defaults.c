// The rules that pick a default schedule, from an operator's sizes and the fitted numbers of its device.
#include "backends/gpu/fused/points/points.h"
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

static Facts facts_gather(const Request *request, const Sizes *sizes) {
  const Capabilities *device          = request->device;
  const Fit          *fit             = fit_of(device);
  const int           points          = request->shape->num_points;
  const bool          is_one_gradient = sizes->has_derivatives && sizes->num_comp == 1 && sizes->held_values <= fit->light_held_values;

  return (Facts){.request  = request,
                 .sizes    = sizes,
                 .fit      = fit,
                 .subgroup = fit_subgroup(device),
                 .points   = points,
                 .is_light = is_one_gradient && sizes->field_values <= fit->light_field_values,
                 .is_heavy = sizes->field_values > fit->heavy_field_values,
                 .is_small = points <= (sizes->has_derivatives ? fit->small_points : fit->small_mass_points),
                 .is_short = points <= fit->short_points,
                 .is_rich  = sizes->point_values > fit->rich_point_values,
                 .is_bare  = sizes->has_derivatives && !sizes->stored_values && (sizes->cell_values || request->shape->is_single)};
}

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

// No more slots than fit, with an eighth for padding, in as much shared memory as still leaves room for other blocks.
static int slots_limit(const Facts *facts, int slots) {
  const Sizes *sizes  = facts->sizes;
  const size_t values = (size_t)facts->points * sizes->point_values * 9 / 8 + (sizes->dim ? 1 : sizes->nodal_values + 1);
  const int    bytes  = CeedIntMin((int)facts->request->device->max_shared_bytes, facts->fit->block_shared_kb * 1024);

  return CeedIntMax(1, CeedIntMin(slots, (int)(bytes / sizeof(CeedScalar) / values)));
}

static int registers_round(const Fit *fit, int count) {
  int step = 0;

  while (step + 1 < FIT_REGISTER_STEPS && fit->register_steps[step] < count) step++;
  return fit->register_steps[step];
}

// What every tensor schedule shares. Where an element has few nodes, those of neighbouring elements lie closer than its own.
static Schedule schedule_tensor(const Facts *facts, Family family) {
  const Sizes *sizes = facts->sizes;
  // These have few subgroups in flight, and wait for memory without using all of its bandwidth.
  const bool hides_little = facts->is_short || sizes->field_values > facts->fit->plain_field_values || !sizes->stored_values;
  const bool waits        = sizes->has_derivatives && !facts->is_light && !sizes->has_factors && hides_little;

  return (Schedule){.family                 = family,
                    .first_direction        = 1,
                    .is_slot_fastest        = sizes->is_elem_fastest || (facts->is_small && !sizes->stored_values),
                    .is_gather_slot_fastest = facts->is_small && !sizes->has_factors,
                    .gathers_lines          = sizes->dim == 3,
                    .prefetches_maps        = waits,
                    .streams                = !facts->is_small,
                    .pools_entries          = sizes->num_comp > 1 || sizes->has_factors || !sizes->has_derivatives};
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
  schedule->sorts_nodes = sizes->dim == 3 && sizes->point_values == 1 && !facts->is_small;
  // Each block empties the first cache once, when it acquires the clearers' flags. So blocks are made fewer, or need that cache less.
  schedule->keeps_map = schedule->sorts_nodes && side >= fit->mass_keeping_side;
  if (schedule->sorts_nodes && !schedule->keeps_map) schedule->slots *= 2;
  if (!facts->is_small || sizes->field_values > fit->mass_small_field_values) return;
  schedule->slots     = CeedIntMax(schedule->slots, facts->subgroup);
  schedule->threads   = fit->block_threads;
  schedule->registers = sizes->num_comp > 1 ? fit->mass_many_registers : fit->mass_few_registers;
}

// With one gradient, memory is the limit, and the registers are best spent on having the stored data in flight from the start.
// Long lines that are also interpolated have none to spare for that.
static void lines_suit_light(const Facts *facts, Schedule *schedule) {
  const Fit *fit  = facts->fit;
  const int  side = facts->sizes->points_1d;

  if (side > fit->light_interpolated_side && !facts->sizes->is_collocated) {
    schedule->registers = fit->light_registers;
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

static Schedule schedule_lines(const Facts *facts) {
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
  if (facts->is_small && schedule.registers >= facts->fit->crowded_registers) {
    schedule.threads = CeedIntMin(schedule.threads, ceil_multiple(facts->fit->crowded_threads, facts->subgroup));
  }
  if (facts->is_bare && sizes->dim == 3) lines_suit_bare(facts, &schedule);
  if (!schedule.preload) schedule.prefetches = facts->is_small || (sizes->has_derivatives && facts->is_short);
  schedule.slots = slots_limit(facts, schedule.slots);
  return schedule;
}

// Preloading unrolls the loop over points, which a heavy QFunction cannot afford.
static void points_preload(const Facts *facts, Schedule *schedule) {
  const Fit *fit = facts->fit;
  const int  stored =
      (facts->sizes->stored_values + facts->sizes->cell_values) * ceil_div(schedule->slots * facts->points, schedule->threads);

  if (!stored || facts->is_heavy || facts->sizes->has_factors || facts->request->task != TASK_APPLY) return;
  if (facts->is_light && stored <= fit->preload_values) {
    schedule->preload   = PRELOAD_FIRST;
    schedule->registers = fit->long_preload_registers;
  } else if (stored <= fit->late_preload_values) {
    schedule->preload   = PRELOAD_LAST;
    schedule->registers = fit->late_preload_registers + 4 * stored / 3;
  }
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
  const int copies = facts->is_bare && facts->request->shape->is_single && sizes->num_comp > 1 && lines < block_lines ? 2 : 1;

  schedule->slots      = slots_limit(facts, facts->is_small ? CeedIntMax(slots, fit->small_block_slots) : copies * slots);
  schedule->threads    = ceil_multiple(threads, facts->subgroup);
  schedule->prefetches = facts->is_heavy && facts->is_short && facts->points > fit->small_points;
  // The blocks of a factored basis have more points than lines to share out.
  if (sizes->has_factors && !facts->is_short) schedule->threads *= 2;
  if (facts->is_rich && facts->is_heavy && sizes->dim == 3) points_suit_rich(facts, schedule);
  points_preload(facts, schedule);
}

static Schedule schedule_points(const Facts *facts) {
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

static Schedule schedule_slabs(const Facts *facts, const Schedule *points, int planes) {
  Schedule schedule = *points;

  schedule.slab_planes     = planes;
  schedule.first_direction = 2;
  schedule.preload         = PRELOAD_NEVER;
  schedule.threads         = CeedIntMin(points->threads, ceil_multiple(facts->fit->slab_threads, facts->subgroup));
  return schedule;
}

static Schedule schedule_elements(const Facts *facts) {
  const Fit *fit    = facts->fit;
  const int  values = (int)facts->sizes->nodal_values + facts->sizes->field_values;

  return (Schedule){.family                 = FAMILY_ELEMENTS,
                    .threads                = fit->block_threads,
                    .slots                  = fit->block_threads,
                    .registers              = registers_round(fit, fit->element_base_registers + 2 * values),
                    .is_slot_fastest        = true,
                    .is_gather_slot_fastest = true};
}

static Schedule schedule_tiles(const Facts *facts) {
  const Fit *fit       = facts->fit;
  const int  subgroups = facts->sizes->dense_entries > fit->tile_cached_entries ? fit->tile_subgroups : 1;
  const bool has_few   = facts->sizes->point_values <= fit->tile_few_values;

  return (Schedule){.family                 = FAMILY_TILES,
                    .threads                = subgroups * TILE_THREADS,
                    .slots                  = subgroups * TILE_ELEMS,
                    .is_gather_slot_fastest = facts->points <= fit->tile_small_points,
                    .registers              = has_few ? fit->tile_few_registers : fit->register_steps[FIT_REGISTER_STEPS - 1]};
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

static bool lines_are_fastest(const Facts *facts) {
  const Sizes *sizes = facts->sizes;

  if (!sizes->dim || sizes->field_values > facts->fit->lines_field_values) return false;
  if (CeedIntPow(sizes->points_1d, sizes->dim - 1) > facts->fit->lines_per_element) return false;
  if (sizes->has_factors && facts->is_small) return false;
  // A heavy QFunction leaves no registers for a line.
  if (facts->is_heavy && sizes->points_1d > 2) return false;
  return sizes->held_values * sizes->points_1d <= lines_value_limit(facts);
}

static bool elements_are_fastest(const Facts *facts) {
  const Sizes *sizes    = facts->sizes;
  const Fit   *fit      = facts->fit;
  const int    points   = facts->is_bare ? fit->elements_bare_points : fit->elements_points;
  const int    products = facts->is_bare ? fit->elements_bare_products : fit->elements_products;
  const bool   is_small = facts->points <= points && sizes->nodal_values <= fit->elements_nodal_values;

  return is_small && sizes->dense_products <= products && sizes->field_values <= fit->elements_field_values;
}

static Family family_fastest(const Facts *facts) {
  if (lines_are_fastest(facts)) return FAMILY_LINES;
  if (elements_are_fastest(facts)) return FAMILY_ELEMENTS;
  return facts->sizes->point_values <= facts->fit->tiles_point_values ? FAMILY_TILES : FAMILY_POINTS;
}

static void schedule_adapt(const Request *request, Schedule *schedule) {
  // A CPU's OpenCL compiler takes seconds over what only hides a GPU's latency.
  schedule->is_compact = !request->device->is_gpu;
  if (schedule->is_compact || request->task == TASK_MATRIX) schedule->preload = PRELOAD_NEVER;
  if (request->task != TASK_MATRIX) return;
  // Neighbouring columns of a matrix are neighbours in memory, and read the same stored data.
  schedule->is_slot_fastest        = true;
  schedule->is_gather_slot_fastest = true;
  schedule->streams                = false;
  schedule->sorts_nodes            = false;
  schedule->keeps_map              = false;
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
