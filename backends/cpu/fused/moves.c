// Turns a restriction's runs into moves, and puts its offsets in the order of the lanes.
#include "backends/cpu/fused/moves.h"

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

// A restriction's offsets on their way into a Move's table.
typedef struct {
  const Pipeline *pipeline;
  const Runs     *runs;
  const CeedInt  *offsets;
  int             elem_size, scale;
  CeedInt        *table;
} Job;

static void part_tabulate(void *handle, int part, int num_parts) {
  const Job      *job      = handle;
  const Pipeline *pipeline = job->pipeline;
  const int       lanes = pipeline->kernels->lanes, size = job->elem_size, scale = job->scale;
  const RunNode  *nodes = job->runs->nodes;
  const CeedSize  end   = part_begin(pipeline->num_batches, part + 1, num_parts);
  for (CeedSize batch = part_begin(pipeline->num_batches, part, num_parts); batch < end; batch++) {
    CeedInt *table = job->table + batch * job->runs->count * lanes;
    for (int lane = 0; lane < lanes; lane++) {
      const CeedInt *offsets = job->offsets + batch_element(pipeline, batch, lane) * size;
      for (const RunNode *node = nodes; node < nodes + size; node++) {
        if (node->place == 0) table[node->run * lanes + lane] = scale * offsets[node->node];
      }
    }
  }
}

static void table_make(Pipeline *pipeline, CeedElemRestriction restriction, int scale, LaneArrays *made) {
  const CeedInt *offsets = pipeline_arrays(pipeline, restriction).offsets;
  if (pipeline_is_sound(pipeline)) pipeline->status = survey_runs(restriction, &made->runs);
  if (!pipeline_is_sound(pipeline)) return;
  const int count = made->runs->count;
  CeedInt  *table = pipeline_allocate(pipeline, pipeline->num_batches * count * pipeline->kernels->lanes, sizeof *table);
  if (!table) return;
  const int num_parts = parts_count(pipeline->plan->ceed, (CeedSize)restriction->num_elem * restriction->elem_size);
  parts_run(num_parts, part_tabulate, &(Job){pipeline, made->runs, offsets, restriction->elem_size, scale, table});
  made->table = table;
  if (count >= MIN_STREAMED_RUNS) pipeline_add_stream(pipeline, (Stream){.elem_stride = count, .length = count, .table = table});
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
    const int     rank   = use.ranks ? use.ranks[node.node] : node.node;
    const bool    is_cut = arrays && use.direction == TO_NODES && addressing.scale == 1 && run_is_cut_at(pipeline, arrays, size, i);
    for (int c = 0; c < num_comp; c++) {
      entries[is_interleaved ? i * num_comp + c : c * size + i] = (Entry){
          .shift  = node.place * node_stride + c * addressing.comp_stride,
          .column = node.run,
          .pack   = at + (rank / slab * num_comp + c) * slab + rank % slab,
          .is_cut = is_cut && !(is_interleaved && c),
      };
    }
  }
  Move move = {.elem_stride = restriction->strides.elem, .vector = use.vector};
  if (arrays) {
    const CeedSize highest = restriction_owner(restriction)->highest_offset;
    move.table             = arrays->table;
    move.num_columns       = arrays->runs->count;
    move.reach             = highest * addressing.scale + (num_comp - 1) * addressing.comp_stride + 1;
  }
  runs_form(pipeline, entries, size * num_comp, &move);
  pipeline_free(pipeline, entries);
  pipeline_append(pipeline, (Step){pipeline->kernels->move[use.direction], .move = move});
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
  const Strides  strides = use_restriction(pipeline, use)->strides;
  const CeedSize shift   = components.first * strides.comp + nodes.first;
  Stripes        stripes = {shift, strides.comp, strides.elem, components.count, nodes.count, use.vector, at};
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
  if (pipeline->plan->shape.restrictions[use.restriction].has_unit_node_stride && !use.ranks) {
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
