// From element matrices to the diagonal, the point blocks and the entries of the matrix.
#include "interface/assembly/staged.h"

#include <stdlib.h>
#include <string.h>

#include "interface/assembly/element.h"
#include "interface/plan/survey.h"

// On a device, starting another chunk costs about as much as computing this many entries of element matrices.
enum { DEVICE_CHUNK_ENTRIES = 1 << 17 };

typedef struct {
  CeedOperator        op;
  Ceed                ceed;
  Task                task;
  CeedElemRestriction folded;  // if set, the only one to assemble, and only for what its repeated nodes add
  Target             *target;
  Derivative          derivative;
  Factor              factors[2][CEED_FIELD_MAX];
  int                 num_pairs;
  Pair                pairs[CEED_FIELD_MAX * CEED_FIELD_MAX];
  CeedScalar         *work, *buffers[3];
} Assembler;

static CeedSize size_max(CeedSize a, CeedSize b) { return a > b ? a : b; }
static CeedSize pair_num_blocks(const Pair *pair) { return (CeedSize)pair->in->num_comp * pair->out->num_comp; }
static CeedSize pair_block_size(const Pair *pair) { return (CeedSize)pair->in->num_nodes * pair->out->num_nodes; }
static bool     factor_is_oriented(const Factor *factor) { return factor->restriction->orientation != ORIENTATION_NONE; }

// The components of what the diagonals add back for a node.
static CeedSize diagonal_num_comp(Task task, const Pair *pair) {
  return task == TASK_DIAGONAL ? pair->in->num_comp : pair_num_blocks(pair);
}

static CeedSize assembler_lay_out(void *data, Arena *arena) {
  Assembler *assembler = data;
  CeedSize   work = 0, buffers[3] = {0};

  for (const Pair *pair = assembler->pairs; pair < assembler->pairs + assembler->num_pairs; pair++) {
    CeedSize num_blocks = pair_num_blocks(pair);

    if (assembler->task == TASK_MATRIX) {
      if (factor_is_oriented(pair->in)) buffers[0] = size_max(buffers[0], num_blocks * pair_block_size(pair));
      if (factor_is_oriented(pair->out)) buffers[1] = size_max(buffers[1], num_blocks * pair_block_size(pair));
    } else {
      buffers[0] = size_max(buffers[0], diagonal_num_comp(assembler->task, pair) * pair->in->num_nodes);
      num_blocks = pair->is_diagonal ? diagonal_num_comp(assembler->task, pair) : 1;
      if (!pair->is_diagonal) buffers[1] = buffers[2] = size_max(buffers[1], pair_block_size(pair));
    }
    work = size_max(work, pair_work_size(&assembler->op->lowering->plan, pair, num_blocks, arena->num_points));
  }
  assembler->work = arena_take(arena, work);
  for (int i = 0; i < 3; i++) assembler->buffers[i] = arena_take(arena, buffers[i]);
  return 0;
}

static BlockRequest assembler_request(const Assembler *assembler, ElemRange range, CeedSize elem_stride, CeedScalar *out) {
  return (BlockRequest){&assembler->derivative, range, .runs = {{.count = 1}, {.count = 1}}, elem_stride, assembler->work, out};
}

// Writes T_out^T A T_in, as [element][input component][output component][output node][input node].
static int matrix_compute(const Assembler *assembler, const Pair *pair, ElemRange range, CeedScalar *values) {
  const Backend *backend = assembler->ceed->backend;
  const Factor  *in = pair->in, *out = pair->out;
  const CeedSize size = pair_block_size(pair), elem_size = pair_num_blocks(pair) * size;
  CeedScalar    *half_oriented = factor_is_oriented(out) ? assembler->buffers[1] : values;
  BlockRequest   request = assembler_request(assembler, range, elem_size, factor_is_oriented(in) ? assembler->buffers[0] : half_oriented);

  request.runs[0] = (ComponentRun){in->num_comp, assembler->derivative.num_out, out->num_comp * size};
  request.runs[1] = (ComponentRun){out->num_comp, 1, size};
  CeedCall(pair_compute(pair, &request));
  if (factor_is_oriented(in)) {
    CeedCall(backend->orient(in->restriction, range, elem_size / in->num_nodes, (Strides){1, in->num_nodes, elem_size}, request.out,
                             half_oriented));
  }
  for (CeedSize start = 0; start < elem_size && factor_is_oriented(out); start += size) {
    CeedCall(backend->orient(out->restriction, range, in->num_nodes, (Strides){in->num_nodes, 1, elem_size}, half_oriented + start,
                             values + start));
  }
  return CEED_ERROR_SUCCESS;
}

