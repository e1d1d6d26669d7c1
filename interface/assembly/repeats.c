// What repeated nodes add to a diagonal, at the cost of a staged apply of the element for each.
//
// The twins of a node are the others of its element at the same entry of the vector. A probe is a vector with ones at a node's twins. The
// element's matrix is applied to it, and a pick takes the node's entry of the result. Probes go together, as components of the basis.
#include "interface/assembly/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "interface/assembly/element.h"
#include "interface/plan/survey.h"

// The probes that go together. A device takes more, to save launches.
enum { HOST_PROBES = 8, DEVICE_PROBES = 32 };
// On a device, starting another chunk costs about as much as taking along elements with this many nodes in all.
enum { DEVICE_CHUNK_NODES = 1 << 15 };

// The work on one pair of active groups with the same restriction.
typedef struct {
  Ceed                ceed;
  Task                task;
  const Factor       *in, *out;
  const Repeats      *repeats;
  RestrictionArrays   arrays;     // on the host
  CeedInt             max_shift;  // between two components that reach one entry
  CeedElemRestriction scatter;
  CeedScalar         *target;
  Derivative          derivative;
  CeedInt             max_probes;

  // On a chunk: [probe][element][node], [row][probe][point], and the sums as [element][component][node].
  ElemRange   range;
  CeedInt     num_probes;
  CeedScalar *probes, *picks, *results, *in_rows, *out_rows, *sums;
  // On the host: the probes and then the picks, an element's entries, and by element the next node to look at.
  CeedScalar *listed;
  CeedSize   *entries;
  CeedInt    *next_nodes;
  CeedInt     num_passed;  // of the repeats
} Prober;

static BasisEvaluation prober_evaluation(const Prober *prober, CeedEvalMode mode, CeedTransposeMode direction) {
  const Stage   *stage  = &prober->derivative.stage;
  const Strides  layout = stage_layout(stage->plan, prober->range);
  const CeedSize nodes  = prober->in->num_nodes;

  return (BasisEvaluation){.num_elem          = prober->range.count,
                           .num_comp          = prober->num_probes,
                           .mode              = mode,
                           .direction         = direction,
                           .node_layout       = {1, prober->range.count * nodes, nodes},
                           .point_layout      = layout,
                           .coordinates       = stage->coordinates,
                           .coordinate_layout = layout,
                           .num_points        = (CeedInt)layout.elem};
}

static CeedSize factor_scratch(const Prober *prober, const Factor *factor, CeedTransposeMode direction) {
  CeedSize most = 0;

  for (int i = 0; factor->basis && i < factor->num_fields; i++) {
    const BasisEvaluation evaluation = prober_evaluation(prober, factor->fields[i].mode, direction);
    const CeedSize        own        = basis_scratch_per_element(factor->basis, &evaluation);

    most = own > most ? own : most;
  }
  return most;
}

static CeedSize prober_lay_out(void *data, Arena *arena) {
  Prober        *prober = data;
  const CeedSize nodes = prober->in->num_nodes, points = arena->num_points, count = prober->max_probes;

  prober->probes     = arena_take(arena, count * nodes);
  prober->picks      = arena_take(arena, count * nodes);
  prober->results    = arena_take(arena, count * nodes);
  prober->in_rows    = arena_take(arena, count * points * prober->in->num_rows);
  prober->out_rows   = arena_take(arena, count * points * prober->out->num_rows);
  prober->sums       = arena_take(arena, nodes * prober->scatter->num_comp);
  prober->range      = (ElemRange){.count = 1, .max_points = arena->num_points};
  prober->num_probes = prober->max_probes;
  return factor_scratch(prober, prober->in, CEED_NOTRANSPOSE) + factor_scratch(prober, prober->out, CEED_TRANSPOSE);
}

// Lists the next probes of element `index` of the chunk. A twin's first component is `shift` components after the node's.
static void element_list(Prober *prober, CeedInt index, CeedInt shift) {
  const CeedElemRestriction restriction = prober->in->restriction;
  const CeedSize            nodes = restriction->elem_size, size = prober->range.count * nodes, elem = prober->range.first + index;
  const bool *flips = restriction->orientation == ORIENTATION_SIGNS ? (const bool *)prober->arrays.orients + elem * nodes : NULL;
  CeedInt    *node  = &prober->next_nodes[index];

  for (CeedSize j = 0; j < nodes && *node < nodes; j++)
    prober->entries[j] = restriction_entry(restriction, prober->arrays.offsets, elem, j, 0);
  for (CeedInt count = 0; *node < nodes && count < prober->max_probes; ++*node) {
    const CeedSize entry     = restriction_entry(restriction, prober->arrays.offsets, elem, *node, shift);
    int            num_twins = shift ? 0 : -1;

    for (CeedSize j = 0; j < nodes; j++) num_twins += prober->entries[j] == entry;
    if (!num_twins) continue;
    CeedScalar *probes = prober->listed + count * size, *picks = probes + prober->max_probes * size;

    if (count++ == prober->num_probes) {
      memset(probes, 0, size * sizeof *probes);
      memset(picks, 0, size * sizeof *picks);
      prober->num_probes++;
    }
    for (CeedSize j = 0; j < nodes; j++) {
      const bool is_twin = prober->entries[j] == entry && (shift || j != *node);

      if (is_twin) probes[index * nodes + j] = flips && flips[j] != flips[*node] ? -1 : 1;
    }
    picks[index * nodes + *node] = 1;
  }
}

