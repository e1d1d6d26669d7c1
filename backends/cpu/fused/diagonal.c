// The pipeline that assembles a batch's diagonals or point blocks.
#include "backends/cpu/fused/blocks.h"
#include "backends/cpu/fused/linearise.h"

// A pair of an input's and an output's row contracts the linearisation with the entrywise products of their tables: whole ones for a dense
// basis, and otherwise one direction at a time, for each block.
typedef struct {
  int    in_row, out_row;
  Matrix squares[3];
} RowPair;

typedef struct {
  int     sizes[3], first_node, num_pairs;
  RowPair pairs[GROUP_MAX_ROWS * GROUP_MAX_ROWS];
} PairBlock;

// A dense basis counts as one block in one dimension.
typedef struct {
  int         dim, Q, num_blocks, stages[3];
  PairBlock   blocks[FACTORS_MAX_BLOCKS];
  const void *node_scales;
} Contractions;

// The [P][Q] matrix of the entrywise products of two [Q][P] tables, times a coefficient.
static Matrix squares_make(Pipeline *pipeline, int P, int Q, CeedScalar coefficient, const CeedScalar *a, const CeedScalar *b) {
  CeedScalar *squares = pipeline_allocate(pipeline, (size_t)P * Q, sizeof *squares);
  for (size_t i = 0; squares && i < (size_t)P * Q; i++) squares[i] = coefficient * a[i] * b[i];
  const Matrix matrix = pipeline_matrix(pipeline, P, Q, squares, 1, P);
  pipeline_free(pipeline, squares);
  return matrix;
}

static void dense_prepare(const Assembly *assembly, Contractions *contractions) {
  Pipeline *pipeline = assembly->pipeline;
  const int P = assembly->in.basis->num_nodes, Q = assembly->points;
  *contractions    = (Contractions){1, Q, 1, .blocks = {{.sizes = {P}}}};
  PairBlock *block = contractions->blocks;
  for (int i = 0; i < assembly->in.shape->num_rows; i++) {
    for (int o = 0; o < assembly->out.shape->num_rows; o++) {
      const CeedScalar *trial = group_table(pipeline, &assembly->in, i), *test = group_table(pipeline, &assembly->out, o);
      block->pairs[block->num_pairs++] = (RowPair){i, o, {squares_make(pipeline, P, Q, 1, trial, test)}};
    }
  }
}

static void block_prepare(Pipeline *pipeline, const Contractions *contractions, const NodeBlock *in, const NodeBlock *out,
                          PairBlock *block) {
  *block = (PairBlock){{in->sizes[0], in->sizes[1], in->sizes[2]}, .first_node = in->first_node};
  for (const Branch *trial = in->branches; trial < in->branches + in->num_branches; trial++) {
    for (const Branch *test = out->branches; test < out->branches + out->num_branches; test++) {
      RowPair *pair = &block->pairs[block->num_pairs++];
      *pair         = (RowPair){.in_row = trial->row, .out_row = test->row};
      for (int d = 0; d < contractions->dim; d++) {
        const CeedScalar coefficient = d ? 1 : trial->coefficient * test->coefficient;
        pair->squares[d] = squares_make(pipeline, in->sizes[d], contractions->Q, coefficient, trial->tables[d], test->tables[d]);
      }
    }
  }
}

static void factored_prepare(Assembly *assembly, Contractions *contractions) {
  Pipeline *pipeline = assembly->pipeline;
  Blocks    in, out;
  int       longest = 0;
  blocks_describe(pipeline, &assembly->in, &in);
  blocks_describe(pipeline, &assembly->out, &out);
  *contractions = (Contractions){in.dim, in.Q, in.count, .node_scales = nodes_arrange(pipeline, 2, &assembly->out)};
  for (int b = 0; b < in.count; b++) {
    block_prepare(pipeline, contractions, &in.items[b], &out.items[b], &contractions->blocks[b]);
    for (int d = 0; d < in.dim; d++) longest = CeedIntMax(longest, in.items[b].sizes[d]);
  }
  for (int d = 1; d < in.dim; d++) {
    contractions->stages[d] = pipeline_reserve(pipeline, (CeedSize)CeedIntPow(in.Q, d) * CeedIntPow(longest, in.dim - d));
  }
}

// The diagonal of the matrix block of one output component, and of the input component last linearised.
static void diagonal_append(const Assembly *assembly, const Contractions *contractions, int out_comp, int at) {
  const int Q = contractions->Q;
  for (const PairBlock *block = contractions->blocks; block < contractions->blocks + contractions->num_blocks; block++) {
    for (const RowPair *pair = block->pairs; pair < block->pairs + block->num_pairs; pair++) {
      int from = linear_at(assembly, pair->in_row, pair->out_row, out_comp);
      for (int d = contractions->dim - 1, outer = 1; d >= 0; outer *= block->sizes[d--]) {
        const int   inner = CeedIntPow(Q, d), to = d ? contractions->stages[d] : at + block->first_node;
        const Lines in = {from, inner, 1, inner * Q}, out = {to, inner, 1, inner * block->sizes[d]};
        pipeline_multiply(assembly->pipeline, TO_POINTS, (Product){pair->squares[d], in, out, inner, outer, d == 0 && pair > block->pairs});
        from = to;
      }
    }
  }
}

void pipeline_build_diagonal(Pipeline *pipeline, bool has_blocks) {
  Assembly     assembly;
  Contractions contractions;
  if (!assembly_start(pipeline, &assembly)) return;
  if (assembly.in.method == &dense_method || assembly.out.method == &dense_method)
    dense_prepare(&assembly, &contractions);
  else
    factored_prepare(&assembly, &contractions);

  const RestrictionUse use = assembly.out.use;
  const int            P = assembly.out.shape->elem_size, num_comp = assembly.out.num_comp;
  const CeedSize       count = has_blocks ? (CeedSize)num_comp * num_comp : num_comp;
  int                  at    = pipeline_reserve(pipeline, count * P);
  for (int c = 0; c < num_comp && pipeline_is_sound(pipeline); c++) {
    assembly_linearise(&assembly, c);
    if (!has_blocks) diagonal_append(&assembly, &contractions, c, at + c * P);
    for (int out = 0; has_blocks && out < num_comp; out++) diagonal_append(&assembly, &contractions, out, at + (out * num_comp + c) * P);
  }
  if (contractions.node_scales)
    pipeline_scale(pipeline, (Scaling){contractions.node_scales, at, at, (int)count, P, .in_stride = P, .in_step = 1});
  if (orientation_mixes_nodes(assembly.out.shape->orientation)) {
    const int       oriented  = pipeline_reserve(pipeline, count * P);
    const Orienting orienting = {.count = (int)count, .in = at, .out = oriented, .node_stride = 1, .column_stride = P, .transposes = true};
    orientation_apply(pipeline, use, true, orienting);
    at = oriented;
  }
  if (has_blocks)
    move_append_blocks(pipeline, use, at);
  else
    move_append_whole(pipeline, use, at, P);
}
