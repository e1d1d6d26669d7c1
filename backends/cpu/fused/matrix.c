// The pipeline that assembles a batch's element matrices, a few rows at a time.
#include "backends/cpu/fused/linearise.h"

// Larger matrices would leave the cache before they were written, so they are not prefetched.
enum { MAX_PREFETCHED_ENTRIES = 1 << 12 };

// The block of one pair of components, [output node][input node].
typedef struct {
  int      out_comp;
  CeedSize shift;
} Pair;

static CeedSize group_size(const Group *group) { return (CeedSize)group->num_comp * group->basis->num_nodes; }

static void rows_store(const Assembly *assembly, Pair pair, int first, int count, int at) {
  const int     columns = assembly->in.basis->num_nodes;
  const Stripes stripes = {
      pair.shift + (CeedSize)first * columns, 0, group_size(&assembly->in) * group_size(&assembly->out), 1, count * columns, 0, at};
  pipeline_append(assembly->pipeline, (Step){assembly->pipeline->kernels->stripes[TO_NODES], .stripes = stripes});
}

// Dense bases: for a panel of rows, weight the output's table by the linearisation at each point, and multiply by the input's.

typedef struct {
  Matrix *tests;  // [panel][point], each [output node][output row]
  Matrix  trials;
  int     weighted, entries, oriented;
  bool    is_oriented;
} DenseTables;

static void dense_prepare(const Assembly *assembly, DenseTables *tables) {
  Pipeline    *pipeline = assembly->pipeline;
  const Group *in = &assembly->in, *out = &assembly->out;
  const int    Q = assembly->points, rows = out->basis->num_nodes, columns = in->basis->num_nodes;
  tables->is_oriented = group_is_oriented(in) || group_is_oriented(out);
  tables->weighted    = pipeline_reserve(pipeline, (CeedSize)MAX_PANEL_ROWS * in->shape->num_rows * Q);
  tables->entries     = pipeline_reserve(pipeline, (CeedSize)(tables->is_oriented ? rows : MAX_PANEL_ROWS) * columns);
  tables->oriented    = pipeline_reserve(pipeline, tables->is_oriented ? (CeedSize)rows * columns : 0);
  tables->tests       = pipeline_allocate(pipeline, (size_t)(rows / MAX_PANEL_ROWS + 1) * Q, sizeof *tables->tests);
  CeedScalar *stacked = pipeline_allocate(pipeline, (size_t)in->shape->num_rows * Q * columns, sizeof *stacked);
  if (!stacked) return;
  for (size_t i = 0, size = (size_t)Q * columns; i < in->shape->num_rows * size; i++)
    stacked[i] = group_table(pipeline, in, (int)(i / size))[i % size];
  tables->trials = pipeline_matrix(pipeline, columns, in->shape->num_rows * Q, stacked, 1, columns);
  pipeline_free(pipeline, stacked);
  for (int first = 0, index = 0; first < rows; first += MAX_PANEL_ROWS) {
    const int height = CeedIntMin(rows - first, MAX_PANEL_ROWS);
    for (int q = 0; q < Q; q++) {
      CeedScalar entries[MAX_PANEL_ROWS][GROUP_MAX_ROWS];
      for (int i = 0; i < height * out->shape->num_rows; i++)
        entries[i % height][i / height] = group_table(pipeline, out, i / height)[(size_t)q * rows + first + i % height];
      tables->tests[index++] = pipeline_matrix(pipeline, height, out->shape->num_rows, &entries[0][0], GROUP_MAX_ROWS, 1);
    }
  }
}

static void dense_orient(const Assembly *assembly, const DenseTables *tables, Pair pair) {
  const int rows = assembly->out.basis->num_nodes, columns = assembly->in.basis->num_nodes;
  int       at = tables->entries, spare = tables->oriented;
  for (int side = 0; side < 2; side++) {
    const Group *group = side ? &assembly->out : &assembly->in;
    if (!group_is_oriented(group)) continue;
    const Orienting orienting = {.count         = side ? columns : rows,
                                 .in            = at,
                                 .out           = spare,
                                 .node_stride   = side ? columns : 1,
                                 .column_stride = side ? 1 : columns,
                                 .transposes    = true};
    orientation_apply(assembly->pipeline, group->use, false, orienting);
    at    = orienting.out;
    spare = orienting.in;
  }
  rows_store(assembly, pair, 0, rows, at);
}

