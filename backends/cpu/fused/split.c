// The split method: interpolate to the points, and differentiate there, with the even-odd kernels.
//
// The QFunction wants a slab's three derivatives side by side, but the third is computed for all slabs at once. So the slab is a window
// that slides over the third derivatives, and the first two go where earlier slabs' third were (an input) or later ones' will be (an
// output). Nothing is copied, and the window stays in cache.
#include "backends/cpu/fused/groups.h"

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
  group->deriv       = group_matrix(pipeline, group, Q, Q, basis->collocated_grad);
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