// Takes all the probes through one field's rows. With no basis, the points are the nodes.
static int field_evaluate(const Prober *prober, const Factor *factor, int field, const CeedScalar *in, CeedScalar *out) {
  const bool      is_back    = factor->side == SIDE_OUT;
  BasisEvaluation evaluation = prober_evaluation(prober, factor->fields[field].mode, is_back ? CEED_TRANSPOSE : CEED_NOTRANSPOSE);
  Contraction     copy       = {.sum = {.count = 1}, .b = in, .out = out, .add = is_back && field > 0};

  evaluation.add = copy.add;
  if (factor->basis) return basis_evaluate(factor->basis, &evaluation, in, out);
  contraction_add_axis(&copy, prober->num_probes * evaluation.node_layout.comp, 0, 1, 1);
  return prober->ceed->backend->contract(prober->ceed, &copy);
}

// Adds what the probes give through the block of the element matrix between two components.
static int block_add(const Prober *prober, CeedInt comp_in, CeedInt comp_out) {
  const Factor  *in = prober->in, *out = prober->out;
  const CeedSize points = stage_layout(prober->derivative.stage.plan, prober->range).comp, row_size = prober->num_probes * points;
  const CeedSize nodes = in->num_nodes, size = prober->range.count * nodes, num_out = prober->derivative.num_out;

  for (int j = 0; j < out->num_fields; j++) {
    for (int i = 0, in_row = 0; i < in->num_fields; in_row += in->fields[i++].num_rows) {
      const CeedSize first   = (in->fields[i].first_active + comp_in) * num_out + out->fields[j].first_active + comp_out;
      Contraction    product = {.sum = {in->fields[i].num_rows, in->num_comp * num_out * points, row_size, 0},
                                .a   = prober->derivative.values + first * points,
                                .b   = prober->in_rows + in_row * row_size,
                                .out = prober->out_rows,
                                .add = i > 0};

      contraction_add_axis(&product, out->fields[j].num_rows, out->num_comp * points, 0, row_size);
      contraction_add_axis(&product, prober->num_probes, 0, points, points);
      contraction_add_axis(&product, points, 1, 1, 1);
      CeedCall(prober->ceed->backend->contract(prober->ceed, &product));
    }
    CeedCall(field_evaluate(prober, out, j, prober->out_rows, prober->results));
  }
  const CeedSize comp = prober->task == TASK_POINT_BLOCKS ? (CeedSize)comp_out * in->num_comp + comp_in : comp_out;
  Contraction    pick = {.sum = {prober->num_probes, size, size, 0},
                         .a   = prober->picks,
                         .b   = prober->results,
                         .out = prober->sums + comp * nodes,
                         .add = true};

  contraction_add_axis(&pick, prober->range.count, nodes, nodes, nodes * prober->scatter->num_comp);
  contraction_add_axis(&pick, nodes, 1, 1, 1);
  return prober->ceed->backend->contract(prober->ceed, &pick);
}

