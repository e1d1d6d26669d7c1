// Sum-factorised element matrices: each direction is contracted with the products of the two 1D tables.
//
// A term is one row of the input's stack against one of the output's. Terms are summed before the last direction, which is the
// costly one, so that it runs once and writes each entry once.
#include <stdlib.h>

#include "interface/assembly/element.h"
#include "interface/plan/rows.h"

// A row of a factor's stack, and the first of its components in D.
typedef struct {
  Row      row;
  CeedSize component;
} StackedRow;

static const BasisTables *factor_tables(const Factor *factor) { return factor->basis ? &factor->basis->tables : NULL; }

static StackedRow factor_row(const Factor *factor, CeedInt row) {
  const FieldShape *field = factor->fields;

  while (row >= field->num_rows) row -= field++->num_rows;
  return (StackedRow){{factor_tables(factor), field->mode == CEED_EVAL_GRAD, row}, field->first_active + (CeedSize)row * factor->num_comp};
}

static int term_variant(StackedRow in, StackedRow out, int direction) {
  return row_differentiates(in.row, direction) + 2 * row_differentiates(out.row, direction);
}

// The pairs of nodes in one direction.
static CeedSize pair_width(const Pair *pair) {
  return (CeedSize)pair->nodes_1d[SIDE_OUT] * (pair->is_diagonal ? 1 : pair->nodes_1d[SIDE_IN]);
}

static void places_assign(Pair *pair) {
  bool is_last[NUM_VARIANTS] = {false};
  int  count                 = 0;

  for (CeedInt i = 0; i < pair->in->num_rows; i++) {
    for (CeedInt j = 0; j < pair->out->num_rows; j++)
      is_last[term_variant(factor_row(pair->in, i), factor_row(pair->out, j), pair->dim - 1)] = true;
  }
  for (int variant = 0; variant < NUM_VARIANTS; variant++) {
    if (is_last[variant]) pair->places[variant] = count++;
  }
  pair->num_last_variants = count;
  for (int variant = 0; variant < NUM_VARIANTS; variant++) {
    if (!is_last[variant]) pair->places[variant] = count++;
  }
}

int tensor_prepare(Ceed ceed, Pair *pair) {
  const BasisTables *tables = &(pair->in->basis ? pair->in->basis : pair->out->basis)->tables;

  pair->dim                = tables->dim;
  pair->points_1d          = tables->num_points_1d;
  pair->nodes_1d[SIDE_IN]  = pair->in->basis ? pair->in->basis->tables.num_nodes_1d : pair->points_1d;
  pair->nodes_1d[SIDE_OUT] = pair->out->basis ? pair->out->basis->tables.num_nodes_1d : pair->points_1d;
  places_assign(pair);

  const CeedSize width = pair_width(pair), count = NUM_VARIANTS * width * pair->points_1d;
  CeedScalar    *products;

  CeedCall(ALLOCATE(ceed, count, &products));
  for (int variant = 0; variant < NUM_VARIANTS; variant++) {
    for (CeedInt q = 0; q < pair->points_1d; q++) {
      for (CeedInt m = 0; m < width; m++) {
        const CeedInt in = m % pair->nodes_1d[SIDE_IN], out = pair->is_diagonal ? m : m / pair->nodes_1d[SIDE_IN];

        products[(pair->places[variant] * pair->points_1d + q) * width + m] =
            tables_entry_1d(factor_tables(pair->in), variant & 1, q, in) * tables_entry_1d(factor_tables(pair->out), variant & 2, q, out);
      }
    }
  }

  int error = scratch_take(ceed, count, &pair->products);

  if (!error) error = memory_copy(ceed, pair->products, ceed->backend->mem_type, products, CEED_MEM_HOST, count * sizeof *products);
  free(products);
  return error;
}

// One variant's part of the sums that the last direction reads: [point][pairs of nodes in the other directions].
static CeedSize variant_size(const Pair *pair) { return pair->points_1d * pair_width(pair) * (pair->dim == 3 ? pair_width(pair) : 1); }

// In 3D, a term after its first direction: [point][point][pair of nodes].
static CeedSize partial_size(const Pair *pair) { return pair->dim == 3 ? pair_width(pair) * pair->points_1d * pair->points_1d : 0; }