// Sets signs[element][i][j] to the sign with which entry (i, j) of a block lands on the diagonal, or 0. Says whether any does. The diagonal
// of the element matrix itself does not count. `offsets` and `flips` are those of the chunk, and NULL where there are none.
static bool coincidences_find(CeedElemRestriction restriction, const CeedInt *offsets, const bool *flips, CeedSize num_elem,
                              CeedInt comp_in, CeedInt comp_out, CeedScalar *signs) {
  const CeedSize nodes = restriction->elem_size;
  bool           any   = false;

  memset(signs, 0, num_elem * nodes * nodes * sizeof *signs);
  for (CeedSize e = 0; e < num_elem; e++) {
    for (CeedSize i = 0; i < nodes; i++, signs += nodes) {
      const CeedSize row = restriction_entry(restriction, offsets, e, i, comp_out);

      for (CeedSize j = 0; j < nodes; j++) {
        if (row != restriction_entry(restriction, offsets, e, j, comp_in) || (i == j && comp_in == comp_out)) continue;
        signs[j] = flips && flips[e * nodes + i] != flips[e * nodes + j] ? -1 : 1;
        any      = true;
      }
    }
  }
  return any;
}

// With repeated nodes, entries off the diagonal of the element matrix land on the operator's. This sums them, a block at a time.
static int folded_compute(const Assembler *assembler, const Pair *pair, ElemRange range, CeedScalar *signs) {
  Ceed                      ceed        = assembler->ceed;
  const CeedElemRestriction restriction = pair->in->restriction;
  const CeedSize            nodes = pair->in->num_nodes, size = nodes * nodes, elem_size = diagonal_num_comp(assembler->task, pair) * nodes;
  const bool                is_blocks = assembler->task == TASK_POINT_BLOCKS;
  BlockRequest              request   = assembler_request(assembler, range, size, assembler->buffers[1]);
  Contraction               fold      = {.sum = {nodes, 1, 1, 0}, .a = assembler->buffers[2], .b = request.out, .add = true};
  RestrictionArrays         arrays;

  contraction_add_axis(&fold, range.count, size, size, elem_size);
  contraction_add_axis(&fold, nodes, nodes, nodes, 1);
  CeedCall(restriction_arrays(restriction, CEED_MEM_HOST, &arrays));
  const CeedInt *offsets = arrays.offsets ? arrays.offsets + range.first * nodes : NULL;
  const bool    *flips   = restriction->orientation == ORIENTATION_SIGNS ? (const bool *)arrays.orients + range.first * nodes : NULL;

  CeedCall(array_fill(ceed, assembler->buffers[0], range.count * elem_size, 0));
  for (CeedSize block = 0; block < pair_num_blocks(pair); block++) {
    const CeedInt out = (CeedInt)(block / pair->in->num_comp), in = (CeedInt)(block % pair->in->num_comp);

    if (!coincidences_find(restriction, offsets, flips, range.count, is_blocks ? 0 : in, is_blocks ? 0 : out, signs)) continue;
    CeedCall(memory_copy(ceed, assembler->buffers[2], ceed->backend->mem_type, signs, CEED_MEM_HOST, range.count * size * sizeof *signs));
    request.first = (CeedSize)in * assembler->derivative.num_out + out;
    fold.out      = assembler->buffers[0] + (is_blocks ? block : out) * nodes;
    CeedCall(pair_compute(pair, &request));
    CeedCall(ceed->backend->contract(ceed, &fold));
  }
  return CEED_ERROR_SUCCESS;
}

// Leaves [element][component][node] in the first buffer, where a point block's component is c_out * num_comp + c_in.
static int diagonal_compute(const Assembler *assembler, const Pair *pair, ElemRange range) {
  const CeedSize nodes = pair->in->num_nodes, num_comp = pair->in->num_comp, num_out = assembler->derivative.num_out;
  BlockRequest   request = assembler_request(assembler, range, diagonal_num_comp(assembler->task, pair) * nodes, assembler->buffers[0]);
  CeedScalar    *signs;

  if (pair->is_diagonal) {
    if (assembler->task == TASK_POINT_BLOCKS) request.runs[0] = (ComponentRun){num_comp, 1, num_comp * nodes};
    request.runs[1] = (ComponentRun){num_comp, assembler->task == TASK_POINT_BLOCKS ? num_out : num_out + 1, nodes};
    return pair_compute(pair, &request);
  }
  CeedCall(ALLOCATE(assembler->ceed, range.count * pair_block_size(pair), &signs));

  const int error = folded_compute(assembler, pair, range, signs);

  free(signs);
  return error;
}

