// From element matrices to the diagonal, the point blocks and the entries of the matrix.
#include "interface/assembly/staged.h"

#include "interface/assembly/element.h"

typedef struct {
  CeedOperator op;
  Ceed         ceed;
  Task         task;
  Target      *target;
  Derivative   derivative;
  int          num_pairs;
  Pair         pairs[CEED_FIELD_MAX * CEED_FIELD_MAX];
  CeedScalar  *work, *buffers[2];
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
  CeedSize   work = 0, buffers[2] = {0};

  for (const Pair *pair = assembler->pairs; pair < assembler->pairs + assembler->num_pairs; pair++) {
    CeedSize num_blocks = pair_num_blocks(pair);

    if (assembler->task == TASK_MATRIX) {
      if (factor_is_oriented(pair->in)) buffers[0] = size_max(buffers[0], num_blocks * pair_block_size(pair));
      if (factor_is_oriented(pair->out)) buffers[1] = size_max(buffers[1], num_blocks * pair_block_size(pair));
    } else {
      num_blocks = diagonal_num_comp(assembler->task, pair);
      buffers[0] = size_max(buffers[0], num_blocks * pair->in->num_nodes);
    }
    work = size_max(work, pair_work_size(&assembler->op->lowering->plan, pair, num_blocks, arena->num_points));
  }
  assembler->work = arena_take(arena, work);
  for (int i = 0; i < 2; i++) assembler->buffers[i] = arena_take(arena, buffers[i]);
  return 0;
}

static BlockRequest assembler_request(const Assembler *assembler, ElemRange range, CeedSize elem_stride, CeedScalar *out) {
  return (BlockRequest){&assembler->derivative, range, {{.count = 1}, {.count = 1}}, elem_stride, assembler->work, out};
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

// Leaves [element][component][node] in the first buffer, where a point block's component is c_out * num_comp + c_in.
static int diagonal_compute(const Assembler *assembler, const Pair *pair, ElemRange range) {
  const CeedSize nodes = pair->in->num_nodes, num_comp = pair->in->num_comp, num_out = assembler->derivative.num_out;
  BlockRequest   request = assembler_request(assembler, range, diagonal_num_comp(assembler->task, pair) * nodes, assembler->buffers[0]);

  if (assembler->task == TASK_POINT_BLOCKS) request.runs[0] = (ComponentRun){num_comp, 1, num_comp * nodes};
  request.runs[1] = (ComponentRun){num_comp, assembler->task == TASK_POINT_BLOCKS ? num_out : num_out + 1, nodes};
  return pair_compute(pair, &request);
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

    CeedElemRestriction scatter;

    CeedCall(assembly_scatter(assembler->op, pair->out->index, assembler->task, &scatter));
    const Strides layout = {1, scatter->elem_size, (CeedSize)scatter->elem_size * scatter->num_comp};

    CeedCall(diagonal_compute(assembler, pair, range));
    CeedCall(target_clear(assembler->ceed, assembler->target));
    CeedCall(assembler->ceed->backend->scatter_add(scatter, range, assembler->buffers[0], layout, values));
  }
  return CEED_ERROR_SUCCESS;
}

static int assembler_prepare(Assembler *assembler) {
  ActiveGroups *sides = assembler->op->assembly_data->sides;

  for (Factor *in = sides[SIDE_IN].factors; in < sides[SIDE_IN].factors + sides[SIDE_IN].count; in++) {
    for (Factor *out = sides[SIDE_OUT].factors; out < sides[SIDE_OUT].factors + sides[SIDE_OUT].count; out++) {
      if (assembler->task != TASK_MATRIX && in->restriction != out->restriction) continue;

      Pair *pair = &assembler->pairs[assembler->num_pairs++];

      *pair = (Pair){.in = in, .out = out, .is_diagonal = assembler->task != TASK_MATRIX};
      CeedCall(pair_prepare(assembler->op, pair));
    }
  }
  return CEED_ERROR_SUCCESS;
}

int staged_assemble(CeedOperator op, Task task, Bindings *bindings) {
  Assembler       assembler = {.op = op, .ceed = op->object.ceed, .task = task, .target = &bindings->out[0]};
  const ChunkWork work      = {assembler_lay_out, assembler_chunk, .data = &assembler};
  int             error     = assembler_prepare(&assembler);

  // No chunk writes the matrix of an empty cell.
  if (!error && op->points && !op->points->min_points) error = target_clear(assembler.ceed, assembler.target);
  if (!error) error = linearize_chunks(op, bindings, linearization_is_kept(op), &assembler.derivative, &work);
  if (!error && task != TASK_MATRIX) error = target_clear(assembler.ceed, assembler.target);
  for (int i = 0; i < assembler.num_pairs; i++) scratch_return(assembler.ceed, assembler.pairs[i].products);
  return error;
}
