// Keeps the threads of a stage off each other's banks of shared memory: by padding, and else by dealing out the lines.
#include "backends/gpu/fused/design/banks.h"

#include <math.h>
#include <string.h>

#include "backends/gpu/fused/design/items.h"

// Banks in units of a scalar: this many threads are served at once. The first few such groups stand for a stage.
enum { BANKS = 128 / sizeof(CeedScalar), SAMPLED_THREADS = 128, MAX_STAGES = 5 };

// The first threads of a stage, and how many accesses the whole stage makes.
typedef struct {
  int    num_threads, indices[SAMPLED_THREADS][INDEX_COUNT];
  double accesses;
  Items  items;
  bool   is_free;  // any thread may take any item
} Sample;

typedef struct {
  int row, plane, slot, comp;
} Padding;

static void sample_take(Sample *sample, const Items *items, int accesses_per_item) {
  memset(sample, 0, sizeof *sample);
  sample->num_threads = CeedIntMin(items->total, SAMPLED_THREADS);
  sample->items       = *items;
  sample->accesses    = (double)items->total * accesses_per_item;
  for (int thread = 0; thread < sample->num_threads; thread++) {
    for (int i = 0, rest = thread; i < items->num_indices; rest /= items->counts[i++]) {
      sample->indices[thread][items->indices[i]] = rest % items->counts[i];
    }
  }
}

static int arrays_at_level(const Flow *flow, int level) {
  int count = 0;

  for (int row = 0; row < flow->num_rows; row++) count += flow_leads(flow, level, row);
  return count;
}

static int samples_take(const Design *design, const Flow *flow, Sample samples[MAX_STAGES]) {
  const Items gather = items_of_gather(design, flow), middle = items_of_middle(design, flow);
  int         count = 0;

  if (!flow->gathers_lines && !flow->order.sorted_slots) sample_take(&samples[count++], &gather, 1);
  for (int level = 0; level < flow->num_levels; level++) {
    const Items items = items_of_contraction(design, flow, level);
    const int   loads = level == 0 && flow->gathers_lines ? 0 : arrays_at_level(flow, level) * flow->nodes;

    sample_take(&samples[count++], &items, loads + arrays_at_level(flow, level + 1) * flow_points(flow, flow->directions[level]));
    samples[count - 1].is_free = level > 0 || !flow->gathers_lines;
  }
  sample_take(&samples[count++], &middle, flow->num_comp * flow->num_arrays * (flow->num_levels < flow->dim ? flow->nodes : 1));
  return count;
}

static double cost_in_order(const Sample *sample, const SharedLayout *layout) {
  unsigned strides[INDEX_COUNT];
  int      passes = 0;

  for (int index = 0; index < INDEX_COUNT; index++) strides[index] = items_stride(layout, index);
  for (int first = 0; first < sample->num_threads; first += BANKS) {
    int hits[BANKS] = {0}, most = 0;

    for (int thread = first; thread < CeedIntMin(first + BANKS, sample->num_threads); thread++) {
      unsigned address = 0;

      for (int index = 0; index < INDEX_COUNT; index++) address += sample->indices[thread][index] * strides[index];
      most = CeedIntMax(most, ++hits[address % BANKS]);
    }
    passes += most;
  }
  return sample->accesses * passes / sample->num_threads;
}

// Dealt out, the items of a bank go to different groups of threads, as far as there are any. The threads wait for the table, which
// costs as much as a conflict in every fourth access.
static double cost_dealt(const Sample *sample, const SharedLayout *layout) {
  const Items *items         = &sample->items;
  const int    groups        = ceil_div(items->total, BANKS);
  int          counts[BANKS] = {1}, excess = 0;

  for (int i = 0; i < items->num_indices; i++) {
    const unsigned stride      = items_stride(layout, items->indices[i]);
    int            sums[BANKS] = {0};

    for (unsigned k = 0; k < (unsigned)items->counts[i]; k++) {
      for (unsigned bank = 0; bank < BANKS; bank++) sums[(bank + k * stride) % BANKS] += counts[bank];
    }
    memcpy(counts, sums, sizeof counts);
  }
  for (int bank = 0; bank < BANKS; bank++) excess += CeedIntMax(0, counts[bank] - groups);
  return 1.25 * sample->accesses / items->total * (groups + excess);
}

static double sample_cost(const Sample *sample, const SharedLayout *layout) {
  return sample->is_free ? fmin(cost_dealt(sample, layout), cost_in_order(sample, layout)) : cost_in_order(sample, layout);
}

