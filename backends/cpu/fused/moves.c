// Finds the runs of consecutive entries in a restriction, and packs its offsets and orientations in lane order.
#include "backends/cpu/fused/moves.h"

#include <stdlib.h>

typedef struct {
  CeedInt offset;
  int     node;
} Ranked;

typedef struct {
  CeedSize shift;
  int      column, pack;
  bool     is_cut;
} Entry;

// What a move addresses: component c of the node at offset o is at o * scale + c * comp_stride.
typedef struct {
  int      num_comp, scale;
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

static int ranked_compare(const void *a, const void *b) {
  const Ranked *x = a, *y = b;
  return x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset) : x->node - y->node;
}

static int node_step(CeedElemRestriction restriction) { return restriction->comp_stride == 1 ? restriction->num_comp : 1; }

// Neighbours in the first element's L order stay linked if they are neighbours in every element.
static int links_find(Pipeline *pipeline, CeedElemRestriction restriction, const CeedInt *offsets, Link *links) {
  const int size = restriction->elem_size, step = node_step(restriction);
  Ranked   *ranked    = pipeline_allocate(pipeline, size, sizeof *ranked);
  bool     *is_broken = pipeline_allocate(pipeline, size, sizeof *is_broken);
  if (!is_broken) return 0;
  for (int n = 0; n < size; n++) ranked[n] = (Ranked){offsets[n], n};
  qsort(ranked, size, sizeof *ranked, ranked_compare);
  for (CeedSize e = 0; e < restriction->num_elem; e++, offsets += size) {
    for (int i = 1; i < size; i++) is_broken[i] |= offsets[ranked[i].node] - offsets[ranked[i - 1].node] != step;
  }
  links[0] = (Link){.node = ranked[0].node};
  for (int i = 1; i < size; i++)
    links[i] = (Link){ranked[i].node, links[i - 1].column + is_broken[i], is_broken[i] ? 0 : links[i - 1].place + 1, false};
  return links[size - 1].column + 1;
}

// A load that straddles a recent store stalls. So where a chain overlaps itself in the next element, judging by the first two, it is cut
// into pieces that coincide with the neighbour's.
static void links_cut(CeedElemRestriction restriction, const CeedInt *offsets, Link *links) {
  const int size = restriction->elem_size;
  for (int first = 0, end; restriction->num_elem > 1 && first < size; first = end) {
    const int slide = (offsets[size + links[first].node] - offsets[links[first].node]) / node_step(restriction);
    for (end = first + 1; end < size && links[end].place;) end++;
    for (int i = first + 1; slide && i < end; i++) links[i].is_cut = (slide > 0 ? i - first : end - i) % slide == 0;
  }
}

static void analysis_make(Pipeline *pipeline, CeedElemRestriction restriction, int scale, Analysis *analysis) {
  const int      size = restriction->elem_size, lanes = pipeline->kernels->lanes;
  const CeedInt *offsets = arrays_get(pipeline, restriction).offsets;
  Link          *links   = pipeline_allocate(pipeline, size, sizeof *links);
  const int      columns = links ? links_find(pipeline, restriction, offsets, links) : 0;
  CeedInt       *table   = pipeline_allocate(pipeline, pipeline->num_batches * columns * lanes, sizeof *table);
  if (!table) return;
  links_cut(restriction, offsets, links);
  analysis->links = links, analysis->table = table, analysis->num_columns = columns;
  for (CeedSize batch = 0; batch < pipeline->num_batches; batch++) {
    for (const Link *link = links; link < links + size; link++) {
      for (int lane = 0; link->place == 0 && lane < lanes; lane++) {
        *table++ = scale * offsets[element_at(pipeline, batch * lanes + lane) * size + link->node];
      }
    }
  }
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

// `analysis` is NULL for a strided restriction.
static void move_append(Pipeline *pipeline, RestrictionUse use, const Analysis *analysis, Addressing addressing, int at, int slab) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 size = restriction->elem_size, num_comp = addressing.num_comp;
  const bool                is_interleaved = addressing.comp_stride == 1;
  Entry                    *entries        = pipeline_allocate(pipeline, (size_t)size * num_comp, sizeof *entries);
  if (!entries) return;
  for (int i = 0; i < size; i++) {
    const Link     link  = analysis ? analysis->links[i] : (Link){.node = i, .place = i};
    const CeedSize shift = link.place * (!analysis ? restriction->strides.node : is_interleaved ? num_comp : 1);
    for (int c = 0; c < num_comp; c++) {
      const int  pack                                           = at + (link.node / slab * num_comp + c) * slab + link.node % slab;
      const bool is_cut                                         = link.is_cut && use.direction == TO_NODES && !(is_interleaved && c);
      entries[is_interleaved ? i * num_comp + c : c * size + i] = (Entry){shift + c * addressing.comp_stride, link.column, pack, is_cut};
    }
  }
  Move move = {.elem_stride = restriction->strides.elem, .vector = use.vector};
  if (analysis) {
    move.table       = analysis->table;
    move.num_columns = analysis->num_columns;
    move.reach       = restriction->l_size * addressing.scale;
  }
  runs_form(pipeline, entries, size * num_comp, &move);
  pipeline_free(pipeline, entries);
  pipeline_append(pipeline, (Step){pipeline->kernels->move[use.direction], .move = move});
}

void pipeline_add_stream(Pipeline *pipeline, Stream stream) {
  if (pipeline->num_streams < MAX_STREAMS) pipeline->streams[pipeline->num_streams++] = stream;
}

