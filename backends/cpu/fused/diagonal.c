// The pipeline that assembles a batch's diagonals or point blocks.
#include "backends/cpu/fused/linearise.h"

// The [P][Q] matrix of the entrywise products of two [Q][P] tables.
static Matrix squares_make(Pipeline *pipeline, int P, int Q, const CeedScalar *a, const CeedScalar *b) {
  CeedScalar *squares = pipeline_allocate(pipeline, (size_t)P * Q, sizeof *squares);
  for (size_t i = 0; squares && i < (size_t)P * Q; i++) squares[i] = a[i] * b[i];
  const Matrix matrix = pipeline_matrix(pipeline, P, Q, squares, 1, P);
  pipeline_free(pipeline, squares);
  return matrix;
}

typedef struct {
  Matrix dense[GROUP_MAX_ROWS][GROUP_MAX_ROWS], lines[NUM_KINDS];
  int    stages[3];
} Squares;

static void squares_prepare(const Assembly *assembly, Squares *squares) {
  Pipeline          *pipeline = assembly->pipeline;
  const Group       *in = &assembly->in, *out = &assembly->out;
  const BasisTables *basis = in->basis;
  if (group_is_tensor(in)) {
    const int P = basis->num_nodes_1d, Q = basis->num_points_1d;
    for (int kind = 0; kind < NUM_KINDS; kind++)
      squares->lines[kind] = squares_make(pipeline, P, Q, line_table(in, kind & 1), line_table(in, kind & 2));
    for (int d = 1; d < basis->dim; d++)
      squares->stages[d] = pipeline_reserve(pipeline, (CeedSize)CeedIntPow(Q, d) * CeedIntPow(P, basis->dim - d));
    return;
  }
  for (int i = 0; i < in->shape->num_rows; i++) {
    for (int o = 0; o < out->shape->num_rows; o++) {
      squares->dense[i][o] =
          squares_make(pipeline, basis->num_nodes, basis->num_points, group_table(pipeline, in, i), group_table(pipeline, out, o));
    }
  }
}

// The diagonal of the block of one output component, and of the input component last linearised.
static void diagonal_append(const Assembly *assembly, const Squares *squares, int out_comp, int at) {
  const BasisTables *basis = assembly->in.basis;
  const int          P = basis->num_nodes_1d, Q = basis->num_points_1d;
  for (int i = 0; i < assembly->in.shape->num_rows; i++) {
    for (int o = 0; o < assembly->out.shape->num_rows; o++) {
      int from = linear_at(assembly, i, o, out_comp);
      if (!group_is_tensor(&assembly->in)) {
        pipeline_multiply(assembly->pipeline, TO_POINTS, (Product){squares->dense[i][o], {from, 1, 0, 0}, {at, 1, 0, 0}, 1, 1, i || o});
        continue;
      }
      for (int d = basis->dim - 1; d >= 0; d--) {
        const int     inner = CeedIntPow(Q, d), outer = CeedIntPow(P, basis->dim - 1 - d), to = d ? squares->stages[d] : at;
        const Product product = {squares->lines[pair_kind(assembly, i, o, d)],
                                 {from, inner, 1, inner * Q},
                                 {to, inner, 1, inner * P},
                                 inner,
                                 outer,
                                 !d && (i || o)};
        pipeline_multiply(assembly->pipeline, TO_POINTS, product);
        from = to;
      }
    }
  }
}

void pipeline_build_diagonal(Pipeline *pipeline, bool has_blocks) {
  Assembly whole, *assembly = &whole;
  if (!assembly_start(pipeline, assembly)) return;
  const RestrictionUse    use         = assembly->out.use;
  const RestrictionShape *restriction = &pipeline->plan->shape.restrictions[use.restriction];
  const int               P = restriction->elem_size, num_comp = restriction->num_comp;
  const CeedSize          count = has_blocks ? (CeedSize)num_comp * num_comp : num_comp;
  int                     at    = pipeline_reserve(pipeline, count * P);
  Squares                 squares;
  squares_prepare(assembly, &squares);
  for (int c = 0; c < num_comp && pipeline_is_sound(pipeline); c++) {
    assembly_linearise(assembly, c);
    if (!has_blocks) diagonal_append(assembly, &squares, c, at + c * P);
    for (int out = 0; has_blocks && out < num_comp; out++) diagonal_append(assembly, &squares, out, at + (out * num_comp + c) * P);
  }
  if (orientation_mixes_nodes(restriction->orientation)) {
    const int oriented = pipeline_reserve(pipeline, count * P);
    orientation_apply(
        pipeline, use.restriction, true,
        (Orienting){.count = (int)count, .in = at, .out = oriented, .node_stride = 1, .column_stride = P, .transposes = true});
    at = oriented;
  }
  if (has_blocks)
    move_append_blocks(pipeline, use, at);
  else
    move_append_whole(pipeline, use, at, P);
}
