// The three ways to evaluate a basis on a batch.
#include <string.h>

#include "backends/cpu/fused/groups.h"

// A [rows][columns] table, or its transpose for an output.
static Matrix matrix_orient(Pipeline *pipeline, const Group *group, int rows, int columns, const CeedScalar *entries) {
  if (group->use.direction == TO_POINTS) return pipeline_matrix(pipeline, rows, columns, entries, columns, 1);
  return pipeline_matrix(pipeline, columns, rows, entries, 1, columns);
}

// Dense: one matrix product. The values come right before the slopes, so that one component needs one matrix for both.

static void dense_reserve(Pipeline *pipeline, Group *group) {
  const int width = group->num_comp * group->basis->num_points;
  group->values   = pipeline_reserve(pipeline, (CeedSize)group->shape->num_rows * width);
  group->slopes   = group->values + group->shape->num_value_rows * width;
}

static void dense_whole(Pipeline *pipeline, const Group *group, int nodes) {
  const int    P = group->basis->num_nodes, Q = group->basis->num_points, rows = group->shape->num_rows;
  const size_t size    = (size_t)P * Q;
  CeedScalar  *stacked = pipeline_allocate(pipeline, rows * size, sizeof *stacked);
  if (!stacked) return;
  for (int k = 0; k < rows; k++) memcpy(stacked + k * size, group_table(pipeline, group, k), size * sizeof *stacked);
  const int together = group->num_comp == 1 ? rows : 1;
  for (int k = 0; k < rows; k += together) {
    const Product product = {.matrix = matrix_orient(pipeline, group, together * Q, P, stacked + k * size),
                             .in     = {nodes, 1, P, 0},
                             .out    = {group->values + k * group->num_comp * Q, 1, Q, 0},
                             .inner  = group->num_comp,
                             .outer  = 1,
                             .adds   = group->use.direction == TO_NODES && k > 0};
    pipeline_multiply(pipeline, group->use.direction, product);
  }
  pipeline_free(pipeline, stacked);
}

const Method dense_method = {dense_reserve, dense_whole, NULL};

// Direct: sum factorisation with any tables, from the last direction to the first. After direction d, stages[d][0] holds the values, and
// stages[d][1 + k] the derivative in each direction k >= d. The third direction is done for the whole element, and the others by slab.

static void direct_reserve(Pipeline *pipeline, Group *group) {
  const BasisTables *basis = group->basis;
  const int          P = basis->num_nodes_1d, Q = basis->num_points_1d, width = group->num_comp * pipeline->slab_points;
  group->interp = matrix_orient(pipeline, group, Q, P, basis->interp);
  group->deriv  = matrix_orient(pipeline, group, Q, P, basis->deriv);
  group->values = pipeline_reserve(pipeline, group->has_values ? width : 0);
  group->slopes = pipeline_reserve(pipeline, group->has_slopes ? basis->dim * width : 0);
  for (int k = 0; k <= basis->dim; k++) group->stages[0][k] = k ? group->slopes + (k - 1) * width : group->values;
  for (int d = 1; d < basis->dim; d++) {
    const CeedSize size = d == 2 ? (CeedSize)group->num_comp * P * P * Q : (CeedSize)width / Q * P;
    for (int k = 0; k <= basis->dim; k++)
      group->stages[d][k] = k == 0 || (group->has_slopes && k > d) ? pipeline_reserve(pipeline, size) : 0;
  }
}

// `lines` has the strides of direction d, with the arrays on its nodes' side as `in`.
static void direct_contract(Pipeline *pipeline, const Group *group, int d, const int before[4], Product lines) {
  bool has_written = false;
  for (int k = 0; k <= group->basis->dim; k++) {
    if (k == 0 ? d == 0 && !group->has_values : !group->has_slopes || k <= d) continue;
    const bool is_from_values = k <= d + 1;
    Product    product        = lines;
    product.matrix            = k == d + 1 ? group->deriv : group->interp;
    product.in.at += before[is_from_values ? 0 : k];
    product.out.at += group->stages[d][k];
    product.adds = group->use.direction == TO_NODES && is_from_values && has_written;
    has_written |= is_from_values;
    pipeline_multiply(pipeline, group->use.direction, product);
  }
}