static int assembler_chunk(void *data, ElemRange range) {
  Assembler  *assembler = data;
  CeedScalar *values    = assembler->target->values;

  for (const Pair *pair = assembler->pairs; pair < assembler->pairs + assembler->num_pairs; pair++) {
    if (assembler->task == TASK_MATRIX) {
      const CeedSize elem_size = pair_num_blocks(pair) * pair_block_size(pair);

      CeedCall(matrix_compute(assembler, pair, range, values + range.first * elem_size));
      values += assembler->op->num_elem * elem_size;
      continue;
    }

    CeedElemRestriction scatter = assembler->op->assembly_data->scatters[pair->out->index][assembler->task == TASK_POINT_BLOCKS];
    const Strides       layout  = {1, scatter->elem_size, (CeedSize)scatter->elem_size * scatter->num_comp};

    CeedCall(diagonal_compute(assembler, pair, range));
    CeedCall(target_clear(assembler->ceed, assembler->target));
    CeedCall(assembler->ceed->backend->scatter_add(scatter, range, assembler->buffers[0], layout, values));
  }
  return CEED_ERROR_SUCCESS;
}

static int block_scatter_create(Ceed ceed, CeedElemRestriction source, CeedElemRestriction *scatter) {
  const CeedSize      count = (CeedSize)source->num_elem * source->elem_size, l_size = source->l_size * source->num_comp;
  const CeedInt       num_comp = source->num_comp * source->num_comp;
  RestrictionArrays   arrays;
  CeedInt            *offsets;
  CeedElemRestriction oriented = NULL;
  int                 error;

  CeedCall(restriction_arrays(source, CEED_MEM_HOST, &arrays));
  CeedCall(ALLOCATE(ceed, count, &offsets));
  for (CeedSize i = 0; i < count; i++) offsets[i] = (CeedInt)point_block_start(source, arrays.offsets[i]);
  if (orientation_mixes_nodes(source->orientation)) {
    error = CeedElemRestrictionCreateCurlOriented(ceed, source->num_elem, source->elem_size, num_comp, 1, l_size, CEED_MEM_HOST,
                                                  CEED_COPY_VALUES, offsets, arrays.orients, &oriented);
    if (!error) error = CeedElemRestrictionCreateUnsignedCopy(oriented, scatter);
  } else {
    error = CeedElemRestrictionCreate(ceed, source->num_elem, source->elem_size, num_comp, 1, l_size, CEED_MEM_HOST, CEED_COPY_VALUES,
                                      offsets, scatter);
  }
  object_destroy(&oriented);
  free(offsets);
  return error;
}

static int scatter_prepare(const Assembler *assembler, const Factor *factor) {
  CeedElemRestriction *scatter = &assembler->op->assembly_data->scatters[factor->index][assembler->task == TASK_POINT_BLOCKS];

  if (*scatter) return CEED_ERROR_SUCCESS;
  if (assembler->task == TASK_POINT_BLOCKS) return block_scatter_create(assembler->ceed, factor->restriction, scatter);
  if (factor_is_oriented(factor)) return CeedElemRestrictionCreateUnsignedCopy(factor->restriction, scatter);
  return object_reference_copy(factor->restriction, scatter);
}

static int assembler_prepare(Assembler *assembler) {
  const ActiveGroups *sides = assembler->op->assembly_data->sides;

  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (int i = 0; i < sides[side].count; i++) factor_init(assembler->op, side, i, &assembler->factors[side][i]);
  }
  for (Factor *in = assembler->factors[SIDE_IN]; in < assembler->factors[SIDE_IN] + sides[SIDE_IN].count; in++) {
    for (Factor *out = assembler->factors[SIDE_OUT]; out < assembler->factors[SIDE_OUT] + sides[SIDE_OUT].count; out++) {
      if (assembler->task != TASK_MATRIX && in->restriction != out->restriction) continue;
      if (assembler->folded && in->restriction != assembler->folded) continue;

      Pair *pair = &assembler->pairs[assembler->num_pairs++];

      *pair = (Pair){.in = in, .out = out};
      if (assembler->task != TASK_MATRIX) {
        pair->is_diagonal = !assembler->folded;
        CeedCall(scatter_prepare(assembler, out));
      }
      CeedCall(pair_prepare(assembler->op, pair));
    }
  }
  return CEED_ERROR_SUCCESS;
}

