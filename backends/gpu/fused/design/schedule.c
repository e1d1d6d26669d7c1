// The rules that pick a schedule. They were fitted to sweeps over the bake-off on an H100.
#include "backends/gpu/fused/design/schedule.h"

#include "backends/gpu/fused/design/profile.h"

enum { WARP = 32, MAX_REGISTERS = 255 };

// The slots that leave the fewest of about `target` threads idle, preferring more.
static int slots_to_fill(int items_per_slot, int target) {
  int    best     = 1;
  double best_use = 0;

  for (int slots = 1; slots * items_per_slot <= target; slots++) {
    const double use = (double)slots * items_per_slot / ceil_multiple(slots * items_per_slot, WARP);

    if (use > best_use - 0.05) best = slots;
    if (use > best_use) best_use = use;
  }
  return best;
}

// No more slots than fit, with some padding, in as much shared memory as still leaves room for other blocks.
static int slots_limit(const Request *request, const Profile *profile, int slots) {
  const size_t values = (size_t)request->shape->num_points * profile->point_values * 9 / 8 + (profile->dim ? 1 : profile->nodal_values + 1);
  const size_t most = request->capabilities->max_shared_bytes, room = most < (size_t)96 * 1024 ? most : (size_t)96 * 1024;

  return CeedIntMax(1, CeedIntMin(slots, (int)(room / sizeof(CeedScalar) / values)));
}

// Only the counts at which another block of 128 threads fits are worth keeping to.
static int registers_round(int count) {
  static const int steps[] = {64, 72, 80, 96, 128, 168};

  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    if (count <= steps[i]) return steps[i];
  }
  return MAX_REGISTERS;
}

static bool is_one_gradient(const Profile *profile) {
  return profile->has_derivatives && profile->num_comp == 1 && profile->held_values <= 4 && profile->field_values <= 16;
}

// What every tensor schedule shares. Where an element has few nodes, those of neighbouring elements lie closer than its own.
static Schedule schedule_tensor(const Request *request, const Profile *profile, Middle middle) {
  const bool is_small = request->shape->num_points <= (profile->has_derivatives ? 27 : 64);
  // These have few warps in flight, and wait for memory without using all of its bandwidth.
  const bool waits = profile->has_derivatives && !is_one_gradient(profile) &&
                     (request->shape->num_points <= 64 || !profile->stored_values || profile->field_values > 32);

  return (Schedule){.middle                 = middle,
                    .first_direction        = 1,
                    .is_slot_fastest        = profile->is_elem_fastest || (is_small && !profile->stored_values),
                    .is_gather_slot_fastest = is_small,
                    .gathers_lines          = profile->dim == 3,
                    .prefetches_maps        = waits,
                    .streams                = !is_small,
                    .pools_factors          = profile->num_comp > 1 || !profile->has_derivatives};
}

// With no derivatives a thread has little to do, so it asks for its stored data at once, and takes several lines if they are short.
static void schedule_values_only(const Profile *profile, Schedule *schedule) {
  const int side = profile->points_1d, need = 26 + 7 * profile->point_values * side / 3 + 2 * (profile->field_values - 7);

  schedule->preload   = profile->stored_values * side <= 16 ? PRELOAD_FIRST : PRELOAD_NEVER;
  schedule->registers = registers_round(CeedIntMax(need > 80 ? CeedIntMax(need, 128) : need, 8 * side));
  // One scalar is bound by the cache's requests, of which the scatter makes fewer in the order of the L-vector.
  schedule->sorts_transfers = profile->dim == 3 && profile->point_values == 1 && !schedule->is_gather_slot_fastest;
  if (!schedule->is_gather_slot_fastest || profile->field_values > 12) return;
  schedule->slots     = CeedIntMax(schedule->slots, WARP);
  schedule->threads   = 128;
  schedule->registers = profile->num_comp > 1 ? 128 : 80;
}

