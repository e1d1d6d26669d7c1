// The staged evaluation of every kind of basis, on any backend.
#include "interface/basis/basis.h"
#include "interface/basis/sweep.h"

// Points are taken in batches, so that an element with thousands of them needs no more scratch than this.
enum { BATCH_SCALARS = 1 << 19 };

static int contract(CeedBasis basis, const Contraction *contraction) {
  return basis->object.ceed->backend->contract(basis->object.ceed, contraction);
}

static int copy_grid(CeedBasis basis, CeedInt num_elem, CeedInt nodes, CeedInt num_comp, Grid from, Grid to, bool add) {
  const Strides     in = from.layout, out = to.layout;
  const Contraction copy = {
      .num_axes = 3,
      .axes     = {{nodes, 0, in.node, out.node}, {num_comp, 0, in.comp, out.comp}, {num_elem, 0, in.elem, out.elem}},
      .sum      = {.count = 1},
      .b        = from.data,
      .out      = to.data,
      .add      = add,
  };
  return contract(basis, &copy);
}

static int write_weights(CeedBasis basis, const BasisEvaluation *evaluation, Grid points) {
  const bool  is_at_points = evaluation->coordinates;
  BasisArrays arrays;
  if (is_at_points)
    CeedCall(basis_arrays(basis, &arrays));
  else
    CeedCall(basis_full_table(basis, CEED_EVAL_WEIGHT, basis->object.ceed->backend->mem_type, &arrays.weights));
  const Grid weights = {(CeedScalar *)(is_at_points ? arrays.one : arrays.weights), {.node = !is_at_points}};
  return copy_grid(basis, evaluation->num_elem, is_at_points ? evaluation->num_points : basis->tables.num_points, 1, weights, points,
                   evaluation->add);
}

static int evaluate_dense(CeedBasis basis, const BasisEvaluation *evaluation, const CeedScalar *matrix, Grid nodes, Grid points) {
  const CeedSize P = basis->tables.num_nodes, Q = basis->tables.num_points, rows = basis_rows(basis, evaluation->mode);
  const CeedSize num_comp = evaluation->num_comp, num_elem = evaluation->num_elem;
  const Strides  n = nodes.layout, p = points.layout;

  if (evaluation->direction == CEED_NOTRANSPOSE) {
    const Contraction forward = {
        .num_axes = 4,
        .axes     = {{Q, P, 0, p.node}, {rows, Q * P, 0, num_comp * p.comp}, {num_comp, 0, n.comp, p.comp}, {num_elem, 0, n.elem, p.elem}},
        .sum      = {P, 1, n.node, 0},
        .a        = matrix,
        .b        = nodes.data,
        .out      = points.data,
        .add      = evaluation->add,
    };
    return contract(basis, &forward);
  }
  // A contraction has one sum, which covers all the rows only if each follows the last.
  const CeedSize rows_at_once = num_comp * p.comp == Q * p.node ? rows : 1;
  for (CeedSize k = 0; k < rows; k += rows_at_once) {
    const Contraction back = {
        .num_axes = 3,
        .axes     = {{P, 1, 0, n.node}, {num_comp, 0, p.comp, n.comp}, {num_elem, 0, p.elem, n.elem}},
        .sum      = {rows_at_once * Q, P, p.node, 0},
        .a        = matrix + k * Q * P,
        .b        = points.data + k * num_comp * p.comp,
        .out      = nodes.data,
        .add      = evaluation->add || k > 0,
    };
    CeedCall(contract(basis, &back));
  }
  return CEED_ERROR_SUCCESS;
}

// From the nodes to the quadrature points, or at points to the Chebyshev coefficients, with the host's tables as placeholders.
static Sweep describe_grid_sweep(CeedBasis basis, const BasisEvaluation *evaluation) {
  const BasisTables *tables = &basis->tables;
  return (Sweep){
      .ceed          = basis->object.ceed,
      .dim           = tables->dim,
      .num_elem      = evaluation->num_elem,
      .num_comp      = evaluation->num_comp,
      .lower         = tables->num_nodes_1d,
      .upper         = tables->num_points_1d,
      .is_transposed = evaluation->direction == CEED_TRANSPOSE,
      .values        = tables->is_collocated && !evaluation->coordinates ? NULL : tables->interp,
      .slopes        = evaluation->mode == CEED_EVAL_GRAD && !evaluation->coordinates ? tables->deriv : NULL,
      .row           = tables->num_nodes_1d,
      .col           = 1,
  };
}

// From the coefficients to `count` points, whose polynomials lie as [degree][direction][element][point]; likewise.
static Sweep describe_point_sweep(CeedBasis basis, const BasisEvaluation *evaluation, CeedInt count) {
  Sweep sweep        = describe_grid_sweep(basis, evaluation);
  sweep.lower        = basis->tables.num_points_1d;
  sweep.upper        = count;
  sweep.is_at_points = true;
  sweep.values       = basis->tables.interp;
  sweep.slopes       = evaluation->mode == CEED_EVAL_GRAD ? basis->tables.deriv : NULL;
  sweep.row          = 1;
  sweep.elem         = count;
  sweep.direction    = sweep.elem * sweep.num_elem;
  sweep.col          = sweep.direction * sweep.dim;
  return sweep;
}

// For one point of one element: its coordinates, their polynomials and slopes, and the levels of the sweep.
static CeedSize scratch_per_point(CeedBasis basis, const BasisEvaluation *evaluation) {
  const Sweep sweep = describe_point_sweep(basis, evaluation, 1);
  return sweep.dim * (1 + 2 * (CeedSize)sweep.lower) + sweep_scratch(&sweep);
}