static void direct_whole(Pipeline *pipeline, const Group *group, int nodes) {
  const int  P = group->basis->num_nodes_1d, Q = group->basis->num_points_1d, plane = P * P;
  const bool has_slabs = pipeline->num_slabs > 1;
  if (group->basis->dim == 2) {
    direct_contract(pipeline, group, 1, (int[4]){nodes}, (Product){.in = {0, P, 1, plane}, .out = {0, P, 1, P * Q}, P, group->num_comp});
    return;
  }
  const Lines out = {0, has_slabs ? group->num_comp * plane : plane, 1, has_slabs ? plane : plane * Q};
  direct_contract(pipeline, group, 2, (int[4]){nodes}, (Product){.in = {0, plane, 1, plane * P}, .out = out, plane, group->num_comp});
}

static void direct_slab(Pipeline *pipeline, const Group *group, int slab) {
  const int     P = group->basis->num_nodes_1d, Q = group->basis->num_points_1d, planes = group->num_comp * pipeline->slab_points / (Q * Q);
  const Product along_x = {.in = {0, 1, 0, P}, .out = {0, 1, 0, Q}, 1, planes * Q};
  const Product along_y = {.in = {slab * planes * P * P, P, 1, P * P}, .out = {0, P, 1, P * Q}, P, planes};
  if (group->use.direction == TO_NODES) direct_contract(pipeline, group, 0, group->stages[1], along_x);
  if (group->basis->dim == 3) direct_contract(pipeline, group, 1, group->stages[2], along_y);
  if (group->use.direction == TO_POINTS) direct_contract(pipeline, group, 0, group->stages[1], along_x);
}

const Method direct_method = {direct_reserve, direct_whole, direct_slab};

// Split: interpolate to the points, and differentiate there, with the even-odd kernels.
//
// The QFunction wants a slab's three derivatives side by side, but the third is computed for all slabs at once. So the slab is a window
// that slides over the third derivatives, and the first two go where earlier slabs' third were (an input) or later ones' will be (an
// output). Nothing is copied, and the window stays in cache.

static const InterpKernels *split_interp_kernels(const Kernels *kernels, const BasisTables *basis) {
  const int Q = basis->num_points_1d, extra = Q - basis->num_nodes_1d;
  if (!basis->is_symmetric || Q > MAX_SPLIT_POINTS || extra < 0 || extra > MAX_EXTRA_POINTS) return NULL;
  return kernels->interp[Q][extra].planes[0] ? &kernels->interp[Q][extra] : NULL;
}

static const GradKernels *split_grad_kernels(const Kernels *kernels, const BasisTables *basis) {
  const int Q = basis->num_points_1d;
  return basis->is_symmetric && Q <= MAX_SPLIT_POINTS && kernels->grad[Q].planes[0] ? &kernels->grad[Q] : NULL;
}

bool split_is_suitable(const Kernels *kernels, const BasisTables *basis, bool has_slopes) {
  return (basis->is_collocated || split_interp_kernels(kernels, basis)) && (!has_slopes || basis->collocated_grad);
}

// The even and odd parts of a [rows][columns] table, or of its transpose for an output.
static const void *split_table(Pipeline *pipeline, const Group *group, int rows, int columns, const CeedScalar *entries) {
  const bool  is_input = group->use.direction == TO_POINTS;
  const int   m = is_input ? rows : columns, n = is_input ? columns : rows, down = is_input ? columns : 1, across = is_input ? 1 : columns;
  CeedScalar *table = pipeline_allocate(pipeline, (size_t)m * n, sizeof *table);
  for (int i = 0; table && i < (m + 1) / 2; i++) {
    for (int j = 0; j < (n + 1) / 2; j++) {
      const CeedScalar near = entries[i * down + j * across], far = entries[i * down + (n - 1 - j) * across];
      table[i * n + j] = (near + far) / 2;
      if (j < n / 2) table[i * n + (n + 1) / 2 + j] = (near - far) / 2;
    }
  }
  return pipeline_convert(pipeline, table, (size_t)m * n);
}

