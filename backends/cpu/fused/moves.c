// Turns a restriction's runs into moves, and puts its offsets and orientations in the order of the lanes.
#include "backends/cpu/fused/moves.h"

#include <stdlib.h>

// The processor prefetches a table of offsets well enough by itself, unless a batch takes many lines of it.
enum { MIN_STREAMED_RUNS = 32 };

typedef struct {
  CeedSize shift;
  int      column, pack;
  bool     is_cut;  // a scatter starts a new run here
} Entry;

// What a move addresses. Component c of the node at offset o is at o * scale + c * comp_stride.
typedef struct {
  int      num_nodes, num_comp, scale;
  CeedSize comp_stride;
} Addressing;

static CeedElemRestriction use_restriction(const Pipeline *pipeline, RestrictionUse use) {
  return pipeline->plan->restrictions[use.restriction];
}

static RestrictionArrays arrays_get(Pipeline *pipeline, CeedElemRestriction restriction) {
  RestrictionArrays arrays = {0};
  if (pipeline_is_sound(pipeline)) pipeline->status = restriction_arrays(restriction, CEED_MEM_HOST, &arrays);
  return arrays;
}

// The element in a lane of a batch, where `position` is batch * lanes + lane.
static CeedSize element_at(const Pipeline *pipeline, CeedSize position) {
  return position < pipeline->plan->num_elem ? position : pipeline->plan->num_elem - 1;
}

// One of a restriction's arrays on its way into the order of the lanes.
typedef struct {
  const Pipeline     *pipeline;
  CeedElemRestriction restriction;
  RestrictionArrays   arrays;
  void               *sorted;
  const Runs         *runs;  // for the offsets
  int                 scale;
  const Orienting    *orienting;  // for the orientations
  bool                is_unsigned;
  const CeedInt      *owners;  // if set, they stand in for the orientations, as factors of 1 and 0
} Sorting;

static void sorting_run(Sorting *sorting, PartWork *work) {
  const CeedSize entries = (CeedSize)sorting->restriction->num_elem * sorting->restriction->elem_size;
  if (sorting->sorted) parts_run(parts_count(sorting->pipeline->plan->ceed, entries), work, sorting);
}

static void offsets_sort(void *handle, int part, int num_parts) {
  const Sorting  *sorting  = handle;
  const Pipeline *pipeline = sorting->pipeline;
  const int       size = sorting->restriction->elem_size, lanes = pipeline->kernels->lanes, scale = sorting->scale;
  const CeedSize  begin = part_begin(pipeline->num_batches, part, num_parts), end = part_begin(pipeline->num_batches, part + 1, num_parts);
  const RunNode  *nodes = sorting->runs->nodes;
  CeedInt        *table = (CeedInt *)sorting->sorted + begin * sorting->runs->count * lanes;
  for (CeedSize batch = begin; batch < end; batch++, table += sorting->runs->count * lanes) {
    for (int lane = 0; lane < lanes; lane++) {
      const CeedInt *offsets = sorting->arrays.offsets + element_at(pipeline, batch * lanes + lane) * size;
      for (const RunNode *node = nodes; node < nodes + size; node++) {
        if (node->place == 0) table[node->run * lanes + lane] = scale * offsets[node->node];
      }
    }
  }
}

static void table_make(Pipeline *pipeline, CeedElemRestriction restriction, int scale, LaneArrays *made) {
  Sorting sorting = {pipeline, restriction, arrays_get(pipeline, restriction), .scale = scale};
  if (pipeline_is_sound(pipeline)) pipeline->status = survey_runs(restriction, &sorting.runs);
  if (!pipeline_is_sound(pipeline)) return;
  sorting.sorted = pipeline_allocate(pipeline, pipeline->num_batches * sorting.runs->count * pipeline->kernels->lanes, sizeof(CeedInt));
  sorting_run(&sorting, offsets_sort);
  made->runs      = sorting.runs;
  made->table     = sorting.sorted;
  const int count = made->runs->count;
  if (count >= MIN_STREAMED_RUNS) pipeline_add_stream(pipeline, (Stream){.elem_stride = count, .length = count, .table = made->table});
}

