// Element matrices from full basis tables, as two products: D B_in, then B_out^T. At points each element has its own tables.
#include "interface/assembly/element.h"

// [Q][num_rows][P] for each element.
typedef struct {
  const CeedScalar *values;
  CeedSize          elem_stride;
} Table;

int dense_prepare(CeedOperator op, Factor *factor) {
  Ceed ceed = op->object.ceed;

  if (op->is_at_points) return basis_chebyshev_table(factor->basis, ceed->backend->mem_type, &factor->table);
  CeedCall(factor_stack(ceed, factor));
  return mirror_get(ceed, &factor->stack, ceed->backend->mem_type, ACCESS_READ, &factor->table);
}

// At points, the scalars for one point: its table, and the work of factor_tabulate.
static CeedSize tabulation_size(const Factor *factor) {
  const BasisTables *tables = &factor->basis->tables;

  return (CeedSize)(factor->num_rows + 2) * factor->num_nodes + 2 * (CeedSize)tables->dim * (tables->num_points_1d + tables->num_nodes_1d);
}

CeedSize dense_work_size(const Plan *plan, const Pair *pair, CeedSize num_blocks, CeedInt num_points) {
  const CeedSize tables = plan->points ? tabulation_size(pair->in) + tabulation_size(pair->out) : 0;

  return (num_blocks * pair->out->num_rows * pair->in->num_nodes + tables) * num_points;
}

// One row of the table at `count` points: the product over directions of `lines`, which holds values and then slopes, each as
// [direction][point][node].
static int row_tabulate(const Stage *stage, const Factor *factor, CeedSize count, int direction, const CeedScalar *lines, CeedScalar *work,
                        CeedScalar *row) {
  const BasisTables *tables  = &factor->basis->tables;
  const CeedScalar  *product = NULL;
  const CeedSize     nodes   = tables->num_nodes_1d;
  CeedSize           size    = 1;

  for (int d = 0; d < tables->dim; d++, size *= nodes) {
    const bool     is_last = d == tables->dim - 1;
    const CeedSize step    = product ? 1 : 0;
    Contraction    outer   = {.sum = {.count = 1},
                              .a   = product,
                              .b   = lines + (d + (d == direction) * tables->dim) * count * nodes,
                              .out = is_last ? row : work + d * count * factor->num_nodes};

    contraction_add_axis(&outer, count, step * size, nodes, is_last ? (CeedSize)factor->num_rows * factor->num_nodes : size * nodes);
    contraction_add_axis(&outer, nodes, 0, 1, size);
    contraction_add_axis(&outer, size, step, 0, 1);
    CeedCall(stage->plan->ceed->backend->contract(stage->plan->ceed, &outer));
    product = outer.out;
  }
  return CEED_ERROR_SUCCESS;
}

// Evaluates a factor's table at a chunk's `count` points, at the start of `work`.
static int factor_tabulate(const Stage *stage, const Factor *factor, CeedSize count, CeedScalar *work) {
  Ceed               ceed   = stage->plan->ceed;
  const BasisTables *tables = &factor->basis->tables;
  const CeedSize     nodes = tables->num_nodes_1d, order = tables->num_points_1d, num_coordinates = tables->dim * count;
  CeedScalar        *row = work, *products = row + count * factor->num_rows * factor->num_nodes;
  CeedScalar        *polynomials = products + 2 * count * factor->num_nodes, *lines = polynomials + 2 * order * num_coordinates;
  Contraction        to_lines = {.sum = {order, nodes, num_coordinates, 0}, .a = factor->table, .b = polynomials, .out = lines};

  CeedCall(ceed->backend->chebyshev(ceed, num_coordinates, (CeedInt)order, stage->coordinates, polynomials,
                                    polynomials + order * num_coordinates));
  contraction_add_axis(&to_lines, 2, 0, order * num_coordinates, num_coordinates * nodes);
  contraction_add_axis(&to_lines, num_coordinates, 0, 1, nodes);
  contraction_add_axis(&to_lines, nodes, 1, 0, 1);
  CeedCall(ceed->backend->contract(ceed, &to_lines));
  for (int i = 0; i < factor->num_fields; i++) {
    for (int k = 0; k < factor->fields[i].num_rows; k++, row += factor->num_nodes) {
      CeedCall(row_tabulate(stage, factor, count, factor->fields[i].mode == CEED_EVAL_GRAD ? k : -1, lines, products, row));
    }
  }
  return CEED_ERROR_SUCCESS;
}