CeedSize tensor_work_size(const Pair *pair, CeedSize num_blocks) {
  return num_blocks * (pair->num_last_variants * variant_size(pair) + partial_size(pair));
}

static const CeedScalar *pair_products(const Pair *pair, int variant) {
  return pair->products + pair->places[variant] * pair_width(pair) * pair->points_1d;
}

// Contracts all directions of a term but the last, into its variant's sums.
static int term_compute(const Pair *pair, const BlockRequest *request, StackedRow in, StackedRow out, bool add) {
  Ceed           ceed  = request->derivative->stage.plan->ceed;
  const CeedSize width = pair_width(pair), points = pair->points_1d, sums_size = pair->num_last_variants * variant_size(pair);
  const CeedSize num_blocks = request->range.count * request->runs[0].count * request->runs[1].count;
  const bool     is_3d      = pair->dim == 3;
  CeedScalar    *sums       = request->work + pair->places[term_variant(in, out, pair->dim - 1)] * variant_size(pair);
  CeedScalar    *partial    = request->work + num_blocks * sums_size;
  Contraction    first      = {.sum = {points, width, 1, 0},
                               .a   = pair_products(pair, term_variant(in, out, 0)),
                               .b   = request_values(request, in.component, out.component),
                               .out = is_3d ? partial : sums,
                               .add = add && !is_3d};

  contraction_add_first_axes(&first, request, 0, is_3d ? partial_size(pair) : sums_size);
  contraction_add_axis(&first, is_3d ? points * points : points, 0, points, width);
  contraction_add_axis(&first, width, 1, 0, 1);
  CeedCall(ceed->backend->contract(ceed, &first));
  if (!is_3d) return CEED_ERROR_SUCCESS;

  Contraction second = {
      .sum = {points, width, width, 0}, .a = pair_products(pair, term_variant(in, out, 1)), .b = partial, .out = sums, .add = add};

  contraction_add_axis(&second, num_blocks, 0, partial_size(pair), sums_size);
  contraction_add_axis(&second, points, 0, points * width, width * width);
  contraction_add_axis(&second, width, 1, 0, width);
  contraction_add_axis(&second, width, 0, 1, 1);
  return ceed->backend->contract(ceed, &second);
}

static int last_direction_compute(const Pair *pair, const BlockRequest *request) {
  Ceed           ceed  = request->derivative->stage.plan->ceed;
  const CeedSize width = pair_width(pair), nodes_in = pair->is_diagonal ? 1 : pair->nodes_1d[SIDE_IN];
  CeedSize       sums_stride = 1, in_stride = 1, out_stride = pair->is_diagonal ? 1 : pair->in->num_nodes;
  Contraction    last = {.sum = {(CeedSize)pair->num_last_variants * pair->points_1d, width, variant_size(pair) / pair->points_1d, 0},
                         .a   = pair->products,
                         .b   = request->work,
                         .out = request->out};

  contraction_add_last_axes(&last, request, 0, pair->num_last_variants * variant_size(pair));
  for (int d = 0; d < pair->dim; d++) {
    const CeedSize a = d == pair->dim - 1, b = a ? 0 : sums_stride;

    contraction_add_axis(&last, pair->nodes_1d[SIDE_OUT], a * nodes_in, b * nodes_in, out_stride);
    contraction_add_axis(&last, nodes_in, a, b, in_stride);
    sums_stride *= width;
    in_stride *= nodes_in;
    out_stride *= pair->nodes_1d[SIDE_OUT];
  }
  return ceed->backend->contract(ceed, &last);
}

int tensor_compute(const Pair *pair, const BlockRequest *request) {
  bool is_started[NUM_VARIANTS] = {false};

  for (CeedInt i = 0; i < pair->in->num_rows; i++) {
    for (CeedInt j = 0; j < pair->out->num_rows; j++) {
      const StackedRow in = factor_row(pair->in, i), out = factor_row(pair->out, j);
      const int        variant = term_variant(in, out, pair->dim - 1);

      CeedCall(term_compute(pair, request, in, out, is_started[variant]));
      is_started[variant] = true;
    }
  }
  return last_direction_compute(pair, request);
}
