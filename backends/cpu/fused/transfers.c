// Finds the runs of consecutive entries in a restriction, and packs its offsets and orientations in lane order.
#include "backends/cpu/fused/transfers.h"

#include <stdlib.h>

typedef struct {
  CeedInt offset;
  int     node;
} Ranked;

typedef struct {
  CeedSize shift;
  int      column, slot;
  bool     is_cut;
} Entry;

// What a transfer addresses: component c of the node at offset o is at o * scale + c * comp_stride.
typedef struct {
  int      num_comp, scale;
  CeedSize comp_stride;
} Addressing;

static CeedElemRestriction port_restriction(const Recipe *recipe, Port port) { return recipe->plan->restrictions[port.restriction]; }

static RestrictionArrays arrays_get(Recipe *recipe, CeedElemRestriction restriction) {
  RestrictionArrays arrays = {0};
  if (recipe_is_sound(recipe)) recipe->status = restriction_arrays(restriction, CEED_MEM_HOST, &arrays);
  return arrays;
}

// The element in a lane of a batch, where `position` is batch * lanes + lane.
static CeedSize element_at(const Recipe *recipe, CeedSize position) {
  return position < recipe->plan->num_elem ? position : recipe->plan->num_elem - 1;
}

static int ranked_compare(const void *a, const void *b) {
  const Ranked *x = a, *y = b;
  return x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset) : x->node - y->node;
}

static int node_step(CeedElemRestriction restriction) { return restriction->comp_stride == 1 ? restriction->num_comp : 1; }

// Neighbours in the first element's L order stay linked if they are neighbours in every element.
static int links_find(Recipe *recipe, CeedElemRestriction restriction, const CeedInt *offsets, Link *links) {
  const int size = restriction->elem_size, step = node_step(restriction);
  Ranked   *ranked    = recipe_allocate(recipe, size, sizeof *ranked);
  bool     *is_broken = recipe_allocate(recipe, size, sizeof *is_broken);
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

static void analysis_make(Recipe *recipe, CeedElemRestriction restriction, int scale, Analysis *analysis) {
  const int      size = restriction->elem_size, lanes = recipe->kernels->lanes;
  const CeedInt *offsets = arrays_get(recipe, restriction).offsets;
  Link          *links   = recipe_allocate(recipe, size, sizeof *links);
  const int      columns = links ? links_find(recipe, restriction, offsets, links) : 0;
  CeedInt       *table   = recipe_allocate(recipe, recipe->num_batches * columns * lanes, sizeof *table);
  if (!table) return;
  links_cut(restriction, offsets, links);
  analysis->links = links, analysis->table = table, analysis->num_columns = columns;
  for (CeedSize batch = 0; batch < recipe->num_batches; batch++) {
    for (const Link *link = links; link < links + size; link++) {
      for (int lane = 0; link->place == 0 && lane < lanes; lane++) {
        *table++ = scale * offsets[element_at(recipe, batch * lanes + lane) * size + link->node];
      }
    }
  }
}

static bool run_continues(const Run *run, Entry entry) {
  return run->length < MAX_RUN && !entry.is_cut && entry.column == run->column && entry.shift == run->shift + run->length;
}

// Joins consecutive entries into runs.
static void runs_form(Recipe *recipe, const Entry *entries, int count, Transfer *transfer) {
  Run *runs = recipe_allocate(recipe, count, sizeof *runs);
  for (int length = MAX_RUN; runs && length > 0; length--) {
    for (int i = 0; i < count;) {
      Run run = {.shift = entries[i].shift, .column = entries[i].column};
      do run.slots[run.length++] = entries[i++].slot;
      while (i < count && run_continues(&run, entries[i]));
      if (run.length != length) continue;
      runs[transfer->num_runs++] = run;
      transfer->counts[length - 1]++;
    }
  }
  transfer->runs = runs;
}

// `analysis` is NULL for a strided restriction.
static void transfer_append(Recipe *recipe, Port port, const Analysis *analysis, Addressing addressing, int at, int slab) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  const int                 size = restriction->elem_size, num_comp = addressing.num_comp;
  const bool                is_interleaved = addressing.comp_stride == 1;
  Entry                    *entries        = recipe_allocate(recipe, (size_t)size * num_comp, sizeof *entries);
  if (!entries) return;
  for (int i = 0; i < size; i++) {
    const Link     link  = analysis ? analysis->links[i] : (Link){.node = i, .place = i};
    const CeedSize shift = link.place * (!analysis ? restriction->strides.node : is_interleaved ? num_comp : 1);
    for (int c = 0; c < num_comp; c++) {
      const int  slot                                           = at + (link.node / slab * num_comp + c) * slab + link.node % slab;
      const bool is_cut                                         = link.is_cut && port.direction == TO_NODES && !(is_interleaved && c);
      entries[is_interleaved ? i * num_comp + c : c * size + i] = (Entry){shift + c * addressing.comp_stride, link.column, slot, is_cut};
    }
  }
  Transfer transfer = {.elem_stride = restriction->strides.elem, .vector = port.vector};
  if (analysis) transfer.table = analysis->table, transfer.num_columns = analysis->num_columns;
  runs_form(recipe, entries, size * num_comp, &transfer);
  recipe_free(recipe, entries);
  recipe_append(recipe, (Step){recipe->kernels->transfer[port.direction], .transfer = transfer});
}