static void dense_append(const Assembly *assembly, const DenseTables *tables, Pair pair) {
  const int     Q = assembly->points, rows = assembly->out.basis->num_nodes, columns = assembly->in.basis->num_nodes;
  const int     depth = assembly->in.shape->num_rows * Q, out_row = assembly->out.num_comp * Q;
  const Matrix *test = tables->tests;
  for (int first = 0; first < rows; first += MAX_PANEL_ROWS) {
    const int height = CeedIntMin(rows - first, MAX_PANEL_ROWS), at = tables->entries + (tables->is_oriented ? first * columns : 0);
    for (int q = 0; q < Q; q++) {
      const Lines linear = {linear_at(assembly, 0, 0, pair.out_comp) + q, out_row, assembly->out.shape->num_rows * out_row, 0};
      pipeline_multiply(assembly->pipeline, TO_POINTS,
                        (Product){*test++, linear, {tables->weighted + q, depth, Q, 0}, assembly->in.shape->num_rows, 1, false});
    }
    pipeline_multiply(assembly->pipeline, TO_POINTS,
                      (Product){tables->trials, {tables->weighted, 1, depth, 0}, {at, 1, columns, 0}, height, 1, false});
    if (!tables->is_oriented) rows_store(assembly, pair, first, height, at);
  }
  if (tables->is_oriented) dense_orient(assembly, tables, pair);
}

// Tensor bases: fix the output node's index in one direction after another, from the last. Each turns that direction's points into the
// input node's index. Terms whose remaining tables agree are added as early as possible, and the first direction sums over all kinds at
// once.

typedef struct {
  int     P_in, P_out, Q, planes;         // `planes` input nodes in the third direction, or 1
  Matrix *lines;                          // [kind][output index], each [input index][point]
  Matrix *firsts;                         // [output index], each [input index][kind in use][point]
  int     places[NUM_KINDS], num_places;  // of each kind of the first direction, among those in use
  int     sheets, pencils, entries;
} TensorTables;

static void kind_fill(const Assembly *assembly, const TensorTables *tables, int kind, int i, CeedScalar *entries, int row_stride) {
  const CeedScalar *trial = line_table(&assembly->in, kind & 1), *test = line_table(&assembly->out, kind & 2);
  for (int j = 0; j < tables->P_in; j++) {
    for (int q = 0; q < tables->Q; q++) entries[j * row_stride + q] = test[q * tables->P_out + i] * trial[q * tables->P_in + j];
  }
}

static void tensor_prepare(const Assembly *assembly, TensorTables *tables) {
  Pipeline          *pipeline = assembly->pipeline;
  const BasisTables *basis    = assembly->in.basis;
  const int          P = basis->num_nodes_1d, P_out = assembly->out.basis->num_nodes_1d, Q = basis->num_points_1d;
  *tables = (TensorTables){P, P_out, Q, basis->dim == 3 ? P : 1, .places = {-1, -1, -1, -1}};
  for (int pair = 0; pair < assembly->in.shape->num_rows * assembly->out.shape->num_rows; pair++) {
    const int kind = pair_kind(assembly, pair / assembly->out.shape->num_rows, pair % assembly->out.shape->num_rows, 0);
    if (tables->places[kind] < 0) tables->places[kind] = tables->num_places++;
  }
  const int depth     = tables->num_places * Q;
  tables->sheets      = pipeline_reserve(pipeline, basis->dim == 3 ? (CeedSize)NUM_KINDS * NUM_KINDS * P * Q * Q : 0);
  tables->pencils     = pipeline_reserve(pipeline, (CeedSize)tables->planes * P * depth);
  tables->entries     = pipeline_reserve(pipeline, (CeedSize)P_out * basis->num_nodes);
  tables->lines       = pipeline_allocate(pipeline, (size_t)(NUM_KINDS + 1) * P_out, sizeof *tables->lines);
  CeedScalar *entries = pipeline_allocate(pipeline, (size_t)P * depth, sizeof *entries);
  if (!entries) return;
  tables->firsts = tables->lines + NUM_KINDS * P_out;
  for (int i = 0; i < P_out; i++) {
    for (int kind = 0; kind < NUM_KINDS; kind++) {
      kind_fill(assembly, tables, kind, i, entries, Q);
      tables->lines[kind * P_out + i] = pipeline_matrix(pipeline, P, Q, entries, Q, 1);
    }
    for (int kind = 0; kind < NUM_KINDS; kind++) {
      if (tables->places[kind] >= 0) kind_fill(assembly, tables, kind, i, entries + tables->places[kind] * Q, depth);
    }
    tables->firsts[i] = pipeline_matrix(pipeline, P, depth, entries, depth, 1);
  }
}

