// The recipe that assembles a batch's diagonals or point blocks.
#include "backends/cpu/fused/linearise.h"

// The [P][Q] matrix of the entrywise products of two [Q][P] tables.
static Matrix squares_make(Recipe *recipe, int P, int Q, const CeedScalar *a, const CeedScalar *b) {
  CeedScalar *squares = recipe_allocate(recipe, (size_t)P * Q, sizeof *squares);
  for (size_t i = 0; squares && i < (size_t)P * Q; i++) squares[i] = a[i] * b[i];
  const Matrix matrix = recipe_matrix(recipe, P, Q, squares, 1, P);
  recipe_free(recipe, squares);
  return matrix;
}

typedef struct {
  Matrix dense[MAX_ROWS][MAX_ROWS], lines[NUM_KINDS];
  int    stages[3];
} Squares;

static void squares_prepare(const Assembly *assembly, Squares *squares) {
  Recipe            *recipe = assembly->recipe;
  const Space       *in = &assembly->in, *out = &assembly->out;
  const BasisTables *basis = in->group.basis;
  if (space_is_tensor(in)) {
    const int P = basis->num_nodes_1d, Q = basis->num_points_1d;
    for (int kind = 0; kind < NUM_KINDS; kind++)
      squares->lines[kind] = squares_make(recipe, P, Q, line_table(in, kind & 1), line_table(in, kind & 2));
    for (int d = 1; d < basis->dim; d++)
      squares->stages[d] = recipe_reserve(recipe, (CeedSize)CeedIntPow(Q, d) * CeedIntPow(P, basis->dim - d));
    return;
  }
  for (int i = 0; i < in->rows; i++) {
    for (int o = 0; o < out->rows; o++) {
      squares->dense[i][o] = squares_make(recipe, basis->num_nodes, basis->num_points, dense_table(in, i), dense_table(out, o));
    }
  }
}

// The diagonal of the block of one output component, and of the input component last linearised.
static void diagonal_append(const Assembly *assembly, const Squares *squares, int out_comp, int at) {
  const BasisTables *basis = assembly->in.group.basis;
  const int          P = basis->num_nodes_1d, Q = basis->num_points_1d;
  for (int i = 0; i < assembly->in.rows; i++) {
    for (int o = 0; o < assembly->out.rows; o++) {
      int from = linear_at(assembly, i, o, out_comp);
      if (!space_is_tensor(&assembly->in)) {
        recipe_multiply(assembly->recipe, TO_POINTS, (Product){squares->dense[i][o], {from, 1, 0, 0}, {at, 1, 0, 0}, 1, 1, i || o});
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
        recipe_multiply(assembly->recipe, TO_POINTS, product);
        from = to;
      }
    }
  }
}

void recipe_build_diagonal(Recipe *recipe, bool has_blocks) {
  Assembly whole, *assembly = &whole;
  if (!assembly_start(recipe, assembly)) return;
  const Port              port        = assembly->out.group.port;
  const RestrictionShape *restriction = &recipe->plan->shape.restrictions[port.restriction];
  const int               P = restriction->elem_size, num_comp = restriction->num_comp;
  const CeedSize          count = has_blocks ? (CeedSize)num_comp * num_comp : num_comp;
  int                     at    = recipe_reserve(recipe, count * P);
  Squares                 squares;
  squares_prepare(assembly, &squares);
  for (int c = 0; c < num_comp && recipe_is_sound(recipe); c++) {
    assembly_linearise(assembly, c);
    if (!has_blocks) diagonal_append(assembly, &squares, c, at + c * P);
    for (int out = 0; has_blocks && out < num_comp; out++) diagonal_append(assembly, &squares, out, at + (out * num_comp + c) * P);
  }
  if (orientation_mixes_nodes(restriction->orientation)) {
    const int turned = recipe_reserve(recipe, count * P);
    orientation_apply(recipe, port.restriction, true,
                      (Turn){.count = (int)count, .in = at, .out = turned, .node_stride = 1, .column_stride = P, .transposes = true});
    at = turned;
  }
  if (has_blocks)
    port_scatter_blocks(recipe, port, at);
  else
    port_transfer(recipe, port, at, P);
}
