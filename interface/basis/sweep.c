// The passes of a sweep.
//
// Level d of a sweep has had its first d directions taken to the upper grid. In a gradient it holds the plain values, then the
// derivatives in those d directions; the last level drops the plain values. So a direction takes two contractions: `values` on every row
// that is kept, and `slopes` on the plain one. A transpose runs the same passes backwards.
#include "interface/basis/sweep.h"

Strides layout_like(Strides model, CeedSize num_elem, CeedSize nodes, CeedSize num_comp) {
  if (model.elem < model.node) return (Strides){num_elem, num_elem * nodes, 1};
  return model.elem < model.comp ? (Strides){1, num_elem * nodes, nodes} : (Strides){1, nodes, nodes * num_comp};
}

static CeedSize extent(const Sweep *sweep, CeedInt level, CeedInt direction) {
  if (direction >= level) return sweep->lower;
  return sweep->is_at_points && direction > 0 ? 1 : sweep->upper;
}

static CeedSize level_nodes(const Sweep *sweep, CeedInt level) {
  CeedSize nodes = 1;
  for (CeedInt d = 0; d < sweep->dim; d++) nodes *= extent(sweep, level, d);
  return nodes;
}

static CeedSize level_comps(const Sweep *sweep, CeedInt level) { return (CeedSize)sweep->num_comp * (sweep->slopes ? level + 1 : 1); }

CeedSize sweep_scratch(const Sweep *sweep) {
  CeedSize size = 0;
  for (CeedInt level = 1; level < sweep->dim && sweep->values; level++) size += level_nodes(sweep, level) * level_comps(sweep, level);
  return size;
}

static Grid from_row(const Sweep *sweep, Grid grid, CeedSize row) {
  grid.data += row * sweep->num_comp * grid.layout.comp;
  return grid;
}

// Adds an axis whose `b` and `out` are its strides in the lower and the upper grid. One that the destination lacks is the sum.
static void add_axis(const Sweep *sweep, Contraction *contraction, Axis axis, bool is_sum) {
  if (sweep->is_transposed) axis = (Axis){axis.count, axis.a, axis.out, axis.b};
  if (is_sum)
    contraction->sum = axis;
  else if (axis.count > 1)
    contraction->axes[contraction->num_axes++] = axis;
}

// Applies `matrix` in direction d to `num_rows` rows, between levels d and d + 1.
static int pass(const Sweep *sweep, const CeedScalar *matrix, CeedInt d, CeedInt num_rows, Grid lower, Grid upper, bool add) {
  const bool  back        = sweep->is_transposed;
  Contraction contraction = {
      .a = matrix + d * sweep->direction, .b = back ? upper.data : lower.data, .out = back ? lower.data : upper.data, .add = add};

  CeedSize below = lower.layout.node, above = upper.layout.node;
  for (CeedInt j = 0; j < sweep->dim; j++) {
    if (j == d) {
      add_axis(sweep, &contraction, (Axis){sweep->lower, sweep->col, below, 0}, !back);
      add_axis(sweep, &contraction, (Axis){extent(sweep, d + 1, d), sweep->row, 0, above}, back);
    } else {
      add_axis(sweep, &contraction, (Axis){extent(sweep, d, j), sweep->is_at_points && j == 0 ? sweep->row : 0, below, above}, false);
    }
    below *= extent(sweep, d, j);
    above *= extent(sweep, d + 1, j);
  }
  add_axis(sweep, &contraction, (Axis){(CeedSize)num_rows * sweep->num_comp, 0, lower.layout.comp, upper.layout.comp}, false);
  add_axis(sweep, &contraction, (Axis){sweep->num_elem, sweep->elem, lower.layout.elem, upper.layout.elem}, false);
  return sweep->ceed->backend->contract(sweep->ceed, &contraction);
}

static int run_direction(const Sweep *sweep, CeedInt d, Grid lower, Grid upper, bool add) {
  if (!sweep->slopes) return pass(sweep, sweep->values, d, 1, lower, upper, add);
  const CeedInt dropped = d == sweep->dim - 1, kept = d + 1 - dropped;
  if (kept) CeedCall(pass(sweep, sweep->values, d, kept, from_row(sweep, lower, dropped), upper, add));
  return pass(sweep, sweep->slopes, d, 1, lower, from_row(sweep, upper, kept), add || (sweep->is_transposed && !dropped));
}

static int run_collocated(const Sweep *sweep, Grid lower, Grid upper, bool add) {
  for (CeedInt d = 0; d < sweep->dim; d++) {
    CeedCall(pass(sweep, sweep->slopes, d, 1, lower, from_row(sweep, upper, d), add || (sweep->is_transposed && d > 0)));
  }
  return CEED_ERROR_SUCCESS;
}

int sweep_run(const Sweep *sweep, Grid lower, Grid upper, bool add, CeedScalar *scratch) {
  if (!sweep->values) return run_collocated(sweep, lower, upper, add);

  Grid levels[4] = {lower};
  for (CeedInt level = 1; level < sweep->dim; level++) {
    const CeedSize nodes = level_nodes(sweep, level), comps = level_comps(sweep, level);
    levels[level] = (Grid){scratch, layout_like(upper.layout, sweep->num_elem, nodes, comps)};
    scratch += sweep->num_elem * nodes * comps;
  }
  levels[sweep->dim] = upper;

  for (CeedInt step = 0; step < sweep->dim; step++) {
    const CeedInt d = sweep->is_transposed ? sweep->dim - 1 - step : step;
    CeedCall(run_direction(sweep, d, levels[d], levels[d + 1], add && step == sweep->dim - 1));
  }
  return CEED_ERROR_SUCCESS;
}
