// Keeps the threads of a stage off each other's banks of shared memory: by padding, and else by dealing out the lines.
#include "backends/gpu/fused/design/banks.h"

#include <math.h>
#include <string.h>

#include "backends/gpu/fused/design/items.h"

// Shared memory serves this many bytes at once, so it has a bank for each real in them. The first few threads stand for a stage.
enum { BANK_ROW_BYTES = 128, MAX_BANKS = BANK_ROW_BYTES / sizeof(float), SAMPLED_THREADS = 128, MAX_STAGES = 5 };

// The first threads of a stage, and how many accesses the whole stage makes.
typedef struct {
  int    banks;
  int    num_threads, indices[SAMPLED_THREADS][INDEX_COUNT];
  double accesses;
  Items  items;
  bool   is_free;  // any thread may take any item
} Sample;

typedef struct {
  int row, plane, slot, comp;
} Padding;

static int design_banks(const Design *design) { return BANK_ROW_BYTES / design->real_size; }

static void sample_take(const Design *design, Sample *sample, const Items *items, int accesses_per_item) {
  memset(sample, 0, sizeof *sample);
  sample->banks       = design_banks(design);
  sample->num_threads = CeedIntMin(items->total, SAMPLED_THREADS);
  sample->items       = *items;
  sample->accesses    = (double)items->total * accesses_per_item;
  for (int thread = 0; thread < sample->num_threads; thread++) {
    for (int i = 0, rest = thread; i < items->num_indices; rest /= items->counts[i++]) {
      sample->indices[thread][items->indices[i]] = rest % items->counts[i];
    }
  }
}

static int arrays_at_level(const GroupDesign *group, int level) {
  int count = 0;

  for (int row = 0; row < group->num_rows; row++) count += group_leads(group, level, row);
  return count;
}

static int samples_take(const Design *design, const GroupDesign *group, Sample samples[MAX_STAGES]) {
  const Items gather = items_of_gather(design, group), at_points = items_of_point_stage(design, group);
  int         count = 0;

  if (!group->gathers_lines && !group->order.sorted_slots && !group->block) sample_take(design, &samples[count++], &gather, 1);
  for (int level = 0; level < group->num_levels; level++) {
    const Items items = items_of_contraction(design, group, level);
    const int   loads = level == 0 && group->gathers_lines ? 0 : arrays_at_level(group, level) * group->nodes;

    sample_take(design, &samples[count++], &items,
                loads + arrays_at_level(group, level + 1) * group_points(group, group->directions[level]));
    samples[count - 1].is_free = level > 0 || !group->gathers_lines;
  }
  sample_take(design, &samples[count++], &at_points,
              group->num_comp * group->num_arrays * (group->num_levels < group->dim ? group->nodes : 1));
  return count;
}

static double cost_in_order(const Sample *sample, const SharedLayout *layout) {
  const int banks = sample->banks;
  unsigned  strides[INDEX_COUNT];
  int       passes = 0;

  for (int index = 0; index < INDEX_COUNT; index++) strides[index] = items_stride(layout, index);
  for (int first = 0; first < sample->num_threads; first += banks) {
    int hits[MAX_BANKS] = {0}, most = 0;

    for (int thread = first; thread < CeedIntMin(first + banks, sample->num_threads); thread++) {
      unsigned address = 0;

      for (int index = 0; index < INDEX_COUNT; index++) address += sample->indices[thread][index] * strides[index];
      most = CeedIntMax(most, ++hits[address & (banks - 1)]);
    }
    passes += most;
  }
  return sample->accesses * passes / sample->num_threads;
}

// The threads wait for the table, which costs as much as a conflict in every fourth access.
static double dealt_cost_of(const Sample *sample, int passes) { return 1.25 * sample->accesses / sample->items.total * passes; }

// Dealt out, the items of a bank go to different groups of threads, as far as there are any.
static double cost_dealt(const Sample *sample, const SharedLayout *layout) {
  const int    banks             = sample->banks;
  const Items *items             = &sample->items;
  const int    groups            = ceil_div(items->total, banks);
  int          counts[MAX_BANKS] = {1}, excess = 0;

  for (int i = 0; i < items->num_indices; i++) {
    const unsigned stride          = items_stride(layout, items->indices[i]);
    int            sums[MAX_BANKS] = {0};

    for (unsigned k = 0; k < (unsigned)items->counts[i]; k++) {
      for (int bank = 0; bank < banks; bank++) sums[(bank + k * stride) & (banks - 1)] += counts[bank];
    }
    memcpy(counts, sums, sizeof counts);
  }
  for (int bank = 0; bank < banks; bank++) excess += CeedIntMax(0, counts[bank] - groups);
  return dealt_cost_of(sample, groups + excess);
}

static double least_cost_dealt(const Sample *sample) {
  return sample->is_free ? dealt_cost_of(sample, ceil_div(sample->items.total, sample->banks)) : INFINITY;
}

// The cost with no conflict, which no layout gets below.
static double least_cost(const Sample *sample) {
  return fmin(sample->accesses * ceil_div(sample->num_threads, sample->banks) / sample->num_threads, least_cost_dealt(sample));
}

static double sample_cost(const Sample *sample, const SharedLayout *layout) {
  const double in_order = cost_in_order(sample, layout);

  return in_order <= least_cost_dealt(sample) ? in_order : fmin(cost_dealt(sample, layout), in_order);
}