// Sets sheets[second kind][first kind] to the packs of [third input index][point][point], or to -1. In two dimensions the pairs of rows
// differ in these kinds, and the linearisation serves as it is.
static void sheets_append(const Assembly *assembly, const TensorTables *tables, Pair pair, int z, int sheets[NUM_KINDS][NUM_KINDS]) {
  const int plane = tables->Q * tables->Q;
  for (int k = 0; k < NUM_KINDS * NUM_KINDS; k++) sheets[k / NUM_KINDS][k % NUM_KINDS] = -1;
  for (int i = 0; i < assembly->in.shape->num_rows; i++) {
    for (int o = 0; o < assembly->out.shape->num_rows; o++) {
      const int x = pair_kind(assembly, i, o, 0), y = pair_kind(assembly, i, o, 1), from = linear_at(assembly, i, o, pair.out_comp);
      if (assembly->in.basis->dim == 2) {
        sheets[y][x] = from;
        continue;
      }
      const bool   adds   = sheets[y][x] >= 0;
      const Matrix matrix = tables->lines[pair_kind(assembly, i, o, 2) * tables->P_out + z];
      sheets[y][x]        = tables->sheets + (y * NUM_KINDS + x) * tables->P_in * plane;
      pipeline_multiply(assembly->pipeline, TO_POINTS, (Product){matrix, {from, plane, 1, 0}, {sheets[y][x], plane, 1, 0}, plane, 1, adds});
    }
  }
}

// The rows whose output node has index y in the second direction.
static void pencils_append(const Assembly *assembly, const TensorTables *tables, int y, int sheets[NUM_KINDS][NUM_KINDS]) {
  const int P = tables->P_in, Q = tables->Q, depth = tables->num_places * Q, count = tables->planes * P;
  for (int first = 0; first < NUM_KINDS; first++) {
    bool adds = false;
    for (int second = 0; second < NUM_KINDS; second++) {
      if (sheets[second][first] < 0) continue;
      const Lines in = {sheets[second][first], Q, 1, Q * Q}, out = {tables->pencils + tables->places[first] * Q, depth, 1, P * depth};
      pipeline_multiply(assembly->pipeline, TO_POINTS,
                        (Product){tables->lines[second * tables->P_out + y], in, out, Q, tables->planes, adds});
      adds = true;
    }
  }
  for (int x = 0; x < tables->P_out; x++) {
    const Lines in = {tables->pencils, 1, depth, 0}, out = {tables->entries + x * count * P, 1, P, 0};
    pipeline_multiply(assembly->pipeline, TO_POINTS, (Product){tables->firsts[x], in, out, count, 1, false});
  }
}

static void tensor_append(const Assembly *assembly, const TensorTables *tables, Pair pair) {
  const int P = tables->P_out;
  for (int z = 0; z < (assembly->in.basis->dim == 3 ? P : 1); z++) {
    int sheets[NUM_KINDS][NUM_KINDS];
    sheets_append(assembly, tables, pair, z, sheets);
    for (int y = 0; y < P; y++) {
      pencils_append(assembly, tables, y, sheets);
      rows_store(assembly, pair, (z * P + y) * P, P, tables->entries);
    }
  }
}

static bool groups_are_tensor(Pipeline *pipeline, const Group *in, const Group *out) {
  if (!group_is_tensor(in) && !group_is_tensor(out)) return false;
  if (!group_is_tensor(in) || !group_is_tensor(out) || in->basis->dim != out->basis->dim) {
    pipeline_refuse(pipeline, "only one active basis is a tensor product, or their dimensions differ");
  }
  if (group_is_oriented(in) || group_is_oriented(out)) pipeline_refuse(pipeline, "an active tensor basis is oriented");
  return true;
}

void pipeline_build_matrix(Pipeline *pipeline) {
  Assembly     assembly;
  DenseTables  dense  = {0};
  TensorTables tensor = {0};
  if (!assembly_start(pipeline, &assembly)) return;
  const bool     is_tensor = groups_are_tensor(pipeline, &assembly.in, &assembly.out);
  const int      num_out   = assembly.out.num_comp;
  const CeedSize size = group_size(&assembly.in) * group_size(&assembly.out), block = size / assembly.in.num_comp / num_out;
  if (!pipeline_is_sound(pipeline)) return;
  if (is_tensor)
    tensor_prepare(&assembly, &tensor);
  else
    dense_prepare(&assembly, &dense);
  if (size <= MAX_PREFETCHED_ENTRIES) pipeline_add_stream(pipeline, (Stream){TO_NODES, 0, 0, size, size, NULL});
  for (int in = 0; in < assembly.in.num_comp; in++) {
    assembly_linearise(&assembly, in);
    for (int out = 0; out < num_out && pipeline_is_sound(pipeline); out++) {
      const Pair pair = {out, ((CeedSize)in * num_out + out) * block};
      if (is_tensor)
        tensor_append(&assembly, &tensor, pair);
      else
        dense_append(&assembly, &dense, pair);
    }
  }
}
