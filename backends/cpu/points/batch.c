// Takes a batch of pieces through an apply, a diagonal or a matrix, a slab of points at a time.
#include <string.h>

#include "backends/cpu/points/route.h"
#include "interface/plan/rows.h"

static const Shape *batch_shape(const PointsBatch *batch) { return &batch->route->plan->shape; }

static CeedScalar *group_rows(const PointsBatch *batch, Side side, int index) {
  return batch_array(batch, batch->route->workspace.rows[side][index]);
}

static CeedScalar *group_nodal(const PointsBatch *batch, Side side, int index) {
  return batch_array(batch, batch->route->workspace.nodal[side][index]);
}

// The rows of all of a group's components.
static int group_size(const GroupShape *group) { return group->num_rows * group->num_comp; }

// The scalars of one component's nodal values.
static CeedSize group_nodal_stride(const PointsBatch *batch, const GroupShape *group) {
  return (CeedSize)group->elem_size * batch->route->lanes;
}

static Factors1d basis_factors(const PointsBatch *batch, int index) {
  const BasisTables *basis = batch_shape(batch)->bases[index];

  return (Factors1d){batch_array(batch, batch->route->workspace.factors[index]), basis->dim, basis->num_nodes_1d, batch->num_rounds};
}

// A component whose rows are those of `group`, start at `rows`, and alternate with those of `num_comp` components.
static Component component_at(const PointsBatch *batch, const GroupShape *group, CeedScalar *nodal, CeedScalar *rows, int num_comp) {
  const bool has_slopes = group->num_rows > group->num_value_rows;

  return (Component){.nodal        = nodal,
                     .values       = group->num_value_rows ? rows : NULL,
                     .slopes       = has_slopes ? rows + group->num_value_rows * num_comp * batch_row_size(batch) : NULL,
                     .slope_stride = num_comp * batch->num_rounds};
}

// Takes all components of a group from `nodal` to its rows if it is an input, and adds them back if it is an output.
static void group_sweep(const PointsBatch *batch, Side side, int index, CeedScalar *nodal) {
  const PointKernels *kernels = batch->route->kernels;
  const GroupShape   *group   = &shape_side(batch_shape(batch), side)->groups[index];
  const Factors1d     factors = basis_factors(batch, group->basis);
  CeedScalar         *rows    = group_rows(batch, side, index);

  for (int comp = 0; comp < group->num_comp; comp++) {
    const Component component =
        component_at(batch, group, nodal + comp * group_nodal_stride(batch, group), rows + comp * batch_row_size(batch), group->num_comp);

    (side == SIDE_IN ? kernels->evaluate : kernels->integrate)(&factors, &component);
  }
}

static bool batch_reads(const PointsBatch *batch, const GroupShape *group) { return batch->route->task == TASK_APPLY || !group->is_active; }

static void slab_find_numbers(PointsBatch *batch) {
  batch->has_padding = batch->num_pieces < batch->route->lanes;
  for (int lane = 0; lane < batch->route->lanes; lane++) {
    const Piece   *piece    = batch_lane_piece(batch, lane);
    const CeedInt *numbers  = batch->route->points.offsets + piece->first;
    const bool     is_short = piece->count < batch->first_round + batch->num_rounds;

    for (int round = 0; round < batch->num_rounds && is_short; round++) {
      batch->padded[lane][round] = numbers[CeedIntMin(batch->first_round + round, piece->count - 1)];
    }
    batch->numbers[lane] = is_short ? batch->padded[lane] : numbers + batch->first_round;
    batch->has_padding |= is_short;
  }
}

// Fills in the factors of the bases, and the rows of the inputs that the task reads.
static void slab_load(PointsBatch *batch) {
  const PointsRoute *route       = batch->route;
  const Shape       *shape       = batch_shape(batch);
  CeedScalar        *coordinates = batch_array(batch, route->workspace.coordinates);

  slab_find_numbers(batch);
  points_load(batch, batch->bindings->coordinates, route->plan->points->num_comp, coordinates);
  for (int i = 0; i < shape->num_bases; i++) {
    if (route->workspace.factors[i] == PLAN_ABSENT) continue;
    const Factors1d factors = basis_factors(batch, i);

    route->kernels->tabulate(coordinates, shape->bases[i]->chebyshev, shape->bases[i]->chebyshev_order, &factors);
  }
  for (int i = 0; i < shape->in.num_groups; i++) {
    const GroupShape *group = &shape->in.groups[i];

    if (!batch_reads(batch, group)) continue;
    if (group->basis != PLAN_ABSENT)
      group_sweep(batch, SIDE_IN, i, group_nodal(batch, SIDE_IN, i));
    else
      points_load(batch, batch->bindings->in[group->vector], group_size(group), group_rows(batch, SIDE_IN, i));
  }
}

// Where a field lies among the rows of its group.
static CeedScalar *field_rows(const PointsBatch *batch, Side side, const FieldShape *field) {
  const GroupShape *group = &shape_side(batch_shape(batch), side)->groups[field->group];

  return group_rows(batch, side, field->group) + field->first_row * group->num_comp * batch_row_size(batch);
}