static void use_add_streams(Pipeline *pipeline, RestrictionUse use) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const Strides             strides     = restriction->strides;
  const int                 count       = strides.elem == (CeedSize)restriction->elem_size * restriction->num_comp ? 1
                                          : strides.elem == restriction->elem_size                                 ? restriction->num_comp
                                                                                                                   : 0;
  for (int c = 0; c < count; c++) pipeline_add_stream(pipeline, (Stream){use.direction, use.vector, c * strides.comp, strides.elem});
}

bool use_has_stripes(const Pipeline *pipeline, RestrictionUse use) {
  return pipeline->plan->shape.restrictions[use.restriction].has_unit_node_stride;
}

void stripes_append(Pipeline *pipeline, RestrictionUse use, int at, int first, int count) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  Stripes stripes = {first, restriction->strides.comp, restriction->strides.elem, restriction->num_comp, count, use.vector, at};
  if (stripes.stripe_stride == stripes.length) {
    stripes.length *= stripes.count;
    stripes.count = 1;
  }
  if (first == 0) use_add_streams(pipeline, use);
  pipeline_append(pipeline, (Step){pipeline->kernels->stripes[use.direction], .stripes = stripes});
}

void move_append_whole(Pipeline *pipeline, RestrictionUse use, int at, int slab) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 num_comp    = restriction->num_comp;
  if (use_has_stripes(pipeline, use)) {
    for (int first = 0; first < restriction->elem_size; first += slab) stripes_append(pipeline, use, at + first * num_comp, first, slab);
  } else if (restriction->type == CEED_RESTRICTION_STRIDED) {
    use_add_streams(pipeline, use);
    move_append(pipeline, use, NULL, (Addressing){num_comp, 1, restriction->strides.comp}, at, slab);
  } else {
    Analysis *analysis = &pipeline->analyses[use.restriction];
    if (!analysis->table) analysis_make(pipeline, restriction, 1, analysis);
    move_append(pipeline, use, analysis, (Addressing){num_comp, 1, restriction->comp_stride}, at, slab);
  }
}

void move_append_blocks(Pipeline *pipeline, RestrictionUse use, int at) {
  const CeedElemRestriction restriction = use_restriction(pipeline, use);
  const int                 block       = restriction->num_comp * restriction->num_comp;
  const Addressing          addressing  = {block, restriction->comp_stride == 1 ? restriction->num_comp : block, 1};
  Analysis                  analysis    = {0};
  if (restriction->l_size > INT32_MAX / addressing.scale) pipeline_refuse(pipeline, "the point blocks reach past entry 2^31");
  analysis_make(pipeline, restriction, addressing.scale, &analysis);
  move_append(pipeline, use, &analysis, addressing, at, restriction->elem_size);
}

// The entry of an element's orientation matrix.
static int8_t factor_read(CeedElemRestriction restriction, const void *orients, CeedSize element, Term term, bool is_unsigned) {
  const CeedSize node = element * restriction->elem_size + term.row;
  if (restriction->orientation == ORIENTATION_SIGNS) return ((const bool *)orients)[node] && !is_unsigned ? -1 : 1;
  const int8_t factor = ((const int8_t *)orients)[3 * node + 1 + term.column - term.row];
  return (int8_t)(is_unsigned || restriction->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL ? abs(factor) : factor);
}

static void orienting_make(Pipeline *pipeline, CeedElemRestriction restriction, bool is_unsigned, Orienting *orienting) {
  const int     size = restriction->elem_size, lanes = pipeline->kernels->lanes;
  const int8_t *orients = arrays_get(pipeline, restriction).orients;
  Term         *terms   = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *terms);
  bool         *is_used = pipeline_allocate(pipeline, 3 * (size_t)size, sizeof *is_used);
  if (!is_used) return;
  for (CeedSize e = 0; restriction->orientation != ORIENTATION_SIGNS && e < restriction->num_elem; e++) {
    for (int i = 0; i < 3 * size; i++) is_used[i] |= orients[e * 3 * size + i] != 0;
  }
  int count = 0;
  for (int n = 0; n < size; n++) terms[count++] = (Term){n, n};
  for (int n = 0; n < size; n++) {
    if (n > 0 && is_used[3 * n]) terms[count++] = (Term){n, n - 1};
    if (n + 1 < size && is_used[3 * n + 2]) terms[count++] = (Term){n, n + 1};
  }
  int8_t *factors = pipeline_allocate(pipeline, pipeline->num_batches * count * lanes, sizeof *factors);
  *orienting      = (Orienting){.terms = terms, .factors = factors, .num_terms = count, .num_nodes = size};
  for (CeedSize batch = 0; factors && batch < pipeline->num_batches; batch++) {
    for (int t = 0; t < count; t++) {
      for (int lane = 0; lane < lanes; lane++) {
        *factors++ = factor_read(restriction, orients, element_at(pipeline, batch * lanes + lane), terms[t], is_unsigned);
      }
    }
  }
}

void orientation_apply(Pipeline *pipeline, int restriction, bool is_unsigned, Orienting orienting) {
  Orienting unshared = {0}, *packed = is_unsigned ? &unshared : &pipeline->analyses[restriction].orienting;
  if (!packed->factors) orienting_make(pipeline, pipeline->plan->restrictions[restriction], is_unsigned, packed);
  orienting.terms = packed->terms, orienting.factors = packed->factors, orienting.num_terms = packed->num_terms,
  orienting.num_nodes = packed->num_nodes;
  pipeline_append(pipeline, (Step){pipeline->kernels->orienting, .orienting = orienting});
}