// Finds a factor's table on the chunk, taking what it needs from `*work`.
static int factor_table(const Factor *factor, const BlockRequest *request, CeedScalar **work, Table *table) {
  const Stage  *stage  = &request->derivative->stage;
  const Strides layout = stage_layout(stage->plan, request->range);

  *table = (Table){factor->table, 0};
  if (!stage->plan->points) return CEED_ERROR_SUCCESS;
  CeedCall(factor_tabulate(stage, factor, layout.comp, *work));
  *table = (Table){*work, layout.elem * factor->num_rows * factor->num_nodes};
  *work += layout.comp * tabulation_size(factor);
  return CEED_ERROR_SUCCESS;
}

// product[block][point][output row][input node] = D B_in.
static int product_compute(const Pair *pair, const BlockRequest *request, Table table, CeedScalar *product) {
  const Plan    *plan   = request->derivative->stage.plan;
  const Strides  layout = stage_layout(plan, request->range);
  const Factor  *in = pair->in, *out = pair->out;
  const CeedSize nodes = in->num_nodes;

  for (CeedInt j = 0, out_row = 0; j < out->num_fields; out_row += out->fields[j++].num_rows) {
    for (CeedInt i = 0, in_row = 0; i < in->num_fields; in_row += in->fields[i++].num_rows) {
      Contraction contraction = {.sum = {in->fields[i].num_rows, nodes, layout.comp * in->num_comp * request->derivative->num_out, 0},
                                 .a   = table.values + in_row * nodes,
                                 .b   = request_values(request, in->fields[i].first_active, out->fields[j].first_active),
                                 .out = product + out_row * nodes,
                                 .add = i > 0};

      contraction_add_first_axes(&contraction, request, table.elem_stride, layout.elem * out->num_rows * nodes);
      contraction_add_axis(&contraction, layout.elem, in->num_rows * nodes, 1, out->num_rows * nodes);
      contraction_add_axis(&contraction, out->fields[j].num_rows, 0, layout.comp * out->num_comp, nodes);
      contraction_add_axis(&contraction, nodes, 1, 0, 1);
      CeedCall(plan->ceed->backend->contract(plan->ceed, &contraction));
    }
  }
  return CEED_ERROR_SUCCESS;
}

int dense_compute(const Pair *pair, const BlockRequest *request) {
  const Plan    *plan  = request->derivative->stage.plan;
  const CeedSize depth = stage_layout(plan, request->range).elem * pair->out->num_rows, nodes = pair->in->num_nodes;
  CeedScalar    *work = request->work;
  Table          in, out;

  CeedCall(factor_table(pair->in, request, &work, &in));
  CeedCall(factor_table(pair->out, request, &work, &out));
  CeedCall(product_compute(pair, request, in, work));

  Contraction contraction = {.sum = {depth, pair->out->num_nodes, nodes, 0}, .a = out.values, .b = work, .out = request->out};

  contraction_add_last_axes(&contraction, request, out.elem_stride, depth * nodes);
  if (!pair->is_diagonal) contraction_add_axis(&contraction, pair->out->num_nodes, 1, 0, nodes);
  contraction_add_axis(&contraction, nodes, pair->is_diagonal, 1, 1);
  return plan->ceed->backend->contract(plan->ceed, &contraction);
}