// Zeroes the results of the lanes that only repeat their piece's last point.
static void slab_clear_padding(const PointsBatch *batch) {
  const SideShape *out = &batch_shape(batch)->out;

  for (int lane = 0; lane < batch->num_pieces; lane++) {
    for (int round = CeedIntMax(0, batch->pieces[lane].count - batch->first_round); round < batch->num_rounds; round++) {
      for (int i = 0; i < out->num_groups; i++) {
        CeedScalar *values = group_rows(batch, SIDE_OUT, i) + round * batch->route->lanes + lane;

        for (int row = 0; row < group_size(&out->groups[i]); row++) values[row * batch_row_size(batch)] = 0;
      }
    }
  }
}

// Takes the rows of the inputs to those of the outputs.
static void slab_call(PointsBatch *batch) {
  PointsRoute      *route               = batch->route;
  const Workspace  *workspace           = &route->workspace;
  const Shape      *shape               = batch_shape(batch);
  const CeedScalar *ones                = batch_array(batch, workspace->weights);
  const CeedInt     num_points          = (CeedInt)batch_row_size(batch);
  const CeedScalar *in[CEED_FIELD_MAX]  = {NULL};
  CeedScalar       *out[CEED_FIELD_MAX] = {NULL};

  if (batch->status) return;
  for (int i = 0; i < shape->in.num_fields; i++) {
    in[i] = shape->in.fields[i].mode == CEED_EVAL_WEIGHT ? ones : field_rows(batch, SIDE_IN, &shape->in.fields[i]);
  }
  for (int i = 0; i < shape->out.num_fields; i++) {
    const FieldShape *field = &shape->out.fields[i];

    out[i] = field->is_repeat ? batch_array(batch, workspace->repeats[i]) : field_rows(batch, SIDE_OUT, field);
  }
  if (batch->is_trial) {
    route->recompiled.num_points = num_points;
    batch->status                = recompiled_compare(&route->recompiled, batch->bindings->context, in, out, route->answer->reason);
    return;
  }
  batch->status = batch->function(batch->bindings->context, num_points, in, out);
  for (int i = 0; i < shape->out.num_fields; i++) {
    const FieldShape *field = &shape->out.fields[i];

    if (!field->is_repeat) continue;
    route->kernels->multiply(out[i], ones, field->size, batch->num_rounds, true, field_rows(batch, SIDE_OUT, field));
  }
  if (batch->has_padding) slab_clear_padding(batch);
}

static void slab_apply(PointsBatch *batch) {
  const SideShape *out = &batch_shape(batch)->out;

  slab_call(batch);
  for (int i = 0; i < out->num_groups && !batch->status && !batch->is_trial; i++) {
    if (out->groups[i].basis == PLAN_ABSENT)
      points_store(batch, i);
    else
      group_sweep(batch, SIDE_OUT, i, group_nodal(batch, SIDE_OUT, i));
  }
}

// Calls the QFunction with an active input that is 1 in one row of one component, and 0 elsewhere.
static void slab_probe(PointsBatch *batch, int row, int comp) {
  const SideShape  *in        = &batch_shape(batch)->in;
  const GroupShape *group     = &in->groups[in->first_active_group];
  CeedScalar       *rows      = group_rows(batch, SIDE_IN, in->first_active_group);
  const size_t      row_bytes = batch_row_size(batch) * sizeof *rows;
  const int         probed    = row * group->num_comp + comp;

  memset(rows, 0, group_size(group) * row_bytes);
  memcpy(rows + probed * batch_row_size(batch), batch_array(batch, batch->route->workspace.weights), row_bytes);
  slab_call(batch);
}

// The values and slopes of each 1D function, times the one of the two that a row of the input has in that direction.
static Factors1d factors_times_row(const PointsBatch *batch, int basis, Row row) {
  const Factors1d factors  = basis_factors(batch, basis);
  const CeedSize  row_size = batch_row_size(batch);
  Factors1d       products = factors;

  products.rows = batch_array(batch, batch->route->workspace.products);
  for (int direction = 0; direction < 3; direction++) {
    const int first = 2 * direction * factors.side;
    const int count = direction < factors.dim ? factors.side : 1;

    for (int i = 0; i < 2 * count; i++) {
      const CeedSize own   = (first + i / count * factors.side + i % count) * row_size;
      const CeedSize other = (first + row_differentiates(row, direction) * factors.side + i % count) * row_size;

      batch->route->kernels->multiply(factors.rows + own, factors.rows + other, 1, batch->num_rounds, false, products.rows + own);
    }
  }
  return products;
}