static int probes_apply(const Prober *prober, CeedInt shift) {
  const Factor     *in       = prober->in;
  const CeedMemType side     = prober->ceed->backend->mem_type;
  const CeedSize    size     = (CeedSize)prober->range.count * in->num_nodes;
  const CeedSize    row_size = prober->num_probes * stage_layout(prober->derivative.stage.plan, prober->range).comp;
  const size_t      bytes    = prober->num_probes * size * sizeof(CeedScalar);

  CeedCall(memory_copy(prober->ceed, prober->probes, side, prober->listed, CEED_MEM_HOST, bytes));
  CeedCall(memory_copy(prober->ceed, prober->picks, side, prober->listed + prober->max_probes * size, CEED_MEM_HOST, bytes));
  for (int i = 0, row = 0; i < in->num_fields; row += in->fields[i++].num_rows) {
    CeedCall(field_evaluate(prober, in, i, prober->probes, prober->in_rows + row * row_size));
  }
  for (CeedInt comp_out = 0; comp_out < in->num_comp; comp_out++) {
    for (CeedInt comp_in = 0; comp_in < in->num_comp; comp_in++) {
      if (prober->task == TASK_POINT_BLOCKS || comp_out - comp_in == shift) CeedCall(block_add(prober, comp_in, comp_out));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static int shift_add(Prober *prober, CeedInt shift) {
  const Repeats  *repeats = prober->repeats;
  const ElemRange range   = prober->range;

  memset(prober->next_nodes, 0, range.count * sizeof *prober->next_nodes);
  for (;;) {
    prober->num_probes = 0;
    for (CeedInt i = prober->num_passed; i < repeats->count && repeats->elements[i] < range.first + range.count; i++) {
      element_list(prober, repeats->elements[i] - range.first, shift);
    }
    if (!prober->num_probes) return CEED_ERROR_SUCCESS;
    CeedCall(probes_apply(prober, shift));
  }
}

static int prober_chunk(void *data, ElemRange range) {
  Prober        *prober = data;
  const CeedSize nodes = prober->in->num_nodes, elem_size = nodes * prober->scatter->num_comp;

  prober->range = range;
  while (prober->repeats->elements[prober->num_passed] < range.first) prober->num_passed++;
  CeedCall(host_reallocate(prober->ceed, 2 * nodes * prober->max_probes * range.count, sizeof *prober->listed, &prober->listed));
  CeedCall(host_reallocate(prober->ceed, range.count, sizeof *prober->next_nodes, &prober->next_nodes));
  CeedCall(array_fill(prober->ceed, prober->sums, range.count * elem_size, 0));
  for (CeedInt shift = -prober->max_shift; shift <= prober->max_shift; shift++) CeedCall(shift_add(prober, shift));
  return prober->ceed->backend->scatter_add(prober->scatter, range, prober->sums, (Strides){1, nodes, elem_size}, prober->target);
}

// Lists spans that cover the elements with repeats, and the gaps that cost less than another span. Returns their number.
static CeedInt spans_list(const Prober *prober, ElemRange *spans) {
  const Repeats *repeats = prober->repeats;
  const CeedInt  max_gap = ceed_has_device(prober->ceed) ? DEVICE_CHUNK_NODES / prober->in->num_nodes : 0;
  CeedInt        count   = 0;

  for (CeedInt i = 0; i < repeats->count; i++) {
    const CeedInt elem = repeats->elements[i];

    if (!i || elem - repeats->elements[i - 1] - 1 > max_gap) spans[count++].first = elem;
    spans[count - 1].count = elem + 1 - spans[count - 1].first;
  }
  return count;
}

static int prober_prepare(CeedOperator op, Prober *prober) {
  const CeedElemRestriction restriction = prober->in->restriction;
  const Sharing            *sharing     = NULL;

  if (prober->task == TASK_DIAGONAL && restriction->num_comp > 1) {
    if (restriction->type != CEED_RESTRICTION_STRIDED) CeedCall(survey_sharing(restriction, &sharing));
    if (!sharing || sharing->components_alias) prober->max_shift = restriction->num_comp - 1;
  }
  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &prober->arrays));
  CeedCall(ALLOCATE(prober->ceed, restriction->elem_size, &prober->entries));
  return assembly_scatter(op, prober->out->index, prober->task, &prober->scatter);
}

static int pair_add(CeedOperator op, Task task, const Factor *in, const Factor *out, Bindings *bindings) {
  const Ceed ceed   = op->object.ceed;
  Prober     prober = {.ceed = ceed, .task = task, .in = in, .out = out, .target = bindings->out[0].values};
  ElemRange *spans;

  CeedCall(survey_repeats(in->restriction, &prober.repeats));
  if (!prober.repeats->count) return CEED_ERROR_SUCCESS;
  prober.max_probes = CeedIntMin(in->num_nodes, ceed_has_device(ceed) ? DEVICE_PROBES : HOST_PROBES);
  CeedCall(ALLOCATE(ceed, prober.repeats->count, &spans));
  const ChunkWork work  = {prober_lay_out, prober_chunk, &prober, spans, spans_list(&prober, spans)};
  int             error = prober_prepare(op, &prober);

  if (!error) error = linearize_chunks(op, bindings, linearization_is_kept(op), &prober.derivative, &work);
  free(spans);
  free(prober.listed);
  free(prober.entries);
  free(prober.next_nodes);
  return error;
}

int repeats_add(CeedOperator op, Task task, Bindings *bindings) {
  const ActiveGroups *in = &op->assembly_data->sides[SIDE_IN], *out = &op->assembly_data->sides[SIDE_OUT];

  for (int i = 0; i < in->count; i++) {
    // The diagonal of a curl-oriented restriction is defined without them.
    if (orientation_mixes_nodes(in->restrictions[i]->orientation)) continue;
    for (int j = 0; j < out->count; j++) {
      if (in->restrictions[i] == out->restrictions[j]) CeedCall(pair_add(op, task, &in->factors[i], &out->factors[j], bindings));
    }
  }
  return CEED_ERROR_SUCCESS;
}