CeedSize transfer_reach(const Recipe *recipe, const Transfer *transfer) {
  CeedSize last = 0, extent = 0;
  for (CeedSize i = 0; i < recipe->num_batches * transfer->num_columns * recipe->kernels->lanes; i++) {
    last = transfer->table[i] > last ? transfer->table[i] : last;
  }
  for (const Run *run = transfer->runs; run < transfer->runs + transfer->num_runs; run++) {
    extent = run->shift + run->length > extent ? run->shift + run->length : extent;
  }
  return last + extent;
}

void recipe_add_stream(Recipe *recipe, Stream stream) {
  if (recipe->num_streams < MAX_STREAMS) recipe->streams[recipe->num_streams++] = stream;
}

static void port_add_streams(Recipe *recipe, Port port) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  const Strides             strides     = restriction->strides;
  const int                 count       = strides.elem == (CeedSize)restriction->elem_size * restriction->num_comp ? 1
                                          : strides.elem == restriction->elem_size                                 ? restriction->num_comp
                                                                                                                   : 0;
  for (int c = 0; c < count; c++) recipe_add_stream(recipe, (Stream){port.direction, port.vector, c * strides.comp, strides.elem});
}

bool port_has_rows(const Recipe *recipe, Port port) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  return restriction->type == CEED_RESTRICTION_STRIDED && restriction->strides.node == 1;
}

void port_transfer_rows(Recipe *recipe, Port port, int at, int first, int count) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  Rows rows = {first, restriction->strides.comp, restriction->strides.elem, restriction->num_comp, count, port.vector, at};
  if (rows.row_stride == rows.length) rows.length *= rows.count, rows.count = 1;
  if (first == 0) port_add_streams(recipe, port);
  recipe_append(recipe, (Step){recipe->kernels->rows[port.direction], .rows = rows});
}

void port_transfer(Recipe *recipe, Port port, int at, int slab) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  const int                 num_comp    = restriction->num_comp;
  if (port_has_rows(recipe, port)) {
    for (int first = 0; first < restriction->elem_size; first += slab) port_transfer_rows(recipe, port, at + first * num_comp, first, slab);
  } else if (restriction->type == CEED_RESTRICTION_STRIDED) {
    port_add_streams(recipe, port);
    transfer_append(recipe, port, NULL, (Addressing){num_comp, 1, restriction->strides.comp}, at, slab);
  } else {
    Analysis *analysis = &recipe->analyses[port.restriction];
    if (!analysis->table) analysis_make(recipe, restriction, 1, analysis);
    transfer_append(recipe, port, analysis, (Addressing){num_comp, 1, restriction->comp_stride}, at, slab);
  }
}

void port_scatter_blocks(Recipe *recipe, Port port, int at) {
  const CeedElemRestriction restriction = port_restriction(recipe, port);
  const int                 block       = restriction->num_comp * restriction->num_comp;
  const Addressing          addressing  = {block, restriction->comp_stride == 1 ? restriction->num_comp : block, 1};
  Analysis                  analysis    = {0};
  if (restriction->l_size > INT32_MAX / addressing.scale) recipe_refuse(recipe, "the point blocks reach past entry 2^31");
  analysis_make(recipe, restriction, addressing.scale, &analysis);
  transfer_append(recipe, port, &analysis, addressing, at, restriction->elem_size);
}

// The entry of an element's orientation matrix.
static int8_t factor_read(CeedElemRestriction restriction, const void *orients, CeedSize element, Term term, bool is_unsigned) {
  const CeedSize node = element * restriction->elem_size + term.row;
  if (restriction->orientation == ORIENTATION_SIGNS) return ((const bool *)orients)[node] && !is_unsigned ? -1 : 1;
  const int8_t factor = ((const int8_t *)orients)[3 * node + 1 + term.column - term.row];
  return (int8_t)(is_unsigned || restriction->orientation == ORIENTATION_UNSIGNED_TRIDIAGONAL ? abs(factor) : factor);
}

static void turn_make(Recipe *recipe, CeedElemRestriction restriction, bool is_unsigned, Turn *turn) {
  const int     size = restriction->elem_size, lanes = recipe->kernels->lanes;
  const int8_t *orients = arrays_get(recipe, restriction).orients;
  Term         *terms   = recipe_allocate(recipe, 3 * (size_t)size, sizeof *terms);
  bool         *is_used = recipe_allocate(recipe, 3 * (size_t)size, sizeof *is_used);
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
  int8_t *factors = recipe_allocate(recipe, recipe->num_batches * count * lanes, sizeof *factors);
  *turn           = (Turn){.terms = terms, .factors = factors, .num_terms = count, .num_nodes = size};
  for (CeedSize batch = 0; factors && batch < recipe->num_batches; batch++) {
    for (int t = 0; t < count; t++) {
      for (int lane = 0; lane < lanes; lane++) {
        *factors++ = factor_read(restriction, orients, element_at(recipe, batch * lanes + lane), terms[t], is_unsigned);
      }
    }
  }
}

void orientation_apply(Recipe *recipe, int restriction, bool is_unsigned, Turn turn) {
  Turn unshared = {0}, *packed = is_unsigned ? &unshared : &recipe->analyses[restriction].turn;
  if (!packed->factors) turn_make(recipe, recipe->plan->restrictions[restriction], is_unsigned, packed);
  turn.terms = packed->terms, turn.factors = packed->factors, turn.num_terms = packed->num_terms, turn.num_nodes = packed->num_nodes;
  recipe_append(recipe, (Step){recipe->kernels->turn, .turn = turn});
}