// A load that straddles a recent store stalls. So where a run overlaps itself in the next element, judging by the first two, a scatter cuts
// it into lengths that coincide with the neighbour's.
static bool run_is_cut_at(const Pipeline *pipeline, const LaneArrays *arrays, int size, int index) {
  const RunNode *nodes  = arrays->runs->nodes;
  const CeedInt *starts = arrays->table + nodes[index].run * pipeline->kernels->lanes;
  const int      slide  = (starts[1] - starts[0]) / arrays->runs->step;
  if (!slide || !nodes[index].place) return false;
  if (slide > 0) return nodes[index].place % slide == 0;
  int end = index + 1;
  while (end < size && nodes[end].place) end++;
  return (end - index) % slide == 0;
}

static bool run_continues(const Run *run, Entry entry) {
  return run->length < MAX_RUN && !entry.is_cut && entry.column == run->column && entry.shift == run->shift + run->length;
}

// Joins consecutive entries into runs.
static void runs_form(Pipeline *pipeline, const Entry *entries, int count, Move *move) {
  Run *runs = pipeline_allocate(pipeline, count, sizeof *runs);
  for (int length = MAX_RUN; runs && length > 0; length--) {
    for (int i = 0; i < count;) {
      Run run = {.shift = entries[i].shift, .column = entries[i].column};
      do run.packs[run.length++] = entries[i++].pack;
      while (i < count && run_continues(&run, entries[i]));
      if (run.length != length) continue;
      runs[move->num_runs++] = run;
      move->counts[length - 1]++;
    }
  }
  move->runs = runs;
}

// `arrays` is NULL for a strided restriction.
static void move_append(Pipeline *pipeline, RestrictionUse use, const LaneArrays *arrays, Addressing addressing, int at, int slab) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 size = addressing.num_nodes, num_comp = addressing.num_comp;
  const bool                is_interleaved = addressing.comp_stride == 1;
  const CeedSize            node_stride    = !arrays ? restriction->strides.node : is_interleaved ? num_comp : 1;
  Entry                    *entries        = pipeline_allocate(pipeline, (size_t)size * num_comp, sizeof *entries);
  if (!entries) return;
  for (int i = 0; i < size; i++) {
    const RunNode node   = arrays ? arrays->runs->nodes[i] : (RunNode){.node = i, .place = i};
    const int     place  = use.places ? use.places[node.node] : node.node;
    const bool    is_cut = arrays && use.direction == TO_NODES && addressing.scale == 1 && run_is_cut_at(pipeline, arrays, size, i);
    for (int c = 0; c < num_comp; c++) {
      entries[is_interleaved ? i * num_comp + c : c * size + i] = (Entry){
          .shift  = node.place * node_stride + c * addressing.comp_stride,
          .column = node.run,
          .pack   = at + (place / slab * num_comp + c) * slab + place % slab,
          .is_cut = is_cut && !(is_interleaved && c),
      };
    }
  }
  Move move = {.elem_stride = restriction->strides.elem, .vector = use.vector};
  if (arrays) {
    move.table       = arrays->table;
    move.num_columns = arrays->runs->count;
    move.reach = (CeedSize)restriction_owner(restriction)->highest_offset * addressing.scale + (num_comp - 1) * addressing.comp_stride + 1;
  }
  runs_form(pipeline, entries, size * num_comp, &move);
  pipeline_free(pipeline, entries);
  pipeline_append(pipeline, (Step){pipeline->kernels->move[use.direction], .move = move});
}

void pipeline_add_stream(Pipeline *pipeline, Stream stream) {
  if (pipeline->num_streams < MAX_STREAMS) pipeline->streams[pipeline->num_streams++] = stream;
}