// With one gradient, memory is the limit, and the registers are best spent on having the stored data in flight from the start.
// Long lines that are also interpolated have none to spare for that.
static void schedule_one_gradient(const Profile *profile, Schedule *schedule) {
  const int side = profile->points_1d;

  if (side > 5 && !profile->is_collocated)
    schedule->registers = 128;
  else if (profile->stored_values * side <= 60)
    schedule->preload = PRELOAD_FIRST, schedule->registers = side <= 7 ? 128 : 168;
}

static Schedule schedule_lines(const Request *request, const Profile *profile) {
  const int side = profile->points_1d, lines = CeedIntPow(side, profile->dim - 1);
  const int values   = CeedIntMax(profile->held_values, CeedIntMin(profile->point_values, profile->stored_values ? 9 : 3));
  Schedule  schedule = schedule_tensor(request, profile, MIDDLE_LINES);

  schedule.slots     = schedule.is_gather_slot_fastest ? ceil_multiple(CeedIntMax(1, 64 / lines), 16) : slots_to_fill(lines, 128);
  schedule.slots     = slots_limit(request, profile, schedule.slots);
  schedule.threads   = ceil_multiple(schedule.slots * lines, WARP);
  schedule.registers = registers_round(12 + 2 * values * side + 3 * profile->field_values + (side > 4 ? 16 : 0));
  if (profile->held_values < profile->point_values) schedule.registers = CeedIntMax(schedule.registers, side > 3 ? 128 : 96);
  if (!profile->has_derivatives) schedule_values_only(profile, &schedule);
  if (is_one_gradient(profile)) schedule_one_gradient(profile, &schedule);
  schedule.prefetches =
      (schedule.is_gather_slot_fastest || (profile->has_derivatives && request->shape->num_points <= 64)) && !schedule.preload;
  schedule.slots = slots_limit(request, profile, schedule.slots);
  return schedule;
}

// A thread for each line of each component keeps many warps in flight on few registers.
static Schedule schedule_points(const Request *request, const Profile *profile) {
  const int points = request->shape->num_points, lines = profile->dim ? profile->num_comp * points / profile->points_1d : 0;
  Schedule  schedule = schedule_tensor(request, profile, MIDDLE_POINTS);

  schedule.slots         = lines ? CeedIntMax(1, (is_one_gradient(profile) && profile->dim == 3 ? 64 : 128) / lines)
                                 : CeedIntMax(profile->has_dense ? 16 : 1, 512 / points);
  schedule.threads       = lines ? CeedIntMin(ceil_multiple(schedule.slots * lines, WARP), 320) : 128;
  schedule.registers     = registers_round(profile->field_values <= 24 ? 64 : 3 * profile->field_values);
  schedule.streams       = true;
  schedule.pools_factors = true;
  if (!profile->dim)
    schedule.is_gather_slot_fastest = schedule.is_slot_fastest = profile->is_elem_fastest;
  else if (schedule.is_gather_slot_fastest)
    schedule.slots = CeedIntMax(schedule.slots, 16), schedule.threads = 160;
  schedule.slots = slots_limit(request, profile, schedule.slots);

  schedule.prefetches = profile->dim && profile->field_values > 32 && points > 27 && points <= 64;

  // Preloading unrolls the loop over points, which only a light QFunction can afford.
  const int stored = profile->stored_values * ceil_div(schedule.slots * points, schedule.threads);

  if (!profile->dim || !stored || profile->field_values > 24 || request->task != TASK_APPLY) return schedule;
  if (is_one_gradient(profile) && stored <= 60)
    schedule.preload = PRELOAD_FIRST, schedule.registers = 168;
  else if (stored <= 24)
    schedule.preload = PRELOAD_LAST, schedule.registers = 56 + 4 * stored / 3;
  return schedule;
}

static Schedule schedule_slabs(const Schedule *points, int planes) {
  Schedule schedule = *points;

  schedule.slab_planes     = planes;
  schedule.first_direction = 2;
  schedule.preload         = PRELOAD_NEVER;
  schedule.threads         = CeedIntMin(points->threads, 160);
  return schedule;
}