static void split_reserve(Pipeline *pipeline, Group *group) {
  const BasisTables *basis = group->basis;
  const int          Q = basis->num_points_1d, slabs = pipeline->num_slabs, width = group->num_comp * pipeline->slab_points;
  const bool         is_input = group->use.direction == TO_POINTS;
  const int          spare    = is_input && slabs > 1 ? width : 0;
  group->values_step          = width;
  group->values               = group->donor ? group->donor->values - width : pipeline_reserve(pipeline, spare + slabs * width) + spare;
  group->split_interp         = split_table(pipeline, group, Q, basis->num_nodes_1d, basis->interp);
  if (!group->has_slopes) return;
  group->slopes_step = is_input ? width : -width;
  group->slopes      = pipeline_reserve(pipeline, (basis->dim + slabs - 1) * width) + (is_input ? 0 : (slabs - 1) * width);
  group->split_grad  = split_table(pipeline, group, Q, Q, basis->collocated_grad);
  group->deriv       = matrix_orient(pipeline, group, Q, Q, basis->collocated_grad);
}

static void split_whole(Pipeline *pipeline, const Group *group, int nodes) {
  const Direction direction = group->use.direction;
  const int       plane     = group->basis->num_points_1d * group->basis->num_points_1d;
  const bool      is_cube = group->basis->dim == 3, has_slabs = pipeline->num_slabs > 1;
  const Split     split = {.interp       = group->split_interp,
                           .grad         = group->split_grad,
                           .count        = group->num_comp,
                           .nodes        = nodes,
                           .scratch      = nodes + group->num_comp * group->basis->num_nodes,
                           .values       = group->values,
                           .slopes       = group->slopes + 2 * group->values_step,
                           .comp_stride  = pipeline->slab_points,
                           .values_plane = has_slabs ? group->values_step : plane,
                           .slopes_plane = has_slabs ? group->slopes_step : plane,
                           .has_slopes   = group->has_slopes};
  if (!group->is_collocated) {
    const InterpKernels *kernels = split_interp_kernels(pipeline->kernels, group->basis);
    pipeline_append(pipeline, (Step){is_cube ? kernels->cubes[direction] : kernels->planes[direction], .split = split});
  } else if (is_cube && group->has_slopes) {
    const GradKernels *kernels = split_grad_kernels(pipeline->kernels, group->basis);
    const Product      along_z = {group->deriv,
                                  {split.values, split.values_plane, 1, split.comp_stride},
                                  {split.slopes, split.slopes_plane, 1, split.comp_stride},
                                  plane,
                                  split.count,
                                  direction == TO_NODES};
    if (kernels)
      pipeline_append(pipeline, (Step){kernels->columns[direction], .split = split});
    else
      pipeline_multiply(pipeline, direction, along_z);
  }
}

static void split_slab(Pipeline *pipeline, const Group *group, int slab) {
  if (!group->has_slopes) return;
  const Direction    direction = group->use.direction;
  const GradKernels *kernels   = split_grad_kernels(pipeline->kernels, group->basis);
  const int          Q = group->basis->num_points_1d, width = group->values_step, planes = width / (Q * Q);
  const int          values = group_field(group, CEED_EVAL_INTERP, slab), dx = group_field(group, CEED_EVAL_GRAD, slab);
  const bool         adds = direction == TO_NODES && group->has_values;
  if (kernels) {
    const Split split = {.grad = group->split_grad, .count = planes, .values = values, .slopes = dx, .comp_stride = width, .adds = adds};
    pipeline_append(pipeline, (Step){kernels->planes[direction], .split = split});
    return;
  }
  pipeline_multiply(pipeline, direction, (Product){group->deriv, {values, 1, Q, 0}, {dx, 1, Q, 0}, planes * Q, 1, adds});
  pipeline_multiply(pipeline, direction,
                    (Product){group->deriv, {values, Q, 1, Q * Q}, {dx + width, Q, 1, Q * Q}, Q, planes, direction == TO_NODES});
}

const Method split_method = {split_reserve, split_whole, split_slab};