// The components are one stream if they fill an element's span of the vector, and otherwise one each if their nodes are side by side.
static void use_add_streams(Pipeline *pipeline, RestrictionUse use, Range components) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const Strides             strides     = restriction->strides;
  const CeedSize            num_nodes = strides.node ? restriction->elem_size : 1, length = components.count * num_nodes;
  Stream                    stream = {use.direction, use.vector, components.first * strides.comp, strides.elem, length, NULL};
  if (strides.elem == length || (strides.node <= 1 && strides.comp == num_nodes)) {
    pipeline_add_stream(pipeline, stream);
    return;
  }
  stream.length = num_nodes;
  for (int c = 0; strides.node <= 1 && c < components.count; c++, stream.shift += strides.comp) pipeline_add_stream(pipeline, stream);
}

void stripes_append(Pipeline *pipeline, RestrictionUse use, int at, Range components, Range nodes) {
  const Strides strides = use_restriction(pipeline, use)->strides;
  Stripes       stripes = {
            components.first * strides.comp + nodes.first, strides.comp, strides.elem, components.count, nodes.count, use.vector, at};
  if (stripes.stripe_stride == stripes.length) {
    stripes.length *= stripes.count;
    stripes.count = 1;
  }
  if (nodes.first == 0) use_add_streams(pipeline, use, components);
  pipeline_append(pipeline, (Step){pipeline->kernels->stripes[use.direction], .stripes = stripes});
}

void move_append_whole(Pipeline *pipeline, RestrictionUse use, int at, int slab) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 size = restriction->elem_size, num_comp = restriction->num_comp;
  const Range               components = {0, num_comp};
  if (pipeline->plan->shape.restrictions[use.restriction].has_unit_node_stride && !use.places) {
    for (int first = 0; first < size; first += slab) stripes_append(pipeline, use, at + first * num_comp, components, (Range){first, slab});
  } else if (restriction->type == CEED_RESTRICTION_STRIDED) {
    use_add_streams(pipeline, use, components);
    move_append(pipeline, use, NULL, (Addressing){size, num_comp, 1, restriction->strides.comp}, at, slab);
  } else {
    LaneArrays *arrays = &pipeline->lane_arrays[use.restriction];
    if (!arrays->table) table_make(pipeline, restriction, 1, arrays);
    move_append(pipeline, use, arrays, (Addressing){size, num_comp, 1, restriction->comp_stride}, at, slab);
  }
}

void move_append_first_node(Pipeline *pipeline, RestrictionUse use, int at) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const Strides             strides     = restriction->strides;
  use_add_streams(pipeline, use, (Range){0, restriction->num_comp});
  if (strides.comp != 1) {
    move_append(pipeline, use, NULL, (Addressing){1, restriction->num_comp, 1, strides.comp}, at, 1);
    return;
  }
  const Stripes stripes = {0, 0, strides.elem, 1, restriction->num_comp, use.vector, at};
  pipeline_append(pipeline, (Step){pipeline->kernels->stripes[TO_POINTS], .stripes = stripes});
}

void move_append_blocks(Pipeline *pipeline, RestrictionUse use, int at) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 block       = restriction->num_comp * restriction->num_comp;
  const Addressing          addressing  = {restriction->elem_size, block, restriction->comp_stride == 1 ? restriction->num_comp : block, 1};
  LaneArrays                arrays      = {0};
  if (restriction->l_size > INT32_MAX / addressing.scale) pipeline_refuse(pipeline, "the point blocks reach past entry 2^31");
  table_make(pipeline, restriction, addressing.scale, &arrays);
  move_append(pipeline, use, &arrays, addressing, at, restriction->elem_size);
}

// The entry of an element's orientation matrix.
static int8_t factor_read(const Sorting *sorting, CeedSize element, Term term) {
  const CeedElemRestriction restriction = sorting->restriction;
  const void               *orients     = sorting->arrays.orients;
  const bool                is_unsigned = sorting->is_unsigned;
  const CeedSize            node        = element * restriction->elem_size + term.row;
  if (sorting->owners) return sorting->owners[node] >= 0;
  if (restriction->orientation == ORIENTATION_SIGNS) return ((const bool *)orients)[node] && !is_unsigned ? -1 : 1;
  const int8_t factor = ((const int8_t *)orients)[3 * node + 1 + term.column - term.row];
  return (int8_t)(is_unsigned || restriction->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL ? abs(factor) : factor);
}