static CeedInt batch_points(CeedBasis basis, const BasisEvaluation *evaluation) {
  return CeedIntMin(evaluation->num_points, (CeedInt)(BATCH_SCALARS / scratch_per_point(basis, evaluation) + 1));
}

static int evaluate_batch(CeedBasis basis, const BasisEvaluation *evaluation, CeedInt first, CeedInt count, Grid coefficients, Grid points,
                          CeedScalar *scratch) {
  Sweep          sweep = describe_point_sweep(basis, evaluation, count);
  const CeedSize table = sweep.col * sweep.lower;
  CeedScalar    *x = scratch, *values = x + sweep.col, *slopes = sweep.slopes ? values + table : NULL;

  const Grid given = {(CeedScalar *)evaluation->coordinates + first * evaluation->coordinate_layout.node, evaluation->coordinate_layout};
  CeedCall(copy_grid(basis, sweep.num_elem, count, sweep.dim, given, (Grid){x, {1, sweep.direction, sweep.elem}}, false));
  CeedCall(sweep.ceed->backend->chebyshev(sweep.ceed, sweep.col, sweep.lower, x, values, slopes));
  sweep.values = values;
  sweep.slopes = slopes;
  points.data += first * points.layout.node;
  return sweep_run(&sweep, coefficients, points, sweep.is_transposed ? first > 0 : evaluation->add, values + 2 * table);
}

static int evaluate_at_points(CeedBasis basis, const BasisEvaluation *evaluation, Grid nodes, Grid points, CeedScalar *scratch) {
  Sweep sweep = describe_grid_sweep(basis, evaluation);
  CeedCall(basis_chebyshev_table(basis, sweep.ceed->backend->mem_type, &sweep.values));
  const Grid coefficients = {scratch, layout_like(nodes.layout, sweep.num_elem, basis->tables.num_points, sweep.num_comp)};
  scratch += (CeedSize)sweep.num_elem * basis->tables.num_points * sweep.num_comp;

  if (!sweep.is_transposed) CeedCall(sweep_run(&sweep, nodes, coefficients, false, scratch));
  const CeedInt batch = batch_points(basis, evaluation);
  for (CeedInt first = 0, count; first < evaluation->num_points; first += count) {
    count = CeedIntMin(batch, evaluation->num_points - first);
    CeedCall(evaluate_batch(basis, evaluation, first, count, coefficients, points, scratch));
  }
  return sweep.is_transposed ? sweep_run(&sweep, nodes, coefficients, evaluation->add, scratch) : CEED_ERROR_SUCCESS;
}

static int evaluate_at_quadrature(CeedBasis basis, const BasisEvaluation *evaluation, Grid nodes, Grid points, CeedScalar *scratch) {
  BasisArrays arrays;
  CeedCall(basis_arrays(basis, &arrays));
  if (!basis->tables.is_tensor) {
    return evaluate_dense(basis, evaluation, evaluation->mode == CEED_EVAL_INTERP ? arrays.interp : arrays.deriv, nodes, points);
  }
  Sweep sweep = describe_grid_sweep(basis, evaluation);
  if (sweep.values) sweep.values = arrays.interp;
  if (sweep.slopes) sweep.slopes = arrays.deriv;
  if (sweep.values || sweep.slopes) return sweep_run(&sweep, nodes, points, evaluation->add, scratch);
  return copy_grid(basis, sweep.num_elem, basis->tables.num_nodes, sweep.num_comp, sweep.is_transposed ? points : nodes,
                   sweep.is_transposed ? nodes : points, evaluation->add);
}

static CeedSize scratch_needed(CeedBasis basis, const BasisEvaluation *evaluation) {
  if (!basis->tables.is_tensor || evaluation->mode == CEED_EVAL_WEIGHT) return 0;
  const Sweep    sweep  = describe_grid_sweep(basis, evaluation);
  const CeedSize levels = sweep_scratch(&sweep);
  if (!evaluation->coordinates) return levels;
  const CeedSize batch = batch_points(basis, evaluation) * scratch_per_point(basis, evaluation);
  return (CeedSize)basis->tables.num_points * sweep.num_comp + (levels > batch ? levels : batch);
}

// A caller that is sizing its chunks has a count of points, but may have no coordinates yet.
CeedSize basis_scratch_per_element(CeedBasis basis, const BasisEvaluation *evaluation) {
  BasisEvaluation at_points = *evaluation;
  if (evaluation->num_points > 0) at_points.coordinates = basis->q_ref;
  const CeedSize as_given = scratch_needed(basis, evaluation), with_points = scratch_needed(basis, &at_points);
  return as_given > with_points ? as_given : with_points;
}

int basis_evaluate(CeedBasis basis, const BasisEvaluation *evaluation, const CeedScalar *in, CeedScalar *out) {
  const bool back   = evaluation->direction == CEED_TRANSPOSE;
  const Grid nodes  = {back ? out : (CeedScalar *)in, evaluation->node_layout};
  const Grid points = {back ? (CeedScalar *)in : out, evaluation->point_layout};
  if (evaluation->mode == CEED_EVAL_WEIGHT) return write_weights(basis, evaluation, points);

  const CeedSize size    = evaluation->num_elem * scratch_needed(basis, evaluation);
  CeedScalar    *scratch = NULL;
  if (size) CeedCall(scratch_take(basis->object.ceed, size, &scratch));
  const int error = (evaluation->coordinates ? evaluate_at_points : evaluate_at_quadrature)(basis, evaluation, nodes, points, scratch);
  scratch_return(basis->object.ceed, scratch);
  return error;
}