static void slab_add_diagonal(PointsBatch *batch) {
  const Shape      *shape    = batch_shape(batch);
  const int         index    = shape->out.first_active_group;
  const GroupShape *in       = &shape->in.groups[shape->in.first_active_group];
  const GroupShape *out      = &shape->out.groups[index];
  const int         num_comp = out->num_comp;

  for (int row = 0; row < in->num_rows; row++) {
    const Factors1d products = factors_times_row(batch, in->basis, group_row(shape, in, row));

    for (int comp = 0; comp < num_comp; comp++) {
      CeedScalar     *nodal = group_nodal(batch, SIDE_OUT, index) + comp * group_nodal_stride(batch, out);
      const Component component =
          component_at(batch, out, nodal, group_rows(batch, SIDE_OUT, index) + comp * batch_row_size(batch), num_comp);

      slab_probe(batch, row, comp);
      batch->route->kernels->integrate(&products, &component);
    }
  }
}

// Sets the rows of the active output to what one basis function of the input gives, from the responses to each of its rows.
static void slab_respond_to_node(const PointsBatch *batch, int node) {
  const PointsRoute *route     = batch->route;
  const Shape       *shape     = batch_shape(batch);
  const GroupShape  *in        = &shape->in.groups[shape->in.first_active_group];
  const int          size      = group_size(&shape->out.groups[shape->out.first_active_group]);
  const Factors1d    factors   = basis_factors(batch, in->basis);
  CeedScalar        *unit      = batch_array(batch, route->workspace.unit);
  CeedScalar        *unit_rows = batch_array(batch, route->workspace.unit_rows);
  const CeedScalar  *responses = batch_array(batch, route->workspace.responses);
  const Component    component = component_at(batch, in, unit, unit_rows, 1);

  for (int lane = 0; lane < route->lanes; lane++) unit[node * route->lanes + lane] = 1;
  route->kernels->evaluate(&factors, &component);
  for (int lane = 0; lane < route->lanes; lane++) unit[node * route->lanes + lane] = 0;
  for (CeedSize row = 0; row < in->num_rows; row++) {
    route->kernels->multiply(responses + row * size * batch_row_size(batch), unit_rows + row * batch_row_size(batch), size,
                             batch->num_rounds, row > 0, group_rows(batch, SIDE_OUT, shape->out.first_active_group));
  }
}

static void slab_add_matrix(PointsBatch *batch) {
  const Shape      *shape         = batch_shape(batch);
  const int         index         = shape->out.first_active_group;
  const GroupShape *in            = &shape->in.groups[shape->in.first_active_group];
  const GroupShape *out           = &shape->out.groups[index];
  const CeedSize    response_size = group_size(out) * batch_row_size(batch);
  CeedScalar       *responses     = batch_array(batch, batch->route->workspace.responses);
  CeedScalar       *column        = group_nodal(batch, SIDE_OUT, index);

  for (int comp = 0; comp < in->num_comp; comp++) {
    for (int row = 0; row < in->num_rows; row++) {
      slab_probe(batch, row, comp);
      memcpy(responses + row * response_size, group_rows(batch, SIDE_OUT, index), response_size * sizeof *responses);
    }
    for (int node = 0; node < in->elem_size; node++) {
      slab_respond_to_node(batch, node);
      group_sweep(batch, SIDE_OUT, index, column);
      column += out->num_comp * group_nodal_stride(batch, out);
    }
  }
}

static void batch_start(const PointsBatch *batch) {
  const Workspace *workspace = &batch->route->workspace;
  const SideShape *in        = &batch_shape(batch)->in;

  for (int i = 0; i < in->num_groups; i++) {
    if (in->groups[i].basis != PLAN_ABSENT && batch_reads(batch, &in->groups[i])) nodes_gather(batch, i);
  }
  memset(batch_array(batch, workspace->sums), 0, workspace->sums_size * batch->route->lanes * sizeof(CeedScalar));
}

static void batch_finish(PointsBatch *batch) {
  const SideShape *out = &batch_shape(batch)->out;

  if (batch->route->task == TASK_MATRIX) {
    matrices_add(batch);
    return;
  }
  for (int i = 0; i < out->num_groups; i++) {
    if (route_scatters(batch->route, &out->groups[i])) nodes_scatter(batch, i);
  }
}

void points_batch_run(PointsBatch *batch) {
  static void (*const tasks[TASK_COUNT])(PointsBatch *) = {
      [TASK_APPLY] = slab_apply, [TASK_DIAGONAL] = slab_add_diagonal, [TASK_MATRIX] = slab_add_matrix};
  int rounds = 0;

  for (int lane = 0; lane < batch->num_pieces; lane++) rounds = CeedIntMax(rounds, batch->pieces[lane].count);
  batch_start(batch);
  batch->first_round = 0;
  for (int num_slabs = (rounds - 1) / batch->route->workspace.slab_rounds + 1; num_slabs > 0 && !batch->status; num_slabs--) {
    batch->num_rounds = (rounds - batch->first_round) / num_slabs;
    slab_load(batch);
    tasks[batch->route->task](batch);
    batch->first_round += batch->num_rounds;
  }
  if (!batch->status && !batch->is_trial) batch_finish(batch);
}