static int item_address(const Items *items, const SharedLayout *layout, int item) {
  int address = 0;

  for (int i = 0; i < items->num_indices; item /= items->counts[i++])
    address += item % items->counts[i] * items_stride(layout, items->indices[i]);
  return address;
}

// Appends the items' addresses to the constants. Taken bank by bank, they go to the groups of threads in turn.
static size_t items_deal(Design *design, const Items *items, const SharedLayout *layout) {
  const int    banks = design_banks(design);
  const size_t start = design->constants.length / sizeof(CeedScalar);
  int         *table = (int *)text_extend(&design->constants, ceil_multiple(items->total, 2) * sizeof *table);
  int          place = 0;

  if (!table) return 0;
  table[ceil_multiple(items->total, 2) - 1] = 0;
  for (int bank = 0; bank < banks; bank++) {
    for (int item = 0; item < items->total; item++) {
      const int address = item_address(items, layout, item);

      if (address % banks != bank) continue;
      table[place] = address;
      place        = place + banks < items->total ? place + banks : place % banks + 1;
    }
  }
  return start + 1;
}

// A group that is laid out as an earlier one has the same tables.
static bool group_share_deals(const Design *design, GroupDesign *group) {
  for (const GroupDesign *other = design->groups; other < group; other++) {
    if (other->kind != GROUP_TENSOR || memcmp(&other->layout, &group->layout, sizeof group->layout) != 0) continue;
    memcpy(group->deals, other->deals, sizeof group->deals);
    return true;
  }
  return false;
}

void group_deal(Design *design, GroupDesign *group) {
  if (group_share_deals(design, group)) return;
  Sample    samples[MAX_STAGES];
  const int first = samples_take(design, group, samples) - 1 - group->num_levels;

  for (int level = 0; level < group->num_levels; level++) {
    const Sample *sample = &samples[first + level];

    if (sample_cost(sample, &group->layout) < cost_in_order(sample, &group->layout))
      group->deals[level] = items_deal(design, &sample->items, &group->layout);
  }
}

static int group_extent(const GroupDesign *group, int direction) {
  if (group->gathers_lines && direction == group->directions[0]) return group_points(group, direction);
  if (group->num_levels < group->dim && direction == group->directions[group->dim - 1]) return group_nodes(group, direction);
  return CeedIntMax(group_nodes(group, direction), group->points);
}

static SharedLayout layout_padded(const Design *design, const GroupDesign *group, Padding padding) {
  SharedLayout layout = {0};
  int          size   = 1;

  for (int direction = 0; direction < group->dim; direction++) {
    layout.direction[direction] = size + (direction == 1 ? padding.row : direction == 2 ? padding.plane : 0);
    size                        = layout.direction[direction] * group_extent(group, direction);
  }
  layout.slot  = size + padding.slot;
  layout.comp  = layout.slot * design->schedule.slots + padding.comp;
  layout.array = layout.comp * group->num_comp;
  return layout;
}

// Keeps `trial` if it is better. Memory counts as the square root of the conflicts, since it limits the blocks on a compute unit.
static void padding_try(const Design *design, const GroupDesign *group, const Sample *samples, int num_samples, Padding trial,
                        Padding *best, double *best_score) {
  const SharedLayout layout = layout_padded(design, group, trial);
  double             cost   = 0;

  // Most trials are given up early, since they would lose even if their other stages had no conflict.
  for (int i = 0; i < num_samples; i++) {
    double least = cost;

    for (int j = i; j < num_samples; j++) least += least_cost(&samples[j]);
    if (*best_score >= 0 && least * least * layout.array >= *best_score) return;
    cost += sample_cost(&samples[i], &layout);
  }
  const double score = cost * cost * layout.array;

  if (*best_score >= 0 && score >= *best_score) return;
  *best       = trial;
  *best_score = score;
}

SharedLayout layout_search(const Design *design, const GroupDesign *group) {
  const int banks = design_banks(design);
  Sample    samples[MAX_STAGES];
  const int num_samples = samples_take(design, group, samples);
  const int rows        = group->dim > 1 ? 2 : 1;
  const int planes      = group->dim > 2 ? banks / 2 + 1 : 1;
  const int slots       = design->schedule.slots > 1 ? banks : 1;
  Padding   best        = {0};
  double    best_score  = -1;

  // Components meet in a bank only in the gather, so they are padded apart from the rest: before it, and once more after.
  for (int round = 0; round < 2; round++) {
    const SharedLayout former = layout_padded(design, group, best);

    for (int i = 0; i < rows * planes * slots; i++) {
      Padding trial = {i % rows, i / rows % planes, i / rows / planes, 0};

      if (round) trial.comp = (banks + (former.comp - layout_padded(design, group, trial).comp) % banks) % banks;
      padding_try(design, group, samples, num_samples, trial, &best, &best_score);
    }
    if (group->num_comp == 1) break;
    for (int comp = 0; comp < banks; comp++) {
      padding_try(design, group, samples, num_samples, (Padding){best.row, best.plane, best.slot, comp}, &best, &best_score);
    }
  }
  return layout_padded(design, group, best);
}

bool group_has_own_deal(const Design *design, const GroupDesign *group, int level) {
  const GroupDesign *first = design->groups;

  while (first->deals[level] != group->deals[level]) first++;
  return group->deals[level] && first == group;
}