static void factors_sort(void *handle, int part, int num_parts) {
  const Sorting   *sorting   = handle;
  const Pipeline  *pipeline  = sorting->pipeline;
  const Orienting *orienting = sorting->orienting;
  const int        lanes     = pipeline->kernels->lanes;
  const CeedSize   begin = part_begin(pipeline->num_batches, part, num_parts), end = part_begin(pipeline->num_batches, part + 1, num_parts);
  for (CeedSize position = begin * lanes; position < end * lanes; position++) {
    const CeedSize element = element_at(pipeline, position);
    int8_t        *factors = (int8_t *)sorting->sorted + (position - position % lanes) * orienting->num_terms + position % lanes;
    for (int t = 0; t < orienting->num_terms; t++) {
      factors[t * lanes] = factor_read(sorting, element, orienting->terms[t]);
    }
  }
}

static void orienting_make(Pipeline *pipeline, CeedElemRestriction restriction, bool is_unsigned, const CeedInt *owners,
                           Orienting *orienting) {
  const int size = restriction->elem_size, lanes = pipeline->kernels->lanes;
  Sorting   sorting = {pipeline,        restriction, arrays_get(pipeline, restriction), .orienting = orienting, .is_unsigned = is_unsigned,
                       .owners = owners};
  const int8_t *orients = sorting.arrays.orients;
  Term         *terms   = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *terms);
  bool         *is_used = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *is_used);
  if (!is_used) return;
  for (CeedSize e = 0; orientation_mixes_nodes(restriction->orientation) && e < restriction->num_elem; e++) {
    for (int i = 0; i < 3 * size; i++) is_used[i] |= orients[e * 3 * size + i] != 0;
  }
  int count = 0;
  for (int n = 0; n < size; n++) terms[count++] = (Term){n, n};
  for (int n = 0; n < size; n++) {
    if (n > 0 && is_used[3 * n]) terms[count++] = (Term){n, n - 1};
    if (n + 1 < size && is_used[3 * n + 2]) terms[count++] = (Term){n, n + 1};
  }
  sorting.sorted = pipeline_allocate(pipeline, pipeline->num_batches * count * lanes, sizeof(int8_t));
  *orienting     = (Orienting){.terms = terms, .factors = sorting.sorted, .num_terms = count, .num_nodes = size};
  sorting_run(&sorting, factors_sort);
}

void orientation_apply(Pipeline *pipeline, RestrictionUse use, bool is_unsigned, Orienting orienting) {
  Orienting unshared = {0}, *made = is_unsigned ? &unshared : &pipeline->lane_arrays[use.restriction].orienting;
  if (!made->factors) orienting_make(pipeline, use_restriction(pipeline, use), is_unsigned, NULL, made);
  Term *placed = use.places ? pipeline_allocate(pipeline, made->num_terms, sizeof *placed) : NULL;
  for (int t = 0; placed && t < made->num_terms; t++) placed[t] = (Term){use.places[made->terms[t].row], use.places[made->terms[t].column]};
  orienting.terms     = placed ? placed : made->terms;
  orienting.factors   = made->factors;
  orienting.num_terms = made->num_terms;
  orienting.num_nodes = made->num_nodes;
  pipeline_append(pipeline, (Step){pipeline->kernels->orienting, .orienting = orienting});
}

void owners_apply(Pipeline *pipeline, int restriction, int at) {
  const CeedElemRestriction fine      = pipeline->plan->restrictions[restriction];
  Orienting                 orienting = {0};
  orienting_make(pipeline, fine, false, pipeline->plan->owners, &orienting);
  orienting.count         = fine->num_comp;
  orienting.in            = at;
  orienting.out           = at;
  orienting.node_stride   = 1;
  orienting.column_stride = fine->elem_size;
  pipeline_append(pipeline, (Step){pipeline->kernels->orienting, .orienting = orienting});
}