static Schedule schedule_elements(const Profile *profile) {
  return (Schedule){.middle                 = MIDDLE_ELEMENTS,
                    .threads                = 128,
                    .slots                  = 128,
                    .registers              = registers_round(40 + 2 * (int)profile->nodal_values + 2 * profile->field_values),
                    .is_slot_fastest        = true,
                    .is_gather_slot_fastest = true};
}

// Subgroups that share a block also share the tables in the cache, which matters once those are large.
static Schedule schedule_tiles(const Profile *profile) {
  const int subgroups = profile->dense_entries > 16384 ? 4 : 1;

  return (Schedule){.middle    = MIDDLE_TILES,
                    .threads   = subgroups * TILE_THREADS,
                    .slots     = subgroups * TILE_ELEMS,
                    .registers = profile->point_values <= 9 ? 168 : MAX_REGISTERS};
}

static bool lines_suit(const Profile *profile) {
  const int held = profile->held_values * profile->points_1d;

  if (!profile->dim || profile->field_values > 48 || CeedIntPow(profile->points_1d, profile->dim - 1) > 256) return false;
  // A QFunction of many values leaves no registers for a line.
  if (profile->field_values > 32 && profile->points_1d > 2) return false;
  if (profile->dim == 3 && !profile->has_derivatives) return held <= 27;
  if (profile->dim < 3 || profile->held_values < profile->point_values) return held <= 36;
  if (profile->num_comp > 1) return held <= (profile->is_collocated ? 18 : 36);
  return held <= (is_one_gradient(profile) && !profile->is_collocated ? 18 : 48);
}

static bool elements_suit(const Request *request, const Profile *profile) {
  return profile->has_dense && !profile->has_tensor && request->shape->num_points <= 8 && profile->nodal_values <= 24 &&
         profile->dense_products <= 500 && profile->field_values <= 48;
}

static bool tiles_suit(const Request *request, const Profile *profile) {
  return request->capabilities->has_matrix_unit && sizeof(CeedScalar) == sizeof(double) && profile->has_dense && !profile->has_tensor &&
         profile->point_values <= 24;
}

int schedules_list(const Request *request, Schedule schedules[MAX_SCHEDULES], char reason[REASON_SIZE]) {
  const int max_threads = request->capabilities->max_block_threads;
  Profile   profile;
  int       count = 0;

  if (!profile_take(request, &profile, reason)) return 0;
  if (lines_suit(&profile))
    schedules[count++] = schedule_lines(request, &profile);
  else if (elements_suit(request, &profile))
    schedules[count++] = schedule_elements(&profile);
  else if (tiles_suit(request, &profile))
    schedules[count++] = schedule_tiles(&profile);
  if (count && schedules[0].threads > max_threads) count = 0;
  schedules[count]         = schedule_points(request, &profile);
  schedules[count].threads = CeedIntMin(schedules[count].threads, max_threads);
  count++;
  // The last resorts ask for ever less shared memory: one element, and then thinner and thinner slabs of one.
  schedules[count]         = schedules[count - 1];
  schedules[count++].slots = 1;
  for (int planes = profile.points_1d; planes > 1 && profile.dim == 3 && !profile.mixes_nodes && count < MAX_SCHEDULES; count++) {
    planes           = ceil_div(planes, 2);
    schedules[count] = schedule_slabs(&schedules[count - 1], planes);
  }
  // A CPU's OpenCL compiler takes seconds over what only hides a GPU's latency.
  for (int i = 0; i < count && !request->capabilities->is_gpu; i++) schedules[i].preload = PRELOAD_NEVER, schedules[i].is_compact = true;
  // Neighbouring columns of a matrix are neighbours in memory, and read the same stored data.
  for (int i = 0; i < count && request->task == TASK_MATRIX; i++) {
    schedules[i].is_slot_fastest = schedules[i].is_gather_slot_fastest = true;
    schedules[i].preload                                               = PRELOAD_NEVER;
    schedules[i].streams = schedules[i].sorts_transfers = schedules[i].prefetches_maps = false;
  }
  return count;
}

bool schedule_relax(Schedule *schedule) {
  if (schedule->registers >= MAX_REGISTERS) return false;
  schedule->registers = registers_round(schedule->registers * 3 / 2);
  return true;
}