static void assembler_destroy(Assembler *assembler) {
  for (int i = 0; i < assembler->num_pairs; i++) {
    scratch_return(assembler->ceed, assembler->pairs[i].products);
  }
  for (Side side = SIDE_IN; side <= SIDE_OUT; side++) {
    for (int i = 0; i < CEED_FIELD_MAX; i++) {
      scratch_return(assembler->ceed, assembler->factors[side][i].table);
    }
  }
  free(assembler);
}

// `work` has its spans, if any.
static int assembler_run(CeedOperator op, Task task, CeedElemRestriction folded, ChunkWork work, bool from_cache, Bindings *bindings) {
  Assembler *assembler;

  CeedCall(ALLOCATE(op->object.ceed, 1, &assembler));
  assembler->op     = op;
  assembler->ceed   = op->object.ceed;
  assembler->task   = task;
  assembler->folded = folded;
  work.lay_out      = assembler_lay_out;
  work.run          = assembler_chunk;
  work.data         = assembler;
  assembler->target = &bindings->out[0];

  int error = assembler_prepare(assembler);

  // No chunk writes the matrix of an empty cell.
  if (!error && op->points && !op->points->min_points) error = target_clear(assembler->ceed, assembler->target);
  if (!error) error = linearize_chunks(op, bindings, from_cache, &assembler->derivative, &work);
  if (!error && task != TASK_MATRIX) error = target_clear(assembler->ceed, assembler->target);
  assembler_destroy(assembler);
  return error;
}

int staged_assemble(CeedOperator op, Task task, bool from_cache, Bindings *bindings) {
  return assembler_run(op, task, NULL, (ChunkWork){0}, from_cache, bindings);
}

// Lists spans that cover the elements with repeats, and the gaps that cost less than another span. Returns their number.
static CeedInt spans_list(CeedElemRestriction restriction, const Repeats *repeats, ElemRange *spans) {
  const CeedSize size    = (CeedSize)restriction->elem_size * restriction->num_comp;
  const CeedSize max_gap = ceed_has_device(object_ceed(restriction)) ? DEVICE_CHUNK_ENTRIES / size / size : 0;
  CeedInt        count   = 0;

  for (CeedInt i = 0; i < repeats->count; i++) {
    const CeedInt elem = repeats->elements[i];

    if (!i || elem - repeats->elements[i - 1] - 1 > max_gap) spans[count++].first = elem;
    spans[count - 1].count = elem + 1 - spans[count - 1].first;
  }
  return count;
}

static int restriction_fold(CeedOperator op, Task task, CeedElemRestriction restriction, bool from_cache, Bindings *bindings) {
  const Repeats *repeats;
  ElemRange     *spans;

  CeedCall(survey_repeats(restriction, &repeats));
  if (!repeats->count) return CEED_ERROR_SUCCESS;
  CeedCall(ALLOCATE(op->object.ceed, repeats->count, &spans));
  const ChunkWork work  = {.spans = spans, .num_spans = spans_list(restriction, repeats, spans)};
  const int       error = assembler_run(op, task, restriction, work, from_cache, bindings);

  free(spans);
  return error;
}

static bool groups_have(const ActiveGroups *groups, int count, CeedElemRestriction restriction) {
  for (int i = 0; i < count; i++) {
    if (groups->restrictions[i] == restriction) return true;
  }
  return false;
}

int staged_add_repeats(CeedOperator op, Task task, bool from_cache, Bindings *bindings) {
  const ActiveGroups *in = &op->assembly_data->sides[SIDE_IN], *out = &op->assembly_data->sides[SIDE_OUT];

  for (int i = 0; i < out->count; i++) {
    const CeedElemRestriction restriction = out->restrictions[i];
    const bool                is_due      = groups_have(in, in->count, restriction) && !groups_have(out, i, restriction);

    if (is_due && !orientation_mixes_nodes(restriction->orientation))
      CeedCall(restriction_fold(op, task, restriction, from_cache, bindings));
  }
  return CEED_ERROR_SUCCESS;
}