static int item_address(const Items *items, const SharedLayout *layout, int item) {
  int address = 0;

  for (int i = 0; i < items->num_indices; item /= items->counts[i++])
    address += item % items->counts[i] * items_stride(layout, items->indices[i]);
  return address;
}

// Appends the items' addresses to the constants. Taken bank by bank, they go to the groups of threads in turn.
static size_t items_deal(Design *design, const Items *items, const SharedLayout *layout) {
  const size_t start = design->constants.length / sizeof(CeedScalar);
  int         *table = (int *)text_extend(&design->constants, ceil_multiple(items->total, 2) * sizeof *table);
  int          place = 0;

  if (!table) return 0;
  table[ceil_multiple(items->total, 2) - 1] = 0;
  for (int bank = 0; bank < BANKS; bank++) {
    for (int item = 0; item < items->total; item++) {
      const int address = item_address(items, layout, item);

      if (address % BANKS != bank) continue;
      table[place] = address;
      place        = place + BANKS < items->total ? place + BANKS : place % BANKS + 1;
    }
  }
  return start + 1;
}

void flow_deal(Design *design, Flow *flow) {
  Sample    samples[MAX_STAGES];
  const int first = samples_take(design, flow, samples) - 1 - flow->num_levels;

  for (int level = 0; level < flow->num_levels; level++) {
    const Sample *sample = &samples[first + level];

    if (sample_cost(sample, &flow->layout) < cost_in_order(sample, &flow->layout))
      flow->deals[level] = items_deal(design, &sample->items, &flow->layout);
  }
}

static int flow_extent(const Flow *flow, int direction) {
  if (flow->gathers_lines && direction == flow->directions[0]) return flow_points(flow, direction);
  if (flow->num_levels < flow->dim && direction == flow->directions[flow->dim - 1]) return flow->nodes;
  return CeedIntMax(flow->nodes, flow->points);
}

static SharedLayout layout_padded(const Design *design, const Flow *flow, Padding padding) {
  SharedLayout layout = {0};
  int          size   = 1;

  for (int direction = 0; direction < flow->dim; direction++) {
    layout.direction[direction] = size + (direction == 1 ? padding.row : direction == 2 ? padding.plane : 0);
    size                        = layout.direction[direction] * flow_extent(flow, direction);
  }
  layout.slot  = size + padding.slot;
  layout.comp  = layout.slot * design->schedule.slots + padding.comp;
  layout.array = layout.comp * flow->num_comp;
  return layout;
}

// Keeps `trial` if it is better. Memory counts as the square root of the conflicts, since it limits the blocks on a compute unit.
static void padding_try(const Design *design, const Flow *flow, const Sample *samples, int num_samples, Padding trial, Padding *best,
                        double *best_score) {
  const SharedLayout layout = layout_padded(design, flow, trial);
  double             cost   = 0;

  for (int i = 0; i < num_samples; i++) cost += sample_cost(&samples[i], &layout);
  if (*best_score < 0 || cost * cost * layout.array < *best_score) *best = trial, *best_score = cost * cost * layout.array;
}

SharedLayout layout_search(const Design *design, const Flow *flow) {
  Sample    samples[MAX_STAGES];
  const int num_samples = samples_take(design, flow, samples);
  const int rows = flow->dim > 1 ? 2 : 1, planes = flow->dim > 2 ? BANKS / 2 + 1 : 1, slots = design->schedule.slots > 1 ? BANKS : 1;
  Padding   best       = {0};
  double    best_score = -1;

  // Components meet in a bank only in the gather, so they are padded apart from the rest: before it, and once more after.
  for (int round = 0; round < 2; round++) {
    const SharedLayout former = layout_padded(design, flow, best);

    for (int i = 0; i < rows * planes * slots; i++) {
      Padding trial = {i % rows, i / rows % planes, i / rows / planes, 0};

      if (round) trial.comp = (BANKS + (former.comp - layout_padded(design, flow, trial).comp) % BANKS) % BANKS;
      padding_try(design, flow, samples, num_samples, trial, &best, &best_score);
    }
    if (flow->num_comp == 1) break;
    for (int comp = 0; comp < BANKS; comp++) {
      padding_try(design, flow, samples, num_samples, (Padding){best.row, best.plane, best.slot, comp}, &best, &best_score);
    }
  }
  return layout_padded(design, flow, best);
}
