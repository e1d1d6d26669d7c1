// The dense method: one matrix product. The values come right before the slopes, so that one component needs one matrix for both.
#include <string.h>

#include "backends/cpu/fused/groups.h"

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
    const Product product = {.matrix = group_matrix(pipeline, group, together * Q, P, stacked + k * size),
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
