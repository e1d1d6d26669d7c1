// Describes a group's basis as blocks and their branches.
#include "backends/cpu/fused/blocks.h"

#include <math.h>

static void branch_add(NodeBlock *block, int dim, Branch branch) {
  const int index   = block->num_branches++;
  branch.leaders[0] = index;
  for (int d = 1; d < dim; d++) {
    branch.leaders[d] = index;
    for (int other = index - 1; other >= 0; other--) {
      const CeedScalar *const *tables = block->branches[other].tables;
      if (tables[d] == branch.tables[d] && tables[dim - 1] == branch.tables[dim - 1]) branch.leaders[d] = other;
    }
  }
  block->branches[index] = branch;
}

static void tensor_describe(const Pipeline *pipeline, const Group *group, Blocks *blocks) {
  const BasisTables *basis = group->basis;
  const int          P     = basis->num_nodes_1d;
  *blocks                  = (Blocks){basis->dim, basis->num_points_1d, 1, {{.sizes = {P, P, basis->dim == 3 ? P : 1}}}};
  for (int number = 0; number < group->shape->num_rows; number++) {
    const Row row    = group_row(&pipeline->plan->shape, group->shape, number);
    Branch    branch = {.row = number, .coefficient = 1};
    for (int d = 0; d < basis->dim; d++) branch.tables[d] = row_differentiates(row, d) ? basis->deriv : basis->interp;
    branch_add(blocks->items, basis->dim, branch);
  }
}

static void factors_describe(const Pipeline *pipeline, const Group *group, Blocks *blocks) {
  const TensorFactors *factors = group->basis->factors;
  *blocks                      = (Blocks){group->basis->dim, factors->num_points_1d, factors->num_blocks, {{.first_node = 0}}};
  for (int b = 0, first_node = 0; b < factors->num_blocks; first_node += factors->blocks[b++].num_nodes) {
    const FactorBlock *source = &factors->blocks[b];
    blocks->items[b]          = (NodeBlock){{source->sizes[0], source->sizes[1], source->sizes[2]}, .first_node = first_node};
    for (int number = 0; number < group->shape->num_rows; number++) {
      const Row        row     = group_row(&pipeline->plan->shape, group->shape, number);
      const FactorRow *product = &source->rows[row.is_derivative ? group->basis->interp_rows + row.index : row.index];
      Branch           branch  = {.row = number, .coefficient = product->coefficient};
      if (product->coefficient == 0) continue;
      for (int d = 0; d < blocks->dim; d++) branch.tables[d] = factors->tables[product->tables[d]].entries;
      branch_add(&blocks->items[b], blocks->dim, branch);
    }
  }
}

void blocks_describe(const Pipeline *pipeline, const Group *group, Blocks *blocks) {
  (group->basis->is_tensor ? tensor_describe : factors_describe)(pipeline, group, blocks);
}

const void *nodes_arrange(Pipeline *pipeline, int power, Group *group) {
  if (group->basis->is_tensor) return NULL;
  const TensorFactors *factors   = group->basis->factors;
  const int            count     = group->basis->num_nodes;
  int                 *ranks     = pipeline_allocate(pipeline, count, sizeof *ranks);
  CeedScalar          *scales    = pipeline_allocate(pipeline, count, sizeof *scales);
  bool                 is_scaled = false;
  if (!scales) return NULL;
  for (int b = 0, rank = 0; b < factors->num_blocks; b++) {
    for (int i = 0; i < factors->blocks[b].num_nodes; i++, rank++) {
      ranks[factors->blocks[b].nodes[i]] = rank;
      scales[rank]                       = (CeedScalar)pow(factors->blocks[b].scales[i], power);
      is_scaled |= scales[rank] != 1;
    }
  }
  group->use.ranks = ranks;
  return is_scaled ? pipeline_convert(pipeline, scales, count) : NULL;
}
